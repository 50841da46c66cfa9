"""The weights that a layer starts from. Biases always start at 0."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from .arrays import Floats


def he(rng: Generator, outputs: int, inputs: int) -> Floats:
    """Variance 2 / inputs, which keeps a signal's size steady through ReLU layers."""
    return _normal(rng, outputs, inputs, variance=2 / inputs)


def xavier(rng: Generator, outputs: int, inputs: int) -> Floats:
    """Variance 2 / (inputs + outputs): a compromise between the forward and backward pass."""
    return _normal(rng, outputs, inputs, variance=2 / (inputs + outputs))


def small(rng: Generator, outputs: int, inputs: int) -> Floats:
    """Variance 0.1 / inputs: so faint that what is learned soon outshines the noise."""
    return _normal(rng, outputs, inputs, variance=0.1 / inputs)


def uniform(rng: Generator, outputs: int, inputs: int) -> Floats:
    """Anywhere in ±0.5, whatever the layer's size, as in the original CNeural."""
    return rng.random((outputs, inputs), dtype=np.float32) - 0.5


def zeros(rng: Generator, outputs: int, inputs: int) -> Floats:
    """A mistake worth watching: neurons that start alike get one gradient and stay alike."""
    return np.zeros((outputs, inputs), np.float32)


def _normal(rng: Generator, outputs: int, inputs: int, variance: float) -> Floats:
    weights: Floats = rng.standard_normal((outputs, inputs), dtype=np.float32) * variance**0.5
    return weights


INITIALISERS: dict[str, Callable[[Generator, int, int], Floats]] = {
    initialiser.__name__: initialiser for initialiser in (he, xavier, small, uniform, zeros)
}
