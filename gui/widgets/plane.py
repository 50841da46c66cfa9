"""Drawing on a square plane: a network's answers as colour, and points on top."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPen, QPolygonF

from cneural.arrays import Floats
from cneural.datasets.point_space import REACH

from ..theme import theme
from .imaging import sheet_image, to_qimage

PALEST, DEEPEST = 0.1, 0.42  # of a class's colour: at the boundary, and where the network is sure


@dataclass(frozen=True)
class Square:
    """A part of the screen that shows both coordinates from `low` to `high`, the second upwards."""

    box: QRectF
    low: float = -REACH
    high: float = REACH

    def on_screen(self, places: Floats) -> QPolygonF:
        shares, box = (places.clip(-1e4, 1e4) - self.low) / (self.high - self.low), self.box
        xs, ys = box.left() + box.width() * shares[:, 0], box.bottom() - box.height() * shares[:, 1]
        return QPolygonF(list(map(QPointF, xs.tolist(), ys.tolist())))

    def place_at(self, point: QPointF) -> Floats:
        box = self.box
        shares = np.array([point.x() - box.left(), box.bottom() - point.y()]) / box.size().toTuple()
        place: Floats = np.interp(shares, (0, 1), (self.low, self.high))
        return place


def class_colours(count: int) -> list[QColor]:
    """Two classes are orange and blue, like the negative and positive sums that choose them."""
    if count == 2:
        return [QColor(theme().negative), QColor(theme().accent)]
    return [theme().of_series(index) for index in range(count)]


def answers_image(outputs: Floats) -> QImage:
    """`outputs` has a row for each cell of a square grid: one number to fit, or one for a class."""
    outputs, side, count = np.nan_to_num(outputs), round(len(outputs) ** 0.5), outputs.shape[1]
    if count == 1:
        return values_image(outputs[:, 0], 2 * REACH)  # paler than the points on it
    colours = np.array([each.getRgb()[:3] for each in class_colours(count)], np.float32)  # type: ignore[index]
    ground = np.array(QColor(theme().card).getRgb()[:3], np.float32)  # type: ignore[index]
    sureness = ((outputs.max(axis=1) - 1 / count) / (1 - 1 / count)).clip(0, 1)[:, None]
    mixed = ground + (PALEST + (DEEPEST - PALEST) * sureness) * (
        colours[outputs.argmax(axis=1)] - ground
    )
    return to_qimage(mixed.astype(np.uint8).reshape(side, side, 3))


def values_image(values: Floats, limit: float) -> QImage:
    """One number for each cell of a square grid, on the diverging scale."""
    side = round(len(values) ** 0.5)
    return sheet_image(values.reshape(1, side, side), limit, 1, 0)


def paint_field(painter: QPainter, box: QRectF, image: QImage) -> None:
    painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
    painter.drawImage(box, image)


def paint_points(
    painter: QPainter,
    square: Square,
    places: Floats,
    answers: NDArray[np.generic] | None,
    classes: int,
    size: float,
    is_hollow: bool = False,
) -> None:
    """In their class's colour or, with no `classes`, that of their number, if they have one."""
    groups = [(QColor(theme().text), places)]
    if answers is not None and classes:
        groups = [(ink, places[answers == k]) for k, ink in enumerate(class_colours(classes))]
    elif answers is not None:
        shades = np.round(answers.astype(float) / REACH, 1)
        groups = [(theme().of_value(shade), places[shades == shade]) for shade in np.unique(shades)]
    card = QColor(theme().card)
    for ink, own in groups:
        dots = square.on_screen(own)
        rings = (
            ((ink, size + 0.5), (card, size - 2.5))
            if is_hollow
            else ((card, size + 1.5), (ink, size))
        )
        for colour, width in rings:
            painter.setPen(QPen(colour, width, c=Qt.PenCapStyle.RoundCap))
            painter.drawPoints(dots)
