"""A network small enough to do by hand, with its numbers written on its neurons and edges."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from cneural.study.quantities import INPUT, Cell, Kind, Quantity

from ..theme import theme
from ..widgets.figure import write
from ..widgets.imaging import brief, grey_image
from .scene import Scene

PICTURE = 64  # pixels of room for the image, left of the inputs
STAGES = {  # the latest that is known is written
    Kind.WEIGHTS: (Kind.NEW_WEIGHTS, Kind.WEIGHT_GRADIENT),
    Kind.BIASES: (Kind.NEW_BIASES, Kind.BIAS_GRADIENT),
}
PREFIXES = {
    Kind.BIASES: "b ",
    Kind.BIAS_GRADIENT: "∂C/∂b ",
    Kind.NEW_BIASES: "new b ",
    Kind.ERRORS: "δ ",
}
BACKWARDS = (Kind.ERRORS, Kind.BIAS_GRADIENT, Kind.WEIGHT_GRADIENT)
ON_EDGES = {
    Kind.WEIGHTS: "weights w",
    Kind.WEIGHT_GRADIENT: "gradients ∂C/∂w",
    Kind.NEW_WEIGHTS: "new weights",
}


class Number(NamedTuple):
    cell: Cell
    text: str
    centre: QPointF


def numbers_of(scene: Scene) -> Iterator[Number]:
    """Everything that is written, apart from what is inside the neurons."""

    def number(cell: Cell, centre: QPointF) -> Number:
        text = PREFIXES.get(cell.quantity.kind, "") + brief(scene.image.value(cell))
        return Number(cell, text, centre)

    for layer, column in enumerate(scene.columns[1:], start=1):
        weights, biases = (_latest(scene, kind, layer) for kind in STAGES)
        for (target, source), edge in edges(scene, layer):
            along = 0.2 + 0.6 * (target + 0.5) / column.units  # so that no two meet
            yield number(Cell(weights, (target, source)), edge.pointAt(along - 0.1))
        for unit in range(column.units):
            box, lift = column.slot(unit), QPointF(0, column.tile.height() / 2 + 9)
            yield number(Cell(biases, (unit,)), box.center() - lift)
            if scene.knows(Kind.ERRORS, layer):
                yield number(Cell(Quantity(Kind.ERRORS, layer), (unit,)), box.center() + lift)


def edges(scene: Scene, layer: int) -> Iterator[tuple[tuple[int, ...], QLineF]]:
    before, own = scene.columns[layer - 1 : layer + 1]
    for target, source in np.ndindex(own.units, before.units):
        yield (target, source), QLineF(before.slot(source).center(), own.slot(target).center())


def paint_numbers(painter: QPainter, scene: Scene) -> None:
    image, inputs = scene.image, scene.columns[0].grid.box
    picture = QRectF(0, 0, *[PICTURE - 20] * 2)
    picture.moveCenter(QPointF(inputs.left() - PICTURE / 2 - 6, inputs.center().y()))
    painter.drawImage(picture, grey_image(image.image))
    for layer in range(1, image.layers + 1):
        w = np.nan_to_num(image.network.weights[layer - 1])
        for index, edge in edges(scene, layer):
            colour = QColor(theme().accent if w[index] > 0 else theme().negative)
            colour.setAlpha(130)
            painter.setPen(QPen(colour, 0.8 + 2 * abs(w[index]) / (np.abs(w).max() or 1)))
            painter.drawLine(edge)
        between = QRectF(scene.frame(layer - 1).bottomRight(), scene.frame(layer).bottomLeft())
        kind = _latest(scene, Kind.WEIGHTS, layer).kind
        write(painter, between.adjusted(0, -12, 0, 2), ON_EDGES[kind], _ink(kind))
    painter.save()
    font = painter.font()
    font.setPixelSize(round(min(max(scene.columns[0].tile.height() * 0.31, 10), 18)))
    painter.setFont(font)
    _paint_neurons(painter, scene)
    for cell, text, centre in numbers_of(scene):
        box = QRectF(painter.fontMetrics().boundingRect(text)).adjusted(-4, 0, 4, 0)
        box.moveCenter(centre)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(theme().card))
        painter.drawRoundedRect(box, 4, 4)
        write(painter, box, text, _ink(cell.quantity.kind))
    painter.restore()


def inside(scene: Scene, layer: int) -> Quantity | None:
    """What a layer's circles hold: its activations or, until those are known, its sums."""
    if not layer:
        return INPUT
    if not scene.progress or scene.knows(Kind.ACTIVATIONS, layer):
        return Quantity(Kind.ACTIVATIONS, layer)
    return Quantity(Kind.SUMS, layer) if scene.knows(Kind.SUMS, layer) else None


def _paint_neurons(painter: QPainter, scene: Scene) -> None:
    for column in scene.columns:
        quantity = inside(scene, column.layer)
        for unit in range(column.units):
            value = scene.image.value(Cell(quantity, (unit,))) if quantity else 0
            is_sum = quantity is not None and quantity.kind is Kind.SUMS
            ground = theme().of_value(0 if is_sum else value)
            painter.setPen(QPen(QColor(theme().faint)))
            painter.setBrush(ground)
            painter.drawEllipse(column.slot(unit))
            box = column.slot(unit).adjusted(-20, 0, 20, 0)
            write(painter, box, brief(value) if quantity else "?", theme().ink_on(ground))


def _latest(scene: Scene, kind: Kind, layer: int) -> Quantity:
    return Quantity(next((k for k in STAGES[kind] if scene.knows(k, layer)), kind), layer)


def _ink(kind: Kind) -> str:
    return theme().error if kind in BACKWARDS else theme().text
