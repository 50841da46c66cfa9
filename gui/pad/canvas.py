"""The surface to draw on. Qt turns pen and touch input into the mouse events handled here."""

from dataclasses import dataclass
from itertools import pairwise

from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QImage, QMouseEvent, QPainter, QPainterPath, QPen

from cneural.arrays import Pixels

from ..theme import theme
from ..widgets.figure import Drawn, write

Stroke = tuple[tuple[float, float], ...]  # points in the unit square
Strokes = tuple[Stroke, ...]
MOST_UNDOS = 100


@dataclass(frozen=True, eq=False)
class Picture:
    preview: QImage
    source: bytes | Pixels  # a file's contents, or an image of the data set


class Canvas(Drawn):
    changed = Signal()

    def __init__(self) -> None:
        tip = "Draw here with a mouse, pen or finger, or drop or paste a picture."
        super().__init__("Drawing pad", tip)
        self.setObjectName("pad")
        self.setCursor(Qt.CursorShape.CrossCursor)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.content: Strokes | Picture = ()
        self.hint = "Draw a digit here"
        self._earlier: list[Strokes | Picture] = []
        self._pen_is_down = False

    @property
    def can_undo(self) -> bool:
        return bool(self._earlier)

    def put(self, content: Strokes | Picture) -> None:
        if content != self.content:
            self._earlier = [*self._earlier[-MOST_UNDOS:], self.content]
            self._show(content)

    def clear(self) -> None:
        self.put(())

    def undo(self) -> None:
        if self._earlier:
            self._show(self._earlier.pop())

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            strokes = () if isinstance(self.content, Picture) else self.content
            self.put((*strokes, (self._unit_point(event),)))
            self._pen_is_down = True

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._pen_is_down and isinstance(self.content, tuple):
            *finished, stroke = self.content
            if (point := self._unit_point(event)) != stroke[-1]:
                self._show((*finished, (*stroke, point)), pen_is_down=True)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self.mouseMoveEvent(event)
            self._pen_is_down = False

    def draw(self, painter: QPainter) -> None:
        box = QRectF(self.rect())
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(QColor(theme().line))
        painter.setBrush(QColor(theme().field))
        painter.drawRoundedRect(box.adjusted(0.5, 0.5, -0.5, -0.5), 8, 8)
        if isinstance(self.content, Picture):
            preview = self.content.preview
            room = box.adjusted(6, 6, -6, -6).size()
            place = QRectF(
                QPointF(), preview.size().toSizeF().scaled(room, Qt.AspectRatioMode.KeepAspectRatio)
            )
            place.moveCenter(box.center())
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, preview.width() > 64)
            painter.drawImage(place, preview)
        elif not self.content:
            write(painter, box, self.hint)
        else:
            pen = QPen(QColor(theme().text), self.width() / 22)
            pen.setCapStyle(Qt.PenCapStyle.RoundCap)
            pen.setJoinStyle(Qt.PenJoinStyle.RoundJoin)
            for stroke in self.content:
                painter.strokePath(self._smooth_path(stroke), pen)

    def _show(self, content: Strokes | Picture, pen_is_down: bool = False) -> None:
        self.content, self._pen_is_down = content, pen_is_down
        self.update()
        self.changed.emit()

    def _unit_point(self, event: QMouseEvent) -> tuple[float, float]:
        return event.position().x() / self.width(), event.position().y() / self.height()

    def _smooth_path(self, stroke: Stroke) -> QPainterPath:
        """Curves from midpoint to midpoint, which round off the corners between mouse events."""
        points = [QPointF(x * self.width(), y * self.height()) for x, y in stroke]
        path = QPainterPath(points[0])
        for point, following in pairwise(points[1:]):
            path.quadTo(point, (point + following) / 2)
        path.lineTo(points[-1] + QPointF(0.01, 0))  # so that a lone point shows as a dot
        return path
