"""Convolution, the layer that keeps an image's shape. Its arrays are maps x height x width x batch.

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

from .layer import Floats, Layer

Saved = tuple[Floats, tuple[int, ...]]  # the patches, and the shape that they were cut from


@dataclass(frozen=True, eq=False)
class Convolution(Layer):
    w: Floats  # filters x input maps x size x size
    b: Floats  # filters x 1
    stride: int = 1  # the pixels that a filter moves at a time
    padding: int = 0  # the width of a border of zeros, which lets a filter hang over the edge

    learns = ("w", "b")

    @property
    def matrix(self) -> Floats:
        """Each filter as one row, in the order of a patch: by row, then map, then column."""
        return self.w.swapaxes(1, 2).reshape(len(self.w), -1)

    def forward(self, a: Floats, rng: Generator | None) -> tuple[Floats, Saved]:
        a = pad(a, self.padding)
        patches = cut_patches(a, self.w.shape[-1], self.stride)
        z = self.matrix @ patches
        z += self.b
        return as_maps(z, batch=a.shape[-1]), (patches, a.shape)

    def backward(self, saved: Saved, delta: Floats) -> Floats:
        _, shape = saved
        patch_errors = self.matrix.T @ as_rows(delta)  # BP2
        return unpad(add_patches(patch_errors, shape, self.w.shape[-1], self.stride), self.padding)

    def gradients(self, saved: Saved, delta: Floats) -> dict[str, Floats]:
        """A weight that is used at every position gets the sum of the gradients of all of them."""
        (patches, _), (filters, maps, size, _) = saved, self.w.shape
        delta = as_rows(delta)
        nabla_b = delta.sum(axis=0).sum(axis=1, keepdims=True)  # BP3
        nabla_w = (patches @ delta.mT).sum(axis=0).T  # BP4: δ aᵀ, as (a δᵀ)ᵀ, which is faster
        return {"w": nabla_w.reshape(filters, size, maps, size).swapaxes(1, 2), "b": nabla_b}


def as_rows(maps: Floats) -> Floats:
    """A matrix for each row of the maps, with a column for each position of each image."""
    return maps.swapaxes(0, 1).reshape(maps.shape[1], len(maps), -1)


def as_maps(rows: Floats, batch: int) -> Floats:
    """The reverse of `as_rows`."""
    return rows.reshape(*rows.shape[:2], -1, batch).swapaxes(0, 1)


def pad(a: Floats, border: int) -> Floats:
    return np.pad(a, [(0, 0), (border, border), (border, border), (0, 0)]) if border else a


def unpad(a: Floats, border: int) -> Floats:
    return a[:, border:-border, border:-border] if border else a


def places(side: int, size: int, stride: int) -> int:
    """How often a filter fits along one side of a map."""
    return (side - size) // stride + 1


def cut_patches(a: Floats, size: int, stride: int) -> Floats:
    """For each row of the output, a matrix whose columns are its patches."""
    maps, height, width, batch = a.shape
    down, across = places(height, size, stride), places(width, size, stride)
    rows = np.ascontiguousarray(a.swapaxes(0, 1))

    # A strip is one row of a patch: `size` neighbouring pixels of every map.
    strips = np.empty((height, maps, size, across, batch), a.dtype)
    for j in range(size):
        strips[:, :, j] = rows[:, :, j : j + stride * across : stride]

    # A patch is `size` strips, one under the other. They lie that way in memory already, so
    # letting each matrix run on into the next ones gives the patches without copying anything.
    firsts = strips.reshape(height, maps * size, across * batch)[::stride]
    return as_strided(firsts, (down, size * maps * size, across * batch), firsts.strides)


def add_patches(patches: Floats, shape: tuple[int, ...], size: int, stride: int) -> Floats:
    """`cut_patches` in reverse. A pixel that lay in several patches gets the sum of its errors."""
    maps, height, width, batch = shape
    down, across = places(height, size, stride), places(width, size, stride)
    patches = patches.reshape(down, size, maps, size, across, batch)

    strips = np.zeros((height, maps, size, across, batch), patches.dtype)
    for i in range(size):
        strips[i : i + stride * down : stride] += patches[:, i]

    a = np.zeros((height, maps, width, batch), patches.dtype)
    for j in range(size):
        a[:, :, j : j + stride * across : stride] += strips[:, :, j]
    return a.swapaxes(0, 1)


@dataclass(frozen=True)
class Flatten(Layer):
    """Lays each image's maps end to end as one column, for the dense layers."""

    def forward(self, a: Floats, rng: Generator | None) -> tuple[Floats, tuple[int, ...]]:
        return a.reshape(-1, a.shape[-1]), a.shape

    def backward(self, shape: tuple[int, ...], delta: Floats) -> Floats:
        return delta.reshape(shape)
