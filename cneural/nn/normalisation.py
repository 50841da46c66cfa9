"""Layers that shift and stretch their input to a mean of 0 and a variance of 1.

However the layers before them change, the numbers then stay where an activation is steep. The two
kinds differ only in which numbers they take the mean of. Each neuron, or map, then gets a scale γ
and a shift β, which it learns, so that it can undo as much of this as it likes.
"""

from dataclasses import dataclass
from typing import NamedTuple

from numpy.random import Generator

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
        mean = z.mean(axes, keepdims=True)
        centred = z - mean
        variance = (centred * centred).mean(axes, keepdims=True)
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
            by_mean = error.mean(axes, keepdims=True)
            by_variance = z_hat * (error * z_hat).mean(axes, keepdims=True)
            error = error - by_mean - by_variance
        return error / (variance + EPSILON) ** 0.5  # BP2

    def gradients(self, saved: Saved, delta: Floats) -> dict[str, Floats]:
        nabla_beta = delta.sum(other_axes(delta))  # BP3: β is a bias
        nabla_gamma = (delta * saved.z_hat).sum(other_axes(delta))  # BP4: γ is a weight on ẑ
        return {"gamma": nabla_gamma[:, None], "beta": nabla_beta[:, None]}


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


def other_axes(z: Floats) -> tuple[int, ...]:
    """All but the first, which counts the neurons or maps."""
    return tuple(range(1, z.ndim))


def by_neuron(column: Floats, z: Floats) -> Floats:
    """A number for each neuron or map, shaped so that numpy spreads it over the rest of `z`."""
    return column.reshape(-1, *[1] * (z.ndim - 1))
