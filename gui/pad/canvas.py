"""The surface to draw on. Qt turns pen and touch input into the mouse events handled here."""

from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QImage, QKeyEvent, QMouseEvent, QPainter, QPainterPath, QPen

from cneural.arrays import Pixels
from cneural.handwriting.finding import Colour

from ..theme import theme
from ..widgets.figure import Drawn, write

Stroke = tuple[tuple[float, float], ...]  # points in the unit square
Strokes = tuple[Stroke, ...]
MOST_UNDOS, MOST_FILES_UNDONE = 100, 3  # a photo takes many megabytes
MOST_TAGGED = 6  # boxes with their answers on them; more tags would hide the digits
CLICK = 3  # pixels that the pointer may move


@dataclass(frozen=True, eq=False)
class Picture:
    preview: QImage
    source: bytes | Pixels  # a file's contents, or an image of the data set


def _is_file(content: Strokes | Picture) -> bool:
    return isinstance(content, Picture) and isinstance(content.source, bytes)


class Mark(NamedTuple):
    """One of several digits on the pad."""

    box: tuple[float, float, float, float]  # in the unit square, or as shares of the picture
    answer: str
    is_doubtful: bool


class Canvas(Drawn):
    changed = Signal()
    box_chosen = Signal(int)

    def __init__(self) -> None:
        tip = (
            "Draw here with a mouse, pen or finger, or drop or paste a picture. Of several digits, "
            "click one's box to study it, or press Space for the next."
        )
        super().__init__("Drawing pad", tip)
        self.setObjectName("pad")
        self.setCursor(Qt.CursorShape.CrossCursor)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.content: Strokes | Picture = ()
        self.hint = "Draw a digit here"
        self.ink: Colour | None = None
        self._earlier: list[Strokes | Picture] = []
        self._pen_is_down = False
        self._marks: list[Mark] = []
        self._chosen = 0
        self._pressed_in_box: QPointF | None = None  # until it proves a click or a stroke

    @property
    def can_undo(self) -> bool:
        return bool(self._earlier)

    def put(self, content: Strokes | Picture) -> None:
        if content != self.content:
            self._earlier = [*self._earlier[-MOST_UNDOS:], self.content]
            while sum(map(_is_file, self._earlier)) > MOST_FILES_UNDONE:
                del self._earlier[0]
            self._show(content)

    def clear(self) -> None:
        self.put(())

    def undo(self) -> None:
        if self._earlier:
            self._show(self._earlier.pop())

    def show_marks(self, marks: list[Mark], chosen: int) -> None:
        if (marks, chosen) != (self._marks, self._chosen):
            self._marks, self._chosen = marks, chosen
            self.update()

    def boxes(self) -> list[QRectF]:
        """On screen, with a margin for the pen."""
        frame = self._frame()
        margin = 2 if isinstance(self.content, Picture) else self._pen_width() / 2 + 2
        return [
            QRectF(
                frame.topLeft() + QPointF(left * frame.width(), top * frame.height()),
                frame.topLeft() + QPointF(right * frame.width(), bottom * frame.height()),
            ).adjusted(-margin, -margin, margin, margin)
            for left, top, right, bottom in (mark.box for mark in self._marks)
        ]

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() != Qt.MouseButton.LeftButton:
            return
        if self._box_at(event.position()) is None:
            self._begin_stroke(event.position())
        else:
            self._pressed_in_box = event.position()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        pressed = self._pressed_in_box
        if pressed is not None and (event.position() - pressed).manhattanLength() > CLICK:
            self._pressed_in_box = None
            self._begin_stroke(pressed)
        if self._pen_is_down and isinstance(self.content, tuple):
            *finished, stroke = self.content
            if (point := self._unit_point(event.position())) != stroke[-1]:
                self._show((*finished, (*stroke, point)), pen_is_down=True)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self.mouseMoveEvent(event)
            pressed, self._pressed_in_box, self._pen_is_down = self._pressed_in_box, None, False
            if pressed is not None and (index := self._box_at(pressed)) is not None:
                self.box_chosen.emit(index)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Space and self._marks:
            self.box_chosen.emit((self._chosen + 1) % len(self._marks))
        else:
            event.ignore()

    def draw(self, painter: QPainter) -> None:
        box = QRectF(self.rect())
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(QColor(theme().line))
        painter.setBrush(QColor(theme().field))
        painter.drawRoundedRect(box.adjusted(0.5, 0.5, -0.5, -0.5), 8, 8)
        if isinstance(self.content, Picture):
            preview = self.content.preview
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, preview.width() > 64)
            painter.drawImage(self._frame(), preview)
        elif not self.content:
            write(painter, box, self.hint)
        else:
            pen = QPen(QColor(*self.ink) if self.ink else QColor(theme().text), self._pen_width())
            pen.setCapStyle(Qt.PenCapStyle.RoundCap)
            pen.setJoinStyle(Qt.PenJoinStyle.RoundJoin)
            for stroke in self.content:
                painter.strokePath(self._smooth_path(stroke), pen)
        self._draw_marks(painter)

    def _draw_marks(self, painter: QPainter) -> None:
        painter.setBrush(Qt.BrushStyle.NoBrush)
        for i, (mark, box) in enumerate(zip(self._marks, self.boxes(), strict=True)):
            colour = QColor(theme().negative if mark.is_doubtful else theme().accent)
            painter.setPen(QPen(colour, 2.5 if i == self._chosen else 0.8))
            painter.drawRoundedRect(box, 3, 3)
            if len(self._marks) <= MOST_TAGGED or i == self._chosen:
                tag = QRectF(box.left(), max(1, box.top() - 14), 14, 14)
                painter.fillRect(tag, colour)
                write(painter, tag, mark.answer, theme().ink_on(colour))

    def _frame(self) -> QRectF:
        """The part of the pad that a box is measured against."""
        whole = QRectF(self.rect())
        if not isinstance(self.content, Picture):
            return whole
        room, size = whole.adjusted(6, 6, -6, -6).size(), self.content.preview.size().toSizeF()
        place = QRectF(QPointF(), size.scaled(room, Qt.AspectRatioMode.KeepAspectRatio))
        place.moveCenter(whole.center())
        return place

    def _pen_width(self) -> float:
        return self.width() / 28

    def _box_at(self, point: QPointF) -> int | None:
        boxes = self.boxes()
        hits = [i for i, box in enumerate(boxes) if box.contains(point)]
        return min(hits, key=lambda i: (boxes[i].center() - point).manhattanLength(), default=None)

    def _begin_stroke(self, point: QPointF) -> None:
        strokes = () if isinstance(self.content, Picture) else self.content
        self.put((*strokes, (self._unit_point(point),)))
        self._pen_is_down = True

    def _show(self, content: Strokes | Picture, pen_is_down: bool = False) -> None:
        self.content, self._pen_is_down = content, pen_is_down
        self.update()
        self.changed.emit()

    def _unit_point(self, point: QPointF) -> tuple[float, float]:
        return point.x() / self.width(), point.y() / self.height()

    def _smooth_path(self, stroke: Stroke) -> QPainterPath:
        """Curves from midpoint to midpoint, which round off the corners between mouse events."""
        points = [QPointF(x * self.width(), y * self.height()) for x, y in stroke]
        path = QPainterPath(points[0])
        for point, following in pairwise(points[1:]):
            path.quadTo(point, (point + following) / 2)
        path.lineTo(points[-1] + QPointF(0.01, 0))  # so that a lone point shows as a dot
        return path
