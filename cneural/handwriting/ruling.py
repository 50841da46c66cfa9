"""The printed lines of ruled and squared paper: straight, and running from edge to edge."""

import numpy as np

from ..arrays import Floats, Indices
from .shapes import largest_near

STEEPEST = 0.25  # the slope of the lines in a carelessly held photo
STATIONS = 32  # places along a line at which it is looked for
UNEVENNESS = 1.6  # how much stronger than usual a line may be in places
PALE = 0.6  # of the strongest mark: a line that is fainter than this is not the pen's


def find_ruling(contrast: Floats, faintest: float) -> Floats:
    """How much of each pixel's contrast, at most, is due to printed lines."""
    widened = largest_near(
        contrast, round(max(contrast.shape) / 240)
    )  # since paper is never quite flat
    return np.maximum(_lines_across(widened, faintest), _lines_across(widened.T, faintest).T)


def _lines_across(contrast: Floats, faintest: float) -> Floats:
    height, width = contrast.shape
    rise = int(STEEPEST * width)
    margin = rise + 1
    middles, rises = np.mgrid[-rise // 2 : height + rise // 2, -rise : rise + 1 : 2].reshape(2, -1)

    # Try every line. Its faintest stations show whether it is there all the way across.
    stations = np.linspace(0, width - 1, STATIONS).astype(np.intp)
    surrounded = np.pad(contrast, ((margin, margin), (0, 0)), constant_values=np.inf)
    seen = np.sort(surrounded[margin + _rows(middles, rises, stations, width), stations])
    in_sight = np.isfinite(seen).sum(axis=1)
    strengths = seen[np.arange(len(seen)), in_sight * 2 // 3]
    found = (in_sight >= STATIONS // 5) & (seen[:, 1] > np.maximum(faintest, 0.4 * strengths))

    # A 1 may run from edge to edge too, but it is as dark as the pen, and it does not come in rows.
    taken = np.unique(middles[found & (in_sight == STATIONS)])
    separate_lines = np.count_nonzero(np.diff(taken, prepend=-height) > 3)
    if separate_lines < 3 or len(taken) > height / 2:
        found &= strengths < PALE * contrast.max()

    lines = np.zeros_like(surrounded)
    columns = np.arange(width)
    rows = margin + _rows(middles[found], rises[found], columns, width)
    np.maximum.at(lines, (rows, columns), strengths[found, None])
    ruling: Floats = np.minimum(UNEVENNESS * lines[margin:-margin], contrast)
    return ruling


def _rows(middles: Indices, rises: Indices, columns: Indices, width: int) -> Indices:
    """The row in which each line crosses each column."""
    return np.rint(middles[:, None] + np.outer(rises, columns / width - 0.5)).astype(np.intp)
