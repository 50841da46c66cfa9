"""A photo, scan or drawing, as network input."""

from functools import cache, partial, reduce
from operator import or_

import numpy as np
from PIL import Image

from ...arrays import Pixels
from ...datasets.picture_files import Source, read_grey, read_picture, to_pixels
from ...errors import CNeuralError
from ..characters.digits import Digit, Rows
from ..characters.layout import FRAGMENT, group_into_digits
from ..characters.marks import Mark, usual_height
from ..characters.signs import characters_in_rows
from ..normaliser import is_normalised, redraw
from ..preparation import Preparation
from .boxes import is_framed, without_boxes
from .ink import Ink, find_ink
from .morphology import points_of
from .touching import cut_apart
from .tracing import centre_line

PAGE_SIDE = 1600  # larger pictures are shrunk to this, which leaves 5 pixels to a millimetre of A4
MOST_DIGITS = 500
SPECK, DOT = 0.08, 0.25  # of the writing's height
SCRAP = 0.6  # of the same: a lower mark that the frame cuts through is not a digit


def picture_to_digits(source: Source, preparation: Preparation) -> Rows:
    """Each digit and sign, in reading order. Raises CNeuralError if the picture has none."""
    picture = read_picture(source, PAGE_SIDE)
    if (bright_ink := _already_normalised(picture, preparation)) is not None:
        box = _box(Mark.of(points_of(bright_ink > 0)), bright_ink.shape)
        return [[Digit(_as_trained(bright_ink, preparation), box)]]

    ink = find_ink(picture, follow_faint_strokes=True)
    marks = without_boxes(ink.marks)
    strokes = _without_specks(marks)
    dots = [mark for mark in marks if mark not in strokes and _is_pen_dot(mark, ink)]
    grouped = _without_intruders(group_into_digits(strokes), ink.darkness.shape)
    if len(grouped) > MOST_DIGITS:
        raise CNeuralError(
            f"The picture has more than {MOST_DIGITS} marks that could be digits. "
            "Crop it to a part of the page."
        )
    line_of = cache(partial(centre_line, ink.darkness))
    separate = [part for mark in grouped for part in cut_apart(mark, line_of(mark))]

    def digit(mark: Mark, sign: str) -> Digit:
        box = _box(mark, ink.darkness.shape, ink.origin)
        return Digit(redraw(line_of(mark), preparation), box, sign)

    rows = characters_in_rows(separate + dots, line_of)
    return [[digit(mark, sign) for mark, sign in row] for row in rows]


def picture_to_input(source: Source, preparation: Preparation) -> Pixels:
    """The whole picture as one input. Raises CNeuralError if it is unreadable or blank."""
    if preparation.colour:
        return to_pixels(read_picture(source).convert("RGB"), preparation.size)
    if not preparation.fit_and_centre:
        return read_grey(source, preparation.size)
    return _as_one_mark(read_picture(source, PAGE_SIDE), preparation)


def grey_to_input(grey: Pixels, preparation: Preparation) -> Pixels:
    """Grey levels of either polarity, traced as one mark."""
    return _as_one_mark(Image.fromarray(grey), preparation)


def _as_one_mark(picture: Image.Image, preparation: Preparation) -> Pixels:
    if (bright_ink := _already_normalised(picture, preparation)) is not None:
        return _as_trained(bright_ink, preparation)
    ink = find_ink(picture)
    marks = _without_specks(ink.marks)
    whole = reduce(or_, without_boxes(marks) if is_framed(marks) else marks)
    return redraw(centre_line(ink.darkness, whole), preparation)


def _without_specks(marks: list[Mark]) -> list[Mark]:
    """The larger a mark, the further from the writing it may lie: an i's dot, but not dirt."""
    usual = usual_height(marks)
    large = np.array([mark.box for mark in marks if mark.size >= DOT * usual])

    def is_writing(mark: Mark) -> bool:
        gaps = np.maximum(large[:, :2] - mark.box[2:], mark.box[:2] - large[:, 2:]).max(axis=1)
        return mark.size >= SPECK * usual and gaps.min() <= 3 * mark.size

    return list(filter(is_writing, marks))


def _is_pen_dot(mark: Mark, ink: Ink) -> bool:
    """Whether a speck is as wide and as dark as the pen would have made it."""
    x, y = mark.points.astype(np.intp).T
    return bool(mark.size + 1 >= 0.8 * ink.pen_width and ink.darkness[y, x].max() > 0.6)


def _without_intruders(marks: list[Mark], shape: tuple[int, ...]) -> list[Mark]:
    """Leave out the scraps of other writing that the frame cuts through."""
    height, width = shape
    usual = usual_height(marks)
    is_cropped_to_fit = usual > 0.75 * height  # then the writing itself must touch the frame
    lowest = FRAGMENT if is_cropped_to_fit else SCRAP
    digits = [mark for mark in marks if mark.height >= lowest * usual]
    left, right = min(mark.left for mark in digits), max(mark.right for mark in digits)

    def is_intruder(mark: Mark) -> bool:
        is_cut = min(mark.left, mark.top, width - 1 - mark.right, height - 1 - mark.bottom) <= 0
        may_be_sign = left < mark.x < right or mark.width > 2 * mark.height
        return is_cut and mark not in digits and not (is_cropped_to_fit and may_be_sign)

    return [mark for mark in marks if not is_intruder(mark)]


def _already_normalised(picture: Image.Image, preparation: Preparation) -> Pixels | None:
    """The picture in bright ink, if it is like one of MNIST's. Redrawing could only lose detail."""
    grey = np.asarray(picture.convert("L"))
    return next((ink for ink in (grey, ~grey) if is_normalised(ink, preparation)), None)


def _as_trained(bright_ink: Pixels, preparation: Preparation) -> Pixels:
    return ~bright_ink if preparation.light_background else bright_ink


def _box(
    mark: Mark, shape: tuple[int, ...], margin: float = 0
) -> tuple[float, float, float, float]:
    """The outer edges of a mark's pixels, as shares of the picture within the margin."""
    corners = np.array([[mark.left, mark.top], [mark.right + 1, mark.bottom + 1]]) - margin
    shares = corners / (np.array(shape[::-1]) - 2 * margin)
    left, top, right, bottom = shares.clip(0, 1).ravel().tolist()
    return left, top, right, bottom
