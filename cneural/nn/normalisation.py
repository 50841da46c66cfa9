"""Layers that shift and stretch their input to a mean of 0 and a variance of 1.

However the layers before them change, the numbers then stay where an activation is steep. The two
kinds differ only in which numbers they take the mean of. Each neuron, or map, then gets a scale γ
and a shift β, which it learns, so that it can undo as much of this as it likes.
"""

from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from .initialisers import Shape
from .layer import Floats, Layer

EPSILON = 1e-5  # added to a variance, which may be 0
RENEWAL = 0.1  # the share of a running statistic that each batch replaces


class Saved(NamedTuple):
    z_hat: Floats  # the input, with a mean of 0 and a variance of 1
    mean: Floats
    variance: Floats
    axes: tuple[int, ...]  # of the input, along which those two were measured


@dataclass(frozen=True, eq=False)
class Normalisation(Layer):
    gamma: Floats  # neurons x 1
    beta: Floats

    learns = ("gamma", "beta")

    def normalise(self, z: Floats, axes: tuple[int, ...]) -> tuple[Floats, Saved]:
        mean = mean_over(axes, z)
        centred = z - mean
        variance = mean_over(axes, centred, centred)
        return self.rescale(centred, mean, variance, axes)

    def rescale(
        self, centred: Floats, mean: Floats, variance: Floats, axes: tuple[int, ...]
    ) -> tuple[Floats, Saved]:
        z_hat = centred / (variance + EPSILON) ** 0.5
        n = by_neuron(self.gamma, z_hat) * z_hat + by_neuron(self.beta, z_hat)
        return n, Saved(z_hat, mean, variance, axes)

    def z_hat_error(self, delta: Floats) -> Floats:
        return delta * by_neuron(self.gamma, delta)

    def backward(self, saved: Saved, delta: Floats) -> Floats:
        """A number moves its own ẑ. It also moves the mean and the variance, and so every other."""
        z_hat, _, variance, axes = saved
        error = self.z_hat_error(delta)
        if axes:
            by_mean = mean_over(axes, error)
            by_variance = z_hat * mean_over(axes, error, z_hat)
            error -= by_mean + by_variance
        error /= (variance + EPSILON) ** 0.5  # BP2
        return error

    def gradients(self, saved: Saved, delta: Floats) -> dict[str, Floats]:
        nabla_beta = sum_over(other_axes(delta), delta)  # BP3: β is a bias
        nabla_gamma = sum_over(other_axes(delta), delta, saved.z_hat)  # BP4: γ is a weight on ẑ
        return {"gamma": nabla_gamma.reshape(-1, 1), "beta": nabla_beta.reshape(-1, 1)}


@dataclass(frozen=True, eq=False)
class BatchNorm(Normalisation):
    """Ioffe and Szegedy, 2015. Each neuron is measured over all the images of the batch.

    One image alone has no batch, so the layer also keeps running averages of what it measured in
    training, and uses those to read.
    """

    running_mean: Floats
    running_variance: Floats

    tracks = ("running_mean", "running_variance")

    def forward(self, z: Floats, rng: Generator | None) -> tuple[Floats, Saved]:
        if rng is not None and z[0].size > 1:
            return self.normalise(z, other_axes(z))
        mean, variance = by_neuron(self.running_mean, z), by_neuron(self.running_variance, z)
        return self.rescale(z - mean, mean, variance, axes=())

    def new_statistics(self, saved: Saved) -> dict[str, Floats]:
        mean, variance = saved.mean.reshape(-1, 1), saved.variance.reshape(-1, 1)
        return {
            "running_mean": (1 - RENEWAL) * self.running_mean + RENEWAL * mean,
            "running_variance": (1 - RENEWAL) * self.running_variance + RENEWAL * variance,
        }


@dataclass(frozen=True, eq=False)
class LayerNorm(Normalisation):
    """Ba and others, 2016. Each column is measured over its own neurons, so it needs no batch."""

    def forward(self, z: Floats, rng: Generator | None) -> tuple[Floats, Saved]:
        return self.normalise(z, axes=(0,))


def sum_over(axes: tuple[int, ...], *factors: Floats) -> Floats:
    """Multiply arrays cell by cell, and sum along `axes`, each of which keeps a length of 1."""
    subscripts, shape = einsum_for(axes, factors[0].shape, len(factors))
    total: Floats = np.einsum(subscripts, *factors)  # in one pass, with no array of products
    return total.reshape(shape)


@lru_cache
def einsum_for(axes: tuple[int, ...], shape: Shape, factors: int) -> tuple[str, Shape]:
    """Such as "ij,ij->i", which sums the products along j; and the shape for the result."""
    letters = "ijkl"[: len(shape)]
    kept = "".join(letter for axis, letter in enumerate(letters) if axis not in axes)
    summed_shape = tuple(1 if axis in axes else length for axis, length in enumerate(shape))
    return f"{','.join(factors * [letters])}->{kept}", summed_shape


def mean_over(axes: tuple[int, ...], *factors: Floats) -> Floats:
    total = sum_over(axes, *factors)
    return total / (factors[0].size // total.size)


def other_axes(z: Floats) -> tuple[int, ...]:
    """All but the first, which counts the neurons or maps."""
    return tuple(range(1, z.ndim))


def by_neuron(column: Floats, z: Floats) -> Floats:
    """A number for each neuron or map, shaped so that numpy spreads it over the rest of `z`."""
    return column.reshape(-1, *[1] * (z.ndim - 1))
