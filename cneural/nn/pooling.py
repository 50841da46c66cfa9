"""Max pooling, which halves the height and the width of a convolution's maps."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from .layer import Floats, Layer

# Every pair of neighbouring rows, or columns, as its first and its second. An odd last one is left.
Pairs = tuple[tuple[slice, ...], tuple[slice, ...]]
ROWS: Pairs = np.s_[:, :-1:2], np.s_[:, 1::2]
COLUMNS: Pairs = np.s_[:, :, :-1:2], np.s_[:, :, 1::2]


@dataclass(frozen=True)
class MaxPool(Layer):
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
