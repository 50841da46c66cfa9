"""Telling the paper from the ink: which of dark and light is which, and where the paper is."""

import numpy as np
from PIL import Image, ImageChops, ImageOps
from scipy import ndimage

from ...arrays import Floats
from .desk import without_desk
from .morphology import Mask, closing, connected_components, holes, with_margin

WIDEST_STROKE = 0.3  # of the picture's longer side; wider dark areas are shadows or furniture
THICKEST_JUNCTION = 0.38  # of the same, where the strokes of a bold digit meet
MOST_INK = 0.6  # of a picture that is cropped to one digit, unless that is a 1
PAGE_GLIMPSE = 75  # pixels: the reduced copy of a picture that could be a page is larger
DARK_INK_ODDS = 1.5  # when in doubt, the ink is dark and the ground light


def as_dark_on_light(picture: Image.Image) -> tuple[Image.Image, int]:
    """The picture as dark grey ink with paper around it, and the width of any margin added."""
    picture = without_desk(picture)
    grey = picture.convert("L")
    side = max(grey.size)
    small = np.asarray(grey.reduce(round(np.sqrt(side) / 5) if side > 90 else 1))  # for speed
    dark = small < (int(small.min()) + int(small.max())) / 2
    tight_dark, tight_light = _is_tight_crop(dark), _is_tight_crop(~dark)
    tight = tight_dark or tight_light
    light_ink = not tight_dark if tight else _ink_is_light(small.astype(np.float32))

    if light_ink:
        picture, grey = ImageOps.invert(picture), ImageOps.invert(grey)
    if picture.mode == "RGB":  # a yellow pen is dark only in blue
        red, green, blue = picture.split()
        grey = Image.blend(grey, ImageChops.darker(ImageChops.darker(red, green), blue), 0.5)
    if not tight:
        return grey, 0
    margin = side // 8 + 1
    paper = np.median(np.asarray(grey)[np.asarray(grey) >= np.mean(grey.getextrema())])
    return ImageOps.expand(grey, margin, int(paper)), margin


def _is_tight_crop(ink: Mask) -> bool:
    """Whether this is one digit-like shape that all but reaches every side."""
    rows, columns = np.flatnonzero(ink.any(axis=1)), np.flatnonzero(ink.any(axis=0))
    if not len(rows) or ink[[0, 0, -1, -1], [0, -1, 0, -1]].all():
        return False
    if ink.mean() > MOST_INK and ink.shape[1] > ink.shape[0] / 3:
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


def _ink_is_light(grey: Floats) -> bool:
    if max(grey.shape) > PAGE_GLIMPSE:
        # On a full page even the gaps are narrow, but a median filter wipes out only the writing.
        detail = grey - ndimage.median_filter(grey, 5)
        strong = detail[abs(detail) > max(4, 0.25 * abs(detail).max())]
        lighter, darker = np.count_nonzero(strong > 0), np.count_nonzero(strong < 0)
        if max(lighter, darker) > max(4 * min(lighter, darker), *grey.shape):
            return bool(lighter > darker)
    return _fine_darkness(-grey) > DARK_INK_ODDS * _fine_darkness(grey)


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
