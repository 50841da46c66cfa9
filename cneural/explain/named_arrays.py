"""The arrays of one image's trace, to be looked up by their quantities."""

import html
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Indices, as_matrix
from .quantities import Cell, Form, Quantity, Region

ALL = None  # the whole of an axis, in `NamedArrays.part`


@dataclass(eq=False)
class Units:
    """The neurons, maps or heads that an axis counts. Several arrays have the same ones."""

    count: int
    activity: Quantity  # the array that tells which of them are the most active
    names: tuple[str, ...] = ()  # of outputs


class NamedArrays:
    """Arrays lose their batch axis here: a dense layer's is a vector, a convolution's is maps."""

    def __init__(self) -> None:
        self._sources: dict[Quantity, Callable[[], Floats]] = {}
        self._values: dict[Quantity, Floats] = {}
        self._axes: dict[Quantity, tuple[Units, ...]] = {}

    def add(self, quantity: Quantity, source: Callable[[], Floats], *axes: Units) -> None:
        """`source` is asked when the array is first wanted. `axes` say what its axes count."""
        self._sources[quantity] = source
        self._axes.setdefault(quantity.plain, axes)

    def __contains__(self, quantity: Quantity) -> bool:
        return quantity in self._sources

    def values(self, quantity: Quantity) -> Floats:
        if quantity.form is Form.TRANSPOSED:
            return self.values(quantity.plain).swapaxes(0, 1)
        if quantity not in self._values:
            with np.errstate(all="ignore"):
                self._values[quantity] = self._sources[quantity]()
        return self._values[quantity]

    def value(self, cell: Cell) -> float:
        return float(self.values(cell.quantity)[cell.at])

    def shape(self, quantity: Quantity) -> tuple[int, ...]:
        return self.values(quantity if quantity.form is Form.TRANSPOSED else quantity.plain).shape

    def axes(self, quantity: Quantity) -> tuple[Units, ...]:
        axes = self._axes[quantity.plain]
        return axes[::-1] if quantity.form is Form.TRANSPOSED else axes

    def part(self, quantity: Quantity, *axes: int | range | None) -> Region:
        """The cells at these places along the first axes, and at all places along the rest."""
        ranges = list(map(range, self.shape(quantity)))
        for axis, chosen in enumerate(axes):
            if chosen is not ALL:
                ranges[axis] = chosen if isinstance(chosen, range) else range(chosen, chosen + 1)
        return Region(quantity, tuple(ranges))

    def name(self, cell: Cell) -> str:
        """Its symbol, in which an output goes by its class's name."""
        index: list[int | str] = list(cell.at)
        for axis, units in enumerate(self.axes(cell.quantity)):
            if units.names:
                index[axis] = html.escape(units.names[cell.at[axis]][:16])
        return cell.quantity.symbol(index)

    def most_active(self, units: Units, count: int) -> Indices:
        """At most so many of them, in their own order."""
        if units.count <= count:
            return np.arange(units.count)
        sizes = np.abs(as_matrix(self.values(units.activity))).sum(axis=1)
        return np.sort(np.argsort(-sizes, kind="stable")[:count])

    def strongest_cell(self, quantity: Quantity, unit: int) -> Cell:
        own = self.values(quantity)[unit]
        return quantity.at(unit, *map(int, np.unravel_index(own.argmax(), own.shape)))


def one_image(array: Floats) -> Floats:
    """A layer's array for a batch of one, without that axis. Patches keep their columns."""
    return array[..., 0] if array.shape[-1] == 1 else array
