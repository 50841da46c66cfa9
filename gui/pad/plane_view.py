"""The plane: a network's answer at every place, under points that can be painted and erased."""

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QImage, QKeyEvent, QMouseEvent, QPainter, QPen, QPixmap

from cneural.arrays import Floats, Indices
from cneural.datasets import Dataset, Split
from cneural.datasets.point_space import REACH, Axis, PointSpace

from ..theme import theme
from ..widgets.figure import LEFT, RIGHT, Figure, kept, write
from ..widgets.imaging import brief
from ..widgets.plane import Square, paint_field, paint_points

MARGIN_LEFT, MARGIN_FOOT = 30, 30
SPACING, ERASER, KEY_STEP = 7, 16, 8  # pixels: between painted points, and the eraser's radius
MOST_DRAWN = 3000
TICKS = (-2, 0, 2)
ARROWS = {
    Qt.Key.Key_Left: (-1, 0),
    Qt.Key.Key_Right: (1, 0),
    Qt.Key.Key_Up: (0, -1),
    Qt.Key.Key_Down: (0, 1),
}
DRAWN_TOGETHER = 50  # colour by colour; so few, that the newest points lie on top


def places_of(points: Split) -> Floats:
    """Where they are drawn. With one input, the answer gives the height."""
    if points.images.shape[1] == 2:
        return np.asarray(points.images, np.float32)
    heights = points.labels if points.labels.dtype.kind == "f" else 0 * points.labels
    return np.column_stack([points.images, heights])


class PlaneView(Figure):
    pressed = Signal()
    touched = Signal(object, bool)  # a place, and whether the right button is down
    pointed = Signal(object)  # a place, or None

    def __init__(self) -> None:
        tip = (
            "The colour or the line is the network's answer at each place. Drag to paint with the "
            "tool below, or with the right button to erase. The arrows and Space do the same."
        )
        super().__init__("Plane", tip)
        self.setObjectName("plane")
        self.field: QImage | None = None
        self.curve: Floats | None = None  # places along the line that the network draws
        self.studied: Floats | None = None  # the place of the point that the tabs work on
        self.erases = False
        self._space: PointSpace | None = None
        self._data: Dataset | None = None
        self._trained_on: Indices = np.arange(0)
        self._dots: tuple[object, QPixmap] | None = None
        self._pointer: QPointF | None = None
        self._last: QPointF | None = None  # where the stroke last touched
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setCursor(Qt.CursorShape.CrossCursor)

    @property
    def square(self) -> Square:
        side = min(self.width() - MARGIN_LEFT - 2, self.height() - MARGIN_FOOT - 2)
        return Square(QRectF((self.width() - side + MARGIN_LEFT) / 2 - 1, 1, side, side))

    @property
    def eraser_reach(self) -> float:
        return ERASER * 2 * REACH / self.square.box.width()

    def show_points(self, space: PointSpace, data: Dataset | None, trained_on: Indices) -> None:
        """`trained_on` has the positions in `data.train` of the points that are drawn filled."""
        self._space, self._data, self._trained_on = space, data, trained_on
        self.update()

    def export_size(self) -> QSize:
        return QSize(self.height(), self.height())

    def draw(self, painter: QPainter) -> None:
        if not self._space:
            return
        square = self.square
        painter.fillRect(square.box, QColor(theme().field))
        if self.field:
            paint_field(painter, square.box, self.field)
        self._draw_axes(painter, self._space)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        with kept(painter):
            if painter.device() is self:
                painter.drawPixmap(0, 0, self._dots_as_pixmap())
            else:
                self._draw_dots(painter)
            painter.setClipRect(square.box)
            if self.curve is not None:
                painter.setPen(QPen(QColor(theme().accent), 2.5))
                painter.drawPolyline(square.on_screen(self.curve))
            painter.setPen(QPen(QColor(theme().text), 1.5))
            if self.studied is not None:
                painter.drawEllipse(square.on_screen(self.studied[None]).at(0), 7, 7)
            if self._pointer and (self.erases or self.hasFocus()):
                radius = ERASER if self.erases else 3
                painter.drawEllipse(self._pointer, radius, radius)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.square.box.contains(event.position()):
            self.pressed.emit()
            self._touch(event.position(), event.button() == Qt.MouseButton.RightButton)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        point = event.position()
        self._point_at(point if self.square.box.contains(point) else None)
        if self._last and self._pointer and QLineF(self._last, point).length() >= SPACING:
            self._touch(point, bool(event.buttons() & Qt.MouseButton.RightButton))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._last = None

    def leaveEvent(self, event: object) -> None:
        self._point_at(None)

    def contextMenuEvent(self, event: object) -> None:
        """The right button erases. File > Export has the picture."""

    def keyPressEvent(self, event: QKeyEvent) -> None:
        point = self._pointer or self.square.box.center()
        if way := next((way for key, way in ARROWS.items() if key == event.key()), None):
            moved = point + QPointF(*way) * KEY_STEP
            self._point_at(moved if self.square.box.contains(moved) else point)
        elif event.key() == Qt.Key.Key_Space:
            self.pressed.emit()
            self.touched.emit(self.square.place_at(point), False)
        else:
            event.ignore()

    def _touch(self, point: QPointF, erases: bool) -> None:
        self._last = point
        self.touched.emit(self.square.place_at(point), erases)

    def _point_at(self, point: QPointF | None) -> None:
        self._pointer = point
        self.pointed.emit(self.square.place_at(point) if point else None)
        self.update()

    def _dots_as_pixmap(self) -> QPixmap:
        """Hundreds of round dots take longer to draw than all the rest, and seldom change."""
        points = self._data, self._trained_on.tobytes()
        subject = (points, self.size(), self.devicePixelRatioF(), theme())
        if not self._dots or self._dots[0] != subject:
            pixmap = QPixmap(self.size() * self.devicePixelRatioF())
            pixmap.setDevicePixelRatio(self.devicePixelRatioF())
            pixmap.fill(Qt.GlobalColor.transparent)
            with QPainter(pixmap) as painter:
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                self._draw_dots(painter)
            self._dots = subject, pixmap
        return self._dots[1]

    def _draw_dots(self, painter: QPainter) -> None:
        if not (data := self._data):
            return
        stride, classes = -(-len(data.train) // MOST_DRAWN), len(data.class_names)
        is_curve = not classes and data.info.width == 1  # then a point's height says it all
        unused = np.setdiff1d(np.arange(len(data.train)), self._trained_on)
        held_back = data.test.joined(data.train.take(unused))
        for part in (held_back, data.train.take(self._trained_on)):
            some, size = part.take(slice(None, None, stride)), 6 if len(data.train) < 1000 else 4.5
            for first in range(0, len(some), DRAWN_TOGETHER):
                few = some.take(slice(first, first + DRAWN_TOGETHER))
                answers, hollow = None if is_curve else few.labels, part is held_back
                paint_points(painter, self.square, places_of(few), answers, classes, size, hollow)

    def _draw_axes(self, painter: QPainter, space: PointSpace) -> None:
        square, box = self.square, self.square.box
        across, up = space.inputs[0], space.inputs[1] if space.inputs[1:] else space.target
        grid = QColor(theme().text)
        grid.setAlpha(24)
        for tick in range(-2, 3):
            mark = square.on_screen(np.array([[tick, tick]], float)).at(0)
            x, y = mark.x(), mark.y()
            painter.setPen(grid)
            painter.drawLines(
                [QLineF(x, box.top(), x, box.bottom()), QLineF(box.left(), y, box.right(), y)]
            )
            if tick in TICKS:
                write(painter, QRectF(x - 40, box.bottom(), 80, 15), in_units(across, tick))
            if tick in TICKS and up:
                write(
                    painter, QRectF(box.left() - 44, y - 8, 41, 16), in_units(up, tick), align=RIGHT
                )
        painter.setPen(QColor(theme().line))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.drawRect(box)
        names = QRectF(
            box.left() - MARGIN_LEFT, box.bottom() + 15, (box.width() + MARGIN_LEFT) / 2, 15
        )
        write(painter, names, f"↑ {up.name}" if up else "", align=LEFT)
        write(painter, names.translated(names.width(), 0), f"{across.name} →", align=RIGHT)


def in_units(axis: Axis, coordinate: float) -> str:
    return brief(axis.centre + axis.unit * coordinate).lstrip("≈")
