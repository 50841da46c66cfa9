"""The product δ aᵀ of BP4, kept as its two factors until someone needs the whole matrix."""

import numpy as np

from .arrays import Floats


class Outer:
    """δ aᵀ, summed over the batch's columns. `np.asarray` multiplies it out.

    The factors are far smaller than their product, so scaling δ is the cheap way to scale it.
    """

    __slots__ = ("a", "delta")

    def __init__(self, delta: Floats, a: Floats) -> None:
        self.delta = delta
        self.a = a

    def __mul__(self, factor: float | Floats) -> "Outer":
        return Outer(self.delta * factor, self.a)

    def __array__(self, dtype: object = None, copy: object = None) -> Floats:
        product: Floats = self.delta.dot(self.a.T)
        return product

    def row(self, index: int) -> "Outer":
        return Outer(self.delta[index : index + 1], self.a)

    def write_into(self, matrix: Floats) -> None:
        np.dot(self.delta, self.a.T, out=matrix)
