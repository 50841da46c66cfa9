"""What a neuron does with its weighted sum z, each function beside its derivative."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from .layer import Floats, Layer

LEAK = 0.01


@dataclass(frozen=True)
class Activation(Layer):
    """Each neuron passes its weighted sum z through one function, σ."""

    sigma: Callable[[Floats], Floats]
    sigma_prime: Callable[[Floats], Floats]

    def forward(self, z: Floats, rng: Generator | None) -> tuple[Floats, Floats]:
        a = self.sigma(z)
        return a, z

    def backward(self, z: Floats, delta: Floats) -> Floats:
        return delta * self.sigma_prime(z)  # BP2


def sigmoid(z: Floats) -> Floats:
    z = np.maximum(z, -60)  # the answer is as good as 0 by then, and exp would soon overflow
    a: Floats = 1 / (1 + np.exp(-z))
    return a


def sigmoid_prime(z: Floats) -> Floats:
    a = sigmoid(z)
    return a * (1 - a)


def tanh(z: Floats) -> Floats:
    return np.tanh(z)


def tanh_prime(z: Floats) -> Floats:
    a = tanh(z)
    return 1 - a * a


def relu(z: Floats) -> Floats:
    return np.maximum(z, 0)


def relu_prime(z: Floats) -> Floats:
    """1 where the neuron fires, 0 where it does not. At the kink, z = 0, we choose 0."""
    return (z > 0).astype(z.dtype)


def leaky_relu(z: Floats) -> Floats:
    """A ReLU that keeps a little slope below 0, so that a silent neuron can still learn."""
    a: Floats = np.maximum(z, LEAK * z)
    return a


def leaky_relu_prime(z: Floats) -> Floats:
    return np.maximum(relu_prime(z), LEAK)


def softmax(z: Floats, axis: int = 0) -> Floats:
    """Turn each column into probabilities. Its derivative is part of `CrossEntropy`."""
    shifted = z - z.max(axis, keepdims=True)  # the shift cancels, and exp cannot overflow
    powers: Floats = np.exp(shifted)
    powers /= powers.sum(axis, keepdims=True)
    return powers


ACTIVATIONS = {
    "relu": Activation(relu, relu_prime),
    "leaky-relu": Activation(leaky_relu, leaky_relu_prime),
    "sigmoid": Activation(sigmoid, sigmoid_prime),
    "tanh": Activation(tanh, tanh_prime),
}
