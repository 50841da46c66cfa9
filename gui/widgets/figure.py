"""The base of everything that draws itself and can be exported as a picture."""

from pathlib import Path

from PySide6.QtCore import QBuffer, QRect, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QContextMenuEvent, QImage, QPaintDevice, QPainter, QPaintEvent
from PySide6.QtSvg import QSvgGenerator
from PySide6.QtWidgets import QMenu, QWidget

from cneural.errors import CNeuralError
from cneural.files import replacing

from ..theme import theme
from .basics import describe
from .dialogs import ask_where_to_save, tell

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


class Figure(Drawn):
    formats: tuple[str, ...] = ("png", "svg")

    def export_size(self) -> QSize:
        return self.size()

    def draw_for_export(self, painter: QPainter) -> None:
        self.draw(painter)

    def export(self, path: Path) -> None:
        size, buffer = self.export_size(), QBuffer()
        if path.suffix.lower() == ".svg":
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
        with replacing(path) as file:
            file.write(buffer.data().data())

    def ask_and_export(self) -> None:
        kinds = {f".{kind}": f"{kind.upper()} picture" for kind in self.formats}
        if path := ask_where_to_save(self, "Export picture", self.accessibleName(), kinds):
            try:
                self.export(path)
            except CNeuralError as error:
                tell(self, str(error))

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        menu.addAction("Export picture…", self.ask_and_export)
        menu.popup(event.globalPos())

    def _paint_on(self, device: QPaintDevice) -> None:
        size = self.export_size()
        with QPainter(device) as painter:
            painter.setFont(self.font())
            painter.fillRect(0, 0, size.width(), size.height(), QColor(theme().card))
            self.draw_for_export(painter)
