"""Fresh variations on the training images, so that the network never sees one twice.

Working out a distortion costs far more than applying it, so distortions are shared: images
are dealt into groups like cards, and neighbours, which will meet in one batch, go to different
groups. The arrays here are groups x height x width x members. With the members last, fetching one
pixel fetches it for the whole group.
"""

import numpy as np

from ...arrays import Floats, Indices, Pixels
from ..generated.pen_styles import DigitPool
from .warps import random_warps

PART_PIXELS = 600_000  # distorted at a time, so that the work stays in the cache
GROUPS = 12  # in each part


class Augmenter:
    """Varies images at random. Equal arguments and an equal `rng` always give equal results.

    `warp` and `thickness` are strengths from 0 (off) to 2. `pen_styles` is the share of images
    that are replaced by a generated digit of the same label, and suits only MNIST.
    """

    def __init__(self, *, warp: float, thickness: float, pen_styles: float, seed: int) -> None:
        self._warp = warp
        self._thickness = thickness
        self._pen_styles = pen_styles
        self._pool = DigitPool(seed)

    def __call__(self, images: Pixels, labels: Indices, rng: np.random.Generator) -> Pixels:
        varied = np.empty(images.shape, np.uint8)
        images = self._restyle(images, labels, rng)
        parts = min(len(images), -(-images.size // PART_PIXELS))
        for first in range(parts):
            varied[first::parts] = self._distort(images[first::parts], rng)
        return varied

    def _restyle(self, images: Pixels, labels: Indices, rng: np.random.Generator) -> Pixels:
        if not self._pen_styles:
            return images
        replaced = rng.random(len(images)) < self._pen_styles
        images = images.copy()
        images[replaced] = self._pool.pick(labels[replaced], rng)
        return images

    def _distort(self, images: Pixels, rng: np.random.Generator) -> Pixels:
        count, height, width, *channels = images.shape
        groups = min(GROUPS, count)
        members = -(-count // groups)
        padded = np.pad(images, [(0, groups * members - count)] + [(0, 0)] * (images.ndim - 1))
        # An image's red, green and blue are three members of one group, and so stay together.
        dealt = padded.reshape(members, groups, height, width, -1).transpose(1, 2, 3, 0, 4)
        dealt = dealt.copy().reshape(groups, height, width, -1)
        if self._thickness:
            dealt = thicken(dealt, self._thickness * rng.uniform(-0.4, 0.5, groups))
        if self._warp:
            dealt = sample(dealt, *random_warps(groups, height, width, self._warp, rng))
        gathered = dealt.reshape(groups, height, width, members, -1).transpose(3, 0, 1, 2, 4)
        return gathered.reshape(-1, height, width, *channels)[:count]


def thicken(dealt: Pixels, amounts: Floats) -> Pixels:
    """Grow the bright strokes of each group by up to a pixel all round; shrink them if negative."""
    changed = dealt.copy()
    for groups, extreme in ((amounts > 0, np.maximum), (amounts < 0, np.minimum)):
        before, after = dealt[groups], dealt[groups]
        extreme(after[:, 1:], before[:, :-1], out=after[:, 1:])
        extreme(after[:, :-1], before[:, 1:], out=after[:, :-1])
        extreme(after[:, :, 1:], before[:, :, :-1], out=after[:, :, 1:])
        extreme(after[:, :, :-1], before[:, :, 1:], out=after[:, :, :-1])
        changed[groups] = after
    return _blend(dealt, changed, np.abs(amounts)[:, None, None])


def sample(dealt: Pixels, x: Floats, y: Floats) -> Pixels:
    """Read each group's images at the places (x, y), blending the four pixels around each.

    Beyond the frame the edge pixels continue, whatever the colour of the background.
    """
    groups, height, width, members = dealt.shape
    x, y = x.clip(0, width - 1), y.clip(0, height - 1)
    left, top = np.floor(x), np.floor(y)
    pixels = dealt.reshape(-1, members)
    first_rows = height * np.arange(groups)[:, None, None]
    columns = left.astype(np.intp), np.ceil(x).astype(np.intp)

    def along(row: Floats) -> Pixels:
        starts = (first_rows + row.astype(np.intp)) * width
        west, east = (pixels.take(starts + column, axis=0) for column in columns)
        return _blend(west, east, x - left)

    return _blend(along(top), along(np.ceil(y)), y - top)


def _blend(first: Pixels, second: Pixels, shares: Floats) -> Pixels:
    """`first` moved towards `second`. Counting in 128ths is much faster than using floats."""
    change = np.subtract(second, first, dtype=np.int16)
    change *= (shares * 128).astype(np.int16)[..., None]
    change += 64  # so that the shift rounds to the nearest level
    change >>= 7
    change += first
    return change.astype(np.uint8)
