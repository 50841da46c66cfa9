"""The ways of writing each digit, read from `resources/skeletons.toml`, which explains its form."""

import tomllib
from dataclasses import dataclass
from functools import cache

import numpy as np

from ...arrays import Floats, Indices
from ...folders import RESOURCES

POINTS = 80  # along a whole digit, which leaves under a pixel between them

# A Catmull-Rom curve passes through its knots: this turns four in a row into the coefficients of
# 1, t, t² and t³ for the stretch between the middle two.
CATMULL_ROM = np.array([[0, 2, 0, 0], [-1, 0, 1, 0], [2, -5, 4, -1], [-1, 3, -3, 1]]) / 2


@dataclass(frozen=True, eq=False)
class Skeleton:
    weight: float  # how often it is written, relative to the digit's other styles
    forms: Floats  # 2 x knots x 2: two extremes of the style; the digit is 1 high
    stroke_of_knot: Indices
    spline: Floats  # POINTS x knots: times the knots, it gives points along the pen's path


@cache
def load_skeletons() -> dict[int, list[Skeleton]]:
    """The styles of each digit."""
    digits = tomllib.loads((RESOURCES / "skeletons.toml").read_text(encoding="utf-8"))
    return {
        int(digit): [parse_skeleton(*style) for style in styles.values()]
        for digit, styles in digits.items()
    }


def parse_skeleton(weight: float, first: str, second: str) -> Skeleton:
    """The style that ranges between two paths. The first one's corners hold for both."""
    forms = np.array([_knots(first), _knots(second)]) / 100
    strokes = [stroke.split() for stroke in first.split("|")]
    stroke_of_knot = np.repeat(np.arange(len(strokes)), [len(stroke) for stroke in strokes])
    corners = [word.endswith("!") for stroke in strokes for word in stroke]
    spline = _spline(forms.mean(axis=0), stroke_of_knot, corners)
    return Skeleton(weight, forms, stroke_of_knot, spline)


def _knots(path: str) -> list[list[float]]:
    words = path.replace("|", " ").replace("!", "").split()
    return [[float(number) for number in word.split(",")] for word in words]


def _spline(knots: Floats, stroke_of_knot: Indices, corners: list[bool]) -> Floats:
    """The weight of each knot in each of POINTS evenly spread points."""
    joined = np.append(np.diff(stroke_of_knot) == 0, False)  # whether a knot leads to the next
    rounded = joined & np.roll(joined, 1) & ~np.array(corners)
    starts = np.flatnonzero(joined)
    lengths = np.linalg.norm(knots[starts + 1] - knots[starts], axis=1)

    marks = np.append(0, lengths.cumsum())
    progress = np.interp(np.linspace(0, marks[-1], POINTS), marks, np.arange(len(marks)))
    stretch = np.minimum(progress.astype(np.intp), len(starts) - 1)
    t = progress - stretch

    # At a corner or an end, the curve takes no notice of the knot beyond.
    start, end = starts[stretch], starts[stretch] + 1
    neighbours = np.stack([start - rounded[start], start, end, end + rounded[end]], axis=1)
    weights = np.vander(t, 4, increasing=True) @ CATMULL_ROM
    spline: Floats = np.einsum("pn,pnk->pk", weights, np.eye(len(knots))[neighbours])
    return spline
