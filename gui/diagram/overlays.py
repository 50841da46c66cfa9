"""What is painted over the still diagram: what feeds the cell pointed at, and the flow."""

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen, QPolygonF

from cneural.explain.quantities import ACTIVATIONS, SUMS, WEIGHTS, Cell
from cneural.kinds.pooling import PoolingKind

from ..theme import theme
from ..widgets.grid import outline
from .numbers import edges, inside, number_boxes, numbers_of
from .painting import curve_of, paint_lines
from .scene import Line, Scene

MOST_RAYS = 16
LANES = 7  # in which the flow runs where no links are drawn


def paint_sources(painter: QPainter, scene: Scene, cell: Cell) -> None:
    layer, own = cell.quantity.layer, scene.cell_box(cell)
    if not own:
        return
    if layer and scene.image.is_convolutional(layer):
        _paint_field(painter, scene, cell, own)
    elif layer and scene.has_links(layer) and scene.lit(scene.of_layer(layer)[0]):
        veil = QColor(theme().card)
        veil.setAlpha(200)
        painter.fillRect(_gap(scene, layer), veil)
        paint_lines(painter, scene.lines(layer, cell.at[0]), scene.has_passed_back(layer), bold=1.5)
    outline(painter, own)


def _paint_field(painter: QPainter, scene: Scene, cell: Cell, own: QRectF) -> None:
    ray, later = QColor(theme().text), [own]
    ray.setAlpha(90)
    painter.setBrush(Qt.BrushStyle.NoBrush)
    for region in scene.image.receptive_field(cell):
        if not (boxes := scene.boxes(region)):  # its layer is folded away
            continue
        painter.setPen(QPen(ray, 1))
        if len(later) == 1:
            for box in boxes[:: max(1, len(boxes) // MOST_RAYS)]:
                if len(boxes) > 1:
                    painter.drawLine(QPointF(box.right(), box.center().y()), later[0].center())
                else:
                    painter.drawLine(box.topRight(), later[0].topLeft())
                    painter.drawLine(box.bottomRight(), later[0].bottomLeft())
        is_input = not region.quantity.layer
        painter.setPen(QPen(QColor(theme().negative if is_input else theme().text), 1 + is_input))
        painter.drawRects(boxes)
        later = boxes
    column = scene.column_of(cell.quantity)
    pooling = column and scene.image.maker_of(column.arrays[0])
    if isinstance(pooling, PoolingKind) and (won := scene.cell_box(pooling.winner(*cell.at))):
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(theme().text))
        painter.drawEllipse(won.center(), 1.5, 1.5)


def paint_operands(painter: QPainter, scene: Scene, cell: Cell) -> None:
    """Of a network whose numbers are written out: a cell, and those that it is worked out from."""
    painter.setBrush(Qt.BrushStyle.NoBrush)
    is_neuron = not scene.progress and cell.quantity.role == ACTIVATIONS  # its sum is unseen
    sources = scene.image.work_out(cell.of(SUMS) if is_neuron else cell).operands
    inks = [(region, theme().error, 1.3) for region in sources]
    for region, ink, width in (*inks, (cell.region, theme().text, 2.2)):
        painter.setPen(QPen(QColor(ink), width))
        for box in number_boxes(scene, region):
            radius = (
                box.height() / 2 if region.quantity == inside(scene, region.quantity.layer) else 4
            )
            painter.drawRoundedRect(box.adjusted(-1, -1, 1, 1), radius + 1, radius + 1)


def flow_of(scene: Scene) -> list[Line]:
    """The ways along which this step's numbers come. Steps that move nothing have none."""
    if not (scene.progress and (source := scene.progress.step.flows_from)):
        return []
    step, layer = scene.progress.step, scene.progress.layer
    if step.takes_skip:
        return [line for layers, line in scene.skips.items() if layer in layers]
    if any(each.role == WEIGHTS for each in step.quantities):
        if scene.is_numbered:
            return [Line(edge.p1(), edge.p2(), 0.6) for _, edge in edges(scene, layer)]
        if scene.has_links(layer):
            return scene.lines(layer)
        return _lanes(scene.frame(layer - 1), scene.frame(layer))
    ends = [scene.column_of(each) for each in (source, step.result)]
    boxes = [column.grid.box for column in scene.columns if any(column is end for end in ends)]
    return _lanes(*boxes) if len(boxes) == 2 else []


def paint_flow(painter: QPainter, scene: Scene, lines: list[Line], time: float) -> None:
    """Arrowheads that run along the lines, once for each whole number that `time` passes."""
    is_backwards = bool(scene.progress and scene.progress.is_backwards)
    way = -1 if is_backwards else 1
    painter.setPen(QPen(QColor(theme().card), 0.8))
    painter.setBrush(QColor(theme().error if is_backwards else theme().accent))
    labels = [n.box.adjusted(-4, -4, 4, 4) for n in numbers_of(scene)] if scene.is_numbered else []
    for line in lines:
        along, size = (way * time) % 1, 2.5 + 2.5 * abs(line.share)
        if scene.is_numbered:
            place = QLineF(line.start, line.end).pointAt(along)
            if any(box.contains(place) for box in labels):
                continue
        else:
            place = curve_of(line).pointAtPercent(along)
        if line.lane is not None and place.y() > line.lane + 3:
            continue  # on a skip's upright ends, an arrowhead would point the wrong way
        corners = ((way * size, 0), (-way * size, size), (-way * size, -size))
        painter.drawPolygon(QPolygonF([place + QPointF(*corner) for corner in corners]))


def _lanes(left: QRectF, right: QRectF) -> list[Line]:
    return [
        Line(
            QPointF(left.right(), left.top() + share * left.height()),
            QPointF(right.left(), right.top() + share * right.height()),
            0.6,
        )
        for share in np.linspace(0.1, 0.9, LANES).tolist()
    ]


def _gap(scene: Scene, layer: int) -> QRectF:
    left, right = scene.frame(layer - 1), scene.frame(layer)
    both = left | right
    return QRectF(left.right() + 1, both.top(), right.left() - left.right() - 2, both.height())
