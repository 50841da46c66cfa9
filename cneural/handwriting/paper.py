"""Telling the paper from the ink: which of dark and light is which, and where the paper is."""

import numpy as np
from PIL import Image, ImageChops, ImageOps
from scipy import ndimage

from ..arrays import Floats
from .shapes import Mask, closing, connected_components, holes, with_margin

WIDEST_STROKE = 0.3  # of the picture's longer side; wider dark areas are shadows or furniture
THICKEST_JUNCTION = 0.38  # of the same, where the strokes of a bold digit meet
DARK_INK_ODDS = 1.5  # when in doubt, the ink is dark and the ground light


def as_dark_on_light(picture: Image.Image) -> tuple[Image.Image, int]:
    """The picture as dark grey ink with paper around it, and the width of any margin added."""
    grey = picture.convert("L")
    side = max(grey.size)
    small = np.asarray(grey.reduce(round(np.sqrt(side) / 5) if side > 90 else 1))  # for speed
    dark = small < (int(small.min()) + int(small.max())) / 2
    tight_dark, tight_light = _is_tight_crop(dark), _is_tight_crop(~dark)
    if tight_dark or tight_light:
        light_ink = not tight_dark
    else:
        levels = small.astype(np.float32)
        light_ink = _fine_darkness(-levels) > DARK_INK_ODDS * _fine_darkness(levels)

    if light_ink:
        picture, grey = ImageOps.invert(picture), ImageOps.invert(grey)
    if picture.mode == "RGB":  # a yellow pen is dark only in blue
        red, green, blue = picture.split()
        grey = Image.blend(grey, ImageChops.darker(ImageChops.darker(red, green), blue), 0.5)
    if not (tight_dark or tight_light):
        return grey, 0
    margin = side // 8 + 1
    paper = np.median(np.asarray(grey)[np.asarray(grey) >= np.mean(grey.getextrema())])
    return ImageOps.expand(grey, margin, int(paper)), margin


def _is_tight_crop(ink: Mask) -> bool:
    """Whether this is one digit-like shape that all but reaches every side."""
    rows, columns = np.flatnonzero(ink.any(axis=1)), np.flatnonzero(ink.any(axis=0))
    if not len(rows) or ink[[0, 0, -1, -1], [0, -1, 0, -1]].all():
        return False
    cropped = ink[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]
    if np.subtract(ink.shape, cropped.shape).max() > max(3, 0.08 * max(ink.shape)):
        return False
    labels, _ = connected_components(cropped)
    if np.bincount(labels[cropped]).max() < 0.95 * np.count_nonzero(cropped):
        return False
    loops = holes(cropped)
    bays = ndimage.label(~cropped)[1] - loops.max()  # a digit cuts up the paper around it
    thickness = 2 * ndimage.distance_transform_edt(with_margin(cropped)).max() - 1
    return bool(bays >= 2 and loops.max() <= 2 and thickness <= THICKEST_JUNCTION * max(ink.shape))


def _fine_darkness(grey: Floats) -> float:
    """How much there is of long, narrow dark marks. Strokes are narrower than the gaps between."""
    total = 0.0
    reach = widest_reach(grey)
    while reach:
        marks = (closing(grey, reach) if reach < 2 else open_paper(grey, reach)) - grey
        sample = marks[::3, ::3].ravel()
        grain = np.partition(sample, len(sample) // 2)[len(sample) // 2]
        total += float(np.square(np.maximum(marks - 2 * grain, 0)).sum()) / reach**1.5
        reach //= 2
    return total


def widest_reach(grey: Floats) -> int:
    """The reach of a closing that wipes out even the boldest stroke."""
    return max(1, round(WIDEST_STROKE / 2 * max(grey.shape)))


def open_paper(grey: Floats, reach: int) -> Floats:
    """The bare paper, if a dark band along the frame is taken to go on outside the picture."""
    rows, columns = (np.arange(-reach, side + reach) for side in grey.shape)
    continued = grey.take(rows, axis=0, mode="clip").take(columns, axis=1, mode="clip")
    return closing(continued, reach)[reach:-reach, reach:-reach]
