"""Faster stand-ins for the first layer's weight matrix, where nearly all the arithmetic is.

Backprop and plain gradient descent ask only `w.dot(x)` and `w -= δ xᵀ` of that matrix. Each
class here gives the same answers with less work, and neither backprop nor the optimiser knows.
"""

from collections.abc import Iterable, Iterator, Mapping
from itertools import pairwise
from typing import NamedTuple, Self

import numpy as np

from .arrays import Floats, Indices, Pixels
from .network import from_0_to_1
from .outer import Outer


class Lit(NamedTuple):
    """A batch without the pixels that are blank in all its images: a third or more, for digits."""

    pixels: Indices
    x: Floats  # a row for each of those pixels


def lit_batches(images: Pixels, size: int) -> Iterator[Lit]:
    """The search is done now, on the feed's thread; a batch becomes floats when it is due."""
    rows, whole = images.reshape(len(images), -1), len(images) // size * size
    found = []
    for batches in (rows[:whole].reshape(-1, size, rows.shape[1]), rows[None, whole:]):
        if batches.size:
            is_lit = batches.max(axis=1) > 0
            pixels, greys = is_lit.nonzero()[1], batches.swapaxes(1, 2)[is_lit]
            ends = [0, *is_lit.sum(axis=1).cumsum().tolist()]
            found += [(pixels[start:end], greys[start:end]) for start, end in pairwise(ends)]
    return (Lit(pixels, from_0_to_1(greys)) for pixels, greys in found)


class LitWeights:
    """A blank pixel adds nothing to the weighted sums, and the gradient of its weights is 0."""

    def __init__(self, weights: Floats) -> None:
        self._by_pixel = weights.T.copy()  # a row a pixel: rows are quick to pick out

    def dot(self, batch: Lit) -> Floats:
        self._batch, self._in_use = batch, self._by_pixel.take(batch.pixels, axis=0)
        z: Floats = self._in_use.T.dot(batch.x)
        return z

    def __isub__(self, step: Outer) -> Self:
        self._in_use -= self._batch.x.dot(step.delta.T)
        self._by_pixel[self._batch.pixels] = self._in_use
        return self

    def __imul__(self, factor: float) -> Self:
        self._by_pixel *= factor
        self._in_use *= factor
        return self

    def __array__(self, dtype: object = None, copy: object = None) -> Floats:
        return self._by_pixel.T.copy() if copy else self._by_pixel.T


class HeldBackWeights:
    """For one image a step: holds the updates back, and applies a group of them as one product.

    After steps that subtracted δ₀x₀ᵀ, δ₁x₁ᵀ, ... from the settled matrix W, the next image's
    weighted sums are W x − δ₀(x₀·x) − δ₁(x₁·x) − ... Knowing the group's images in advance, we
    get every W x in one matrix product, and every overlap xᵢ·x (the Gram matrix) in another.
    """

    GROUP = 64
    REMEMBERS = ("settled", "held_deltas")

    def __init__(self, weights: Floats, memory: Mapping[str, Floats]) -> None:
        self._settled = LitWeights(memory.get("settled", weights))
        self._all_deltas = np.zeros((self.GROUP, len(weights)), np.float32)
        self._all_deltas[:] = memory.get("held_deltas", 0)

    def one_by_one(
        self, groups: Iterable[tuple[Lit, Floats]], done: int
    ) -> Iterator[tuple[int, Floats]]:
        """Each image, as its place in its group, with its y. The first `done` are passed over."""
        for self._group, y in groups:
            self._sums = np.ascontiguousarray(self._settled.dot(self._group).T)
            self._overlaps = self._group.x.T.dot(self._group.x)
            self._deltas = self._all_deltas[: y.shape[1]]
            yield from enumerate(y.T[done:, :, None], start=done)
            done = 0

    def dot(self, place: int) -> Floats:
        self._place = place
        z: Floats = self._sums[place] - self._overlaps[place].dot(self._deltas)
        return z[:, None]

    def __isub__(self, step: Outer) -> Self:
        self._deltas[self._place] = step.delta.T
        if self._place == len(self._deltas) - 1:
            self._settled -= Outer(self._deltas.T, self._group.x)
            self._deltas[:] = 0
        return self

    def __array__(self, dtype: object = None, copy: object = None) -> Floats:
        weights: Floats = np.array(self._settled)
        weights[:, self._group.pixels] -= Outer(self._deltas.T, self._group.x)
        return weights

    @property
    def memory(self) -> dict[str, Floats]:
        """Settling early would round differently, so a saved run keeps what is held back."""
        return {"settled": np.asarray(self._settled), "held_deltas": self._all_deltas}
