"""One image or one signed array, as large as fits, under a heading and over its scale."""

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPen, QTransform

from cneural.arrays import Floats, Pixels

from ...theme import theme
from ...widgets.figure import Figure, write
from ...widgets.imaging import draw_scale, sheet_image, to_qimage

LINE = 20  # pixels, above and below


class Picture(Figure):
    formats = ("png",)

    def __init__(self, name: str, tip: str) -> None:
        super().__init__(name, tip)
        self.setMinimumSize(70, 70 + 2 * LINE)
        self.clear()

    def clear(self, heading: str = "", shape: tuple[int, ...] = (1, 1), foot: str = "") -> None:
        """An empty frame."""
        self.values: Floats | Pixels | None = None
        self.heading, self.foot, self._shape = heading, foot, shape
        self._image = QImage()
        self._ends: tuple[str, str] | None = None
        self._outline: list[QLineF] = []
        self.update()

    def show_image(self, heading: str, image: Pixels, foot: str) -> None:
        self.clear(heading, image.shape, foot)
        self.values, self._image = image, to_qimage(image)

    def show_values(
        self, heading: str, values: Floats, limit: float, ends: tuple[str, str]
    ) -> None:
        self.clear(heading, values.shape)
        self.values, self._ends = values, ends
        self._image = sheet_image(values[None], limit, 1, 0)

    def outline(self, image: Pixels) -> None:
        """Trace the edge between an image's light and dark pixels over the values."""
        is_light = image > (int(image.min()) + int(image.max())) / 2
        beside, below = (np.argwhere(np.diff(is_light, axis=axis)).tolist() for axis in (1, 0))
        self._outline = [QLineF(x + 1, y, x + 1, y + 1) for y, x in beside]
        self._outline += [QLineF(x, y + 1, x + 1, y + 1) for y, x in below]

    def draw(self, painter: QPainter) -> None:
        room = QRectF(self.rect()).adjusted(0, LINE, 0, -LINE)
        height, width = self._shape[:2]
        size = QSizeF(width, height).scaled(room.size(), Qt.AspectRatioMode.KeepAspectRatio)
        box = QRectF(QPointF(), size)
        box.moveCenter(room.center())
        painter.fillRect(box, QColor(theme().field))
        painter.drawImage(box, self._image)
        painter.setPen(QColor(theme().line))  # or white pixels would merge with the card
        painter.drawRect(box.adjusted(0, 0, -1, -1))
        write(painter, QRectF(0, box.top() - LINE, self.width(), LINE), self.heading, theme().text)
        foot = QRectF(box.left(), box.bottom() + 2, box.width(), LINE - 2)
        if self._ends:
            draw_scale(painter, foot, self._ends, colour=len(self._shape) == 3)
        else:
            write(painter, QRectF(0, foot.top(), self.width(), foot.height()), self.foot)
        cell = box.width() / width
        place = QTransform(cell, 0, 0, cell, box.left(), box.top())
        painter.setPen(QPen(QColor(theme().text), 1))
        painter.drawLines([place.map(line) for line in self._outline])
