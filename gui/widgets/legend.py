"""Which line or mark is which. Names are drawn as plain text, whatever they contain."""

from dataclasses import dataclass
from math import cos, pi, sin

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetrics, QPainter, QPen, QPolygonF

from ..theme import theme
from .figure import LEFT, Drawn, write
from .series import RING_WIDTH, band_colour

ROW = 17
MARK = 22
LONGEST_NAME = 200
STAR = [(sin(t * pi / 5) * r, -cos(t * pi / 5) * r) for t, r in enumerate([13, 5] * 5)]


@dataclass(frozen=True)
class Key:
    name: str
    colour: QColor
    line: Qt.PenStyle | None = Qt.PenStyle.SolidLine
    symbol: str | None = None  # "o" or "d", as in pyqtgraph; "ring", "star" or "band"


def lay_out(keys: list[Key], metrics: QFontMetrics, width: float, longest: float) -> list[QRectF]:
    boxes, x, y = [], 0.0, 0.0
    for key in keys:
        length = min(MARK + min(metrics.horizontalAdvance(key.name) + 2, longest), width)
        if x and x + length > width:
            x, y = 0, y + ROW
        boxes.append(QRectF(x, y, length, ROW))
        x += length + 12
    return boxes


def draw_keys(painter: QPainter, keys: list[Key], boxes: list[QRectF]) -> None:
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    for key, box in zip(keys, boxes, strict=False):
        x, y = box.left() + 8.5, box.center().y()
        if key.line:
            painter.setPen(QPen(key.colour, 2, key.line, Qt.PenCapStyle.FlatCap))
            painter.drawLine(QLineF(x - 8.5, y, x + 8.5, y))
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(key.colour)
        if key.symbol == "d":
            corners = [(x - 4, y), (x, y - 5), (x + 4, y), (x, y + 5)]
            painter.drawPolygon(QPolygonF([QPointF(*corner) for corner in corners]))
        elif key.symbol == "star":
            painter.drawPolygon(QPolygonF([QPointF(x + dx / 2, y + dy / 2) for dx, dy in STAR]))
        elif key.symbol == "band":
            painter.fillRect(QRectF(x - 8.5, y - 5, 17, 10), band_colour(key.colour))
        elif key.symbol == "ring":
            painter.setPen(QPen(key.colour, RING_WIDTH))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawEllipse(QPointF(x, y), 5, 5)
        elif key.symbol:
            painter.drawEllipse(QPointF(x, y), 4.5, 4.5)
        write(painter, box.adjusted(MARK, 0, 0, 0), key.name, theme().text, LEFT)


class Legend(Drawn):
    def __init__(self, most_rows: int = 2) -> None:
        super().__init__("Legend", "Which line is which. Point at a line to read its values.")
        self._keys: list[Key] = []
        self._most_rows = most_rows
        self.setFixedHeight(ROW)

    def show_keys(self, keys: list[Key]) -> None:
        if keys != self._keys:
            self._keys = keys
            self.resizeEvent(None)
            self.update()

    def resizeEvent(self, event: object) -> None:
        boxes = self._boxes(self._keys)
        self.setFixedHeight(min(round(boxes[-1].bottom()) if boxes else ROW, self._most_rows * ROW))

    def draw(self, painter: QPainter) -> None:
        keys, shown = self._keys, len(self._keys)
        while shown > 1 and self._boxes(keys)[-1].bottom() > self.height():
            shown -= 1
            more = Key(f"and {len(self._keys) - shown} more", QColor("transparent"))
            keys = [*self._keys[:shown], more]
        draw_keys(painter, keys, self._boxes(keys))

    def _boxes(self, keys: list[Key]) -> list[QRectF]:
        return lay_out(keys, self.fontMetrics(), self.width(), LONGEST_NAME)
