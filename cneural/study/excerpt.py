"""As much of an array as can be looked at: of a large layer, only its most active part."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..arrays import Floats, Indices
from .quantities import Cell, Kind, Quantity, Region
from .worked_example import WorkedExample

MOST_MAPS, MOST_NEURONS, MOST_OUTPUTS = 12, 256, 12
MOST_CELLS, MOST_WEIGHTS = 10_000, 400_000  # of a layer's maps, and of its weights
FEWEST = 4  # maps or neurons


def shown_units(example: WorkedExample) -> list[Indices]:
    """For each layer from the input on, the same in all of its arrays."""
    shown, inputs = [np.arange(example.units(0))], example.image.size
    for layer in range(1, example.layers + 1):
        cells = math.prod(example.values(Quantity(Kind.SUMS, layer)).shape[1:])
        if example.is_convolutional(layer):
            count = min(max(MOST_CELLS // cells, FEWEST), MOST_MAPS)
        else:
            most = MOST_OUTPUTS if layer == example.layers else MOST_NEURONS
            count = min(max(MOST_WEIGHTS // inputs, FEWEST), most)
        shown.append(example.most_active(layer, count))
        inputs = len(shown[-1]) * max(1, cells // 4)
    shown[-1] = np.union1d(shown[-1], [example.label])
    return shown


@dataclass(frozen=True, eq=False)
class Excerpt:
    quantity: Quantity
    shape: tuple[int, ...]  # of the whole array
    axes: tuple[Indices, ...]  # the places kept along each
    values: Floats

    @classmethod
    def of(cls, example: WorkedExample, quantity: Quantity, shown: list[Indices]) -> "Excerpt":
        whole = example.values(quantity)
        axes = [np.arange(length) for length in whole.shape]
        for axis, layer in enumerate(quantity.axis_layers):
            # A dense layer's weights run over every cell of each map before it.
            axes[axis] = axes[axis].reshape(example.units(layer), -1)[shown[layer]].ravel()
        return cls(quantity, whole.shape, tuple(axes), whole[np.ix_(*axes)])

    @property
    def is_whole(self) -> bool:
        return self.values.shape == self.shape

    def cell(self, number: int) -> Cell:
        """By its place among the values shown, in reading order."""
        within = np.unravel_index(number, self.values.shape)
        return Cell(self.quantity, tuple(int(a[i]) for a, i in zip(self.axes, within, strict=True)))

    def covered_by(self, regions: list[Region]) -> NDArray[np.bool_]:
        covered = np.zeros(self.values.shape, bool)
        for region in (each for each in regions if each.quantity == self.quantity):
            covered[np.ix_(*map(np.isin, self.axes, region.ranges))] = True
        return covered
