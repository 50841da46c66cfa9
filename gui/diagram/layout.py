"""Where the columns of the diagram go: the input, each layer's maps or neurons, the outputs."""

import math
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import cached_property
from itertools import pairwise

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSizeF

from cneural.study.forward_pass import ForwardPass
from cneural.study.quantities import INPUT, Kind, Quantity

from ..widgets.grid import Grid

SMALLEST_MAP, LARGEST_MAP = 13, 110  # pixels a side
SMALLEST_CIRCLE, LARGEST_CIRCLE = 9, 30
POOLED, LATER = 0.7, 0.8  # a map's size against that of its sums, and of the layer before
THINNEST_BAR = 0.8
MOST_OUTPUTS = 10
MOST_NUMBERED = 4  # neurons in a layer, for every number to be written out
PADDING = 6  # around a layer's columns


class Form(Enum):
    PICTURE = auto()
    MAPS = auto()
    STRIP = auto()  # too many neurons for circles: each is a thin bar
    CIRCLES = auto()


@dataclass(frozen=True)
class Column:
    quantity: Quantity
    form: Form
    units: int  # maps or neurons, of which the grid may have room for only some
    grid: Grid
    tile: QSizeF  # of one unit, in the middle of its cell of the grid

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
    widest = max(map(image.units, range(image.layers + 1)))
    return not image.is_convolutional(0) and widest <= MOST_NUMBERED and image.layers <= 3


def shapes_of(image: ForwardPass) -> list[tuple[int, ...]]:
    """All that `lay_out` needs to know of it."""
    return [image.image.shape, *(z.shape for z in image.z)]


def lay_out(image: ForwardPass, room: QRectF) -> list[Column]:
    """Each column gets a share of the width, and the gaps get whatever the columns leave."""
    if is_numbered(image):
        return _spread(_numbered(image, room.width(), room.height()), room)
    blocks = [layer for layer in range(1, image.layers) if image.is_convolutional(layer)]
    dense = range(len(blocks) + 1, image.layers + 1)
    share = room.width() / (1.3 + 3.7 * len(blocks) + 1.1 * len(dense))
    columns = [
        _picture(image, min(1.3 * share, 0.9 * room.height(), 230)),
        *_fit_maps(image, blocks, 3 * len(blocks) * share, room.height()),
        *(_neurons(image, layer, min(0.45 * share, 34), room.height()) for layer in dense),
    ]
    return _spread(columns, room)


def _picture(image: ForwardPass, side: float) -> Column:
    height, width = image.image.shape
    size = QSizeF(width, height) * (side / max(height, width))
    return Column(INPUT, Form.PICTURE, 1, Grid(1, 1, QRectF(QPointF(), size)), size)


def _fit_maps(image: ForwardPass, layers: list[int], width: float, height: float) -> list[Column]:
    """The largest maps that all fit or, failing that, as many of the smallest as do."""
    for side in np.geomspace(LARGEST_MAP, SMALLEST_MAP, 24).tolist():
        columns = [each for layer in layers for each in _maps(image, layer, side, height, 999)]
        if sum(column.grid.box.width() for column in columns) <= width:
            return columns
    side = min(SMALLEST_MAP, width / len(layers) / (1 + POOLED))
    most = int(width / len(layers) / (1 + POOLED) / side + 1e-6)
    return [each for layer in layers for each in _maps(image, layer, side, height, most)]


def _maps(image: ForwardPass, layer: int, side: float, height: float, most: int) -> list[Column]:
    """The sums, in at most so many columns, and level with each map its pooled form."""
    sums, pooled = Quantity(Kind.SUMS, layer), Quantity(Kind.ACTIVATIONS, layer)
    units, down, across = image.values(sums).shape
    side = min(height, max(side * LATER ** (layer - 1), min(side, SMALLEST_MAP)))
    cell = QSizeF(across, down) * (side / max(across, down))
    rows = max(1, int(height / cell.height()))
    count = min(units, rows * most)
    columns = math.ceil(count / rows)
    box = QRectF(0, 0, columns * cell.width(), math.ceil(count / columns) * cell.height())
    narrow = QRectF(0, 0, POOLED * box.width(), box.height())
    return [
        Column(sums, Form.MAPS, units, Grid(count, columns, box), cell * 0.92),
        Column(pooled, Form.MAPS, units, Grid(count, columns, narrow), cell * (0.88 * POOLED)),
    ]


def _neurons(image: ForwardPass, layer: int, width: float, height: float) -> Column:
    quantity, units = Quantity(Kind.ACTIVATIONS, layer), image.units(layer)
    count = min(
        units, MOST_OUTPUTS if layer == image.layers else max(1, int(height / THINNEST_BAR))
    )
    pitch = min(height / count, 1.7 * LARGEST_CIRCLE)
    if pitch < SMALLEST_CIRCLE and layer < image.layers:
        grid = Grid(count, 1, QRectF(0, 0, width, height))
        return Column(quantity, Form.STRIP, units, grid, grid.cell(0).size())
    side = min(0.86 * pitch, width, LARGEST_CIRCLE)
    grid = Grid(count, 1, QRectF(0, 0, side, count * pitch))
    return Column(quantity, Form.CIRCLES, units, grid, QSizeF(side, side))


def _numbered(image: ForwardPass, width: float, height: float) -> list[Column]:
    quantities = [INPUT, *(Quantity(Kind.ACTIVATIONS, i + 1) for i in range(image.layers))]
    most = max(image.units(each.layer) for each in quantities[1:])
    side = min(0.52 * height / most, 0.85 * height / MOST_NUMBERED, width / 4 / len(quantities))
    return [
        Column(each, Form.CIRCLES, n, Grid(n, 1, QRectF(0, 0, side, height)), QSizeF(side, side))
        for each, n in ((each, image.units(each.layer)) for each in quantities)
    ]


def _spread(columns: list[Column], room: QRectF) -> list[Column]:
    """Links need the widest gaps, and a layer's own two columns the narrowest."""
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
