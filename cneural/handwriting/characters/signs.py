"""Telling signs from digits by their shape and place, since a network knows only its classes."""

from collections.abc import Callable
from functools import reduce
from operator import or_

import numpy as np

from ...arrays import Floats
from .digits import MINUS, OTHER_SIGN, POINT
from .layout import BASELINE, DOT, FRAGMENT, in_rows, level_beside
from .marks import Mark, usual_height
from .templates import distances_to_templates

Character = tuple[Mark, str]  # a mark and its sign, which is empty for a digit

# Lengths, in heights of the nearest digit.
SMALLEST_DIGIT = 0.22
FURTHEST_SIGN = 1.5
FURTHEST_DOT = 0.6
LONGEST_MINUS = 2

FLATTEST_DIGIT = 3  # its width, in its own heights
SIGN_ODDS = 0.6  # a sign is at most so many times as far from a sign's template as a digit's
LIKE_NO_DIGIT = 0.3  # a distance from the nearest digit's template


def characters_in_rows(
    marks: list[Mark], centre_line: Callable[[Mark], Floats]
) -> list[list[Character]]:
    """The digits and signs in reading order. Only specks and ruled lines are left out."""
    upright = [mark for mark in marks if mark.width < FLATTEST_DIGIT * mark.height]
    if not upright:
        return [[(max(marks, key=lambda mark: mark.size), "")]]
    usual = usual_height(upright)
    large = [mark for mark in upright if _could_be_digit(mark, usual)]
    large = [mark for mark in large if not _is_comma(mark, large, usual)] or upright
    rows = in_rows(large)
    row_of = {mark: number for number, row in enumerate(rows) for mark in row}
    boxes = np.array([mark.box for mark in large])

    small: list[list[tuple[Mark, Mark]]] = [[] for _ in rows]
    for mark in marks:
        if mark not in row_of:
            across, down = np.maximum(boxes[:, :2] - mark.box[2:], mark.box[:2] - boxes[:, 2:]).T
            digit = large[int(np.argmin(across.clip(0) + 3 * down.clip(0)))]
            if _is_in_line(mark, digit):
                small[row_of[digit]].append((mark, digit))
    return [
        sorted(
            _large_characters(row, centre_line) + _small_signs(signs, row),
            key=lambda each: each[0].x,
        )
        for row, signs in zip(rows, small, strict=True)
    ]


def _could_be_digit(mark: Mark, usual: float) -> bool:
    """A much lower mark than the rest must be more than a dot or a single stroke."""
    if mark.height > FRAGMENT * usual:
        return True
    is_shaped = mark.width < 1.3 * mark.height and not (mark.is_straight or mark.is_solid)
    return mark.height > SMALLEST_DIGIT * usual and is_shaped


def _is_comma(mark: Mark, digits: list[Mark], usual: float) -> bool:
    """Whether it is a short stroke that hangs from the foot of a digit's row, and so no 1."""
    if mark.height > 0.55 * usual or not mark.is_straight:
        return False
    return any(_is_in_line(mark, each) and level_beside(mark, each) > 0.85 for each in digits)


def _is_in_line(mark: Mark, digit: Mark) -> bool:
    """Whether a small mark stands in a digit's row, unlike an underline or distant dirt."""
    gap = max(mark.left - digit.right, digit.left - mark.right) / digit.height
    level = level_beside(mark, digit)
    if mark.size < DOT * digit.height:
        return gap < FURTHEST_DOT and 0.1 < level < 1.25
    if mark.width > FLATTEST_DIGIT * mark.height:
        return (
            gap < FURTHEST_SIGN and 0 < level < 0.95 and mark.width < LONGEST_MINUS * digit.height
        )
    return gap < FURTHEST_SIGN and -0.2 < level < 1.3


def _small_signs(marks: list[tuple[Mark, Mark]], row: list[Mark]) -> list[Character]:
    """Name the small marks of a row, each of which comes with its nearest digit."""
    stacks: list[tuple[list[Mark], Mark]] = []  # one mark above another, as in = or ÷
    for mark, digit in sorted(marks, key=lambda pair: pair[0].left):
        if stacks and mark.left < max(each.right for each in stacks[-1][0]) + 0.1 * digit.height:
            stacks[-1][0].append(mark)
        else:
            stacks.append(([mark], digit))

    signs = []
    for stack, digit in stacks:
        whole = reduce(or_, stack)
        level = level_beside(whole, digit)
        is_dot = whole.size < DOT * digit.height
        if whole.width > 2 * whole.height and whole.is_straight and 0.15 < level < BASELINE:
            is_short = whole.width < 0.6 * DOT * digit.height
            sign = OTHER_SIGN if is_short else MINUS
        else:
            sign = POINT if is_dot and level > BASELINE else OTHER_SIGN
        is_between = row[0].x < whole.x < row[-1].x
        is_clear = whole.right < row[0].left or whole.left > row[-1].right
        if not is_dot or is_between or (is_clear and sign != OTHER_SIGN):  # otherwise, a speck
            signs.append((whole, sign))
    return signs


def _large_characters(row: list[Mark], centre_line: Callable[[Mark], Floats]) -> list[Character]:
    """Name the marks of a row that are as large as digits. At least one is taken for a digit."""
    if len(row) == 1:
        return [(row[0], "")]
    as_digit, as_sign = distances_to_templates([centre_line(mark) for mark in row])
    are_signs = (as_sign < SIGN_ODDS * as_digit) | (as_digit > LIKE_NO_DIGIT)
    for place, mark in enumerate(row):
        neighbours = row[max(place - 1, 0) : place] + row[place + 1 : place + 2]
        are_signs[place] |= _is_raised(mark, neighbours) or _is_slash_or_bracket(mark, neighbours)
    if are_signs.all():
        are_signs[as_digit.argmin()] = False
    return [
        (mark, OTHER_SIGN if is_sign else "") for mark, is_sign in zip(row, are_signs, strict=True)
    ]


def _is_raised(mark: Mark, neighbours: list[Mark]) -> bool:
    """Whether it is small and high up, as a degree sign or a power is."""
    return all(mark.height < 0.5 * each.height and mark.bottom < each.y for each in neighbours)


def _is_slash_or_bracket(mark: Mark, neighbours: list[Mark]) -> bool:
    """Whether it is one leaning or bowed stroke that, unlike a 1, overshoots the digits."""
    if mark.height < 1.15 * np.mean([each.height for each in neighbours]):
        return False
    x, y = ((mark.sample - (mark.x, mark.y)) / mark.height).T
    parabola = np.polyfit(y, x, 2)
    bow, lean, _ = parabola
    is_one_stroke = np.std(x - np.polyval(parabola, y)) < 0.045
    return bool(is_one_stroke and (abs(bow) > 0.35 or (abs(lean) > 0.3 and len(neighbours) == 2)))
