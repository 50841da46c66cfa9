"""A figure laid out afresh for a 16:9 slide, under its title."""

import math
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from PySide6.QtCore import QBuffer, QMargins, QPoint, QRect, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QImage, QPaintDevice, QPainter
from PySide6.QtSvg import QSvgGenerator

from ..theme import theme

if TYPE_CHECKING:
    from .figure import Figure

PIXELS = QSize(1920, 1080)
SIZE = QSize(768, 432)  # as widgets measure, so that their type comes out at about 15 points
MARGINS = QMargins(16, 44, 16, 10)
TITLE_SIZE = 20
NOT_IN_XML = re.compile("[\\x00-\\x08\\x0b\\x0c\\x0e-\\x1f\\ufffe\\uffff]")


class Slide:
    def __init__(self, figure: "Figure") -> None:
        """A figure that needs more room gets a larger slide, and so smaller type."""
        self._figure, room = figure, SIZE.shrunkBy(MARGINS)
        with _fitted(figure, room):
            needed = figure.export_size().grownBy(MARGINS).expandedTo(SIZE)
        units = math.ceil(max(needed.width() / 16, needed.height() / 9))
        self._size = QSize(16 * units, 9 * units)

    def image(self) -> QImage:
        image = QImage(PIXELS.expandedTo(self._size), QImage.Format.Format_RGB32)
        self._paint_on(image, image.width() / self._size.width())
        return image

    def png(self) -> bytes:
        self.image().save(buffer := QBuffer(), "PNG")  # type: ignore[call-overload]
        return bytes(buffer.data().data())

    def svg(self) -> bytes:
        svg, buffer = QSvgGenerator(), QBuffer()
        svg.setOutputDevice(buffer)
        svg.setSize(PIXELS)
        svg.setViewBox(QRect(QPoint(), self._size))
        svg.setResolution(self._figure.logicalDpiX())
        svg.setTitle(self._figure.accessibleName())
        svg.setDescription("Exported from CNeural")
        self._paint_on(svg, 1)
        text = bytes(buffer.data().data()).decode(errors="replace")
        return NOT_IN_XML.sub("\N{REPLACEMENT CHARACTER}", text).encode()

    def _paint_on(self, device: QPaintDevice, scale: float) -> None:
        whole = QRect(QPoint(), self._size)
        room = whole.marginsRemoved(MARGINS)
        with QPainter(device) as painter:
            painter.scale(scale, scale)
            painter.fillRect(whole, QColor(theme().card))
            self._write_title(painter, QRect(room.left(), 6, room.width(), room.top() - 10))
            painter.setFont(self._figure.font())
            draw_within(painter, self._figure, room)

    def _write_title(self, painter: QPainter, box: QRect) -> None:
        font, title = self._figure.font(), self._figure.accessibleName()
        font.setPixelSize(TITLE_SIZE)
        font.setBold(True)
        painter.setFont(font)
        painter.setPen(QColor(theme().text))
        title = painter.fontMetrics().elidedText(title, Qt.TextElideMode.ElideRight, box.width())
        painter.drawText(box, Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter, title)


def draw_within(painter: QPainter, figure: "Figure", room: QRect) -> None:
    """Laid out for the room's shape if it can be, and otherwise scaled to fit."""
    with _fitted(figure, room.size()), kept(painter):
        size = figure.export_size().expandedTo(QSize(1, 1))
        scale = min(room.width() / size.width(), room.height() / size.height())
        painter.translate(QRectF(room).center())
        painter.scale(scale, scale)
        painter.translate(-size.width() / 2, -size.height() / 2)
        figure.draw_for_export(painter)


@contextmanager
def kept(painter: QPainter) -> Iterator[None]:
    painter.save()
    try:
        yield
    finally:
        painter.restore()


@contextmanager
def _fitted(figure: "Figure", room: QSize) -> Iterator[None]:
    """Resize the figure until its export, which may add a legend, just fills the room."""
    before, least = figure.size(), figure.minimumSizeHint()
    try:
        figure.resize(room.expandedTo(least))
        added = figure.export_size() - figure.size()
        figure.resize((room - added).expandedTo(room / 2).boundedTo(room).expandedTo(least))
        yield
    finally:
        figure.resize(before)
