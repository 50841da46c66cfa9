"""A slide of 16:9 with one figure on it, under its title."""

import math
import re
from collections.abc import Callable

from PySide6.QtCore import QBuffer, QMargins, QPoint, QRect, QSize, Qt
from PySide6.QtGui import QColor, QImage, QPaintDevice, QPainter
from PySide6.QtSvg import QSvgGenerator
from PySide6.QtWidgets import QWidget

from ..theme import theme

PIXELS = QSize(1920, 1080)
MARGINS = QMargins(16, 44, 16, 10)
ROOM = QSize(768, 432).shrunkBy(MARGINS)  # so that the usual type comes out at 15 points
TITLE_SIZE = 20
NOT_IN_XML = re.compile("[\\x00-\\x08\\x0b\\x0c\\x0e-\\x1f\\ufffe\\uffff]")


class Slide:
    def __init__(
        self, figure: QWidget, title: str, needed: QSize, draw: Callable[[QPainter, QRect], None]
    ) -> None:
        """A figure that needs more than ROOM gets a larger slide, and so smaller type."""
        self._figure, self._title, self._draw = figure, title, draw
        needed = needed.expandedTo(ROOM).grownBy(MARGINS)
        units = math.ceil(max(needed.width() / 16, needed.height() / 9))
        self._size = QSize(16 * units, 9 * units)

    def image(self) -> QImage:
        image = QImage(PIXELS.expandedTo(self._size), QImage.Format.Format_RGB32)
        image.setDevicePixelRatio(image.width() / self._size.width())
        self._paint_on(image)
        image.setDevicePixelRatio(1)
        return image

    def png(self) -> bytes:
        self.image().save(buffer := QBuffer(), "PNG")  # type: ignore[call-overload]
        return bytes(buffer.data().data())

    def svg(self) -> bytes:
        svg = QSvgGenerator(QSvgGenerator.SvgVersion.Svg11)  # the default cannot clip
        buffer = QBuffer()
        svg.setOutputDevice(buffer)
        svg.setSize(self._size)
        svg.setViewBox(QRect(QPoint(), self._size))
        svg.setResolution(self._figure.logicalDpiX())
        svg.setTitle(self._title)
        svg.setDescription("Exported from CNeural")
        self._paint_on(svg)
        text = bytes(buffer.data().data()).decode(errors="replace")
        return NOT_IN_XML.sub("\N{REPLACEMENT CHARACTER}", text).encode()

    def _paint_on(self, device: QPaintDevice) -> None:
        whole = QRect(QPoint(), self._size)
        room = whole.marginsRemoved(MARGINS)
        with QPainter(device) as painter:
            painter.fillRect(whole, QColor(theme().card))
            self._write_title(painter, QRect(room.left(), 6, room.width(), room.top() - 10))
            painter.setFont(self._figure.font())
            self._draw(painter, room)

    def _write_title(self, painter: QPainter, box: QRect) -> None:
        font, title = self._figure.font(), self._title
        font.setPixelSize(TITLE_SIZE)
        font.setBold(True)
        painter.setFont(font)
        painter.setPen(QColor(theme().text))
        title = painter.fontMetrics().elidedText(title, Qt.TextElideMode.ElideRight, box.width())
        painter.drawText(box, Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter, title)
