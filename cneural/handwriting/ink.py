"""Finding the digit in a picture: which pixels are its ink, and which are paper, lines or dirt."""

import numpy as np
from PIL import Image, ImageFilter

from ..arrays import Floats
from ..errors import CNeuralError
from .ruling import find_ruling
from .shapes import Mask, dark_marks, largest_near, number_pieces, stroke_width

WIDEST_STROKE = 0.3  # of the picture's longer side; wider dark areas are shadows or furniture
SMALLEST_DIGIT = 0.025  # of the picture's longer side; anything smaller is a speck
FAINTEST_INK = 8  # grey levels between ink and paper
DARK_INK_ODDS = 1.5  # when in doubt, the ink is dark and the ground light
NO_INK = "No ink was found in the picture: it is blank, or the writing is too faint or too small."


def find_ink(picture: Image.Image) -> Floats:
    """How strongly the digit marks each pixel, from 0 to 1, in a picture cropped to the digit."""
    reach = max(1, round(WIDEST_STROKE / 2 * max(picture.size)))
    levels = _as_dark_on_light(picture, reach)

    # A first look finds the pen. Knowing its width and darkness, a second sees past much more.
    contrast, digit = _look(levels, reach, faintest=0)
    full_ink = float(np.percentile(contrast[digit], 95))
    pen_width = stroke_width(digit & (contrast > full_ink / 2))
    contrast, digit = _look(levels, min(reach, round(2 * pen_width) + 2), faintest=0.3 * full_ink)

    with_soft_edges = largest_near(digit.astype(np.float32), 1)
    rows, columns = np.nonzero(with_soft_edges)
    ink = (with_soft_edges * contrast / full_ink).clip(0, 1)
    return ink[rows.min() : rows.max() + 1, columns.min() : columns.max() + 1]


def _as_dark_on_light(picture: Image.Image, reach: int) -> Floats:
    """Grey levels in which the ink is darker than the ground, whichever way round it was."""
    if max(picture.size) > 100:  # in a smaller picture, a stroke may be no wider than the grain
        picture = picture.filter(ImageFilter.GaussianBlur(0.7))
    grey = np.asarray(picture.convert("L"), np.float32)
    channels = np.array(picture.convert("RGB").split(), np.float32)
    if _fine_darkness(-grey, reach) > DARK_INK_ODDS * _fine_darkness(grey, reach):
        grey, channels = 255 - grey, 255 - channels
    levels: Floats = (grey + channels.min(axis=0)) / 2  # a yellow pen is dark only in blue
    return levels


def _fine_darkness(grey: Floats, reach: int) -> float:
    """How much there is of long, narrow dark marks. Strokes are narrower than the gaps between."""
    total = 0.0
    while reach:
        marks = dark_marks(grey, reach, along_frame=reach < 4)
        total += np.square((marks - 2 * np.median(marks[::3, ::3])).clip(0)).sum() / reach**1.5
        reach //= 2
    return total


def _look(levels: Floats, reach: int, faintest: float) -> tuple[Floats, Mask]:
    """Each pixel's contrast with the paper, and which pixels belong to the digit."""
    contrast = dark_marks(levels, reach, along_frame=True)
    clear_of_frame = dark_marks(levels, reach)
    # Grain makes even bare paper a little darker than its brightest spots.
    lower, paper = np.percentile(contrast, [10, 40])
    noise = max(FAINTEST_INK, 4 * (paper - lower))
    unwanted = paper + find_ruling(contrast - paper, noise / 2)
    contrast, clear_of_frame = (contrast - unwanted).clip(0), (clear_of_frame - unwanted).clip(0)
    return contrast, _digit_among(contrast > max(faintest, noise), contrast, clear_of_frame)


def _digit_among(marks: Mask, contrast: Floats, clear_of_frame: Floats) -> Mask:
    """The most pen-like piece of the marks, with the pieces that seem to belong to it."""
    pieces = number_pieces(marks)
    places = np.argwhere(marks)
    low = np.full((pieces.max(initial=0) + 1, 2), max(marks.shape))
    high = np.zeros_like(low)
    np.minimum.at(low, pieces, places)
    np.maximum.at(high, pieces, places + 1)
    sizes = (high - low).max(axis=1)

    def totals(image: Floats) -> Floats:
        return np.bincount(pieces, image[marks], minlength=len(sizes)).astype(float)

    # A pen leaves long, sharp edges: a speck's are short, and a shadow's are soft.
    edges = totals((largest_near(clear_of_frame, 1) + largest_near(-clear_of_frame, 1)) ** 2)
    eligible = totals(clear_of_frame) > 0.25 * totals(contrast)  # unlike the edge of a table
    large = eligible & (sizes >= max(4, SMALLEST_DIGIT * max(marks.shape)))
    if not large.any():
        raise CNeuralError(NO_INK)
    chosen = np.arange(len(sizes)) == np.argmax(edges * large)

    # The larger a piece, the further off it may lie: the bar of a 5, but not a speck beside it.
    while True:
        start, end = low[chosen].min(axis=0), high[chosen].max(axis=0)
        size = (end - start).max()
        gaps = np.maximum(low - end, start - high).max(axis=1)
        near = gaps <= np.minimum(0.7 * sizes, 0.3 * size)
        joining = eligible & ~chosen & near & (sizes > 0.08 * size) & (sizes < 3 * size)
        if not joining.any():
            break
        chosen |= joining

    digit = np.zeros_like(marks)
    digit[marks] = chosen[pieces]
    return digit
