"""Hundreds of dots in classes. Painted directly, which is several times faster than a plot."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPen, QPolygonF

from cneural.arrays import Floats, Indices

from ...theme import theme
from ...widgets.figure import RIGHT, Figure, write
from ...widgets.legend import Key, draw_keys, lay_out

REACH = 2.3  # of each axis, on either side of 0
MOST_NAMES = 12  # that are written among the dots
STAR = [(np.sin(t * np.pi / 5) * r, -np.cos(t * np.pi / 5) * r) for t, r in enumerate([12, 5] * 5)]


class Scatter(Figure):
    chosen = Signal(int)

    def __init__(self, name: str, tip: str) -> None:
        super().__init__(name, tip)
        self.keys: list[Key] = []
        self.star: Floats | None = None
        self._points: Floats = np.zeros((0, 2))
        self._classes: dict[int, Indices] = {}
        self.setMinimumSize(170, 150)
        self.setCursor(Qt.CursorShape.PointingHandCursor)

    def show_points(self, points: Floats, labels: Indices, names: tuple[str, ...]) -> None:
        self._points = points
        self._classes = {
            each: np.flatnonzero(labels == each) for each in np.unique(labels).tolist()
        }
        self.keys = [
            Key(names[each], theme().of_series(each, 200), None, "o") for each in self._classes
        ]
        self.update()

    def show_star(self, point: Floats | None) -> None:
        self.star = point
        self.update()

    def on_screen(self, points: Floats) -> Floats:
        box = self._box()
        scale = np.array([box.width(), -box.height()]) / (2 * REACH)
        places: Floats = points.clip(-REACH, REACH) * scale + box.center().toTuple()
        return places

    def draw(self, painter: QPainter) -> None:
        self._draw_axes(painter)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        places = self.on_screen(self._points)
        for key, members in zip(self.keys, self._classes.values(), strict=True):
            painter.setPen(QPen(key.colour, 4))
            painter.drawPointsNp(*np.ascontiguousarray(places[members].T, float))
        self._draw_names(painter, places)
        if self.star is not None:
            painter.setPen(QPen(QColor(theme().card), 1.5))
            painter.setBrush(QColor(theme().text))
            painter.drawPolygon(QPolygonF([QPointF(*p) for p in self.on_screen(self.star) + STAR]))

    def export_size(self) -> QSize:
        boxes = lay_out(self.keys, self.fontMetrics(), self.width(), self.width())
        return self.size() + QSize(0, round(boxes[-1].bottom()) + 4 if boxes else 0)

    def draw_for_export(self, painter: QPainter) -> None:
        self.draw(painter)
        painter.translate(0, self.height())
        draw_keys(
            painter, self.keys, lay_out(self.keys, self.fontMetrics(), self.width(), self.width())
        )

    def mousePressEvent(self, event: QMouseEvent) -> None:
        distances = np.hypot(*(self.on_screen(self._points) - event.position().toTuple()).T)
        if event.button() == Qt.MouseButton.LeftButton and distances.min(initial=99) < 12:
            self.chosen.emit(int(distances.argmin()))

    def _box(self) -> QRectF:
        return QRectF(self.rect()).adjusted(36, 6, -4, -34)

    def _draw_axes(self, painter: QPainter) -> None:
        box = self._box()
        for tick in (-2, 0, 2):
            x, y = self.on_screen(np.array([tick, tick], float))
            painter.setPen(QColor(theme().line))
            painter.drawLine(QPointF(x, box.top()), QPointF(x, box.bottom()))
            painter.drawLine(QPointF(box.left(), y), QPointF(box.right(), y))
            text = str(tick).replace("-", "−")
            write(painter, QRectF(x - 15, box.bottom(), 30, 16), text)
            write(painter, QRectF(0, y - 8, box.left() - 3, 16), text, align=RIGHT)
        write(painter, QRectF(box.left(), box.bottom() + 16, box.width(), 16), "principal axis 1")
        painter.save()
        painter.rotate(-90)
        write(painter, QRectF(-box.bottom(), 0, box.height(), 15), "principal axis 2")
        painter.restore()

    def _draw_names(self, painter: QPainter, places: Floats) -> None:
        """Each at the middle of its class, unless another is in the way."""
        taken: list[QRectF] = []
        ground = QColor(theme().card)
        ground.setAlpha(200)
        for key, members in zip(self.keys[:MOST_NAMES], self._classes.values(), strict=False):
            box = QRectF(0, 0, min(painter.fontMetrics().horizontalAdvance(key.name), 90) + 6, 14)
            box.moveCenter(QPointF(*places[members].mean(axis=0)))
            if not any(box.intersects(other) for other in taken):
                taken.append(box)
                painter.fillRect(box, ground)
                write(painter, box, key.name, theme().text)
