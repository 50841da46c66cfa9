"""Telling the paper from the ink: which of dark and light is which, and where the paper is."""

import numpy as np
from PIL import Image, ImageChops, ImageOps
from scipy import ndimage

from ..arrays import Floats
from .shapes import Mask, closing, connected_components, with_margin

WIDEST_STROKE = 0.3  # of the picture's longer side; wider dark areas are shadows or furniture
DARK_INK_ODDS = 1.5  # when in doubt, the ink is dark and the ground light


def as_dark_on_light(picture: Image.Image) -> tuple[Image.Image, int]:
    """The picture as dark grey ink with paper around it, and the width of any margin added."""
    grey = picture.convert("L")
    small = np.asarray(
        grey.reduce(round(np.sqrt(max(grey.size)) / 5) if max(grey.size) > 90 else 1)
    )
    dark = small < (int(small.min()) + int(small.max())) / 2
    tight_dark, tight_light = _is_tight_crop(dark, small), _is_tight_crop(~dark, small)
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
    margin = max(grey.size) // 8 + 1
    paper = np.median(np.asarray(grey)[np.asarray(grey) >= np.mean(grey.getextrema())])
    return ImageOps.expand(grey, margin, int(paper)), margin


def _is_tight_crop(ink: Mask, grey: Floats) -> bool:
    """Whether this is one stroke-like shape that reaches every side and cuts up the paper."""
    sides = (ink[0], ink[-1], ink[:, 0], ink[:, -1])
    if not all(side.any() for side in sides) or ink[[0, 0, -1, -1], [0, -1, 0, -1]].all():
        return False
    labels, _ = connected_components(ink)
    if np.bincount(labels[ink]).max() < 0.95 * np.count_nonzero(ink):
        return False
    bays, _ = ndimage.label(~ink)
    if len(np.setdiff1d(np.r_[bays[0], bays[-1], bays[:, 0], bays[:, -1]], 0)) < 2:
        return False
    depth = ndimage.distance_transform_edt(with_margin(ink)).max()
    return bool(2 * depth - 1 <= WIDEST_STROKE * max(ink.shape))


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
