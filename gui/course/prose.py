"""A lesson's words, in which each term of the glossary shows its meaning when pointed at."""

import html
import math
from pathlib import Path

from PySide6.QtCore import QBuffer, QByteArray, QEvent, QPointF, QSize, Qt, QUrl
from PySide6.QtGui import QImage, QImageReader, QPainter, QTextDocument
from PySide6.QtWidgets import QFrame, QSizePolicy

from cneural.course.markup import as_html

from ..theme import theme
from ..widgets.basics import column
from ..widgets.rich_text import RichText

TYPE, SMALL_TYPE = 16, 14  # pixels
LARGEST_PICTURE = QSize(250, 300)
SHARPNESS = 3  # an SVG is drawn this many times as large, for dense screens and for zooming


class Prose(RichText):
    def __init__(self, name: str, pixels: int = TYPE) -> None:
        super().__init__(name, "Point at an underlined word for its meaning.", pixels)
        policy = QSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Minimum)
        policy.setHeightForWidth(True)
        self.setSizePolicy(policy)
        self.page.setIndentWidth(18)
        self._said: tuple[str, Path] | None = None

    def say(self, text: str, folder: Path = Path()) -> None:
        """`folder` has the text's pictures."""
        if (text, folder) != self._said:
            self._said = text, folder
            self.show_html(as_html(text, theme().faint, lambda name: self._picture(folder / name)))
        self.setVisible(bool(text))

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.StyleChange and (said := self._said):
            self._said = None  # its underlines and pictures have the theme's colours
            self.say(*said)

    def heightForWidth(self, width: int) -> int:
        self.page.setTextWidth(width)
        return math.ceil(self.page.size().height())

    def sizeHint(self) -> QSize:
        return QSize(100, TYPE)

    def meaning_at(self, point: QPointF) -> str:
        self.page.setTextWidth(self.width())  # a layout may have tried another width since
        return super().meaning_at(point)

    def draw(self, painter: QPainter) -> None:
        self.page.setTextWidth(self.width())
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        super().draw(painter)

    def _picture(self, path: Path) -> str:
        image, size = _read_picture(path)
        if image.isNull():
            return f"<i>{html.escape(path.name)} cannot be read.</i>"
        address = f"picture:{image.cacheKey()}"
        self.page.addResource(QTextDocument.ResourceType.ImageResource, QUrl(address), image)
        return f"<img src='{address}' width='{size.width()}' height='{size.height()}'>"


class Note(QFrame):
    """Prose on a tinted ground."""

    def __init__(self, name: str, is_warning: bool = False) -> None:
        super().__init__()
        self.setObjectName("banner" if is_warning else "offer")
        self.prose = Prose(name, SMALL_TYPE)
        layout = column(self.prose)
        layout.setContentsMargins(9, 7, 8, 7)
        self.setLayout(layout)
        self.hide()

    def text(self) -> str:
        return self.prose.text()

    def say(self, text: str, folder: Path = Path()) -> None:
        self.prose.say(text, folder)
        self.setVisible(bool(text))


def _read_picture(path: Path) -> tuple[QImage, QSize]:
    """The picture, and the size at which to show it."""
    try:
        contents = path.read_bytes()
    except OSError:
        return QImage(), QSize()
    if path.suffix.lower() == ".svg":
        contents = contents.replace(b"currentColor", theme().text.encode())
    buffer = QBuffer()
    buffer.setData(QByteArray(contents))
    reader = QImageReader(buffer)
    own = reader.size()
    size = own.scaled(own.boundedTo(LARGEST_PICTURE), Qt.AspectRatioMode.KeepAspectRatio)
    reader.setScaledSize(size * SHARPNESS)
    return reader.read(), size
