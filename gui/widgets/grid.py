"""Equal cells in rows: where each one goes, and which one the mouse or keyboard is on."""

import math
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from ..theme import theme


@dataclass(frozen=True)
class Grid:
    count: int
    columns: int
    box: QRectF

    @classmethod
    def fitting(cls, count: int, room: QRectF, aspect: float = 1, largest: float = 1e9) -> "Grid":
        """The largest cells of this width-to-height ratio that fit, centred in `room`."""
        columns = np.arange(1, count + 1)
        rows = -(-count // columns)
        heights = np.minimum(room.width() / columns / aspect, room.height() / rows).clip(
            0.01, largest
        )
        full_rows = count % columns == 0  # worth a slightly smaller cell
        best = int((heights * (1 + 0.08 * full_rows)).argmax())
        box = QRectF(0, 0, heights[best] * aspect * columns[best], heights[best] * rows[best])
        box.moveCenter(room.center())
        return cls(count, int(columns[best]), box)

    @classmethod
    def square(cls, count: int, room: QRectF, aspect: float = 1, columns: int = 0) -> "Grid":
        """Unless told, about as many rows as columns: all grids of one count then look alike."""
        columns = columns or math.ceil(math.sqrt(count))
        size = QSizeF(columns * aspect, math.ceil(count / columns))
        box = QRectF(QPointF(), size.scaled(room.size(), Qt.AspectRatioMode.KeepAspectRatio))
        box.moveCenter(room.center())
        return cls(count, columns, box)

    @property
    def rows(self) -> int:
        return math.ceil(self.count / self.columns)

    def cell(self, index: int) -> QRectF:
        row, column = divmod(index, self.columns)
        width, height = self.box.width() / self.columns, self.box.height() / self.rows
        return QRectF(
            self.box.left() + column * width, self.box.top() + row * height, width, height
        )

    def index_at(self, point: QPointF) -> int | None:
        if not self.count or self.box.isEmpty():
            return None
        column = math.floor((point.x() - self.box.left()) / self.box.width() * self.columns)
        index = math.floor((point.y() - self.box.top()) / self.box.height() * self.rows)
        index = index * self.columns + column
        return index if 0 <= column < self.columns and 0 <= index < self.count else None

    def neighbour(self, index: int | None, key: int) -> int | None:
        """Where an arrow key leads; None for other keys."""
        steps = {
            Qt.Key.Key_Left.value: -1,
            Qt.Key.Key_Right.value: 1,
            Qt.Key.Key_Up.value: -self.columns,
            Qt.Key.Key_Down.value: self.columns,
        }
        if key not in steps or not self.count:
            return None
        return 0 if index is None else min(max(index + steps[key], 0), self.count - 1)


def outline(painter: QPainter, box: QRectF) -> None:
    """Mark a chosen cell, so that it shows on any colour and at any size."""
    wider, higher = (max(0, 7 - side) / 2 for side in (box.width(), box.height()))
    painter.setBrush(Qt.BrushStyle.NoBrush)
    for colour, width in ((theme().card, 4), (theme().text, 2)):
        painter.setPen(QPen(QColor(colour), width))
        painter.drawRect(box.adjusted(-wider, -higher, wider, higher))
