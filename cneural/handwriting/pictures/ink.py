"""Finding the writing in a picture: which pixels are ink, and which are paper, lines or dirt."""

from dataclasses import dataclass

import numpy as np
from PIL import Image, ImageFilter
from scipy import ndimage

from ...arrays import Floats, Indices
from ...errors import CNeuralError
from ..characters.marks import Mark
from .morphology import Mask, closing, connected_components, points_of, stroke_width
from .paper import as_dark_on_light, open_paper, widest_reach
from .ruling import find_ruling

GLANCE_SIDE = 480  # the first look at a larger picture is at this size
CLEAR_DIGIT = 50  # pixels: writing that is smaller at a glance gets a look at full size
SMALLEST_DIGIT = 0.008  # of the picture's longer side
SMALLEST_BLOT = 0.025  # of the same: below this, only a stroke counts and a spot does not
FAINTEST_INK = 8  # grey levels between ink and paper
SHOW_THROUGH = 0.45  # of the pen's darkness: paler marks are on the back of the sheet, or dirt
RIM, WIDEST_RIM = 0.05, 6  # of the picture's shorter side; pixels
CLEAR_STROKE = 0.3  # of the pen's darkness: where a stroke fades below this, it ends
FAINT_STROKE = 0.15  # the same on clean paper, where a gap would make two digits of one
MOST_MARKS = 2000
NO_INK = "No ink was found in the picture: it is blank, or the writing is too faint or too small."
TOO_BUSY = (
    f"The picture has more than {MOST_MARKS:,} separate marks. "
    "Crop it to the digits, on plain paper."
)


@dataclass(frozen=True, eq=False)
class Ink:
    darkness: Floats  # of each pixel: 0 for paper, and about 1 for the pen
    marks: list[Mark]  # the connected components of the writing, in pixels
    pen_width: float  # in pixels
    origin: float  # where the picture starts, if a margin was added to it


@dataclass(frozen=True, eq=False)
class _Look:
    """The connected components that stand out from the paper, numbered from 1."""

    contrast: Floats
    labels: Indices
    places: list[tuple[slice, slice]]
    sizes: Floats
    peaks: Floats
    eligible: Mask
    boldest: Mask  # the components that are most like a pen's


def find_ink(picture: Image.Image, follow_faint_strokes: bool = False) -> Ink:
    """The writing in a picture. Raises CNeuralError if there is none, or far too much."""
    whole, margin = as_dark_on_light(picture)
    glance = whole.reduce(-(-max(whole.size) // GLANCE_SIDE))
    levels = _without_grain(glance)

    # A first look finds the pen. Knowing its width and darkness, a second sees past much more.
    reach = widest_reach(levels)
    look = _look(levels, reach, faintest=0)
    full_ink = float(np.median(look.peaks[look.boldest]))
    pen_width = stroke_width(look.boldest[look.labels] & (look.contrast > full_ink / 2))
    reach = min(reach, round(2 * pen_width) + 2)
    if glance.size != whole.size and (
        pen_width < 3 or look.sizes[look.boldest].min() < CLEAR_DIGIT
    ):
        reach = round(reach * whole.width / glance.width)
        levels = _without_grain(whole)
    look = _look(levels, reach, (FAINT_STROKE if follow_faint_strokes else CLEAR_STROKE) * full_ink)
    is_pale = look.peaks < SHOW_THROUGH * full_ink
    has_pale_marks = look.sizes[is_pale & look.eligible].sum() > look.sizes[~is_pale].sum()
    if follow_faint_strokes and has_pale_marks:  # they would join the strokes that touch them
        look = _look(levels, reach, CLEAR_STROKE * full_ink)

    full_ink = float(np.median(look.peaks[look.boldest]))
    pen_width *= levels.shape[1] / glance.width
    is_dark = look.peaks > SHOW_THROUGH * full_ink
    written = np.flatnonzero(is_dark & (look.eligible | _ones_along_frame(look, pen_width)))
    if len(written) > MOST_MARKS:
        raise CNeuralError(TOO_BUSY)
    marks = [_mark(look, number) for number in written.tolist()]
    return Ink(look.contrast / full_ink, marks, pen_width, margin * levels.shape[1] / whole.width)


def _without_grain(grey: Image.Image) -> Floats:
    if max(grey.size) > 100:  # in a smaller picture, a stroke may be no wider than the grain
        grey = grey.filter(ImageFilter.GaussianBlur(0.7))
    return np.asarray(grey, np.float32)


def _look(levels: Floats, reach: int, faintest: float) -> _Look:
    contrast = closing(levels, reach) - levels
    clear_of_frame = open_paper(levels, reach) - levels
    # Grain makes even bare paper a little darker than its brightest spots.
    sample = np.sort(contrast[::3, ::3], axis=None)
    lower, paper = sample[len(sample) // 10], sample[len(sample) * 4 // 10]
    noise = max(FAINTEST_INK, 4 * (paper - lower))
    contrast -= paper
    above_ruling = contrast > find_ruling(contrast, noise / 2)
    contrast *= above_ruling
    clear_of_frame = np.maximum(clear_of_frame - paper, 0) * above_ruling

    marked = contrast > max(faintest, noise)
    labels, count = connected_components(marked)
    places = ndimage.find_objects(labels)
    sizes = np.array([0] + [max(y.stop - y.start, x.stop - x.start) for y, x in places], float)
    owners = labels[marked]

    def totals(values: Floats | Mask) -> Floats:
        return np.bincount(owners, values, minlength=count + 1).astype(float)

    peaks = np.zeros(count + 1, np.float32)
    np.maximum.at(peaks, owners, contrast[marked])
    eligible = totals(clear_of_frame[marked]) > 0.25 * totals(contrast[marked])  # unlike a table
    inland = totals(_is_inland(marked)) > 0.2 * np.bincount(owners, minlength=count + 1)
    if (eligible & inland).any():
        eligible &= inland
    side = max(levels.shape)
    slender = sizes**2 > 2 * np.bincount(owners, minlength=count + 1)
    large = sizes >= np.maximum(4, np.where(slender, SMALLEST_DIGIT, SMALLEST_BLOT) * side)
    if not (eligible & large).any():
        raise CNeuralError(NO_INK)

    # A pen leaves long, sharp edges: a speck's are short, and a shadow's are soft.
    edges = totals(_steepness(clear_of_frame, marked)) * (eligible & large)
    return _Look(contrast, labels, places, sizes, peaks, eligible, edges >= 0.3 * edges.max())


def _ones_along_frame(look: _Look, pen_width: float) -> Mask:
    """Which components are upright strokes of a number that was cropped to fit, and no box's."""
    height, width = look.labels.shape
    spans = [(0, 0)] + [(y.stop - y.start, x.stop - x.start) for y, x in look.places]
    heights, widths = np.array(spans).T
    is_cropped_to_fit = heights[look.boldest].max() > 0.75 * height and width > 0.7 * height
    is_like_pen = (widths > 0.6 * pen_width) & (widths < 3 * pen_width)
    ones: Mask = is_cropped_to_fit & is_like_pen & (heights > 0.6 * height)
    return ones


def _is_inland(marked: Mask) -> Mask:
    """For each marked pixel, whether it is clear of the rim, where slivers of a form's box lie."""
    rim = min(round(RIM * min(marked.shape)), WIDEST_RIM)
    inland = np.zeros_like(marked)
    inland[rim : len(marked) - rim, rim : marked.shape[1] - rim] = True
    return inland[marked]


def _steepness(image: Floats, where: Mask) -> Floats:
    """The squared gradient at some pixels."""
    places = np.flatnonzero(where)
    down, across = (
        image.take(places + step, mode="clip") - image.take(places - step, mode="clip")
        for step in (image.shape[1], 1)
    )
    return down**2 + across**2


def _mark(look: _Look, number: int) -> Mark:
    rows, columns = look.places[number - 1]
    corner = np.array([columns.start, rows.start], np.float32)
    return Mark.of(points_of(look.labels[rows, columns] == number) + corner, number)
