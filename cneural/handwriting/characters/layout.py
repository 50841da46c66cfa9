"""Which marks make up each digit, and the order in which the digits are read."""

import numpy as np

from ...arrays import Floats
from .marks import Mark, usual_height

# Gaps, as shares of the height of the digit that two marks would make.
TOUCHING = 0.04
NARROW_GAP = 0.12  # between the halves of a digit, such as the arm and stem of a 4
WIDE_GAP = 0.3  # between a digit and its bar or foot

ABREAST = 0.7  # marks that share this much of their height stand as neighbouring digits do
FRAGMENT = 0.4  # of a digit's height: anything lower is not a digit by itself
DOT = 0.24  # of the same: anything smaller is a dot
BASELINE = 0.75  # of the way down a digit: a dot below this is a point
LONGEST_BAR = 1.5  # of the same: a longer line is an underline
SLANTS = np.array([0, 0.2, 0.4])  # of handwriting, which leans to the right
STEEPEST_ROW = 0.5


def group_into_digits(marks: list[Mark]) -> list[Mark]:
    """Join marks that belong together, the closest first, until no more do."""
    while True:
        # A few marks may all be parts of one digit, and then say nothing of its height.
        usual = usual_height(marks)
        on_page = sum(mark.height > 0.7 * usual and mark.width < 2 * usual for mark in marks) > 4
        taken: set[Mark] = set()
        joined = []
        for gap, first, second in _close_pairs(marks):
            if taken.isdisjoint((first, second)):
                if on_page and _in_different_rows(first, second, usual):
                    continue
                if _belong_together(first, second, gap):
                    taken |= {first, second}
                    joined.append(first | second)
        if not joined:
            return marks
        marks = [mark for mark in marks if mark not in taken] + joined


def _close_pairs(marks: list[Mark]) -> list[tuple[float, Mark, Mark]]:
    """Each mark with its nearest few neighbours and the gaps to them, the smallest gap first."""
    boxes = np.array([mark.box for mark in marks], np.float32)
    low, high = boxes[:, :2], boxes[:, 2:]
    sizes = (high - low).max(axis=1)
    pairs: set[tuple[int, int]] = set()
    for one in range(len(marks)):
        apart = np.maximum(low - high[one], low[one] - high).max(axis=1)
        near = np.flatnonzero(apart <= WIDE_GAP * (sizes + sizes[one]))
        nearest = near[apart[near].argsort()[:6]].tolist()
        pairs |= {(min(one, other), max(one, other)) for other in nearest if other != one}
    gaps = sorted((marks[one].distance_to(marks[other]), one, other) for one, other in pairs)
    return sorted(((gap, marks[one], marks[other]) for gap, one, other in gaps), key=_remoteness)


def _remoteness(pair: tuple[float, Mark, Mark]) -> float:
    """The gap, but more for a bar that ends at a mark: a 5's bar runs on towards the next digit."""
    gap, *marks = pair
    bar, tall = sorted(marks, key=lambda mark: mark.height)
    runs_up_to = bar.width > 2 * bar.height and bar.left + bar.right < 2 * tall.left
    return 2 * gap + TOUCHING * tall.height if runs_up_to else gap


def _in_different_rows(first: Mark, second: Mark, usual: float) -> bool:
    height = max(first.bottom, second.bottom) - min(first.top, second.top)
    return min(first.height, second.height) > 0.6 * usual and height > 1.6 * usual


def _belong_together(first: Mark, second: Mark, gap: float) -> bool:
    height = max(first.bottom, second.bottom) - min(first.top, second.top)
    width = max(first.right, second.right) - min(first.left, second.left)
    shared_height = min(first.bottom, second.bottom) - max(first.top, second.top)
    if min(first.height, second.height) <= FRAGMENT * height:
        piece, body = sorted((first, second), key=lambda mark: mark.height)
        return _completes(piece, body, gap / height if height else gap)
    if shared_height < ABREAST * height:
        are_side_by_side = width > first.width + second.width  # as a digit and a × are
        return gap <= NARROW_GAP * height and width < (0.95 if are_side_by_side else 1.3) * height
    if gap <= TOUCHING * height and width < 0.8 * height:
        return True
    return gap <= NARROW_GAP * height and _overlap(first, second) > 0.5


def _completes(piece: Mark, body: Mark, gap: float) -> bool:
    """Whether a low piece is part of a digit, as a bar or a foot is, and not a sign beside it."""
    if piece.y > body.y and piece.width > max(LONGEST_BAR * body.height, 2 * body.width):
        return False
    if gap <= TOUCHING:
        return True
    level = level_beside(piece, body)
    is_round = piece.size < 0.1 * body.height or not piece.is_straight
    if piece.size < DOT * body.height and is_round:
        is_broken_off = piece.top > body.bottom and body.left <= piece.x <= body.right
        return gap <= NARROW_GAP and (level < BASELINE or is_broken_off)  # otherwise, a point
    if piece.height > piece.width and level > 0.9 and not body.left < piece.x < body.right:
        return False  # a comma
    shared_width = min(piece.right, body.right) - max(piece.left, body.left)
    if (level < 0.25 and piece.x > body.left) or shared_width > 0.6 * min(piece.width, body.width):
        return gap <= WIDE_GAP
    return gap <= NARROW_GAP and not (piece.width > 2 * piece.height and level < BASELINE)


def level_beside(mark: Mark, digit: Mark) -> float:
    """How far down a digit the middle of a mark is: 0 at its top, and 1 at its foot."""
    return (mark.y - digit.top) / digit.height if digit.height else 0


def _overlap(first: Mark, second: Mark) -> float:
    """How much of the narrower mark's width the other covers, at the slant that parts them best."""
    upright = [mark.sample[:, :1] + mark.sample[:, 1:] * SLANTS for mark in (first, second)]
    lefts, rights = np.array([(x.min(axis=0), x.max(axis=0)) for x in upright]).transpose(1, 0, 2)
    pen = 0.05 * first.height  # a straight 1 would have no width at all
    shared = rights.min(axis=0) - lefts.max(axis=0) + pen
    return float((shared / ((rights - lefts).min(axis=0) + pen)).min())


def in_rows(digits: list[Mark]) -> list[list[Mark]]:
    """The digits in reading order. Each row is followed from the left, so it may slope or sag."""
    digits = sorted(digits, key=lambda digit: digit.left + digit.right)
    left, top, right, bottom = np.array([digit.box for digit in digits]).T
    x, y, heights = (left + right) / 2, (top + bottom) / 2, bottom - top
    levels = y - _slope(x, y, heights) * x

    rows: list[list[int]] = []
    row_levels: list[float] = []
    for digit, level in enumerate(levels.tolist()):
        misses = [abs(level - row_level) for row_level in row_levels]
        row = int(np.argmin(misses)) if rows else 0
        if rows and misses[row] <= 0.65 * max(heights[digit], heights[rows[row][-1]]):
            rows[row].append(digit)
            row_levels[row] = (row_levels[row] + level) / 2
        else:
            rows.append([digit])
            row_levels.append(level)
    rows.sort(key=lambda row: levels[row].mean())
    return [[digits[digit] for digit in row] for row in rows]


def _slope(x: Floats, y: Floats, heights: Floats) -> float:
    """The usual slope from a digit to the nearest one beside it."""
    across, down = x - x[:, None], y - y[:, None]
    beside = (abs(down) < STEEPEST_ROW * across) & (abs(down) < heights)
    digits = np.flatnonzero(beside.any(axis=1))
    if not len(digits):
        return 0
    nearest = np.where(beside, across + 2 * abs(down), np.inf)[digits].argmin(axis=1)
    return float(np.median(down[digits, nearest] / across[digits, nearest]))
