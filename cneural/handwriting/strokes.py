"""What was drawn on the pad, as network input."""

from collections.abc import Sequence
from itertools import chain

import numpy as np

from ..arrays import Floats, Pixels
from .normaliser import DIGIT_SHARE, PEN_WIDTH, draw, normalise, to_pixels
from .preparation import Preparation

Stroke = Sequence[tuple[float, float]]

STEPS_ACROSS = 50  # points are laid this densely: so many to the width of the drawing
TWITCH = 0.01  # of the pad: a drawing smaller than this is a click, not a tiny digit


def strokes_to_input(strokes: Sequence[Stroke], preparation: Preparation) -> Pixels | None:
    """The image of strokes drawn in the unit square (y downwards), or None if there are none."""
    paths = [
        np.fromiter(chain.from_iterable(stroke), float).reshape(-1, 2)
        for stroke in strokes
        if len(stroke)
    ]
    if not paths:
        return None
    images = (_fitted if preparation.fit_and_centre else _as_placed)(paths, preparation)
    image: Pixels = images[0]
    return image


def _fitted(paths: list[Floats], preparation: Preparation) -> Pixels:
    x, y = np.concatenate(paths).T
    extent = max(np.ptp(x), np.ptp(y))
    points = _trace(paths, extent / STEPS_ACROSS) if extent > TWITCH else paths[0][:1]
    return normalise(points[None], np.array([PEN_WIDTH]), preparation)


def _as_placed(paths: list[Floats], preparation: Preparation) -> Pixels:
    frame = np.array([preparation.width, preparation.height])
    pen = PEN_WIDTH * DIGIT_SHARE * frame.min()
    in_pixels = [path * frame - 0.5 for path in paths]
    points = _trace(in_pixels, step=max(pen, 1) / 6)
    return to_pixels(draw(points[None], np.array([pen]), preparation), preparation)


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
