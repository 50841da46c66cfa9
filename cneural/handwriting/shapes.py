"""Operations on the shapes in an image: growing, shrinking, counting and thinning them."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..arrays import Floats, Indices

Mask = NDArray[np.bool_]

# The (row, column) of each neighbour in a 3 x 3 square, clockwise from the top.
RING = ((0, 1), (0, 2), (1, 2), (2, 2), (2, 1), (2, 0), (1, 0), (0, 0))


def largest_near(image: Floats, reach: int) -> Floats:
    """The largest value in the square that reaches this far from each pixel."""
    image = image.copy()
    for lines in (image, image.T):
        reached = 0
        while step := min(reached + 1, reach - reached):  # each pass doubles the reach
            lines[step:] = np.maximum(lines[step:], lines[:-step])
            lines[:-step] = np.maximum(lines[:-step], lines[step:])
            reached += step
    return image


def dark_marks(image: Floats, reach: int, *, along_frame: bool = False) -> Floats:
    """How much darker each pixel is than the ground, for marks narrower than twice `reach`.

    Growing the bright parts wipes out such marks, and shrinking them again restores all else,
    such as shadows. A dark band along the frame counts as a mark only if `along_frame` is set;
    otherwise it is taken to go on outside the picture.
    """
    margin = 0 if along_frame else reach
    ground = -largest_near(-largest_near(np.pad(image, margin, mode="edge"), reach), reach)
    height, width = image.shape
    return ground[margin : margin + height, margin : margin + width] - image


def number_pieces(mask: Mask) -> Indices:
    """For each true pixel, in reading order, the number of the connected piece it belongs to."""
    count = np.count_nonzero(mask)
    names = np.full(mask.shape, -1)
    names[mask] = np.arange(count)
    beside = np.stack([each[mask] for each in _neighbours(names, outside=-1)[1:5]])
    pixel, neighbour = np.nonzero(beside >= 0)[1], beside[beside >= 0]

    # Each pixel follows a leader. Where two groups touch, one's leader follows the other's.
    leader = np.arange(count)
    while (leader[pixel] != leader[neighbour]).any():
        ours, theirs = leader[pixel], leader[neighbour]
        np.minimum.at(leader, np.maximum(ours, theirs), np.minimum(ours, theirs))
        while (leader != leader[leader]).any():
            leader = leader[leader]
    return np.unique(leader, return_inverse=True)[1]


def stroke_width(mask: Mask) -> float:
    """The usual width of the strokes: a long ribbon's area is its width times half its outline."""
    padded = np.pad(mask, 1)
    steps = sum(np.count_nonzero(np.diff(padded, axis=axis)) for axis in (0, 1))
    outline = steps * np.pi / 4  # a staircase is longer than the curve that it follows
    return float(2 * mask.sum() / outline)


def thin(mask: Mask, layers: int) -> Mask:
    """Peel layers off every shape without ever breaking it (Zhang and Suen's thinning)."""
    for _ in range(layers):
        for first in (2, 6):  # from the lower right, then from the upper left
            ring = np.roll(_neighbours(mask, outside=False), -first, axis=0)
            touching = ring.sum(axis=0)
            one_arc = (ring > np.roll(ring, 1, axis=0)).sum(axis=0) == 1
            exposed = ~(ring[0] & ring[2] & (ring[4] | ring[6]))
            mask = mask & ~(one_arc & exposed & (touching >= 3) & (touching <= 6))
    return mask


def _neighbours(image: NDArray[Any], outside: int) -> list[NDArray[Any]]:
    height, width = image.shape
    padded = np.pad(image, 1, constant_values=outside)
    return [padded[row : row + height, column : column + width] for row, column in RING]
