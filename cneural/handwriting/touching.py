"""Cutting apart digits that touch one another in a picture."""

import numpy as np

from ..arrays import Floats, Indices
from .layout import SLANTS
from .marks import Mark

# Widths, in heights.
WIDEST_ALONE = 1.25  # a lone mark that is wider may be two digits
WIDEST_IN_COMPANY = 1.05
NARROWEST_PART = 0.35

THICKEST_JOIN = 0.55  # of the height: a cut through more ink than this goes through a digit
FULL_HEIGHT = 0.78  # of the whole, which both parts must reach
COLUMNS = 24  # places to cut, in each height of width
CLEARANCE = 3  # columns beside a cut that count for neither part, as a stem may stand there


def cut_apart(digits: list[Mark]) -> list[Mark]:
    """The digits, with each that is too wide cut where that leaves two of full height."""
    usual = float(np.median([digit.width / max(digit.height, 1) for digit in digits]))
    widest = WIDEST_ALONE if len(digits) < 3 else np.clip(1.6 * usual, WIDEST_IN_COMPANY, 1.4)
    return [part for digit in digits for part in _parts(digit, widest)]


def _parts(mark: Mark, widest: float) -> list[Mark]:
    if mark.height < COLUMNS or mark.width < widest * mark.height:
        return [mark]
    x, y = ((mark.points - mark.box[:2]) / mark.height).T
    best_join, best_side = THICKEST_JOIN, None
    for slant in SLANTS:
        upright = x + slant * y
        columns = ((upright - upright.min()) * COLUMNS).astype(np.intp)
        joins = _joins(columns, y)
        if joins.min() < best_join:
            best_join, best_side = joins.min(), columns <= joins.argmin()
    if best_side is None:
        return [mark]
    halves = (Mark.of(mark.points[side]) for side in (best_side, ~best_side))
    return [part for half in halves for part in _parts(half, widest)]


def _joins(columns: Indices, y: Floats) -> Floats:
    """The span of the ink in each column, or infinity if a cut there would not leave two digits."""
    count = columns.max() + 1
    tops, bottoms = np.ones(count), np.zeros(count)
    np.minimum.at(tops, columns, y)
    np.maximum.at(bottoms, columns, y)
    left, right = _height_before(tops, bottoms), _height_before(tops[::-1], bottoms[::-1])[::-1]
    narrower = np.minimum(np.arange(count), np.arange(count)[::-1]) / COLUMNS
    possible = (np.minimum(left, right) > FULL_HEIGHT) & (narrower > NARROWEST_PART)
    # Of equally thin joins, the one nearest to the middle is the likeliest.
    off_middle = (narrower.max() - narrower).clip(0, 0.4)
    return np.where(possible, (bottoms - tops).clip(0) + 0.15 * off_middle, np.inf)


def _height_before(tops: Floats, bottoms: Floats) -> Floats:
    """For each column, the height of all the ink that lies well before it."""
    return np.roll(np.maximum.accumulate(bottoms) - np.minimum.accumulate(tops), CLEARANCE)
