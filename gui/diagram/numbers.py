"""A network small enough to do by hand, with its numbers written on its neurons and edges."""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainter, QPen

from cneural.explain.quantities import (
    ACTIVATIONS,
    BIASES,
    INPUT,
    SUMS,
    WEIGHTS,
    Cell,
    Form,
    Quantity,
    Region,
    Role,
)

from ..theme import theme
from ..widgets.figure import write
from ..widgets.imaging import brief, to_qimage
from .scene import Scene

PICTURE = 64  # pixels of room for the image, left of the inputs
PREFIXES = {
    (BIASES, Form.PLAIN): "b = ",
    (BIASES, Form.GRADIENT): "∂C/∂b = ",
    (BIASES, Form.NEW): "new b = ",
    (SUMS, Form.GRADIENT): "δ = ",
}
ON_EDGES = {Form.PLAIN: "weights w", Form.GRADIENT: "gradients ∂C/∂w", Form.NEW: "new weights"}


class Number(NamedTuple):
    cell: Cell
    text: str
    box: QRectF


@lru_cache(maxsize=1)  # each frame asks several times
def numbers_of(scene: Scene) -> list[Number]:
    """Everything that is written, apart from what is inside the neurons."""
    return list(_place_numbers(scene))


def _place_numbers(scene: Scene) -> Iterator[Number]:
    metrics = QFontMetricsF(_font(scene))

    def number(cell: Cell, centre: QPointF) -> Number:
        text = PREFIXES.get((cell.quantity.role, cell.quantity.form), "") + brief(
            scene.image.value(cell)
        )
        box = QRectF(0, 0, metrics.horizontalAdvance(text) + 7, metrics.height())
        box.moveCenter(centre)
        return Number(cell, text, box)

    for layer, column in enumerate(scene.columns[1:], start=1):
        weights, biases = (_latest(scene, role, layer) for role in (WEIGHTS, BIASES))
        # Places are found for a usual width, so that no number hops as its value changes.
        usual = QRectF(0, 0, metrics.horizontalAdvance("−0.000") + 8, metrics.height())
        taken: list[QRectF] = []
        for (target, source), edge in edges(scene, layer):
            along = 0.8 * (target + 0.6) / column.units  # so that few would meet
            taken.append(_free_place(edge, along, usual, taken))
            yield number(Cell(weights, (target, source)), taken[-1].center())
        lift = QPointF(0, (column.tile.height() + metrics.height()) / 2 + 1)
        for unit in range(column.units):
            centre = column.slot(unit).center()
            yield number(Cell(biases, (unit,)), centre - lift)
            if scene.knows(delta := Quantity(SUMS, layer).error):
                yield number(delta.at(unit), centre + lift)


def _free_place(edge: QLineF, along: float, size: QRectF, taken: list[QRectF]) -> QRectF:
    """The box on an edge, as near as it can be to that share of the way, that covers no other."""
    margin = min(size.width() / 2 / max(edge.dx(), 1), 0.5)
    shares = sorted(np.linspace(margin, 1 - margin, 15).tolist(), key=lambda s: abs(s - along))
    boxes = [size.translated(edge.pointAt(share) - size.center()) for share in shares]
    return next((box for box in boxes if not any(map(box.intersects, taken))), boxes[0])


def number_boxes(scene: Scene, region: Region) -> list[QRectF]:
    """Where the cells of a region are written."""
    _, layer, form = region.quantity
    if form is Form.TRANSPOSED:
        region = Region(region.quantity.plain, region.ranges[::-1])
    if region.quantity == inside(scene, layer):
        slot, value = scene.columns[layer].slot, scene.image.value
        cells = map(region.quantity.at, region.ranges[0])
        return [_stretched(scene, slot(*cell.at), brief(value(cell))) for cell in cells]
    return [number.box for number in numbers_of(scene) if number.cell in region]


def number_at(scene: Scene, point: QPointF) -> Cell | None:
    if number := next((each for each in numbers_of(scene) if each.box.contains(point)), None):
        return number.cell
    cell = scene.cell_at(point)
    return cell and cell._replace(quantity=inside(scene, cell.quantity.layer) or cell.quantity)


def edges(scene: Scene, layer: int) -> Iterator[tuple[tuple[int, ...], QLineF]]:
    before, own = scene.columns[layer - 1 : layer + 1]
    for target, source in np.ndindex(own.units, before.units):
        rim = QPointF(own.tile.width() / 2, 0)
        ends = before.slot(source).center() + rim, own.slot(target).center() - rim
        yield (target, source), QLineF(*ends)


def paint_numbers(painter: QPainter, scene: Scene) -> None:
    image = scene.image
    if not image.is_point:
        _paint_picture(painter, scene)
    for layer in range(1, image.layers + 1):
        written = _latest(scene, WEIGHTS, layer)
        w = np.nan_to_num(image.values(written))
        for index, edge in edges(scene, layer):
            colour = QColor(theme().accent if w[index] > 0 else theme().negative)
            colour.setAlpha(130)
            painter.setPen(QPen(colour, 0.8 + 2 * abs(w[index]) / (np.abs(w).max() or 1)))
            painter.drawLine(edge)
        between = QRectF(scene.frame(layer - 1).topRight(), scene.frame(layer).topLeft())
        write(painter, between.adjusted(0, 2, 0, 18), ON_EDGES[written.form], _ink(written))
    painter.save()
    painter.setFont(_font(scene))
    _paint_neurons(painter, scene)
    for cell, text, box in numbers_of(scene):
        is_handle = not scene.progress  # outside Backprop it can be dragged, so it looks a field
        painter.setPen(QColor(theme().faint if is_handle else theme().card))
        painter.setBrush(QColor(theme().field if is_handle else theme().card))
        painter.drawRoundedRect(box, 4, 4)
        write(painter, box, text, _ink(cell.quantity))
    painter.restore()


def inside(scene: Scene, layer: int) -> Quantity | None:
    """What a layer's circles hold: its activations or, until those are known, its sums."""
    if not layer:
        return INPUT
    if not scene.progress or scene.knows(Quantity(ACTIVATIONS, layer)):
        return Quantity(ACTIVATIONS, layer)
    return Quantity(SUMS, layer) if scene.knows(Quantity(SUMS, layer)) else None


def _paint_picture(painter: QPainter, scene: Scene) -> None:
    image, inputs = scene.image, scene.columns[0].grid.box
    picture = QRectF(0, 0, *[PICTURE - 20] * 2)
    picture.moveCenter(QPointF(inputs.left() - PICTURE / 2 - 6, inputs.center().y()))
    painter.drawImage(picture, to_qimage(image.image))
    painter.setPen(QColor(theme().faint))
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.drawRect(picture)


def _paint_neurons(painter: QPainter, scene: Scene) -> None:
    for column in scene.columns:
        quantity = inside(scene, column.layer)
        for unit in range(column.units):
            value = scene.image.value(Cell(quantity, (unit,))) if quantity else 0
            is_sum = quantity is not None and quantity.role == SUMS
            ground = theme().of_value(0 if is_sum else value)
            painter.setPen(QPen(QColor(theme().faint)))
            painter.setBrush(ground)
            text = brief(value) if quantity else "?"
            shape = _stretched(scene, column.slot(unit), text)
            painter.drawRoundedRect(shape, shape.height() / 2, shape.height() / 2)
            write(painter, shape, text, theme().ink_on(ground))


def _stretched(scene: Scene, circle: QRectF, text: str) -> QRectF:
    """A neuron's box, widened if its number would not fit."""
    lack = max(0, QFontMetricsF(_font(scene)).horizontalAdvance(text) + 6 - circle.width())
    return circle.adjusted(-lack / 2, 0, lack / 2, 0)


def _font(scene: Scene) -> QFont:
    font, gap = QFont(), scene.frame(1).left() - scene.frame(0).right()
    font.setPixelSize(round(max(9, min(scene.columns[0].tile.height() * 0.3, gap / 14, 22))))
    return font


def _latest(scene: Scene, role: Role, layer: int) -> Quantity:
    """A parameter gives way to its gradient, and that to its new value."""
    parameter = Quantity(role, layer)
    return next(filter(scene.knows, (parameter.new, parameter.gradient)), parameter)


def _ink(quantity: Quantity) -> str:
    return theme().error if quantity.is_gradient else theme().text
