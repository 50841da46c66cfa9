"""What a neuron does with its weighted sum z, each function beside its derivative.

Every derivative is written in terms of the activation a = σ(z), which the forward pass has
already paid for.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from .arrays import Floats

ONE = np.ones((), np.float32)  # numpy would convert a plain 1 again on every call


def sigmoid(z: Floats) -> Floats:
    return ONE / (ONE + np.exp(-z))


def sigmoid_prime(a: Floats) -> Floats:
    return a * (ONE - a)


def tanh(z: Floats) -> Floats:
    return np.tanh(z)


def tanh_prime(a: Floats) -> Floats:
    return ONE - a * a


def relu(z: Floats) -> Floats:
    return np.maximum(z, 0)


def relu_prime(a: Floats) -> Floats:
    """1 where the neuron fires, 0 where it does not. At the kink, z = 0, we choose 0."""
    return (a > 0).astype(a.dtype)


def softmax(z: Floats) -> Floats:
    """Turn each column into probabilities. Its derivative is part of `CrossEntropy`."""
    powers: Floats = np.exp(z - z.max(axis=0))  # the shift cancels, and exp cannot overflow
    powers /= powers.sum(axis=0)
    return powers


@dataclass(frozen=True)
class Activation:
    function: Callable[[Floats], Floats]
    prime: Callable[[Floats], Floats]
    steepest: float  # the largest value that the derivative takes


ACTIVATIONS = {
    "relu": Activation(relu, relu_prime, steepest=1.0),
    "sigmoid": Activation(sigmoid, sigmoid_prime, steepest=0.25),
    "tanh": Activation(tanh, tanh_prime, steepest=1.0),
}
