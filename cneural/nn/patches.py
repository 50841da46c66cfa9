"""The layers that turn an image into a row of patches for attention, and back into one column.

Each patch is a column, and the patches of one image stand side by side. To a dense layer they are
just a larger batch, so it treats every patch alike, with the same weights.
"""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from .layer import Floats, Layer


@dataclass(frozen=True)
class Patches(Layer):
    """Cuts each image into squares, in reading order. Those that hang over the edge get zeros."""

    size: int

    def grid(self, height: int, width: int) -> tuple[int, int]:
        """The number of patches down an image, and across it."""
        return -(-height // self.size), -(-width // self.size)

    def forward(self, x: Floats, rng: Generator | None) -> tuple[Floats, tuple[int, ...]]:
        maps, height, width, batch = x.shape
        (down, across), size = self.grid(height, width), self.size
        whole = np.zeros((maps, down * size, across * size, batch), x.dtype)
        whole[:, :height, :width] = x
        squares = whole.reshape(maps, down, size, across, size, batch).transpose(0, 2, 4, 5, 1, 3)
        return squares.reshape(maps * size * size, -1), x.shape

    def backward(self, shape: tuple[int, ...], delta: Floats) -> Floats:
        """Nothing was worked out, so each error just goes back to its pixel."""
        maps, height, width, batch = shape
        (down, across), size = self.grid(height, width), self.size
        squares = delta.reshape(maps, size, size, batch, down, across).transpose(0, 4, 1, 5, 2, 3)
        return squares.reshape(maps, down * size, across * size, batch)[:, :height, :width]


@dataclass(frozen=True, eq=False)
class Positions(Layer):
    """Adds a learned column to each patch. Nothing else tells a patch where in the image it is."""

    positions: Floats  # features x patches

    learns = ("positions",)

    def forward(self, a: Floats, rng: Generator | None) -> tuple[Floats, None]:
        placed = by_image(a, self.positions.shape[1]) + self.positions[:, None]
        return placed.reshape(a.shape), None

    def backward(self, saved: None, delta: Floats) -> Floats:
        return delta  # BP2

    def gradients(self, saved: None, delta: Floats) -> dict[str, Floats]:
        nabla = by_image(delta, self.positions.shape[1]).sum(axis=1)  # BP3: they are biases
        return {"positions": nabla}


@dataclass(frozen=True)
class MeanOfPatches(Layer):
    """Makes one column of each image's patches."""

    patches: int

    def forward(self, a: Floats, rng: Generator | None) -> tuple[Floats, None]:
        return by_image(a, self.patches).mean(axis=2), None

    def backward(self, saved: None, delta: Floats) -> Floats:
        return np.repeat(delta / self.patches, self.patches, axis=1)  # BP2


def by_image(a: Floats, patches: int) -> Floats:
    """The same numbers, as features x images x patches."""
    return a.reshape(len(a), -1, patches)
