"""The diagram as it stands: which array each column shows, and where any cell of it is."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from PySide6.QtCore import QPointF, QRectF

from cneural.arrays import Floats, Indices
from cneural.explain.quantities import INPUT, Cell, Quantity, Region
from cneural.explain.step import Step
from cneural.study.forward_pass import ForwardPass
from cneural.study.neurons import strongest_links

from ..widgets.grid import Grid
from .frames import Frame, blocks_of
from .layout import PADDING, Column, Form, is_numbered

MOST_LINKS, FEW_LINKS = 24, 120  # if there are only so few, all are drawn
SKIP_LANE = 14  # pixels of room above the frames, in a network with blocks


@dataclass(frozen=True)
class Progress:
    """How far backprop has come."""

    step: Step
    known: frozenset[Quantity]

    @property
    def is_backwards(self) -> bool:
        return self.step.phase not in ("Forward", "Loss")

    @property
    def layer(self) -> int:
        """The later of the two layers that the step's numbers pass between."""
        source = self.step.flows_from
        return max(self.step.layer, source.layer if source else 0)


@dataclass(frozen=True)
class Line:
    start: QPointF
    end: QPointF
    share: float
    lane: float | None = None  # the height at which a skip runs


@dataclass(frozen=True, eq=False)
class Scene:
    image: ForwardPass
    frames: list[Frame]
    columns: list[Column]
    progress: Progress | None = None  # without it, the whole forward pass is lit

    @cached_property
    def is_numbered(self) -> bool:
        return is_numbered(self.image)

    @cached_property
    def _shown(self) -> dict[Quantity, Indices]:
        image, counts = self.image, {each.quantity: each.grid.count for each in self.columns[1:]}
        hidden = {q: image.most_active(image.axes(q)[0], count) for q, count in counts.items()}
        return {self.columns[0].quantity: np.arange(image.units(0).count)} | hidden

    @cached_property
    def _slots(self) -> dict[Quantity, dict[int, int]]:
        """For each column, the place of each unit that is shown."""
        return {
            quantity: {unit: slot for slot, unit in enumerate(units.tolist())}
            for quantity, units in self._shown.items()
        }

    def shown(self, column: Column) -> Indices:
        """The neurons or maps that there is room for."""
        return self._shown[column.quantity]

    @property
    def is_partial(self) -> bool:
        return any(column.grid.count < column.units for column in self.columns)

    def knows(self, quantity: Quantity) -> bool:
        return self.progress is not None and quantity in self.progress.known

    def has_passed_back(self, layer: int) -> bool:
        """Whether the error has gone back along the links into this layer."""
        if not (self.progress and self.progress.is_backwards) or layer == 1:
            return False
        sent = self.image.weighted(layer).input_error
        return self.knows(sent) or self.has_errors(self.of_layer(layer - 1)[-1])

    def has_errors(self, column: Column) -> bool:
        return any(self.knows(each.error) for each in column.arrays)

    def lit(self, column: Column) -> Quantity | None:
        """The latest that is known of a column: its arrays forwards, and then their errors."""
        if not (self.progress and column.layer):
            return column.quantity
        latest_first = (*(each.error for each in column.arrays), *column.arrays[::-1])
        return next(filter(self.knows, latest_first), None)

    def values(self, column: Column) -> Floats | None:
        """Those of the units that are shown."""
        if not (quantity := self.lit(column)):
            return None
        return np.nan_to_num(self.image.values(quantity)[self.shown(column)])

    def of_layer(self, layer: int) -> list[Column]:
        """None for a layer that is folded away."""
        return [column for column in self.columns if column.layer == layer]

    def frame(self, layer: int) -> QRectF:
        box = QRectF()
        for column in self.of_layer(layer):
            box |= column.grid.box
        return box.adjusted(-PADDING, -PADDING, PADDING, PADDING)

    def column_of(self, quantity: Quantity) -> Column | None:
        """The one that shows this array, or has the same neurons in the same shape."""
        image, plain = self.image, quantity.plain
        own = self.of_layer(quantity.layer)
        if exact := next((column for column in own if plain in column.arrays), None):
            return exact
        if any(plain in stage.parameters.values() for stage in image.stages_of(quantity.layer)):
            return None

        def layout(of: Quantity) -> object:
            return image.axes(of), image.shape(of)

        return next((c for c in own[::-1] if layout(c.quantity) == layout(plain)), None)

    def unit_box(self, column: Column, unit: int) -> QRectF | None:
        """A pixel, map or neuron; None if it is not among those shown."""
        if column.form is Form.PICTURE:
            # A pixel's red, green and blue all lie in one place.
            is_flat, pixels = len(self.image.shape(INPUT)) == 1, self._cells(column, 0)
            return pixels.cell(unit % pixels.count) if is_flat else column.slot(0)
        slot = self._slots[column.quantity].get(unit)
        return None if slot is None else column.slot(slot)

    def cell_box(self, cell: Cell) -> QRectF | None:
        return next(iter(self.boxes(cell.region)), None)

    def boxes(self, region: Region) -> list[QRectF]:
        """One for each of its units that is shown."""
        if not (region.ranges and (column := self.column_of(region.quantity))):
            return []
        units, *spans = region.ranges
        boxes = [box for unit in units if (box := self.unit_box(column, unit))]
        if not spans:
            return boxes
        down, across = (1, *self.image.shape(column.quantity)[1:])[-2:]
        (rows, columns), (wide, high) = (range(1), *spans)[-2:], column.tile.toTuple()
        part = QRectF(
            columns.start * wide / across,
            rows.start * high / down,
            len(columns) * wide / across,
            len(rows) * high / down,
        )
        return [part.translated(box.topLeft()) for box in boxes]

    def cell_at(self, point: QPointF) -> Cell | None:
        for column in self.columns:
            if (slot := column.grid.index_at(point)) is None:
                continue
            quantity, unit = self.lit(column) or column.quantity, int(self.shown(column)[slot])
            _, *sides = self.image.shape(quantity)
            if not sides and column.form is not Form.PICTURE:
                return quantity.at(unit)
            if (index := self._cells(column, slot).index_at(point)) is not None:
                place = map(int, np.unravel_index(index, sides)) if sides else None
                return quantity.at(unit, *place) if place else quantity.at(index)
        return None

    def has_links(self, layer: int) -> bool:
        """Whether it is a column of neurons, and is not folded in with what it reads."""
        is_open = any(each.layers == range(layer, layer + 1) for each in self.frames)
        return is_open and len(self.image.shape(self.image.weighted(layer).output)) == 1

    def lines(self, layer: int, into: int | None = None) -> list[Line]:
        """The strongest links into a dense layer, or into one of its neurons."""
        before, (own,) = self.of_layer(layer - 1)[-1], self.of_layer(layer)
        sources = self.shown(before)
        targets = self.shown(own) if into is None else np.array([into])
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

    @cached_property
    def skips(self) -> dict[range, Line]:
        """For each block that is open, and each fold of blocks, the way round its layers."""
        folds = [frame.layers for frame in self.frames if frame.blocks]
        open_ones = [b for b in blocks_of(self.image) if not any(b[0] in fold for fold in folds)]
        lane, skips = self.top - SKIP_LANE / 2 - 1, {}
        for layers in (*folds, *open_ones):
            left, right = self.frame(layers[0] - 1), self.frame(layers[-1])
            start = QPointF(left.right() - min(10, left.width() / 4), left.top())
            end = QPointF(right.left() + min(10, right.width() / 4), right.top())
            skips[layers] = Line(start, end, 1, lane)
        return skips

    @cached_property
    def top(self) -> float:
        """That of the highest frame."""
        return min(column.grid.box.top() for column in self.columns) - PADDING

    def _cells(self, column: Column, slot: int) -> Grid:
        """Within one map or bar, or within the picture."""
        sides = self.image.shape(column.quantity)[1:] or self.image.image.shape[:2]
        return Grid(math.prod(sides), sides[-1], column.slot(slot))
