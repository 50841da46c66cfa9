"""Paints all of the diagram that stays still while the pointer moves over it."""

from collections.abc import Collection

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPen, QPolygonF

from cneural.arrays import Floats
from cneural.explain.quantities import Quantity
from cneural.kinds.dropout import DropoutKind, SwitchedOffKind
from cneural.kinds.patches import PatchesKind
from cneural.nn.tasks import YesOrNo
from cneural.study.neurons import Neuron

from ..theme import theme
from ..widgets.figure import LEFT, write
from ..widgets.imaging import brief, sheet_image, to_qimage
from .captions import paint_captions
from .frames import Frame
from .layout import Column, Form
from .numbers import paint_numbers
from .scene import Line, Scene

CORNER = 6  # pixels, where a skip turns


def paint_scene(painter: QPainter, scene: Scene, whole: QRectF, off: Collection[Neuron]) -> None:
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    if not scene.is_numbered:
        for frame in scene.frames:
            _paint_funnel(painter, scene, frame)
        for frame in scene.frames:
            _paint_frame(painter, scene, frame)
    paint_captions(painter, scene, whole)
    if scene.is_numbered:
        paint_numbers(painter, scene)
    else:
        if not scene.image.is_point:
            _paint_input(painter, scene)
        for layer in (frame.layer for frame in scene.frames):
            if scene.has_links(layer) and scene.lit(scene.of_layer(layer)[0]):
                paint_lines(painter, scene.lines(layer), scene.has_passed_back(layer))
        for column in scene.columns[not scene.image.is_point :]:
            _paint_column(painter, scene, column)
        _paint_skips(painter, scene)
    _paint_answers(painter, scene, whole)
    for stage in scene.image.all_stages:
        is_dropout = isinstance(stage, DropoutKind) and not isinstance(stage, SwitchedOffKind)
        if is_dropout and stage.factor and (not scene.progress or scene.knows(stage.output)):
            _paint_silence(painter, scene, stage.factor)
    for layer, position in off:
        for column in scene.of_layer(layer):
            if box := scene.unit_box(column, position):
                _cross_out(painter, box, theme().negative)


def curve_of(line: Line) -> QPainterPath:
    path = QPainterPath(line.start)
    if line.lane is None:
        bend = QPointF((line.end.x() - line.start.x()) / 2, 0)
        path.cubicTo(line.start + bend, line.end - bend, line.end)
        return path
    left, right = (QPointF(end.x(), line.lane) for end in (line.start, line.end))
    path.lineTo(left + QPointF(0, CORNER))
    path.quadTo(left, left + QPointF(CORNER, 0))
    path.lineTo(right - QPointF(CORNER, 0))
    path.quadTo(right, right + QPointF(0, CORNER))
    path.lineTo(line.end)
    return path


def paint_lines(painter: QPainter, lines: list[Line], backwards: bool, bold: float = 1) -> None:
    for line in lines:
        forwards = theme().accent if line.share > 0 else theme().negative
        colour, size = QColor(theme().error if backwards else forwards), abs(line.share)
        colour.setAlphaF(min(1, bold * (0.12 + 0.55 * size)))
        painter.strokePath(curve_of(line), QPen(colour, 1 + 1.2 * size))


def _paint_input(painter: QPainter, scene: Scene) -> None:
    box, (height, width) = scene.columns[0].grid.box, scene.image.image.shape[:2]
    painter.drawImage(box, to_qimage(scene.image.image))
    painter.setPen(QPen(QColor(theme().accent), 0.7))
    for stage in scene.image.stages_of(0):
        if isinstance(stage, PatchesKind):
            size, pixel = stage.layer.size, box.width() / width
            for x in (box.left() + pixel * at for at in range(size, width, size)):
                painter.drawLine(QLineF(x, box.top(), x, box.bottom()))
            for y in (box.top() + pixel * at for at in range(size, height, size)):
                painter.drawLine(QLineF(box.left(), y, box.right(), y))


def _paint_skips(painter: QPainter, scene: Scene) -> None:
    """Each ends in a plus sign, and takes the errors' colour once they have come back along it."""
    for layers, line in scene.skips.items():
        is_back = scene.has_errors(scene.of_layer(layers[0] - 1)[-1])
        is_reached = not scene.progress or scene.lit(scene.of_layer(layers[-1])[0])
        ink = theme().error if is_back else theme().accent if is_reached else theme().faint
        pen = QPen(QColor(ink), 1.5)
        painter.strokePath(curve_of(line), pen)
        painter.setPen(pen)
        painter.setBrush(QColor(theme().card))
        painter.drawEllipse(line.end, 5, 5)
        for arm in (QPointF(2.5, 0), QPointF(0, 2.5)):
            painter.drawLine(line.end - arm, line.end + arm)


def _paint_funnel(painter: QPainter, scene: Scene, frame: Frame) -> None:
    """It stands for all the links that are not drawn."""
    before, right = frame.layers[0] - 1, scene.frame(frame.layer)
    left = scene.frame(before) if before else scene.columns[0].grid.box
    corners = [left.topRight(), right.topLeft(), right.bottomLeft(), left.bottomRight()]
    colour = QColor(theme().line)
    colour.setAlpha(55)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(colour)
    painter.drawPolygon(QPolygonF(corners))


def _paint_frame(painter: QPainter, scene: Scene, frame: Frame) -> None:
    pen, progress = QPen(QColor(theme().line)), scene.progress
    if progress and progress.step.layer in frame.layers:
        pen = QPen(QColor(theme().error if progress.is_backwards else theme().accent), 2)
    painter.setPen(pen)
    painter.setBrush(QColor(theme().card))
    for behind in (8, 4, 0) if frame.is_folded else (0,):  # a fold looks like a pack of cards
        painter.drawRoundedRect(
            scene.frame(frame.layer).adjusted(-behind, behind, 0, -behind), 7, 7
        )


def _paint_column(painter: QPainter, scene: Scene, column: Column) -> None:
    values, quantity = scene.values(column), scene.lit(column)
    if values is None or not quantity:  # backprop has yet to reach it
        painter.setPen(QPen(QColor(theme().line)))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        draw = painter.drawEllipse if column.form is Form.CIRCLES else painter.drawRect
        for slot in range(column.grid.count * (column.form is not Form.STRIP)):
            draw(column.slot(slot))
        return
    limit = _limit(values, quantity)
    if column.form is Form.STRIP:
        bars, size = sheet_image(values.reshape(len(values), 1, -1), limit, 1, 0), column.tile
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


def _limit(values: Floats, quantity: Quantity) -> float:
    """Activations that are all faint must look so. Errors have no natural size."""
    return max(float(np.abs(values).max()), 1e-300 if quantity.is_gradient else 1)


def _paint_answers(painter: QPainter, scene: Scene, whole: QRectF) -> None:
    """Each class's name, with the number that its circle shows: its output, or later its error."""
    image, column = scene.image, scene.columns[-1]
    has_errors = scene.has_errors(column) and not scene.is_numbered
    errors = scene.values(column) if has_errors else None
    is_known = not has_errors and (not scene.progress or scene.knows(column.quantity))
    outputs, font = np.nan_to_num(image.values(column.quantity)), painter.font()
    is_yes_or_no = isinstance(image.network.task, YesOrNo)
    painter.save()
    font.setPixelSize(round(min(max(column.grid.cell(0).height() - 1, 7), 15)))
    for slot, unit in enumerate(scene.shown(column).tolist()):
        box = column.grid.cell(slot)
        leads = is_known and unit == outputs.argmax() and not is_yes_or_no
        box.setLeft(scene.frame(column.layer).right() + 5)
        box.setRight(whole.right())
        font.setBold(bool(leads))
        painter.setFont(font)
        share = ""
        if errors is not None:
            share = f"  {brief(errors[slot])}"
        elif is_known and len(outputs) == 1 and not scene.is_numbered:
            share = f"  {brief(outputs[unit])}"
        elif is_known and outputs[unit] >= 0.005 and not scene.is_numbered:
            share = f"  {image.loss_kind.show(outputs[unit], int(0.99 < outputs[unit] < 0.9995))}"
        room = round(box.width()) - painter.fontMetrics().horizontalAdvance(share) - 1
        name = painter.fontMetrics().elidedText(
            image.class_names[unit] + "?" * is_yes_or_no, Qt.TextElideMode.ElideRight, room
        )
        write(painter, box, name, theme().text if leads else None, LEFT)
        box.setLeft(box.left() + painter.fontMetrics().horizontalAdvance(name))
        ink = theme().error if has_errors else theme().text if leads else None
        write(painter, box, share, ink, LEFT)
    painter.restore()


def _paint_silence(painter: QPainter, scene: Scene, of_gains: Quantity) -> None:
    """Whatever dropout silenced is greyed: a cell of a map, a bar, or a circle."""
    if not (column := scene.column_of(of_gains)):
        return
    gains = scene.image.values(of_gains)[scene.shown(column)]
    gains = gains[:, None] if gains.ndim == 2 else gains  # a bar of patches is a map of one row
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
