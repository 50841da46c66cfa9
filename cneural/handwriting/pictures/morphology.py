"""Morphology: growing, shrinking, labelling and thinning the shapes in an image."""

from functools import cache
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from ...arrays import Floats, Indices

Mask = NDArray[np.bool_]
Levels = TypeVar("Levels", bound=NDArray[Any])

EIGHT_NEIGHBOURS = np.ones((3, 3), bool)
NEIGHBOUR_BITS = np.array([[128, 1, 2], [64, 0, 4], [32, 16, 8]])  # clockwise from the top


def dilation(image: Levels, reach: int) -> Levels:
    """The largest value in the square that reaches this far from each pixel."""
    dilated: Levels = ndimage.maximum_filter(image, 2 * reach + 1, mode="nearest")
    return dilated


def closing(image: Levels, reach: int) -> Levels:
    """The image without its dark marks that are narrower than twice `reach`.

    Dilating the bright parts wipes out such marks, and eroding them again restores all else.
    """
    closed: Levels = ndimage.minimum_filter(dilation(image, reach), 2 * reach + 1, mode="nearest")
    return closed


def with_margin(image: NDArray[Any], margin: int = 1) -> NDArray[Any]:
    """As `np.pad`, which takes longer than all else that is done to a small image."""
    height, width = image.shape
    padded = np.zeros((height + 2 * margin, width + 2 * margin), image.dtype)
    padded[margin : margin + height, margin : margin + width] = image
    return padded


def connected_components(mask: Mask) -> tuple[Indices, int]:
    """Each pixel's component, numbered from 1, and their count. Pixels join at corners too."""
    labels, count = ndimage.label(mask, EIGHT_NEIGHBOURS, output=np.intp)
    return labels, count


def holes(mask: Mask) -> Indices:
    """Each pixel's hole, numbered from 1, or 0 if it is not in one."""
    ground, _ = ndimage.label(~with_margin(mask), output=np.intp)
    numbers: Indices = np.maximum(ground[1:-1, 1:-1] - 1, 0)  # the first to be met is the outside
    return numbers


def points_of(mask: Mask) -> Floats:
    """The (x, y) of each true pixel."""
    return np.argwhere(mask)[:, ::-1].astype(np.float32)


def stroke_width(mask: Mask) -> float:
    """The usual width of the strokes: a long ribbon's area is its width times half its outline."""
    padded = with_margin(mask)
    steps = sum(np.count_nonzero(lines[1:] != lines[:-1]) for lines in (padded, padded.T))
    outline = steps * np.pi / 4  # a staircase is longer than the curve that it follows
    return float(2 * np.count_nonzero(mask) / max(outline, 1))


def thin(mask: Mask, layers: int) -> Mask:
    """Peel layers off every shape without ever breaking it (Zhang and Suen's thinning)."""
    for _ in range(layers):
        before = mask
        for first in (2, 6):  # from the lower right, then from the upper left
            rings = ndimage.correlate(mask.view(np.uint8), NEIGHBOUR_BITS, mode="constant")
            mask = mask & _survivors(first).take(rings)
        if np.count_nonzero(mask) in (0, np.count_nonzero(before)):  # a square can vanish
            return before
    return mask


@cache
def _survivors(first: int) -> Mask:
    """For each of the 256 rings of neighbours, whether a pixel outlasts peeling from one side."""
    ring = np.roll(np.arange(256) >> np.arange(8)[:, None] & 1, -first, axis=0).astype(bool)
    touching = ring.sum(axis=0)
    one_arc = (ring > np.roll(ring, 1, axis=0)).sum(axis=0) == 1
    exposed = ~(ring[0] & ring[2] & (ring[4] | ring[6]))
    survives: Mask = ~(one_arc & exposed & (touching >= 3) & (touching <= 6))
    return survives
