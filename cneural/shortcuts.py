"""Faster stand-ins for the first layer's weight matrix, where nearly all the arithmetic is.

Backprop and plain gradient descent ask only `w.dot(x)` and `w -= δ xᵀ` of that matrix. Each
class here gives the same answers with less work, and neither backprop nor the optimiser knows.
"""

from collections.abc import Mapping
from typing import Self

import numpy as np

from .arrays import Floats
from .outer import Outer


class LitWeights:
    """Skips the pixels that are blank in every image of the batch: a third or more, for digits.

    A blank pixel adds nothing to the weighted sums, and the gradient of its weights is 0.
    """

    def __init__(self, weights: Floats) -> None:
        self._by_pixel = weights.T.copy()  # a row a pixel: rows are quick to pick out

    def dot(self, x: Floats) -> Floats:
        self._lit = (x.dot(np.ones(x.shape[1], np.float32)) > 0).nonzero()[0]
        self._lit_x = x[self._lit]
        self._lit_weights = self._by_pixel.take(self._lit, axis=0)
        z: Floats = self._lit_weights.T.dot(self._lit_x)
        return z

    def __isub__(self, step: Outer) -> Self:
        self._lit_weights -= self._lit_x.dot(step.delta.T)
        self._by_pixel[self._lit] = self._lit_weights
        return self

    def __imul__(self, factor: float) -> Self:
        self._by_pixel *= factor
        self._lit_weights *= factor
        return self

    def __array__(self, dtype: object = None, copy: object = None) -> Floats:
        return self._by_pixel.T.copy(order="K") if copy else self._by_pixel.T


class HeldBackWeights:
    """For one image a step: holds the updates back, and applies a group of them as one product.

    After steps that subtracted δ₀x₀ᵀ, δ₁x₁ᵀ, ... from the settled matrix W, the next image's
    weighted sums are W x − δ₀(x₀·x) − δ₁(x₁·x) − ... Knowing the group's images in advance, we
    get every W x in one matrix product, and every overlap xᵢ·x (the Gram matrix) in another.
    """

    GROUP = 64
    REMEMBERS = ("settled", "held_deltas")

    def __init__(self, weights: Floats, memory: Mapping[str, Floats]) -> None:
        self._settled = memory.get("settled", weights).copy()
        self._deltas = np.zeros((self.GROUP, len(weights)), np.float32)
        self._deltas[:] = memory.get("held_deltas", 0)
        self._group: Floats = np.zeros((0, weights.shape[1]), np.float32)

    def expect(self, x: Floats, done: int) -> None:
        """The columns of x come next, one a step, except for the first `done` of them."""
        self._first, self._turn = done - done % self.GROUP, done % self.GROUP
        self._coming = x.T
        self._look_ahead()

    def dot(self, x: Floats) -> Floats:
        z: Floats = self._sums[self._turn] - self._overlaps[self._turn].dot(self._deltas)
        return z[:, None]

    def __isub__(self, step: Outer) -> Self:
        self._deltas[self._turn] = step.delta.T
        self._turn += 1
        if self._turn == len(self._group):
            self._settled -= self._held_back()
            self._deltas[:] = 0
            self._first, self._turn = self._first + self.GROUP, 0
            self._look_ahead()
        return self

    def __array__(self, dtype: object = None, copy: object = None) -> Floats:
        return self._settled - self._held_back()

    @property
    def memory(self) -> dict[str, Floats]:
        """Settling early would round differently, so a saved run keeps what is held back."""
        return {"settled": self._settled, "held_deltas": self._deltas}

    def _held_back(self) -> Floats:
        return self._deltas[: len(self._group)].T @ self._group

    def _look_ahead(self) -> None:
        self._group = np.ascontiguousarray(self._coming[self._first : self._first + self.GROUP])
        self._sums = self._group @ self._settled.T
        self._overlaps = np.zeros((self.GROUP, self.GROUP), np.float32)
        self._overlaps[: len(self._group), : len(self._group)] = self._group @ self._group.T
