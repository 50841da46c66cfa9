"""A name for every array that one image gives rise to, and for any cell or part of one."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum
from typing import NamedTuple

import numpy as np

from ..arrays import Indices


class Kind(Enum):
    """The value is the symbol, in HTML: {l} is the layer and {i} the cell, if there is one."""

    INPUT = "<i>x</i>{i}"
    TARGET = "<i>y</i>{i}"
    WEIGHTS = "<i>w</i>{l}{i}"
    TRANSPOSED = "(<i>w</i>{l})<sup>T</sup>{i}"
    BIASES = "<i>b</i>{l}{i}"
    SUMS = "<i>z</i>{l}{i}"
    POOLED = "<i>p</i>{l}{i}"
    ACTIVATIONS = "<i>a</i>{l}{i}"
    GAINS = "<i>d</i>{l}{i}"
    KEPT = "<i>ã</i>{l}{i}"  # the activations after dropout
    SLOPES = "σ′(<i>z</i>{l}{i})"
    POOLED_SLOPES = "σ′(<i>p</i>{l}{i})"
    LOSS = "<i>C</i>"
    ERRORS = "<i>δ</i>{l}{i}"
    POOLED_ERRORS = "∂<i>C</i>/∂<i>p</i>{l}{i}"
    BIAS_GRADIENT = "∂<i>C</i>/∂<i>b</i>{l}{i}"
    WEIGHT_GRADIENT = "∂<i>C</i>/∂<i>w</i>{l}{i}"
    NEW_WEIGHTS = "new <i>w</i>{l}{i}"
    NEW_BIASES = "new <i>b</i>{l}{i}"


LIKE_WEIGHTS = (Kind.WEIGHTS, Kind.WEIGHT_GRADIENT, Kind.NEW_WEIGHTS)
LIKE_BIASES = (Kind.BIASES, Kind.BIAS_GRADIENT, Kind.NEW_BIASES)


class Quantity(NamedTuple):
    kind: Kind
    layer: int = 0  # as on screen: the input is layer 0, the first hidden layer is 1

    def symbol(self, index: Sequence[int | str] = ()) -> str:
        """The layer stands in brackets, so that it cannot be taken for a power."""
        cell = f"<sub>[{','.join(map(str, index))}]</sub>" if index else ""
        return self.kind.value.format(l=f"<sup>({self.layer})</sup>", i=cell)

    @property
    def axis_layers(self) -> tuple[int, ...]:
        """For each leading axis, the layer whose neurons or maps it counts."""
        if self.kind in LIKE_WEIGHTS:
            return self.layer, self.layer - 1
        if self.kind is Kind.TRANSPOSED:
            return self.layer - 1, self.layer
        return () if self.kind is Kind.LOSS else (self.layer,)


INPUT = Quantity(Kind.INPUT)


class Cell(NamedTuple):
    quantity: Quantity
    at: tuple[int, ...]  # a neuron; a map, row and column; and so on

    def of(self, kind: Kind) -> "Cell":
        """The same place in another array of the same layer."""
        return Cell(Quantity(kind, self.quantity.layer), self.at)


@dataclass(frozen=True)
class Region:
    """A block of cells. Its order matters where two regions are multiplied cell by cell."""

    quantity: Quantity
    ranges: tuple[range, ...]

    @classmethod
    def of(cls, quantity: Quantity, *axes: int | range) -> "Region":
        return cls(quantity, tuple(a if isinstance(a, range) else range(a, a + 1) for a in axes))

    @property
    def mesh(self) -> tuple[Indices, ...]:
        """To index its array with."""
        return np.ix_(*(np.arange(r.start, r.stop, r.step) for r in self.ranges))

    def __contains__(self, cell: Cell) -> bool:
        pairs = zip(cell.at, self.ranges, strict=False)
        return cell.quantity == self.quantity and all(at in span for at, span in pairs)

    def cell(self, number: int) -> Cell:
        within = np.unravel_index(number, [len(r) for r in self.ranges])
        return Cell(self.quantity, tuple(r[i] for r, i in zip(self.ranges, within, strict=True)))
