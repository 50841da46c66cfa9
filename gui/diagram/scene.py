"""The diagram as it stands: which array each column shows, and where any cell of it is."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from PySide6.QtCore import QPointF, QRectF

from cneural.arrays import Floats, Indices
from cneural.study.forward_pass import ForwardPass
from cneural.study.neurons import strongest_links
from cneural.study.quantities import LIKE_BIASES, LIKE_WEIGHTS, Cell, Kind, Quantity, Region
from cneural.study.steps import Step

from ..widgets.grid import Grid
from .layout import PADDING, Column, Form, is_numbered

MOST_LINKS, FEW_LINKS = 24, 120  # if there are only so few, all are drawn
ERRORS = (Kind.ERRORS, Kind.POOLED_ERRORS)


@dataclass(frozen=True)
class Progress:
    """How far backprop has come."""

    step: Step
    known: frozenset[Quantity]

    @property
    def is_backwards(self) -> bool:
        return self.step.phase not in ("Forward", "Loss")


@dataclass(frozen=True)
class Line:
    start: QPointF
    end: QPointF
    share: float


@dataclass(frozen=True, eq=False)
class Scene:
    image: ForwardPass
    columns: list[Column]
    progress: Progress | None = None  # without it, the whole forward pass is lit

    @cached_property
    def is_numbered(self) -> bool:
        return is_numbered(self.image)

    @cached_property
    def shown(self) -> dict[int, Indices]:
        """For each layer, the units that there is room for."""
        hidden = {c.layer: self.image.most_active(c.layer, c.grid.count) for c in self.columns[1:]}
        return {0: np.arange(self.image.units(0))} | hidden

    @cached_property
    def _slots(self) -> dict[int, dict[int, int]]:
        """For each layer, the place of each unit that is shown."""
        return {
            layer: {unit: slot for slot, unit in enumerate(units.tolist())}
            for layer, units in self.shown.items()
        }

    @property
    def is_partial(self) -> bool:
        return any(column.grid.count < column.units for column in self.columns)

    def knows(self, kind: Kind, layer: int) -> bool:
        return self.progress is not None and Quantity(kind, layer) in self.progress.known

    def has_passed_back(self, layer: int) -> bool:
        return any(self.knows(kind, layer - 1) for kind in ERRORS)

    def lit(self, column: Column) -> Quantity | None:
        """The latest that is known of a column: its sums, its activations, then its errors."""
        if not (self.progress and column.layer):
            return column.quantity
        stages = (Kind.ERRORS, Kind.ACTIVATIONS, Kind.SUMS)
        if column.quantity.kind is Kind.SUMS:
            stages = (Kind.ERRORS, Kind.SUMS, Kind.SUMS)
        elif column.form is Form.MAPS:
            stages = (Kind.POOLED_ERRORS, Kind.ACTIVATIONS, Kind.POOLED)
        return next(
            (Quantity(k, column.layer) for k in stages if self.knows(k, column.layer)), None
        )

    def values(self, column: Column) -> Floats | None:
        """Those of the units that are shown."""
        if not (quantity := self.lit(column)):
            return None
        return np.nan_to_num(self.image.values(quantity)[self.shown[column.layer]])

    def of_layer(self, layer: int) -> list[Column]:
        return [column for column in self.columns if column.layer == layer]

    def frame(self, layer: int) -> QRectF:
        first, *_, last = self.of_layer(layer) * 2
        return (first.grid.box | last.grid.box).adjusted(-PADDING, -PADDING, PADDING, PADDING)

    def unit_box(self, column: Column, unit: int) -> QRectF | None:
        """A pixel, map or neuron; None if it is not among those shown."""
        if column.form is Form.PICTURE and not self.image.is_convolutional(0):
            return self._pixels(column, 0).cell(unit)
        slot = self._slots[column.layer].get(unit)
        return None if slot is None else column.slot(slot)

    def cell_box(self, cell: Cell) -> QRectF | None:
        return next(iter(self.boxes(Region.of(cell.quantity, *cell.at))), None)

    def boxes(self, region: Region) -> list[QRectF]:
        """One for each of its units that is shown."""
        kind, layer = region.quantity
        if kind in (*LIKE_WEIGHTS, *LIKE_BIASES, Kind.TRANSPOSED, Kind.LOSS):
            return []
        first, *_, last = self.of_layer(layer) * 2
        column, (units, *spans) = first if kind in (Kind.SUMS, Kind.ERRORS) else last, region.ranges
        if not spans:
            return [box for unit in units if (box := self.unit_box(column, unit))]
        _, down, across = self.image.values(column.quantity).shape
        (rows, columns), (wide, high) = spans, column.tile.toTuple()
        part = QRectF(
            columns.start * wide / across,
            rows.start * high / down,
            len(columns) * wide / across,
            len(rows) * high / down,
        )
        slots = np.flatnonzero(np.isin(self.shown[layer], units)).tolist()
        return [part.translated(column.slot(slot).topLeft()) for slot in slots]

    def cell_at(self, point: QPointF) -> Cell | None:
        for column in self.columns:
            if (slot := column.grid.index_at(point)) is None:
                continue
            quantity, unit = (
                self.lit(column) or column.quantity,
                int(self.shown[column.layer][slot]),
            )
            if column.form in (Form.STRIP, Form.CIRCLES):
                return Cell(quantity, (unit,))
            pixels = self._pixels(column, slot)
            if (index := pixels.index_at(point)) is not None:
                is_convolutional = self.image.is_convolutional(column.layer)
                return Cell(
                    quantity,
                    (unit, *divmod(index, pixels.columns)) if is_convolutional else (index,),
                )
        return None

    def lines(self, layer: int, into: int | None = None) -> list[Line]:
        """The strongest links into a dense layer, or into one of its neurons."""
        before, (own,) = self.of_layer(layer - 1)[-1], self.of_layer(layer)
        sources = self.shown[layer - 1]
        targets = self.shown[layer] if into is None else np.array([into])
        count = FEW_LINKS if len(sources) * len(targets) <= FEW_LINKS else MOST_LINKS
        backwards = self.has_passed_back(layer)
        lines = []
        for link in strongest_links(self.image, layer, sources, targets, backwards, count):
            start, end = self.unit_box(before, link.source), self.unit_box(own, link.target)
            assert start and end
            x = start.center().x() if before.form is Form.PICTURE else start.right()
            ends = QPointF(x, start.center().y()), QPointF(end.left(), end.center().y())
            lines.append(Line(*ends, link.share))
        return lines

    def _pixels(self, column: Column, slot: int) -> Grid:
        shape = self.image.values(column.quantity).shape[1:] or self.image.image.shape
        return Grid(shape[0] * shape[1], shape[1], column.slot(slot))
