"""A dot for each image, in its class's colour. Painted directly, which is faster than a plot."""

from time import perf_counter

import numpy as np
from PySide6.QtCore import QEasingCurve, QPointF, QRectF, QSize, QSizeF, Qt, QTimer, Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPen, QPolygonF

from cneural.arrays import Floats, Indices
from cneural.datasets import Split

from ...theme import theme
from ...widgets.figure import Figure, write
from ...widgets.grid import Grid
from ...widgets.imaging import to_qimage
from ...widgets.legend import STAR, Key, draw_keys, lay_out

MOST_NAMED, CLUSTER = 20, 8  # classes; and the fewest dots on which a name is written
GLIDE, FRAME = 0.5, 33  # seconds; milliseconds
MARGIN, REACH, PREVIEW = 14, 12, 56  # pixels


class Scatter(Figure):
    chosen = Signal(int)

    def __init__(self, name: str, tip: str) -> None:
        super().__init__(name, tip)
        self._began = 0.0
        self.gliding = QTimer(self, interval=FRAME)
        self.gliding.timeout.connect(self._glide)
        self.clear()
        self.setMinimumSize(170, 150)
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)

    def clear(self) -> None:
        self._class_keys: list[Key] = []
        self.star: int | None = None
        self._pointed_at: int | None = None
        self._split: Split | None = None
        self._names: tuple[str, ...] = ()
        self._classes: dict[int, Indices] = {}
        self._points: Floats = np.zeros((0, 2))  # in the unit square
        self._from: Floats = self._points
        self._to: Floats = self._points
        self.update()

    @property
    def keys(self) -> list[Key]:
        star = Key("the pad's drawing", QColor(theme().text), None, "star")
        return self._class_keys + ([] if self.star is None else [star])

    def show_images(self, split: Split, names: tuple[str, ...]) -> None:
        self._split, self._names, labels = split, names, split.labels
        self._classes = {c: np.flatnonzero(labels == c) for c in np.unique(labels).tolist()}
        self._class_keys = [Key(names[c], theme().of_series(c), None, "o") for c in self._classes]
        if len(self._class_keys) > MOST_NAMED:
            note = f"{len(self._class_keys)} classes share the colours"
            self._class_keys = [Key(note, QColor(theme().faint), None, "o")]

    def glide_to(self, points: Floats) -> None:
        self._to = (points - points.min(axis=0)) / np.maximum(np.ptp(points, axis=0), 1e-9)
        if len(self._points) != len(points):
            self._points = self._to
        self._from, self._began = self._points, perf_counter()
        self.gliding.start()

    def show_star(self, index: int | None) -> None:
        if index != self.star:
            self.star = index
            self.update()

    def places(self) -> Floats:
        """Of the dots, on screen."""
        places: Floats = MARGIN + self._points * (np.array(self.size().toTuple()) - 2 * MARGIN)
        return places

    def draw(self, painter: QPainter) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        places, width = self.places(), max(4.5, min(self.size().toTuple()) / 85)
        for each, members in self._classes.items():
            painter.setPen(QPen(theme().of_series(each, 210), width, c=Qt.PenCapStyle.RoundCap))
            painter.drawPoints(_polygon(places[members]))
        taken: list[QRectF] = []
        for each, members in self._classes.items():
            if len(self._classes) <= MOST_NAMED and len(members) >= CLUSTER:
                own = places[members]  # its middle may be empty, if it lies in several clusters
                nearest = np.linalg.norm(own - np.median(own, axis=0), axis=1).argmin()
                self._draw_name(painter, each, QPointF(*own[nearest]), taken)
        if self.star is not None:
            painter.setPen(QPen(QColor(theme().card), 1.5))
            painter.setBrush(QColor(theme().text))
            painter.drawPolygon(_polygon(places[self.star] + STAR))
        if self._pointed_at is not None:
            self._draw_preview(painter, self._pointed_at, QPointF(*places[self._pointed_at]))

    def export_size(self) -> QSize:
        boxes = self._key_boxes()
        return self.size() + QSize(0, round(boxes[-1].bottom()) + 4 if boxes else 0)

    def draw_for_export(self, painter: QPainter) -> None:
        self.draw(painter)
        painter.translate(0, self.height())
        draw_keys(painter, self.keys, self._key_boxes())

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        distances = np.hypot(*(self.places() - event.position().toTuple()).T)
        self._point_at(int(distances.argmin()) if distances.min(initial=REACH) < REACH else None)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.mouseMoveEvent(event)
        if event.button() == Qt.MouseButton.LeftButton and self._pointed_at is not None:
            self.chosen.emit(self._pointed_at)

    def leaveEvent(self, event: object) -> None:
        self._point_at(None)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        index = Grid(len(self._points), 1, QRectF()).neighbour(self._pointed_at, event.key())
        if index is not None:
            self._point_at(index)
        elif event.key() == Qt.Key.Key_Space and self._pointed_at is not None:
            self.chosen.emit(self._pointed_at)
        else:
            event.ignore()

    def _point_at(self, index: int | None) -> None:
        if index != self._pointed_at:
            self._pointed_at = index
            self.update()

    def _glide(self) -> None:
        done = min(1, (perf_counter() - self._began) / GLIDE)
        eased = QEasingCurve(QEasingCurve.Type.InOutQuad).valueForProgress(done)
        self._points = self._from + eased * (self._to - self._from)
        if done == 1:
            self.gliding.stop()
        self.update()

    def _key_boxes(self) -> list[QRectF]:
        return lay_out(self.keys, self.fontMetrics(), self.width(), self.width())

    def _draw_name(self, painter: QPainter, label: int, at: QPointF, taken: list[QRectF]) -> None:
        """Unless another is in the way."""
        name = self._names[label]
        box = QRectF(0, 0, min(painter.fontMetrics().horizontalAdvance(name), 110) + 13, 20)
        box.moveCenter(at)
        box.moveLeft(min(max(1, box.left()), self.width() - box.width() - 1))
        if not any(box.intersects(other) for other in taken):
            taken.append(box)
            painter.setBrush(QColor(theme().card))
            painter.setPen(QPen(theme().of_series(label), 1.5))
            painter.drawRoundedRect(box, 10, 10)
            write(painter, box, name, theme().text)

    def _draw_preview(self, painter: QPainter, index: int, dot: QPointF) -> None:
        assert self._split
        image, label = to_qimage(self._split.images[index]), int(self._split.labels[index])
        size = QSizeF(image.size()).scaled(PREVIEW, PREVIEW, Qt.AspectRatioMode.KeepAspectRatio)
        left = min(max(2, dot.x() - size.width() / 2), self.width() - size.width() - 2)
        top = dot.y() + (10 if dot.y() < PREVIEW + 36 else -10 - size.height())
        box = QRectF(QPointF(left, top), size)
        painter.drawImage(box, image)
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.setPen(QPen(theme().of_series(label), 2))
        painter.drawRect(box)
        painter.drawEllipse(dot, 6, 6)
        beyond = box.bottom() + 12 if top > dot.y() else top - 12
        self._draw_name(painter, label, QPointF(box.center().x(), beyond), [])


def _polygon(points: Floats) -> QPolygonF:
    return QPolygonF([QPointF(x, y) for x, y in points.tolist()])
