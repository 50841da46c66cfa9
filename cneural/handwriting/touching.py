"""Cutting apart digits that touch one another in a picture."""

import numpy as np

from .layout import SLANTS
from .marks import Mark

# Widths, in heights.
WIDEST_ALONE = 1.25  # a lone mark that is wider may be two digits
WIDEST_IN_COMPANY = 1.05
NARROWEST_PART = 0.35

THICKEST_JOIN = 0.22  # of the height: a cut through more ink than this goes through a digit
FULL_HEIGHT = 0.78  # of the whole, which both parts must reach
COLUMNS = 24  # places to cut, in each height of width


def cut_apart(digits: list[Mark]) -> list[Mark]:
    """The digits, with each that is too wide cut where that leaves two of full height."""
    usual = float(np.median([digit.width / max(digit.height, 1) for digit in digits]))
    widest = WIDEST_ALONE if len(digits) < 3 else np.clip(1.6 * usual, WIDEST_IN_COMPANY, 1.4)
    return [part for digit in digits for part in _parts(digit, widest)]


def _parts(mark: Mark, widest: float) -> list[Mark]:
    if mark.height < 12 or mark.width < widest * mark.height:
        return [mark]
    x, y = ((mark.points - mark.box[:2]) / mark.height).T
    best_join, best_side = THICKEST_JOIN, None
    for slant in SLANTS:
        upright = x + slant * y
        columns = ((upright - upright.min()) * min(COLUMNS, mark.height)).astype(np.intp)
        count = columns.max() + 1
        tops, bottoms = np.ones(count), np.zeros(count)
        np.minimum.at(tops, columns, y)
        np.maximum.at(bottoms, columns, y)
        before = np.maximum.accumulate(bottoms) - np.minimum.accumulate(tops)
        after = (np.maximum.accumulate(bottoms[::-1]) - np.minimum.accumulate(tops[::-1]))[::-1]
        places = np.arange(count) / min(COLUMNS, mark.height)
        narrower = np.minimum(places, places[::-1])
        possible = (np.minimum(before, after) > FULL_HEIGHT) & (narrower > NARROWEST_PART)
        # Of equally thin joins, the one nearest to the middle is the likeliest.
        joins = (bottoms - tops).clip(0) + 0.15 * (narrower.max() - narrower).clip(0, 0.4)
        cut = np.where(possible, joins, np.inf).argmin()
        if possible[cut] and joins[cut] < best_join:
            best_join, best_side = joins[cut], columns <= cut
    if best_side is None:
        return [mark]
    halves = (Mark.of(mark.points[side]) for side in (best_side, ~best_side))
    return [part for half in halves for part in _parts(half, widest)]
