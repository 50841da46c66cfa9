"""Cutting apart digits that touch one another in a picture."""

from itertools import combinations

import numpy as np

from ...arrays import Floats, Indices
from ..characters.marks import Mark
from ..characters.templates import distances_to_templates
from .morphology import connected_components, dilation
from .tracing import laid_over

# Lengths, in heights of the whole mark.
NARROWEST_PAIR = 0.85
WIDEST_DIGIT = 1.45
WIDEST_STRING = 8
WIDEST_PART = 1.3
LOWEST_PART = 0.6

# Distances to the nearest template.
COST_OF_NARROWNESS = 0.3  # for each height by which a mark is narrower than the widest digit
COST_OF_JOIN = 0.05  # for a cut through ink from top to bottom
COST_OF_THIRD_PART = 0.02  # and of each further one, since any stem looks like a 1
CLOSEST_MATCH = 0.03  # parts seldom come nearer than this
CAUTION = 0.7  # of so many ways to cut, one will look good by chance

SLANTS = (-0.15, 0, 0.2, 0.4)
COLUMNS = 16  # places to cut, in each height of width
FEWEST_PIXELS = 16  # a lower mark shows too little to be cut


def cut_apart(mark: Mark, line: Floats) -> list[Mark]:
    """The mark, or its parts if they look much more like digits. `line` is its centre line."""
    is_wide = NARROWEST_PAIR * mark.height < mark.width < WIDEST_STRING * mark.height
    if mark.height < FEWEST_PIXELS or not is_wide:
        return [mark]
    as_digit, as_sign = distances_to_templates([line])
    # The narrower the mark, the more its parts must gain on the whole.
    narrowness = WIDEST_DIGIT - mark.width / mark.height
    to_beat = CAUTION * (min(as_digit[0], as_sign[0]) - COST_OF_NARROWNESS * narrowness)
    if to_beat < CLOSEST_MATCH:
        return [mark]
    line = laid_over(line, mark)
    cost, cuts, slant = min((*_best_cuts(mark, line, slant), slant) for slant in SLANTS)
    if cost >= to_beat:
        return [mark]
    parts = np.searchsorted(cuts, _columns(mark.points, mark, slant), side="right")
    parts = _with_ends_returned(mark, parts)
    return [Mark.of(mark.points[parts == part]) for part in np.unique(parts)]


def _with_ends_returned(mark: Mark, parts: Indices) -> Indices:
    """Each point's part, after giving back the ends of strokes that a straight cut lopped off."""
    x, y = (mark.points - mark.box[:2]).astype(np.intp).T
    owners = np.full((y.max() + 1, x.max() + 1), -1)
    owners[y, x] = parts
    for part in np.unique(parts):
        pieces, _ = connected_components(owners == part)
        areas = np.bincount(pieces[pieces > 0])
        for end in np.flatnonzero((areas > 0) & (areas < 0.3 * areas.max())):
            around = owners[dilation(pieces == end, 1)]
            if len(others := around[(around >= 0) & (around != part)]):
                owners[pieces == end] = others[0]
    returned: Indices = owners[y, x]
    return returned


def _columns(points: Floats, mark: Mark, slant: float) -> Indices:
    """The slanting column of the mark in which each point lies."""
    x, y = ((points - mark.box[:2]) / mark.height).T
    columns: Indices = ((x + slant * y - min(slant, 0)) * COLUMNS).clip(0).astype(np.intp)
    return columns


def _best_cuts(mark: Mark, line: Floats, slant: float) -> tuple[float, list[int]]:
    """The columns at which to cut, and how far the parts then are from digits, on average."""
    columns = _columns(line, mark, slant)
    first, last = int(columns.min()), int(columns.max()) + 1
    inked = _columns(mark.points, mark, slant)
    joins = np.bincount(inked, minlength=last) / np.bincount(inked).max()
    tops, bottoms = np.full(len(joins), mark.bottom), np.full(len(joins), mark.top)
    np.minimum.at(tops, inked, mark.points[:, 1])
    np.maximum.at(bottoms, inked, mark.points[:, 1])
    # Digits meet where there is little ink, or at a waist, as two rings do.
    thinnest = [
        at
        for at in range(first + 1, last - 1)
        if any(each[at - 1] >= each[at] < each[at + 1] for each in (joins, bottoms - tops))
    ]

    joins = np.minimum(joins, (bottoms - tops).clip(0) / mark.height)

    parts = {}
    for start, end in combinations([first, *thinnest, last], 2):
        if end - start <= WIDEST_PART * COLUMNS and (start, end) != (first, last):
            part = line[(columns >= start) & (columns < end)]
            if len(part) and np.ptp(part[:, 1]) > LOWEST_PART * np.ptp(line[:, 1]):
                parts[start, end] = part
    if not parts:
        return np.inf, []

    # The cheapest way to reach each cut from the left: a shortest path.
    best: dict[int, tuple[float, list[int]]] = {first: (0, [])}
    distances, _ = distances_to_templates(list(parts.values()))
    for ((start, end), part), distance in zip(parts.items(), distances, strict=True):
        if start in best:
            cost, cuts = best[start]
            cost += distance * len(part) / len(line)
            cost += COST_OF_JOIN * joins[start] * bool(cuts) + COST_OF_THIRD_PART * (len(cuts) > 1)
            best[end] = min(best.get(end, (np.inf, [])), (cost, [*cuts, end]))
    cost, cuts = best.get(last, (np.inf, []))
    return cost, cuts[:-1]
