"""The printed lines of ruled and squared paper: straight, and running from edge to edge."""

import numpy as np

from ...arrays import Floats, Indices
from .morphology import dilation

SEARCH_SIDE = 480  # lines are looked for at no more than this size
STEEPEST = 0.25  # the slope of the lines in a carelessly held photo
STATIONS = 32  # places along a line at which it is looked for
UNEVENNESS = 1.6  # how much stronger than usual a line may be in places
WIDEST_LINE = 0.08  # of the picture: anything wider is a stroke in a tight crop
PALE = 0.6  # of the strongest mark: a line that is fainter than this is not the pen's


def find_ruling(contrast: Floats, faintest: float) -> Floats:
    """The most contrast that printed lines could give each pixel."""
    height, width = contrast.shape
    step = -(-max(height, width) // SEARCH_SIDE)
    slack = round(max(height, width) / 240)  # since paper is never quite flat
    coarse = dilation(contrast, slack)[step // 2 :: step, step // 2 :: step]
    if min(coarse.shape) < 8:
        return np.zeros_like(contrast)
    ruling: Floats = np.maximum(
        _lines_across(coarse, faintest), _lines_across(coarse.T, faintest).T
    )
    if step == 1:
        return ruling
    rows, columns = np.arange(height) // step, np.arange(width) // step
    enlarged: Floats = ruling.take(rows, axis=0, mode="clip").take(columns, axis=1, mode="clip")
    return enlarged


def _lines_across(contrast: Floats, faintest: float) -> Floats:
    height, width = contrast.shape
    stations = np.linspace(0, width - 1, STATIONS).astype(np.intp)
    if np.count_nonzero(contrast[:, stations].max(axis=0) <= faintest) > 1:
        return np.zeros_like(contrast)  # any line would have crossed these bare columns

    rise = int(STEEPEST * width)
    margin = rise + 1
    middles, rises = np.mgrid[-rise // 2 : height + rise // 2, -rise : rise + 1 : 2].reshape(2, -1)
    surrounded = np.pad(contrast, ((margin, margin), (0, 0)), constant_values=np.inf)

    def along_lines(columns: Indices) -> Floats:
        return surrounded[margin + _rows(middles, rises, columns, width), columns]

    # Try every line. Its faintest stations show whether it is there all the way across.
    promising = (along_lines(stations[1::7]) <= faintest).sum(axis=1) <= 1
    middles, rises = middles[promising], rises[promising]
    seen = np.sort(along_lines(stations))
    in_sight = np.isfinite(seen).sum(axis=1)
    bare, usual = (seen[np.arange(len(seen)), in_sight * thirds // 3] for thirds in (1, 2))
    strengths = np.minimum(usual, 1.3 * bare)  # writing may cover much of a line
    found = (in_sight >= STATIONS // 5) & (seen[:, 1] > np.maximum(faintest, 0.4 * strengths))

    # A 1 may run from edge to edge too, but it is as dark as the pen, and it does not come in rows.
    taken = np.unique(middles[found & (in_sight == STATIONS)])
    separate_lines = np.count_nonzero(np.diff(taken, prepend=-height) > 3)
    if separate_lines < 3 or len(taken) > height / 2:
        found &= strengths < PALE * contrast.max()
    if len(taken) > WIDEST_LINE * height * separate_lines:
        return np.zeros_like(contrast)

    lines = np.zeros_like(surrounded)
    columns = np.arange(width)
    rows = margin + _rows(middles[found], rises[found], columns, width)
    np.maximum.at(lines, (rows, columns), strengths[found, None])
    ruling: Floats = UNEVENNESS * lines[margin:-margin]
    return ruling


def _rows(middles: Indices, rises: Indices, columns: Indices, width: int) -> Indices:
    """The row in which each line crosses each column."""
    return np.rint(middles[:, None] + np.outer(rises, columns / width - 0.5)).astype(np.intp)
