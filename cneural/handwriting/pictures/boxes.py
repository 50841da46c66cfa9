"""Taking away what is drawn around digits: a box, a ring, or the cells of a form."""

import numpy as np
from scipy import ndimage

from ...arrays import Floats, Indices
from ..characters.marks import Mark
from .morphology import Mask, connected_components, holes, points_of, stroke_width

TILTS = np.radians(np.arange(-8, 8.1, 0.5))
FULL_SIDE = 0.85  # of a box's width or height: a line this long is one of its walls
THICKEST_WALL = 0.08  # of a box's shorter side


def without_boxes(marks: list[Mark]) -> list[Mark]:
    """The marks that are not boxes, and any writing that touched a box's walls."""
    boxes = np.array([mark.box for mark in marks])
    kept = []
    for mark in marks:
        inside = (boxes[:, :2] > mark.box[:2]) & (boxes[:, 2:] < mark.box[2:])
        within = [marks[other] for other in np.flatnonzero(inside.all(axis=1))]
        kept += _contents(mark, within) if min(mark.width, mark.height) > 16 else [mark]
    return kept or marks


def is_framed(marks: list[Mark]) -> bool:
    """Whether this is one upright mark in a box. Any other box may be part of a doodle."""
    if len(marks) != 2:
        return False
    inner, outer = sorted(marks, key=lambda mark: mark.size)
    upright = inner.height > max(inner.width, 0.4 * outer.height)
    return upright and _walls(outer.points, pen=0.03 * outer.size) is not None


def _contents(mark: Mark, within: list[Mark]) -> list[Mark]:
    """What is left of a mark if it is a box; otherwise the mark itself."""
    x, y = (mark.points - mark.box[:2]).astype(np.intp).T
    mask = np.zeros((y.max() + 1, x.max() + 1), bool)
    mask[y, x] = True
    pen = stroke_width(mask)
    cells = holes(mask)
    if pen > 2 * THICKEST_WALL * min(mask.shape) or not cells.any():
        return [mark]
    heights = np.array([rows.stop - rows.start for rows, _ in ndimage.find_objects(cells)])

    def fills_a_cell(other: Mark) -> bool:
        column, row = (other.points[0] - mark.box[:2]).astype(np.intp)
        return bool(cells[row, column] and other.height > 0.3 * heights[cells[row, column] - 1])

    surrounds_writing = any(map(fills_a_cell, within))
    walls = _walls(mark.points, pen) if pen < THICKEST_WALL * min(mask.shape) else None
    if walls is None:
        return [] if surrounds_writing else [mark]

    mask[y[walls], x[walls]] = False
    labels, _ = connected_components(mask)
    cell_height = np.median(heights[heights > 0.3 * heights.max()])
    touching = []
    for number, (rows, columns) in enumerate(ndimage.find_objects(labels), 1):
        if rows.stop - rows.start > 0.4 * cell_height:
            corner = np.array([mark.left + columns.start, mark.top + rows.start], np.float32)
            touching.append(Mark.of(points_of(labels[rows, columns] == number) + corner))
    return touching if touching or surrounds_writing else [mark]  # it may be a boxy 0 or 8


def _walls(points: Floats, pen: float) -> Mask | None:
    """Which points lie on straight lines that span the mark, if there is one on every side."""
    on_wall = np.zeros(len(points), bool)
    for along, across in (points.T, points.T[::-1]):
        offsets = _straightened(along, across)
        band = max(2, round(pen))
        # For each offset, the places along the line that have ink within a pen's width.
        inked = np.zeros((offsets.max() + 1, int(np.ptp(along)) + 1), bool)
        inked[offsets, (along - along.min()).astype(np.intp)] = True
        spanning = ndimage.maximum_filter1d(inked, band, axis=0).mean(axis=1) > FULL_SIDE
        if not (spanning[: 2 * band].any() and spanning[-2 * band :].any()):
            return None
        on_wall |= ndimage.maximum_filter1d(spanning, 3)[offsets]
    return on_wall


def _straightened(along: Floats, across: Floats) -> Indices:
    """Each point's offset at the tilt that lines up the most ink: a Hough transform."""
    step = len(along) // 3000 + 1
    tried = across[::step] - np.tan(TILTS)[:, None] * along[::step]
    bins = (tried - tried.min()).astype(np.intp)
    best = np.argmax([np.square(np.bincount(each)).sum() for each in bins])
    offsets = across - np.tan(TILTS[best]) * along
    straightened: Indices = (offsets - offsets.min()).round().astype(np.intp)
    return straightened
