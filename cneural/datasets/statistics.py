"""What a data set's images look like: their range of grey, their ground, and the marks on it."""

from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np
from msgspec import Meta

from ..arrays import Floats, Pixels

Share = Annotated[float, Meta(ge=0, le=1)]

FAINT = 0.3  # of an image's strongest contrast: where a mark is taken to end
PLAIN_GROUND, PLAIN_EDGE = 0.5, 0.6  # the least shares of an image of marks that are ground
MOSTLY_GROUND = 0.75
# The widest strokes, less their blurred edges, against the mark's size. Garments have 0.19.
PEN, BRUSH, BLUR = 0.11, 0.25, 2  # a brush is believed only where the image is mostly ground
STEADY = 0.12  # the most that size and place may vary among marks that are fitted already


@dataclass(frozen=True)
class ImageStatistics:
    brightest: Annotated[int, Meta(ge=0, le=255)]
    mean: Share  # of the pixels, with 255 as 1
    mean_square: Share
    is_marks: bool  # strokes on a plain ground, as opposed to photos or solid shapes
    is_steady: bool  # the marks are all of about one size, in the middle of the frame
    mark_size: Share  # of the frame
    stroke_width: Share  # of the mark's size

    @property
    def white(self) -> int:
        """The top of the scale: data that stays in the darker half has one of its own."""
        return self.brightest if 0 < self.brightest < 128 else 255


def _edges(images: Pixels) -> Pixels:
    """A row for each image, with the pixels around its frame."""
    return np.hstack([images[:, 0], images[:, -1], images[:, :, 0], images[:, :, -1]])


def has_light_ground(images: Pixels, share: float = 0.5) -> np.ndarray:
    """For each image: whether over `share` of its edge is in the lighter half of its greys."""
    middle = (images.min(axis=(1, 2)) / 2 + images.max(axis=(1, 2)) / 2)[:, None]
    is_light: np.ndarray = (_edges(images) > middle).mean(axis=1) > share
    return is_light


def _extents(is_ink: np.ndarray) -> Floats:
    """The height and the width of each image's ink."""
    lines: tuple[Any, Any] = is_ink.any(axis=2), is_ink.any(axis=1)
    spans = [each.shape[1] - each.argmax(axis=1) - each[:, ::-1].argmax(axis=1) for each in lines]
    return np.stack(spans, axis=1).astype(float)


def _centres(is_ink: np.ndarray) -> Floats:
    """Where each image's ink balances, down and across, as shares of the frame."""
    sums = is_ink.sum(axis=2), is_ink.sum(axis=1)
    places = [each @ ((np.arange(each.shape[1]) + 0.5) / each.shape[1]) for each in sums]
    shares: Floats = np.stack(places, axis=1) / np.maximum(1, sums[0].sum(axis=1, keepdims=True))
    return shares


def measure_images(sample: Pixels, brightest: int) -> ImageStatistics:
    ground = _middle(_edges(sample).T)[:, None, None]
    contrast = np.abs(sample - ground.astype(np.int16))
    strongest = contrast.max(axis=(1, 2), keepdims=True)
    is_ink = contrast > FAINT * strongest
    is_marked = contrast > FAINT / 2 * strongest
    sizes, ground_share = _extents(is_ink).max(axis=1), _middle(1 - is_marked.mean(axis=(1, 2)))
    boldness = _middle((_stroke_widths(is_marked) - BLUR) / _extents(is_marked).max(axis=1))
    is_marks = (
        ground_share >= PLAIN_GROUND
        and _middle(1 - _edges(is_ink).mean(axis=1)) >= PLAIN_EDGE
        and boldness <= (BRUSH if ground_share >= MOSTLY_GROUND else PEN)
        and _middle(strongest.ravel()) > 0
    )
    size, side = float(_middle(sizes)), min(sample.shape[1:])
    size_spread = _middle(np.abs(sizes - size), 0.8) / size
    place_spread = _middle(np.abs(_centres(is_ink) - 0.5).max(axis=1), 0.8)
    greys = sample.astype(np.float32) / 255
    return ImageStatistics(
        brightest,
        mean=round(float(greys.mean()), 6),
        mean_square=round(float(np.square(greys).mean()), 6),
        is_marks=bool(is_marks),
        is_steady=bool(max(size_spread, place_spread) <= STEADY and size > side / 2),
        mark_size=min(1, round(size / side, 3)),
        stroke_width=min(
            1, round(float(_middle(_stroke_widths(contrast > strongest / 2))) / size, 3)
        ),
    )


def _stroke_widths(is_ink: np.ndarray) -> Floats:
    """A long stroke's area is its width times its length, and its outline twice that length."""
    padded = np.pad(is_ink, ((0, 0), (1, 1), (1, 1)))
    steps = sum(np.diff(padded, axis=axis).sum(axis=(1, 2)) for axis in (1, 2))
    outline = np.maximum(1, steps) * np.pi / 4  # a staircase is longer than the line it follows
    widths: Floats = 2 * is_ink.sum(axis=(1, 2)) / outline
    return widths


def _middle(values: np.ndarray, share: float = 0.5) -> np.ndarray:
    """The median, or another quantile, of each column. numpy's own is slow to import."""
    chosen: np.ndarray = np.sort(values, axis=0)[int(share * len(values))]
    return chosen
