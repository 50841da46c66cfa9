"""The base of everything that draws itself and can be exported as a picture."""

from typing import Protocol, runtime_checkable

from PySide6.QtCore import QBuffer, QRect, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QContextMenuEvent, QImage, QPaintDevice, QPainter, QPaintEvent
from PySide6.QtSvg import QSvgGenerator
from PySide6.QtWidgets import QMenu, QWidget

from ..theme import theme
from .basics import describe

PNG_SCALE = 2
CENTRE = Qt.AlignmentFlag.AlignCenter
LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter


def write(
    painter: QPainter,
    box: QRectF,
    text: str,
    colour: str | QColor | None = None,
    align: Qt.AlignmentFlag = CENTRE,
) -> None:
    """Plain text, cut to fit its box."""
    painter.setPen(QColor(colour or theme().muted))
    fitted = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, round(box.width()))
    painter.drawText(box, align | Qt.TextFlag.TextDontClip, fitted)


class Drawn(QWidget):
    def __init__(self, name: str, tip: str) -> None:
        super().__init__()
        describe(self, name, tip)

    def draw(self, painter: QPainter) -> None:
        raise NotImplementedError

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            self.draw(painter)


@runtime_checkable
class Exporter(Protocol):
    """A window that can ask where a figure is to go, and write it there."""

    def export_figure(self, figure: "Figure") -> None: ...


class Figure(Drawn):
    formats: tuple[str, ...] = ("png", "svg")

    def export_size(self) -> QSize:
        return self.size()

    def draw_for_export(self, painter: QPainter) -> None:
        self.draw(painter)

    def as_file(self, suffix: str) -> bytes:
        size, buffer = self.export_size(), QBuffer()
        if suffix.lower() == ".svg":
            svg = QSvgGenerator()
            svg.setOutputDevice(buffer)
            svg.setSize(size)
            svg.setViewBox(QRect(0, 0, size.width(), size.height()))
            svg.setResolution(self.logicalDpiX())
            svg.setTitle(self.accessibleName())
            svg.setDescription("Exported from CNeural")
            self._paint_on(svg)
        else:
            image = QImage(size * PNG_SCALE, QImage.Format.Format_RGB32)
            image.setDevicePixelRatio(PNG_SCALE)
            self._paint_on(image)
            image.save(buffer, "PNG")  # type: ignore[call-overload]
        return bytes(buffer.data().data())

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        if isinstance(window := self.window(), Exporter):
            menu = QMenu(self)
            menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
            menu.addAction("Export picture…", lambda: window.export_figure(self))
            menu.popup(event.globalPos())

    def _paint_on(self, device: QPaintDevice) -> None:
        size = self.export_size()
        with QPainter(device) as painter:
            painter.setFont(self.font())
            painter.fillRect(0, 0, size.width(), size.height(), QColor(theme().card))
            self.draw_for_export(painter)
