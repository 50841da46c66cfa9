"""Small arrays as tables of numbers, side by side, with any wrong cells marked."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from PySide6.QtCore import QRectF, QSize
from PySide6.QtGui import QColor, QPainter, QPen
from PySide6.QtWidgets import QSizePolicy

from cneural.arrays import Floats
from cneural.workshop.starter import written

from ...theme import theme
from ...widgets.figure import LEFT, Drawn, write

ROW, GAP = 28, 20
MOST = 8  # rows or columns


class Table(NamedTuple):
    title: str
    values: Floats
    wrong: ArrayLike = False
    is_answer: bool = False

    @property
    def cells(self) -> list[list[str]]:
        shown = np.atleast_2d(self.values)[:MOST, :MOST]
        return [[written(cell).replace("-", "−") for cell in row] for row in shown]

    @property
    def heading(self) -> str:
        is_cut = max(self.values.shape, default=0) > MOST
        return f"{self.title} (its first corner)" if is_cut else self.title


class Arrays(Drawn):
    def __init__(self, name: str, tip: str) -> None:
        super().__init__(name, tip)
        self.setStyleSheet("font-size: 14px")
        self.tables: list[Table] = []
        policy = QSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Preferred)
        policy.setHeightForWidth(True)
        self.setSizePolicy(policy)

    def show_tables(self, tables: list[Table]) -> None:
        self.tables = tables
        self.setAccessibleDescription("; ".join(f"{t.title}: {written(t.values)}" for t in tables))
        self.setVisible(bool(tables))
        self.updateGeometry()
        self.update()

    def heightForWidth(self, width: int) -> int:
        return round(max((box.bottom() for box in self.boxes(width)), default=0)) + 2

    def sizeHint(self) -> QSize:
        return QSize(200, self.heightForWidth(400))

    def boxes(self, width: int) -> list[QRectF]:
        """For each table's cells. They wrap as words do."""
        boxes: list[QRectF] = []
        advance, x, y = self.fontMetrics().horizontalAdvance, 1.0, 0.0
        for table in self.tables:
            cells = table.cells
            widest = max(38, *(advance(text) + 14 for row in cells for text in row))
            wide = min(widest * len(cells[0]), width - 2)
            room = max(wide, advance(table.heading))
            if boxes and x + room > width:
                x, y = 1, max(box.bottom() for box in boxes) + 4
            boxes.append(QRectF(x, y + ROW, wide, ROW * len(cells)))
            x += room + GAP
        return boxes

    def draw(self, painter: QPainter) -> None:
        colours = theme()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for table, box in zip(self.tables, self.boxes(self.width()), strict=True):
            heading = QRectF(box.left(), box.top() - ROW, self.width() - box.left(), ROW)
            write(painter, heading, table.heading, align=LEFT)
            cells = table.cells
            wrong = np.atleast_2d(np.broadcast_to(table.wrong, table.values.shape))
            width = box.width() / len(cells[0])
            for i, j in np.ndindex(len(cells), len(cells[0])):
                cell = QRectF(box.left() + j * width, box.top() + i * ROW, width, ROW)
                ground = colours.tint if table.is_answer else colours.field
                edge = QPen(QColor(colours.negative), 1.5) if wrong[i, j] else QColor(colours.line)
                painter.setBrush(QColor(colours.notice if wrong[i, j] else ground))
                painter.setPen(edge)
                painter.drawRoundedRect(cell.adjusted(1, 1, -1, -1), 3, 3)
                write(painter, cell, cells[i][j], colours.text)
