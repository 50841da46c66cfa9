"""The picture of one cell's making: small arrays in a row, with the signs between them."""

import re
from dataclasses import dataclass, field

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from cneural.arrays import Floats
from cneural.explain.quantities import INPUT, Cell, Region
from cneural.kinds.convolution import ConvolutionKind
from cneural.kinds.pooling import PoolingKind
from cneural.study.forward_pass import ForwardPass

from ...theme import theme
from ...widgets.figure import RIGHT, write
from ...widgets.grid import Grid
from ...widgets.imaging import brief, sheet_image

LINE = 16
SIGN = 22  # pixels of room for one
NARROWEST = 30  # a channel's column


@dataclass(frozen=True)
class Tile:
    values: Floats
    limit: float
    box: QRectF
    window: tuple[range, ...] = ()  # the rows and columns that are boxed

    @property
    def cells(self) -> Grid:
        return Grid(self.values.size, self.values.shape[1], self.box)

    def paint(self, painter: QPainter) -> None:
        cells, limit = self.cells, self.limit or 1
        painter.drawImage(self.box, sheet_image(self.values[None], limit, 1, 0))
        if (side := cells.cell(0).width()) >= 21 and self.values.size <= 49:
            painter.save()
            font = painter.font()
            font.setPixelSize(round(min(side * 0.37, 15)))
            painter.setFont(font)
            for i, value in enumerate(self.values.ravel().tolist()):
                text = brief(value, 4) if side > 56 else _terse(value)
                ink = theme().ink_on(theme().of_value(value / limit))
                write(painter, cells.cell(i).adjusted(-9, 0, 9, 0), text, ink)
            painter.restore()
        if self.window:
            rows, columns = self.window
            first, last = (cells.cell(rows[i] * cells.columns + columns[i]) for i in (0, -1))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.setPen(QPen(QColor(theme().text), 2 if self.box.width() > 60 else 1))
            painter.drawRect(first | last)


@dataclass
class Unfolded:
    result: Tile  # the map that is being made
    tiles: list[Tile] = field(default_factory=list)
    words: list[tuple[QRectF, str, Qt.AlignmentFlag]] = field(default_factory=list)
    conclusion: str = ""
    room: QRectF = field(default_factory=QRectF)

    def say(
        self, box: QRectF, text: str, align: Qt.AlignmentFlag = Qt.AlignmentFlag.AlignCenter
    ) -> None:
        self.words.append((box, text, align))

    def paint(self, painter: QPainter) -> None:
        for tile in (*self.tiles, self.result):
            tile.paint(painter)
        for box, text, align in self.words:
            write(painter, box, text, align=align)
        foot = self.room.adjusted(0, self.room.height() - LINE, 0, 0)
        write(painter, foot, self.conclusion, theme().text)


def is_pooled(image: ForwardPass, cell: Cell) -> bool:
    return image.shape(cell.quantity) != image.shape(image.weighted(cell.quantity.layer).output)


def _and_then(image: ForwardPass, made: Cell, shown: Cell) -> str:
    """What becomes of a number on its way to the array that is shown."""
    told, stages = "", iter(image.stages_of(made.quantity.layer))
    quantity = next(each.output for each in stages if each.output == made.quantity)
    while quantity != shown.quantity:
        quantity = (stage := next(stages)).output
        told += f", and {stage.title} makes that {brief(image.value(quantity.at(*made.at)))}"
    return told


def unfold_sum(image: ForwardPass, cell: Cell, room: QRectF) -> Unfolded:
    """Each input map has a kernel of its own. Their products, and the bias, make one sum."""
    stage = image.weighted(cell.quantity.layer)
    assert isinstance(stage, ConvolutionKind)
    shown, cell = cell, stage.output.at(*cell.at)
    weights, under = stage.factors(*cell.at)
    maps, kernels = image.values(under.quantity), image.values(weights.quantity)[cell.at[0]]
    patches = np.zeros_like(kernels)  # where the filter hangs over the edge, it reads 0
    patches[np.ix_(*weights.ranges[1:])] = maps[under.mesh]
    products, window = kernels * patches, under.ranges[1:]
    limits = [float(np.abs(each).max()) for each in (maps, kernels)]
    limits.append(float(np.abs(products).max()))
    bias = image.value(stage.parameters["b"].at(cell.at[0]))
    total = f"{brief(float(products.sum()))}; with the bias, {brief(bias)}, that is "
    total += brief(image.value(cell)) + _and_then(image, cell, shown)
    if len(maps) == 1:
        arrays = (maps[0], patches[0], kernels[0], products[0])
        steps = zip(arrays, (limits[0], *limits), (window, (), (), ()), strict=True)
        names = ("input", "under the filter", "filter", "products", "its map of sums")
        unfolded = _in_a_row(image, cell, room, list(steps), names, "→×=→")
    else:
        side = min(room.height() - 3 * LINE, room.width() / 6)
        box = QRectF(room.right() - side, LINE, side, side)
        unfolded = Unfolded(_map_tile(image, cell.region, box), room=room)
        unfolded.say(QRectF(box.left() - 9, 0, side + 18, LINE), "its map of sums")
        table = QRectF(62, 0, box.left() - 62 - SIGN, room.height() - 2 * LINE)
        active = image.most_active(stage.input_units, max(1, int(table.width() / NARROWEST)))
        _in_columns(
            unfolded, table, [each[active] for each in (maps, kernels, products)], limits, window
        )
        if stage.input == INPUT:
            total += ". The inputs are red, green and blue"
        elif len(active) < len(maps):
            total += f". Shown: the {len(active)} most active of {len(maps)} inputs"
    unfolded.conclusion = f"The {products.size:,} products add up to {total}"
    return unfolded


def unfold_pooling(image: ForwardPass, cell: Cell, room: QRectF) -> Unfolded:
    stage = next(s for s in image.stages_of(cell.quantity.layer) if isinstance(s, PoolingKind))
    square, pooled, best = stage.square(*cell.at), stage.output.at(*cell.at), stage.winner(*cell.at)
    sums = image.values(square.quantity)[cell.at[0]]
    limit, four = float(np.abs(sums).max()), sums[square.mesh[1][0], square.mesh[2][0]]
    won = tuple(range(at % 2, at % 2 + 1) for at in best.at[1:])
    largest = image.values(pooled.quantity)[cell.at[0]]
    steps = [
        (sums, limit, square.ranges[1:]),
        (four, limit, won),
        (largest, limit, cell.region.ranges[1:]),
    ]
    last = image.maker_of(cell.quantity) or stage
    names = (
        f"its map of {stage.input.role.plural}",
        "the largest wins",
        "pooled",
        f"after {last.title}",
    )
    unfolded = _in_a_row(image, cell, room, steps, names, "→→→")
    unfolded.conclusion = f"The largest of the four is {brief(image.value(pooled))}"
    unfolded.conclusion += _and_then(image, pooled, cell)
    return unfolded


def _terse(value: float) -> str:
    """Such as −.25, for a cell with room for four characters."""
    text = f"{value:.{2 if abs(value) < 0.995 else 1 if abs(value) < 10 else 0}f}"
    return "0" if float(text) == 0 else re.sub(r"\b0\.", ".", text).replace("-", "−")


def _map_tile(image: ForwardPass, region: Region, box: QRectF) -> Tile:
    values = image.values(region.quantity)[region.ranges[0].start]
    return Tile(values, float(np.abs(values).max()), _shaped(box, values), region.ranges[1:])


def _shaped(square: QRectF, values: Floats) -> QRectF:
    box = QRectF(0, 0, *(square.width() * side / max(values.shape) for side in values.shape[::-1]))
    box.moveCenter(square.center())
    return box


def _in_a_row(
    image: ForwardPass,
    cell: Cell,
    room: QRectF,
    steps: list[tuple[Floats, float, tuple[range, ...]]],
    names: tuple[str, ...],
    signs: str,
) -> Unfolded:
    side = min((room.width() - len(signs) * SIGN) / len(names), room.height() - 2 * LINE - 8)
    left = (room.width() - len(names) * side - len(signs) * SIGN) / 2
    top = LINE + (room.height() - 2 * LINE - side) / 2
    boxes = [QRectF(left + i * (side + SIGN), top, side, side) for i in range(len(names))]
    unfolded = Unfolded(_map_tile(image, cell.region, boxes[-1]), room=room)
    for (values, limit, window), box, sign in zip(steps, boxes, signs, strict=False):
        unfolded.tiles.append(Tile(values, limit, _shaped(box, values), window))
        unfolded.say(QRectF(box.right(), top, SIGN, side), sign)
    for name, box in zip(names, boxes, strict=True):
        unfolded.say(QRectF(box.left() - SIGN / 2, top - LINE - 1, side + SIGN, LINE), name)
    return unfolded


def _in_columns(
    unfolded: Unfolded,
    table: QRectF,
    rows: list[Floats],
    limits: list[float],
    window: tuple[range, ...],
) -> None:
    """A column for each input map: the map, its kernel, their products, and what those come to."""
    pitch = min(table.width() / len(rows[0]), 1.6 * table.height() / 3)
    side = min(pitch, table.height() / 3) - 3
    names = ("inputs", "× filter", "products")
    for n, (stack, limit, name) in enumerate(zip(rows, limits, names, strict=True)):
        top = n * (side + 3)
        unfolded.say(QRectF(0, top, table.left() - 4, side), name, RIGHT)
        for i, values in enumerate(stack):
            box = QRectF(table.left() + i * pitch + (pitch - side) / 2, top, side, side)
            unfolded.tiles.append(Tile(values, limit, _shaped(box, values), () if n else window))
    corner = QPointF(table.left(), 3 * (side + 3))
    unfolded.say(QRectF(0, corner.y(), table.left() - 4, LINE), "added", RIGHT)
    for i, products in enumerate(rows[-1]):
        text = f"{products.sum():+.{2 if pitch > 42 else 1}f}".replace("-", "−")
        unfolded.say(QRectF(corner.x() + i * pitch - 4, corner.y(), pitch + 8, LINE), text)
