"""A plot whose ground is a contour map of the loss, with its scale beneath."""

from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPixmap, QTransform
from PySide6.QtWidgets import QGraphicsPixmapItem

from cneural.arrays import Floats

from ...theme import theme
from ...widgets.axis import SMALLEST
from ...widgets.figure import LEFT, Drawn, kept, write
from ...widgets.imaging import to_qimage
from ...widgets.plot import Plot

BANDS = 12
FLOOR_DETAIL = 0.6  # at 1, each band's loss would be the same multiple of the last one's
SIDE = 800  # pixels
DARKEST, LINE = 0.75, 0.3  # shares of the way from the card's colour to the faint one
DEEPEST = 1e-4  # of the highest loss; lower ones share the last band
SCALE_HEIGHT = 28


@dataclass(frozen=True, eq=False)
class Contours:
    image: QImage
    levels: Floats  # the losses between the bands, and at both ends


def contours_of(losses: Floats) -> Contours:
    """The bands are closest in loss near the valley's floor, so that it has detail too."""
    from PIL import Image  # slow to import

    heights = np.log(np.nan_to_num(losses, nan=np.inf).clip(SMALLEST, 1 / SMALLEST))
    high = heights.max()
    low = min(max(heights.min(), high + np.log(DEEPEST)), high - 1e-5)
    grid = Image.fromarray(((heights - low) / (high - low)).astype(np.float32))
    centres = (0.5, 0.5, grid.width - 0.5, grid.height - 0.5)
    smooth = np.asarray(grid.resize((SIDE, SIDE), Image.Resampling.BICUBIC, centres))
    smooth = BANDS * smooth.clip(0, 1) ** FLOOR_DETAIL
    slope = np.sqrt(sum(np.square(each) for each in np.gradient(smooth))) + 1e-9
    pixels_from_line = np.abs(smooth - smooth.round().clip(1, BANDS - 1)) / slope
    shades = np.floor(smooth).clip(0, BANDS - 1) * (DARKEST / (BANDS - 1))
    shades += LINE * (1.2 - pixels_from_line).clip(0, 1)
    palette = np.array([_shade(n / 200) for n in range(256)], np.uint8)
    image = to_qimage(palette.take((200 * shades).astype(np.uint8), axis=0))
    edges = np.linspace(0, 1, BANDS + 1) ** (1 / FLOOR_DETAIL)
    return Contours(image, np.exp(low + (high - low) * edges))


def _shade(share: float) -> list[int]:
    """Red, green and blue."""
    low, high = (np.array(list(bytes.fromhex(name[1:]))) for name in (theme().card, theme().faint))
    return [round(each) for each in low + share * (high - low)]


class Scale(Drawn):
    def __init__(self) -> None:
        super().__init__("Loss scale", "The loss that each shade of the valley stands for.")
        self.levels: Floats = np.zeros(0)
        self.setFixedSize(250, SCALE_HEIGHT)

    def draw(self, painter: QPainter) -> None:
        if not len(self.levels):
            return
        write(painter, QRectF(0, 0, 34, 14), "loss", align=LEFT)
        bar = QRectF(34, 2, self.width() - 58, 10)
        width = bar.width() / BANDS
        for band in range(BANDS):
            box = QRectF(bar.left() + band * width, bar.top(), width + 0.5, bar.height())
            painter.fillRect(box, QColor(*_shade(band * DARKEST / (BANDS - 1))))
        painter.setPen(QColor(theme().faint))
        painter.drawRect(bar)
        digits = int(np.clip(2.5 - np.log10(np.log(self.levels[-1] / self.levels[0])), 2, 6))
        for edge in range(1, BANDS, 5):
            x = bar.left() + edge * width
            text = np.format_float_positional(self.levels[edge], digits, False, False, "-")
            write(painter, QRectF(x - 38, bar.bottom() + 2, 76, 14), text)
            painter.drawLine(QPointF(x, bar.top()), QPointF(x, bar.bottom() + 2))


class ContourPlot(Plot):
    def __init__(self, name: str, tip: str) -> None:
        super().__init__(name, tip, lambda x, y: f"at {x:.3g}, {y:.3g}".replace("-", "−"))
        self.scale = Scale()  # for the panel to place
        self._ground = QGraphicsPixmapItem()
        self._ground.setTransformationMode(Qt.TransformationMode.SmoothTransformation)
        self._ground.setZValue(-50)
        self.view.getViewBox().addItem(self._ground, ignoreBounds=True)
        for axis in self.axes.values():
            axis.setGrid(False)

    def show_contours(self, contours: Contours, corners: Floats) -> None:
        (left, bottom), (right, top) = corners.tolist()
        self._ground.setPixmap(QPixmap.fromImage(contours.image))
        stretch = QTransform((right - left) / SIDE, 0, 0, (top - bottom) / SIDE, left, bottom)
        self._ground.setTransform(stretch)
        self.set_home((left, right), (bottom, top))
        self.scale.levels = contours.levels
        self.scale.update()

    def export_size(self) -> QSize:
        return super().export_size() + QSize(0, SCALE_HEIGHT)

    def draw_for_export(self, painter: QPainter) -> None:
        with kept(painter):
            super().draw_for_export(painter)
        painter.translate(10, self.export_size().height() - SCALE_HEIGHT - 4)
        self.scale.draw(painter)
