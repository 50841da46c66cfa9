"""What was drawn on the pad, as network input."""

from collections.abc import Sequence
from itertools import chain

import numpy as np

from ..arrays import Floats, Pixels
from .digits import Digit, Rows
from .layout import group_into_digits, in_rows, without_strays
from .marks import Mark
from .normaliser import draw, redraw, to_pixels
from .preparation import Preparation

Stroke = Sequence[tuple[float, float]]

STEPS_ACROSS = 50  # points are laid this densely: so many to the width of the drawing
TWITCH = 0.01  # of the pad: a drawing smaller than this is a click, not a tiny digit


def strokes_to_input(strokes: Sequence[Stroke], preparation: Preparation) -> Pixels | None:
    """The image of strokes drawn in the unit square (y downwards), or None if there are none."""
    paths = _paths(strokes)
    if not paths:
        return None
    return (_fitted if preparation.fit_and_centre else _as_placed)(paths, preparation)


def strokes_to_digits(strokes: Sequence[Stroke], preparation: Preparation) -> Rows:
    """Each digit that the strokes make, in reading order."""
    paths = _paths(strokes)
    if not paths:
        return []
    marks = [Mark.of(_resample(path, _extent(path) / 30), part) for part, path in enumerate(paths)]

    def digit(mark: Mark) -> Digit:
        own = [paths[part] for part in sorted(mark.parts)]
        left, top, right, bottom = np.clip(Mark.of(np.concatenate(own)).box, 0, 1).tolist()
        return Digit(_fitted(own, preparation), (left, top, right, bottom))

    digits = without_strays(group_into_digits(marks))
    return [[digit(mark) for mark in row] for row in in_rows(digits)]


def _paths(strokes: Sequence[Stroke]) -> list[Floats]:
    return [
        np.fromiter(chain.from_iterable(stroke), float).reshape(-1, 2)
        for stroke in strokes
        if len(stroke)
    ]


def _extent(points: Floats) -> float:
    x, y = points.T
    return float(max(x.max() - x.min(), y.max() - y.min(), TWITCH))


def _fitted(paths: list[Floats], preparation: Preparation) -> Pixels:
    extent = _extent(np.concatenate(paths))
    points = _trace(paths, extent / STEPS_ACROSS) if extent > TWITCH else paths[0][:1]
    return redraw(points, preparation)


def _as_placed(paths: list[Floats], preparation: Preparation) -> Pixels:
    frame = np.array([preparation.width, preparation.height])
    pen = preparation.pen_width * preparation.mark_size * frame.min()
    in_pixels = [path * frame - 0.5 for path in paths]
    points = _trace(in_pixels, step=max(pen, 1) / 6)
    return to_pixels(draw(points[None], np.array([pen]), preparation)[0], preparation)


def _trace(paths: list[Floats], step: float) -> Floats:
    """Points `step` apart along the paths, however fast or slowly the pen moved."""
    points = np.concatenate([_smooth(_resample(path, step)) for path in paths])
    # A scribble crosses itself again and again; one point in each small square is enough.
    column, row = ((points - points.min(axis=0)) / step).round().astype(np.intp).T
    _, first_visits = np.unique(row * (column.max() + 1) + column, return_index=True)
    return points[first_visits]


def _resample(path: Floats, step: float) -> Floats:
    travelled = np.append(0, np.hypot(*np.diff(path, axis=0).T).cumsum())
    stops = np.linspace(0, travelled[-1], round(travelled[-1] / step) + 1)
    return np.stack([np.interp(stops, travelled, axis) for axis in path.T], axis=1)


def _smooth(path: Floats) -> Floats:
    """Soften the staircase that whole screen pixels make of a small drawing."""
    for _ in range(2):
        path[1:-1] = (path[:-2] + path[1:-1] + path[2:]) / 3
    return path
