"""Formatted text in which whatever has a title explains itself when it is pointed at."""

import html
import math

from PySide6.QtCore import QEvent, QPointF, QSize
from PySide6.QtGui import (
    QAbstractTextDocumentLayout,
    QFont,
    QMouseEvent,
    QPainter,
    QTextDocument,
    QTransform,
)
from PySide6.QtWidgets import QSizePolicy, QToolTip

from cneural.glossary import with_meanings

from .figure import Drawn

SERIF = ["STIX Two Text", "Cambria", "DejaVu Serif"]
SMALLEST = 0.7  # zoom at which a formula can still be read
MONOSPACE = ["Consolas", "Menlo", "DejaVu Sans Mono"]


class RichText(Drawn):
    def __init__(self, name: str, tip: str, pixels: int, families: list[str] | None = None) -> None:
        super().__init__(name, tip)
        self.page = QTextDocument(self, documentMargin=0)
        font = QFont(families) if families else self.font()
        font.setPixelSize(pixels)
        self.page.setDefaultFont(font)
        self._markup = ""
        self._is_explaining = False
        self.setMouseTracking(True)

    def text(self) -> str:
        return self.page.toPlainText()

    def show_html(self, markup: str) -> None:
        if markup != self._markup:
            self._markup = markup
            self.page.setHtml(markup)
            self.setAccessibleDescription(self.text())
            self.updateGeometry()
            self.update()

    def placing(self) -> QTransform:
        """From the page to the widget."""
        return QTransform()

    def meaning_at(self, point: QPointF) -> str:
        on_page = self.placing().inverted()[0].map(point)
        return self.page.documentLayout().formatAt(on_page).toCharFormat().toolTip()

    def draw(self, painter: QPainter) -> None:
        context = QAbstractTextDocumentLayout.PaintContext()
        context.palette = self.palette()
        painter.setTransform(self.placing(), combine=True)
        self.page.documentLayout().draw(painter, context)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        meaning = self.meaning_at(event.position())
        if meaning or self._is_explaining:  # at once: a learner would not know to wait for it
            text = meaning and f"<p>{html.escape(meaning)}</p>"
            QToolTip.showText(event.globalPosition().toPoint(), text, self)
        self._is_explaining = bool(meaning)

    def event(self, event: QEvent) -> bool:
        is_redundant = event.type() == QEvent.Type.ToolTip and self._is_explaining
        return is_redundant or super().event(event)


class Maths(RichText):
    """Grows and shrinks its type to fill its room, so that it never holds the window open."""

    def __init__(self, name: str, pixels: int = 15, families: list[str] = SERIF) -> None:
        super().__init__(name, f"{name}. Point at a symbol for its meaning.", pixels, families)
        self.largest = 1.0  # zoom
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Preferred)

    def show_html(self, markup: str) -> None:
        super().show_html(with_meanings(markup))

    def allow_zoom(self, largest: float) -> None:
        self.largest = largest
        self.updateGeometry()

    def fit_width(self) -> None:
        self.setFixedWidth(math.ceil(self.largest * self.page.size().width()))

    def sizeHint(self) -> QSize:
        return QSize(0, round(self.largest * self.page.size().height()))

    def minimumSizeHint(self) -> QSize:
        return QSize(0, round(SMALLEST * self.page.size().height()))

    def placing(self) -> QTransform:
        size = self.page.size()
        zoom = min(self.width() / max(1, size.width()), self.height() / max(1, size.height()))
        zoom = min(zoom, self.largest)
        margins = (self.size().toSizeF() - size * zoom) / 2
        return QTransform(zoom, 0, 0, zoom, margins.width(), margins.height())
