"""Where the columns of the diagram go: the input, each layer's maps or neurons, the outputs."""

import math
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import cached_property
from itertools import groupby, pairwise

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSizeF

from cneural.explain.quantities import ACTIVATIONS, INPUT, SUMS, Quantity
from cneural.study.forward_pass import ForwardPass

from ..widgets.grid import Grid
from .frames import Arrays, Frame

SMALLEST_MAP, LARGEST_MAP = 13, 110  # pixels a side
SMALLEST_CIRCLE, LARGEST_CIRCLE = 9, 30
POOLED, LATER = 0.7, 0.8  # a map's size against that of its sums, and of the layer before
THINNEST_BAR = 0.8
MOST_OUTPUTS = 10
MOST_NUMBERED = 4  # neurons in a layer, for every number to be written out
WIDEST_STRIP, WIDEST_TABLE = 34, 64
PADDING = 6  # around a layer's columns


class Form(Enum):
    PICTURE = auto()
    MAPS = auto()
    STRIP = auto()  # a thin bar for each neuron, which among patches has a cell for each
    CIRCLES = auto()


@dataclass(frozen=True)
class Column:
    arrays: Arrays
    form: Form
    units: int  # maps or neurons, of which the grid may have room for only some
    grid: Grid
    tile: QSizeF  # of one unit, in the middle of its cell of the grid

    @property
    def quantity(self) -> Quantity:
        """What it shows once the forward pass is over."""
        return self.arrays[-1]

    @property
    def layer(self) -> int:
        return self.quantity.layer

    def slot(self, number: int) -> QRectF:
        return QRectF(self._slots[number])

    @cached_property
    def _slots(self) -> list[QRectF]:
        boxes = [QRectF(QPointF(), self.tile) for _ in range(self.grid.count)]
        for number, box in enumerate(boxes):
            box.moveCenter(self.grid.cell(number).center())
        return boxes


def is_numbered(image: ForwardPass) -> bool:
    """Whether the network is small enough to have every number written on it."""
    is_plain = all(
        each.output.role in (SUMS, ACTIVATIONS) for each in image.stages if each.is_drawn
    )
    widest = max(image.units(layer).count for layer in range(image.layers + 1))
    return (
        is_plain and len(image.shape(INPUT)) == 1 and widest <= MOST_NUMBERED and image.layers <= 3
    )


def shapes_of(image: ForwardPass, frames: list[Frame]) -> list[object]:
    """All that `lay_out` needs to know of them."""
    shapes = (image.shape(arrays[0]) for frame in frames for arrays in frame.columns)
    return [image.image.shape, frames, *shapes]


def lay_out(image: ForwardPass, frames: list[Frame], room: QRectF) -> list[Column]:
    """Each column gets a share of the width, and the gaps get whatever the columns leave."""
    wanted = [arrays for frame in frames for arrays in frame.columns]
    if is_numbered(image):
        return _spread(_numbered(image, wanted, room.width(), room.height()), room)
    maps = [arrays for arrays in wanted if len(image.shape(arrays[0])) == 3]
    share = room.width() / (1.3 + 1.85 * len(maps) + 1.1 * (len(wanted) - len(maps)))
    fitted = {
        each.arrays: each for each in _fit_maps(image, maps, 1.5 * len(maps) * share, room.height())
    }
    columns = [fitted.get(each) or _neurons(image, each, share, room.height()) for each in wanted]
    if image.is_point:
        return _spread([_neurons(image, (INPUT,), share, room.height()), *columns], room)
    return _spread([_picture(image, min(1.3 * share, 0.9 * room.height(), 230)), *columns], room)


def _picture(image: ForwardPass, side: float) -> Column:
    height, width = image.image.shape[:2]
    size = QSizeF(width, height) * (side / max(height, width))
    return Column((INPUT,), Form.PICTURE, 1, Grid(1, 1, QRectF(QPointF(), size)), size)


def _fit_maps(image: ForwardPass, maps: list[Arrays], width: float, height: float) -> list[Column]:
    """The largest maps that all fit or, failing that, as many of the smallest as do."""
    layers = [list(own) for _, own in groupby(maps, lambda arrays: arrays[0].layer)]

    def columns(side: float, most: int) -> list[Column]:
        sides = (max(side * LATER**n, min(side, SMALLEST_MAP)) for n in range(len(layers)))
        pairs = zip(layers, sides, strict=True)
        return [each for own, side in pairs for each in _maps(image, own, side, height, most)]

    for side in np.geomspace(LARGEST_MAP, SMALLEST_MAP, 24).tolist():
        if sum(each.grid.box.width() for each in columns(side, 999)) <= width:
            return columns(side, 999)
    for_each = width / sum(1 + POOLED * (len(own) - 1) for own in layers)
    side = min(SMALLEST_MAP, for_each)
    return columns(side, int(for_each / side + 1e-6))


def _maps(
    image: ForwardPass, own: list[Arrays], side: float, height: float, most: int
) -> list[Column]:
    """A layer's maps, in at most so many columns, and level with each map its pooled form."""
    (units, down, across), (first, *pooled) = image.shape(own[0][0]), own
    cell = QSizeF(across, down) * (min(height, side) / max(across, down))
    rows = max(1, int(height / cell.height()))
    count = min(units, rows * most)
    columns = math.ceil(count / rows)
    box = QRectF(0, 0, columns * cell.width(), math.ceil(count / columns) * cell.height())
    narrow = Grid(count, columns, QRectF(0, 0, POOLED * box.width(), box.height()))
    return [
        Column(first, Form.MAPS, units, Grid(count, columns, box), cell * 0.92),
        *(Column(each, Form.MAPS, units, narrow, cell * (0.88 * POOLED)) for each in pooled),
    ]


def _neurons(image: ForwardPass, arrays: Arrays, share: float, height: float) -> Column:
    (units, *patches), is_last = image.shape(arrays[0]), arrays[0].layer == image.layers
    width = min(0.7 * share, WIDEST_TABLE) if patches else min(0.45 * share, WIDEST_STRIP)
    count = min(units, MOST_OUTPUTS if is_last else max(1, int(height / THINNEST_BAR)))
    pitch = min(height / count, 1.7 * LARGEST_CIRCLE)
    if patches or (pitch < SMALLEST_CIRCLE and not is_last):
        grid = Grid(count, 1, QRectF(0, 0, width, min(height, count * SMALLEST_CIRCLE)))
        return Column(arrays, Form.STRIP, units, grid, grid.cell(0).size())
    side = min(0.86 * pitch, width, LARGEST_CIRCLE)
    grid = Grid(count, 1, QRectF(0, 0, side, count * pitch))
    return Column(arrays, Form.CIRCLES, units, grid, QSizeF(side, side))


def _numbered(
    image: ForwardPass, wanted: list[Arrays], width: float, height: float
) -> list[Column]:
    columns = [(INPUT,), *wanted]
    counts = [image.shape(arrays[0])[0] for arrays in columns]
    side = min(
        0.52 * height / max(counts[1:]), 0.85 * height / MOST_NUMBERED, width / 4 / len(counts)
    )
    return [
        Column(arrays, Form.CIRCLES, n, Grid(n, 1, QRectF(0, 0, side, height)), QSizeF(side, side))
        for arrays, n in zip(columns, counts, strict=True)
    ]


def _spread(columns: list[Column], room: QRectF) -> list[Column]:
    """Links need the widest gaps, and a layer's own columns the narrowest."""
    gaps = [
        0.35 if column.layer == before.layer else 1 if column.form is Form.MAPS else 1.7
        for before, column in pairwise(columns)
    ]
    spare = (room.width() - sum(column.grid.box.width() for column in columns)) / sum(gaps)
    placed, left = [], room.left()
    for column, gap in zip(columns, [*gaps, 0], strict=True):
        box = QRectF(column.grid.box)
        box.moveCenter(room.center())
        box.moveLeft(left)
        placed.append(replace(column, grid=replace(column.grid, box=box)))
        left = box.right() + gap * spare
    return placed
