"""As much of an array as can be looked at: of a large layer, only its most active part."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..arrays import Floats, Indices
from ..explain.named_arrays import Units
from ..explain.quantities import Cell, Quantity, Region
from ..explain.step import Step
from .worked_example import WorkedExample

MOST_MAPS, MOST_NEURONS, MOST_OUTPUTS = 12, 256, 12
MOST_CELLS, MOST_WEIGHTS = 10_000, 400_000  # of a layer's maps, and of its weights
FEWEST = 4  # maps or neurons


Shown = dict[Units, Indices]


def shown_units(example: WorkedExample) -> Shown:
    """Of each layer's neurons or maps, those that all of its arrays show."""
    shown: Shown = {}
    for layer in range(1, example.layers + 1):
        stage = example.weighted(layer)
        w, (_, *places) = example.values(stage.parameters["w"]), example.shape(stage.output)
        sources = len(shown.get(stage.input_units, range(stage.input_units.count)))
        count = min(MOST_CELLS // math.prod(places), MOST_MAPS if w.ndim > 2 else MOST_NEURONS)
        if w.ndim == 2:
            count = min(count, MOST_WEIGHTS * stage.input_units.count // (w.shape[1] * sources))
        if layer == example.layers:
            count = min(count, MOST_OUTPUTS)
        for units in (stage.units, example.units(layer)):
            shown[units] = example.most_active(units, max(count, FEWEST))
    outputs = example.units(example.layers)
    shown[outputs] = np.union1d(shown[outputs], [example.y.argmax()])
    return shown


def excerpts_of(example: WorkedExample, step: Step) -> list["Excerpt"]:
    """One for each array of the step. Two that a skip joins show the same neurons."""
    shown = shown_units(example)
    if step.takes_skip:
        first, *others = (example.axes(quantity)[0] for quantity in step.quantities)
        shown |= dict.fromkeys(others, shown[first])
    return [Excerpt.of(example, quantity, shown) for quantity in step.quantities]


@dataclass(frozen=True, eq=False)
class Excerpt:
    quantity: Quantity
    shape: tuple[int, ...]  # of the whole array
    axes: tuple[Indices, ...]  # the places kept along each
    values: Floats

    @classmethod
    def of(cls, example: WorkedExample, quantity: Quantity, shown: Shown) -> "Excerpt":
        whole = example.values(quantity)
        axes = [np.arange(length) for length in whole.shape]
        for axis, units in enumerate(example.axes(quantity)):
            if units in shown:  # a dense layer's weights run over every cell of each map before it
                axes[axis] = axes[axis].reshape(units.count, -1)[shown[units]].ravel()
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
