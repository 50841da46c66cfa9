"""The values of the point under the pointer."""

from PySide6.QtCore import QPoint, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen
from PySide6.QtWidgets import QWidget

from ..theme import theme
from .figure import LEFT, Drawn, write


class Readout(Drawn):
    """Lies over its parent, and lets the mouse through."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__("Readout", "The values under the pointer.")
        self.setParent(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.hide()
        self._point = QPoint()
        self._colour: QColor | None = None  # of the ring around the point, if it has one
        self.lines: tuple[str, ...] = ()

    def point_at(self, point: QPoint, colour: QColor | None, *lines: str) -> None:
        self._point, self._colour, self.lines = point, colour, lines
        if parent := self.parentWidget():
            self.setGeometry(parent.rect())
        self.show()
        self.update()

    def draw(self, painter: QPainter) -> None:
        metrics = painter.fontMetrics()
        width = min(max(map(metrics.horizontalAdvance, self.lines)) + 18, self.width() - 2)
        height = len(self.lines) * metrics.height() + 10
        offset = 14 if self._colour is None else -width / 2  # without a ring, it stands aside
        x = min(max(1, self._point.x() + offset), self.width() - width - 1)
        y = self._point.y() + (12 if self._point.y() < height + 14 else -height - 12)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setBrush(QColor(theme().card))
        if self._colour is not None:
            painter.setPen(QPen(QColor(self._colour.rgb()), 2))
            painter.drawEllipse(QPointF(self._point), 4, 4)
        painter.setPen(QColor(theme().faint))
        painter.drawRoundedRect(QRectF(x, y, width, height), 5, 5)
        for i, line in enumerate(self.lines):
            box = QRectF(x + 8, y + 5 + i * metrics.height(), width - 14, metrics.height())
            write(painter, box, line, theme().text if i else theme().muted, LEFT)
