"""A few lines of plain text in the lower right corner of a plot."""

from typing import Any

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QFontMetrics, QPainter
from PySide6.QtWidgets import QApplication, QGraphicsItem

from ..theme import theme
from .figure import LEFT, write

PADDING = 5


class Remark(QGraphicsItem):
    def __init__(self, box: Any) -> None:
        """`box` is the plot's ViewBox."""
        super().__init__(box)
        self.lines: list[str] = []
        self._area = QRectF()
        self.setCacheMode(QGraphicsItem.CacheMode.DeviceCoordinateCache)
        box.sigResized.connect(self._move_to_corner)

    def set_lines(self, lines: list[str]) -> None:
        if lines == self.lines:
            return
        self.prepareGeometryChange()
        self.lines, metrics = lines, QFontMetrics(QApplication.font())
        width = max(map(metrics.horizontalAdvance, lines), default=0) + 2 * PADDING + 2
        height = len(lines) * metrics.height() + 2 * PADDING
        self._area = QRectF(-width, -height, width, height)
        self.setVisible(bool(lines))
        self.update()

    def boundingRect(self) -> QRectF:
        return self._area

    def paint(self, painter: QPainter, option: object, widget: object = None) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setFont(QApplication.font())
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(theme().field))
        painter.drawRoundedRect(self._area, 5, 5)
        line = self._area.adjusted(PADDING, PADDING, -PADDING, 0)
        line.setHeight(painter.fontMetrics().height())
        for i, text in enumerate(self.lines):
            ink = theme().muted if i else theme().text
            write(painter, line.translated(0, i * line.height()), text, ink, LEFT)

    def _move_to_corner(self, box: Any) -> None:
        self.setPos(box.width() - 2, box.height() - PADDING)
