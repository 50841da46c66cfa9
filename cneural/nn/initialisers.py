"""The weights and biases that a layer starts from. `shape` is that of its weights."""

from collections.abc import Callable
from math import prod

import numpy as np
from numpy.random import Generator

from .layer import Floats

Shape = tuple[int, ...]
Parameters = tuple[Floats, Floats]


def he(rng: Generator, shape: Shape) -> Parameters:
    """Variance 2 / inputs, which keeps a signal's size steady through ReLU layers."""
    return gaussian(rng, shape, variance=2 / inputs(shape)), zero_biases(shape)


def xavier(rng: Generator, shape: Shape) -> Parameters:
    """Variance 2 / (inputs + outputs): a compromise between the forward and backward pass."""
    return gaussian(rng, shape, variance=2 / (inputs(shape) + outputs(shape))), zero_biases(shape)


def small(rng: Generator, shape: Shape) -> Parameters:
    """Variance 0.1 / inputs: what is learned soon outshines it, but it fades in a deep network."""
    return gaussian(rng, shape, variance=0.1 / inputs(shape)), zero_biases(shape)


def normal(rng: Generator, shape: Shape) -> Parameters:
    """The book's first choice, variance 1. The sums are so large that sigmoids start saturated."""
    return gaussian(rng, shape, variance=1), gaussian(rng, (shape[0], 1), variance=1)


def scaled(rng: Generator, shape: Shape) -> Parameters:
    """The book's second choice: the same, with the weights divided by √inputs."""
    w, b = normal(rng, shape)
    w /= inputs(shape) ** 0.5
    return w, b


def uniform(rng: Generator, shape: Shape) -> Parameters:
    """Anywhere in ±0.5, whatever the layer's size, as in the original CNeural."""
    return rng.random(shape, dtype=np.float32) - 0.5, zero_biases(shape)


def zeros(rng: Generator, shape: Shape) -> Parameters:
    """A mistake worth watching: neurons that start alike get one gradient and stay alike."""
    return np.zeros(shape, np.float32), zero_biases(shape)


def inputs(shape: Shape) -> int:
    """How many numbers go into one weighted sum."""
    return prod(shape[1:])


def outputs(shape: Shape) -> int:
    """How many weighted sums one number goes into."""
    return shape[0] * prod(shape[2:])


def gaussian(rng: Generator, shape: Shape, variance: float) -> Floats:
    numbers: Floats = rng.standard_normal(shape, dtype=np.float32) * variance**0.5
    return numbers


def zero_biases(shape: Shape) -> Floats:
    return np.zeros((shape[0], 1), np.float32)


INITIALISERS: dict[str, Callable[[Generator, Shape], Parameters]] = {
    each.__name__: each for each in (he, xavier, small, normal, scaled, uniform, zeros)
}
