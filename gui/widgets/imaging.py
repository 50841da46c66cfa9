"""Arrays as pictures."""

import math

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QImage, QLinearGradient, QPainter

from cneural.arrays import Floats, Pixels

from ..theme import GAP, LEVELS, colour_table, theme
from .figure import LEFT, RIGHT, Drawn, write


def grey_image(pixels: Pixels) -> QImage:
    return _image(pixels, QImage.Format.Format_Grayscale8)


def colour_image(pixels: Pixels) -> QImage:
    return _image(pixels, QImage.Format.Format_RGB888)


@np.errstate(all="ignore")
def sheet_image(tiles: Floats, limit: float, columns: int, gap: int) -> QImage:
    """Tiles side by side in rows, on the diverging scale from −limit to limit."""
    count, height, width = tiles.shape
    rows = math.ceil(count / columns)
    levels = tiles * (LEVELS / limit)
    levels += LEVELS + 0.5
    framed = np.full((rows * columns, height + gap, width + gap), GAP, np.uint8)
    framed[:count, :height, :width] = levels.clip(0, 2 * LEVELS, out=levels)
    sheet = framed.reshape(rows, columns, height + gap, -1).swapaxes(1, 2)
    image = _image(sheet.reshape(rows * (height + gap), -1), QImage.Format.Format_Indexed8)
    image.setColorTable(colour_table(theme().diverging))
    return image


def tile_gap(tiles: Floats) -> int:
    """In the tiles' own pixels, of which a filter has few."""
    return 2 if max(tiles.shape[1:]) > 15 else 1


def colour_limit(values: Floats) -> float:
    """Where to end the scale: at the largest size, unless outliers would wash the rest out."""
    if values.size > 2000:
        sample = values[:: max(1, values.size // 30_000) | 1]
        if limit := min(
            5 * math.sqrt(abs(np.vdot(sample, sample)) / sample.size), abs(sample).max()
        ):
            return float(limit) if math.isfinite(limit) else 1
    largest = float(np.abs(values).max())
    return largest if 1e-35 < largest < math.inf else 1


def brief(value: float, digits: int = 3) -> str:
    """A number in few characters. One that is only nearly 1 must not pass for 1."""
    size = abs(value)
    text = f"{value + 0:.{digits if size >= 0.1 else digits - 1 if size >= 0.001 else digits - 2}g}"
    text = _written_out(text).replace("-", "−")
    return f"≈{text}" if text.lstrip("−") == "1" and size != 1 else text


def _written_out(text: str) -> str:
    """430 and not 4.3e+02, for as long as that is no longer."""
    is_large = "e+" in text and abs(float(text)) < 1e6
    return f"{float(text):.0f}" if is_large else text.replace("e-0", "e-")


def scale_ends(values: Floats, limit: float) -> tuple[str, str]:
    """What the two end colours stand for. Values beyond an end get its colour too."""
    text = _written_out(f"{limit:.2g}")
    low = "≤" if values.min() < -limit else ""
    high = "≥" if values.max() > limit else ""
    return f"{low}−{text}", f"{high}+{text}"


def draw_scale(painter: QPainter, box: QRectF, ends: tuple[str, str]) -> None:
    """The diverging scale, with a number at each end."""
    room = max(map(painter.fontMetrics().horizontalAdvance, ends)) + 5
    bar = QRectF(box.left() + room, box.center().y() - 3.5, box.width() - 2 * room, 7)
    gradient = QLinearGradient(bar.topLeft(), bar.topRight())
    for i, colour in enumerate(theme().diverging):
        gradient.setColorAt(i / (len(theme().diverging) - 1), colour)
    if bar.width() < 12:
        write(painter, box, ends[1].replace("+", "±", 1).lstrip("≥"))
        return
    painter.fillRect(bar, gradient)
    write(painter, box, ends[0], align=LEFT)
    write(painter, box, ends[1], align=RIGHT)


class ColourKey(Drawn):
    """The diverging scale, for a figure whose parts each stretch it differently."""

    def __init__(self, remark: str) -> None:
        super().__init__("Colour scale", "Blue is positive and orange negative; 0 has no colour.")
        self._remark = remark
        self.setFixedSize(self.fontMetrics().horizontalAdvance(remark) + 100, 16)

    def draw(self, painter: QPainter) -> None:
        draw_scale(painter, QRectF(0, 0, 90, self.height()), ("−", "+"))
        write(painter, QRectF(self.rect()), self._remark, align=RIGHT)


def _image(pixels: Pixels, form: QImage.Format) -> QImage:
    pixels = np.ascontiguousarray(pixels)
    return QImage(pixels.data, pixels.shape[1], pixels.shape[0], pixels.strides[0], form).copy()
