"""What was drawn on the pad, as network input."""

from collections.abc import Sequence
from functools import cache
from itertools import chain

import numpy as np

from ..arrays import Floats, Pixels
from .characters.digits import Digit, Rows
from .characters.layout import group_into_digits
from .characters.marks import Mark
from .characters.signs import characters_in_rows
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
    if preparation.fit_and_centre:
        return redraw(_centre_line(paths), preparation)
    return _as_placed(paths, preparation)


def strokes_to_digits(strokes: Sequence[Stroke], preparation: Preparation) -> Rows:
    """Each digit and sign that the strokes make, in reading order."""
    paths = _paths(strokes)
    if not paths:
        return []
    marks = [Mark.of(_resample(path, _extent(path) / 30), part) for part, path in enumerate(paths)]

    def own_paths(mark: Mark) -> list[Floats]:
        return [paths[part] for part in sorted(mark.parts)]

    @cache
    def line_of(mark: Mark) -> Floats:
        return _centre_line(own_paths(mark))

    def digit(mark: Mark, sign: str) -> Digit:
        whole = Mark.of(np.concatenate(own_paths(mark)))
        left, top, right, bottom = np.clip(whole.box, 0, 1).tolist()
        return Digit(redraw(line_of(mark), preparation), (left, top, right, bottom), sign)

    rows = characters_in_rows(group_into_digits(marks), line_of)
    return [[digit(mark, sign) for mark, sign in row] for row in rows]


def _paths(strokes: Sequence[Stroke]) -> list[Floats]:
    return [
        np.fromiter(chain.from_iterable(stroke), float).reshape(-1, 2)
        for stroke in strokes
        if len(stroke)
    ]


def _extent(points: Floats) -> float:
    x, y = points.T
    return float(max(x.max() - x.min(), y.max() - y.min(), TWITCH))


def _centre_line(paths: list[Floats]) -> Floats:
    extent = _extent(np.concatenate(paths))
    return _trace(paths, extent / STEPS_ACROSS) if extent > TWITCH else paths[0][:1]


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
