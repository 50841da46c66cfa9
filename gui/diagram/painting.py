"""Paints all of the diagram that stays still while the pointer moves over it."""

from collections.abc import Collection

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPen, QPolygonF

from cneural.arrays import Floats
from cneural.study.neurons import Neuron
from cneural.study.quantities import Kind

from ..theme import theme
from ..widgets.figure import LEFT, write
from ..widgets.imaging import brief, grey_image, sheet_image
from .captions import paint_captions
from .layout import Column, Form
from .numbers import paint_numbers
from .scene import ERRORS, Line, Scene


def paint_scene(painter: QPainter, scene: Scene, whole: QRectF, off: Collection[Neuron]) -> None:
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    layers = range(1, scene.image.layers + 1)
    if not scene.is_numbered:
        for layer in layers:
            _paint_funnel(painter, scene, layer)
        for layer in layers:
            _paint_frame(painter, scene, layer)
    paint_captions(painter, scene, whole)
    if scene.is_numbered:
        paint_numbers(painter, scene)
    else:
        painter.drawImage(scene.columns[0].grid.box, grey_image(scene.image.image))
        for layer in layers:
            if not scene.image.is_convolutional(layer) and scene.lit(scene.of_layer(layer)[0]):
                paint_lines(painter, scene.lines(layer), scene.has_passed_back(layer))
        for column in scene.columns[1:]:
            _paint_column(painter, scene, column)
    _paint_answers(painter, scene, whole)
    for layer in scene.image.gains:
        if not scene.progress or scene.knows(Kind.KEPT, layer):
            _paint_silence(painter, scene, layer)
    for layer, position in off:
        for column in scene.of_layer(layer + 1):
            if box := scene.unit_box(column, position):
                _cross_out(painter, box, theme().negative)


def curve_of(line: Line) -> QPainterPath:
    bend = QPointF((line.end.x() - line.start.x()) / 2, 0)
    path = QPainterPath(line.start)
    path.cubicTo(line.start + bend, line.end - bend, line.end)
    return path


def paint_lines(painter: QPainter, lines: list[Line], backwards: bool, bold: float = 1) -> None:
    for line in lines:
        forwards = theme().accent if line.share > 0 else theme().negative
        colour, size = QColor(theme().error if backwards else forwards), abs(line.share)
        colour.setAlphaF(min(1, bold * (0.12 + 0.55 * size)))
        painter.strokePath(curve_of(line), QPen(colour, 1 + 1.2 * size))


def _paint_funnel(painter: QPainter, scene: Scene, layer: int) -> None:
    """It stands for all the links that are not drawn."""
    left, right = (
        scene.frame(layer - 1) if layer > 1 else scene.columns[0].grid.box,
        scene.frame(layer),
    )
    corners = [left.topRight(), right.topLeft(), right.bottomLeft(), left.bottomRight()]
    colour = QColor(theme().line)
    colour.setAlpha(55)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(colour)
    painter.drawPolygon(QPolygonF(corners))


def _paint_frame(painter: QPainter, scene: Scene, layer: int) -> None:
    pen, progress = QPen(QColor(theme().line)), scene.progress
    if progress and progress.step.layer == layer:
        pen = QPen(QColor(theme().error if progress.is_backwards else theme().accent), 2)
    painter.setPen(pen)
    painter.setBrush(QColor(theme().card))
    painter.drawRoundedRect(scene.frame(layer), 7, 7)


def _paint_column(painter: QPainter, scene: Scene, column: Column) -> None:
    values, quantity = scene.values(column), scene.lit(column)
    if values is None or not quantity:  # backprop has yet to reach it
        painter.setPen(QPen(QColor(theme().line)))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        draw = painter.drawEllipse if column.form is Form.CIRCLES else painter.drawRect
        for slot in range(column.grid.count * (column.form is not Form.STRIP)):
            draw(column.slot(slot))
        return
    limit = _limit(values, quantity.kind)
    if column.form is Form.STRIP:
        bars, size = sheet_image(values.reshape(-1, 1, 1), limit, 1, 0), column.tile
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, size.height() < 1)
        painter.drawImage(column.grid.box, bars)
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, False)
    elif column.form is Form.MAPS:
        sheet, (_, down, across) = sheet_image(values, limit, 1, 0), values.shape
        for slot in range(column.grid.count):
            painter.drawImage(column.slot(slot), sheet.copy(0, slot * down, across, down))
    else:
        painter.setPen(QPen(QColor(theme().faint), 0.7))
        for slot, value in enumerate(values.tolist()):
            painter.setBrush(theme().of_value(value / limit))
            painter.drawEllipse(column.slot(slot))


def _limit(values: Floats, kind: Kind) -> float:
    """Activations that are all faint must look so. Errors have no natural size."""
    return max(float(np.abs(values).max()), 1e-300 if kind in ERRORS else 1)


def _paint_answers(painter: QPainter, scene: Scene, whole: QRectF) -> None:
    """Each class's name, with the number that its circle shows: its output, or later its error."""
    image, column = scene.image, scene.columns[-1]
    has_errors = scene.knows(Kind.ERRORS, column.layer) and not scene.is_numbered
    errors = scene.values(column) if has_errors else None
    is_known = not has_errors and (not scene.progress or scene.knows(*column.quantity))
    outputs, font = np.nan_to_num(image.values(column.quantity)), painter.font()
    painter.save()
    font.setPixelSize(round(min(max(column.grid.cell(0).height() - 1, 7), 15)))
    for slot, unit in enumerate(scene.shown[column.layer].tolist()):
        box, leads = column.grid.cell(slot), is_known and unit == outputs.argmax()
        box.setLeft(scene.frame(column.layer).right() + 5)
        box.setRight(whole.right())
        font.setBold(bool(leads))
        painter.setFont(font)
        share = ""
        if errors is not None:
            share = f"  {brief(errors[slot])}"
        elif is_known and outputs[unit] >= 0.005 and not scene.is_numbered:
            share = f"  {image.loss_kind.show(outputs[unit], int(0.99 < outputs[unit] < 0.9995))}"
        room = round(box.width()) - painter.fontMetrics().horizontalAdvance(share) - 1
        name = painter.fontMetrics().elidedText(
            image.class_names[unit], Qt.TextElideMode.ElideRight, room
        )
        write(painter, box, name, theme().text if leads else None, LEFT)
        box.setLeft(box.left() + painter.fontMetrics().horizontalAdvance(name))
        ink = theme().error if has_errors else theme().text if leads else None
        write(painter, box, share, ink, LEFT)
    painter.restore()


def _paint_silence(painter: QPainter, scene: Scene, layer: int) -> None:
    """Whatever dropout silenced is greyed: a cell of a map, a bar, or a circle."""
    column = scene.of_layer(layer)[-1]
    gains = scene.image.values(column.quantity._replace(kind=Kind.GAINS))[scene.shown[layer]]
    for slot, *place in np.argwhere(gains == 0).tolist():
        box = column.slot(slot)
        if column.form is Form.CIRCLES:
            _cross_out(painter, box, theme().muted)
            continue
        if place:
            wide, high = box.width() / gains.shape[2], box.height() / gains.shape[1]
            box = QRectF(box.left() + place[1] * wide, box.top() + place[0] * high, wide, high)
        painter.fillRect(box, QColor(theme().faint))


def _cross_out(painter: QPainter, box: QRectF, colour: str) -> None:
    grow = max(0, 8 - box.height()) / 2
    box = box.adjusted(0, -grow, 0, grow)
    painter.setPen(QPen(QColor(colour), 2))
    painter.drawLine(box.topLeft(), box.bottomRight())
    painter.drawLine(box.topRight(), box.bottomLeft())
