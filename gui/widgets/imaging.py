"""Arrays as pictures."""

import math

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QImage, QLinearGradient, QPainter

from cneural.arrays import Examples, Floats, Pixels
from cneural.datasets.point_space import REACH
from cneural.runs.tiles import in_colour

from ..theme import GAP, LEVELS, colour_table, theme
from .figure import LEFT, RIGHT, Drawn, write

IN_COLOUR = (
    "Each of a pixel's red, green and blue has a number, which is drawn as the amount of that "
    "light: off at the low end of the scale and full at the high end. Mid-grey is 0."
)


def to_qimage(pixels: Examples) -> QImage:
    """An image in grey or in colour, or a point as a dot on a small plane."""
    if pixels.ndim == 1:
        pixels = _dot_at(*pixels.tolist())
    form = QImage.Format
    return _image(pixels, form.Format_RGB888 if pixels.ndim == 3 else form.Format_Grayscale8)


@np.errstate(all="ignore")
def sheet_image(tiles: Floats, limit: float, columns: int, gap: int) -> QImage:
    """Tiles side by side in rows, on the diverging scale from −limit to limit.

    Tiles with a last axis for red, green and blue are drawn in those colours instead.
    """
    if tiles.ndim == 4:
        opaque = np.insert(in_colour(tiles, limit), 3, 255, axis=-1)
        return _image(_sheet(opaque, columns, gap, 0), QImage.Format.Format_RGBA8888)
    levels = tiles * (LEVELS / limit)
    levels += LEVELS + 0.5
    sheet = _sheet(levels.clip(0, 2 * LEVELS, out=levels), columns, gap, GAP)
    image = _image(sheet, QImage.Format.Format_Indexed8)
    image.setColorTable(colour_table(theme().diverging))
    return image


def _dot_at(across: float, up: float = 0) -> Pixels:
    places = np.linspace(-REACH, REACH, 41)
    distances = np.hypot(places - across, places[::-1, None] - up)
    plane: Pixels = (255 * (3.5 - 6 * distances)).clip(0, 255).astype(np.uint8)
    plane[20], plane[:, 20] = plane[20].clip(90), plane[:, 20].clip(90)  # the axes
    return plane


def _sheet(tiles: Floats | Pixels, columns: int, gap: int, between: int) -> Pixels:
    count, height, width, *channels = tiles.shape
    rows = math.ceil(count / columns)
    framed = np.full((rows * columns, height + gap, width + gap, *channels), between, np.uint8)
    framed[:count, :height, :width] = tiles
    sheet = framed.reshape(rows, columns, height + gap, -1).swapaxes(1, 2)
    return sheet.reshape(rows * (height + gap), -1, *channels)


def tile_gap(tiles: Floats) -> int:
    """In the tiles' own pixels, of which a filter has few."""
    return 2 if max(tiles.shape[1:3]) > 15 else 1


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


def draw_scale(painter: QPainter, box: QRectF, ends: tuple[str, str], colour: bool = False) -> None:
    """The diverging scale, or one each for red, green and blue, with a number at each end."""
    room = max(map(painter.fontMetrics().horizontalAdvance, ends)) + 5
    bar = QRectF(box.left() + room, box.center().y() - 3.5, box.width() - 2 * room, 7)
    if bar.width() < 12:
        write(painter, box, ends[1].replace("+", "±", 1).lstrip("≥"))
        return
    if colour:
        alone = np.eye(3)[:, None] * np.linspace(-1, 1, 64)[:, None]  # a row for each channel
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, False)
        painter.drawImage(bar.adjusted(0, -2.5, 0, 2.5), to_qimage(in_colour(alone, 1)))
        painter.restore()
    else:
        gradient = QLinearGradient(bar.topLeft(), bar.topRight())
        for i, stop in enumerate(theme().diverging):
            gradient.setColorAt(i / (len(theme().diverging) - 1), stop)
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
