"""The layers that keep an image's shape. Their arrays are maps x height x width x batch.

A filter is one small neuron that looks at every patch of the image, with the same weights each
time. Lay the patches side by side as columns, and convolution is a dense layer whose batch is the
patches: the same z = w a + b, and the same BP2, BP3 and BP4.

The patches come as a stack of matrices, one for each row of the output, and `@` multiplies every
matrix of a stack. Neighbouring rows can then share the pixels they have in common.
"""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import as_strided
from numpy.random import Generator

from .layers import Floats


@dataclass(frozen=True, eq=False)
class Convolution:
    w: Floats  # filters x input maps x size x size
    b: Floats  # filters x 1

    @property
    def matrix(self) -> Floats:
        """Each filter as one row, in the order of a patch: by row, then map, then column."""
        return self.w.swapaxes(1, 2).reshape(len(self.w), -1)

    def forward(self, a: Floats, rng: Generator | None) -> tuple[Floats, Floats]:
        patches = cut_patches(a, size=self.w.shape[-1])
        z = self.matrix @ patches
        z += self.b
        return as_maps(z, batch=a.shape[-1]), patches

    def backward(self, patches: Floats, delta: Floats) -> Floats:
        patch_errors = self.matrix.T @ as_rows(delta)  # BP2
        return add_patches(patch_errors, size=self.w.shape[-1], batch=delta.shape[-1])

    def gradients(self, patches: Floats, delta: Floats) -> tuple[Floats, Floats]:
        """A weight that is used at every position gets the sum of the gradients of all of them."""
        filters, maps, size, _ = self.w.shape
        delta = as_rows(delta)
        nabla_b = delta.sum(axis=0).sum(axis=1, keepdims=True)  # BP3
        nabla_w = (patches @ delta.mT).sum(axis=0).T  # BP4: δ aᵀ, as (a δᵀ)ᵀ, which is faster
        return nabla_w.reshape(filters, size, maps, size).swapaxes(1, 2), nabla_b


def as_rows(maps: Floats) -> Floats:
    """A matrix for each row of the maps, with a column for each position of each image."""
    return maps.swapaxes(0, 1).reshape(maps.shape[1], len(maps), -1)


def as_maps(rows: Floats, batch: int) -> Floats:
    """The reverse of `as_rows`."""
    return rows.reshape(*rows.shape[:2], -1, batch).swapaxes(0, 1)


def cut_patches(a: Floats, size: int) -> Floats:
    """For each row of the output, a matrix whose columns are its patches."""
    maps, height, width, batch = a.shape
    down, across = height - size + 1, width - size + 1  # the places where a filter fits
    rows = np.ascontiguousarray(a.swapaxes(0, 1))

    # A strip is one row of a patch: `size` neighbouring pixels of every map.
    strips = np.empty((height, maps, size, across, batch), a.dtype)
    for j in range(size):
        strips[:, :, j] = rows[:, :, j : j + across]
    strips = strips.reshape(height, maps * size, across * batch)

    # A patch is `size` strips, one under the other. They lie that way in memory already, so
    # letting each matrix run on into the next ones gives the patches without copying anything.
    return as_strided(strips, (down, size * maps * size, across * batch), strips.strides)


def add_patches(patches: Floats, size: int, batch: int) -> Floats:
    """`cut_patches` in reverse. A pixel that lay in several patches gets the sum of its errors."""
    down, maps, across = len(patches), patches.shape[1] // size**2, patches.shape[2] // batch
    patches = patches.reshape(down, size, maps, size, across, batch)

    strips = np.zeros((down + size - 1, maps, size, across, batch), patches.dtype)
    for i in range(size):
        strips[i : i + down] += patches[:, i]

    a = np.zeros((down + size - 1, maps, across + size - 1, batch), patches.dtype)
    for j in range(size):
        a[:, :, j : j + across] += strips[:, :, j]
    return a.swapaxes(0, 1)


# Every pair of neighbouring rows, or columns, as its first and its second. An odd last one is left.
Pairs = tuple[tuple[slice, ...], tuple[slice, ...]]
ROWS: Pairs = np.s_[:, :-1:2], np.s_[:, 1::2]
COLUMNS: Pairs = np.s_[:, :, :-1:2], np.s_[:, :, 1::2]


@dataclass(frozen=True)
class MaxPool:
    """Keeps the largest of each 2 x 2 square, by a knockout: first rows, then columns."""

    def forward(self, z: Floats, rng: Generator | None) -> tuple[Floats, tuple[Floats, Floats]]:
        finalists = winners(z, ROWS)
        return winners(finalists, COLUMNS), (z, finalists)

    def backward(self, saved: tuple[Floats, Floats], delta: Floats) -> Floats:
        z, finalists = saved
        return to_winners(z, ROWS, to_winners(finalists, COLUMNS, delta))


def winners(z: Floats, pairs: Pairs) -> Floats:
    first, second = pairs
    return np.maximum(z[first], z[second])


def to_winners(z: Floats, pairs: Pairs, delta: Floats) -> Floats:
    """Only the winner of a pair affected the loss, so it gets the error. The first wins ties."""
    first, second = pairs
    error = np.zeros_like(z)
    np.multiply(delta, z[first] >= z[second], out=error[first])
    np.subtract(delta, error[first], out=error[second])
    return error


@dataclass(frozen=True)
class Flatten:
    """Lays each image's maps end to end as one column, for the dense layers."""

    def forward(self, a: Floats, rng: Generator | None) -> tuple[Floats, tuple[int, ...]]:
        return a.reshape(-1, a.shape[-1]), a.shape

    def backward(self, shape: tuple[int, ...], delta: Floats) -> Floats:
        return delta.reshape(shape)
