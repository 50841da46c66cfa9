"""Finding a small sheet of paper on a dark desk, which would otherwise look like one bold mark."""

import numpy as np
from PIL import Image, ImageStat
from scipy import ndimage

from ...arrays import Pixels
from .morphology import Mask, connected_components, holes, points_of

SEARCH_SIDE = 320  # the sheet is looked for at no more than this size
SMALLEST_SHEET = 24  # pixels across, at that size
LARGEST_SHEET = 0.6  # of the picture: a larger one is plainly the ground
MOST_WRITING = 0.2  # of the sheet
SQUARENESS = 0.87  # of the rectangle around it, which a sheet fills; an oval fills 0.79
TURNS = np.radians(np.arange(0, 90, 3))


def without_desk(picture: Image.Image) -> Image.Image:
    """The picture, with the colour of the paper in place of any desk around it."""
    if min(picture.size) < 2 * SMALLEST_SHEET:
        return picture
    small = picture.reduce(-(-max(picture.size) // SEARCH_SIDE))
    sheet = _find_sheet(np.asarray(small.convert("L")))
    if sheet is None:
        return picture
    mask = Image.fromarray(ndimage.binary_erosion(sheet, iterations=2))  # its edge is blurred
    paper = Image.new(picture.mode, picture.size, tuple(ImageStat.Stat(small, mask).median))
    return Image.composite(picture, paper, mask.resize(picture.size))


def _find_sheet(grey: Pixels) -> Mask | None:
    """Where the sheet is, if nearly all that is bright is one rectangle with marks on it."""
    bright = grey > (int(grey.min()) + int(grey.max())) / 2
    if not SMALLEST_SHEET**2 < np.count_nonzero(bright) < LARGEST_SHEET * bright.size:
        return None
    labels, _ = connected_components(bright)
    areas = np.bincount(labels[bright])
    paper = labels == areas.argmax()
    # The lit part of a page that is half in shadow reaches a corner.
    if areas.max() < 0.8 * areas.sum() or paper[[0, 0, -1, -1], [0, -1, 0, -1]].any():
        return None
    sheet: Mask = paper | (holes(paper) > 0)
    area = np.count_nonzero(sheet)
    x, y = points_of(sheet & ~ndimage.binary_erosion(sheet)).T[:, :, None]
    lengths = np.ptp(x * np.cos(TURNS) + y * np.sin(TURNS), axis=0) + 1
    widths = np.ptp(y * np.cos(TURNS) - x * np.sin(TURNS), axis=0) + 1
    if area < SQUARENESS * (lengths * widths).min() or areas.max() < (1 - MOST_WRITING) * area:
        return None
    inside = grey[ndimage.binary_erosion(sheet, iterations=3)]
    is_written_on = inside.size and inside.min() < 0.85 * np.median(inside)  # unlike a bold 1
    return sheet if is_written_on else None
