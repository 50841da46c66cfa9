"""Pixels of any number type and scale, turned into levels from 0 to 255."""

from collections.abc import Sequence
from math import isqrt, prod
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..arrays import LUMA, Pixels
from ..errors import CNeuralError
from .limits import check_size
from .progress import Progress, pieces
from .stored import StoredArray

ROUNDING = 1e-3  # how far a float may stray below 0 or above 255
OVERSHOOT = 0.5  # how far it may go past 1 or -1, as resizing and added noise leave it
FEWEST_LEVELS = 10  # a shorter scale with fractions would lose its greys to rounding
SCALES = "pixels must be from 0 to 255, from 0 to 1, or from -1 to 1"
SCALED = "Pixels from 0 to 1 were scaled to 0-255."
SUMMARY = np.dtype([("number", "i4"), ("darkest", "f8"), ("brightest", "f8"), ("fractions", "?")])


class GreyLevels:
    """Collects a file's images a few at a time, so that they are never all held as floats.

    Whether a 1 is white or nearly black shows only once the whole file has been seen, so each
    image is kept with a summary of its values, from which `finish` tells the scale.
    """

    def __init__(self, path: Path, count: int, shape: tuple[int, ...], unit: str) -> None:
        check_size(path, count, *shape[:2])
        self._path = path
        self._unit = unit  # "image" or "row"
        self._images = np.empty((count, *shape), np.uint8)
        self._summaries = np.zeros(count, SUMMARY)
        self._count = 0
        self._signed_from = count  # where the scale was seen to start at -1

    def add(self, values: NDArray[Any], numbers: Sequence[int]) -> None:
        """Take images, one a row, with the numbers by which messages are to call them."""
        added = slice(self._count, self._count + len(values))
        darkest, brightest = values.min(axis=1), values.max(axis=1)
        if not (valid := (darkest >= -1 - OVERSHOOT) & (brightest <= 255 + ROUNDING)).all():
            row = int(valid.argmin())
            value = values[row, np.abs(values[row] - 127.5).argmax()]
            raise self._off_scale(numbers[row], f"a pixel is {'NaN' if np.isnan(value) else value}")
        seen = self._summaries[added]
        seen["number"], seen["darkest"], seen["brightest"] = numbers, darkest, brightest
        if darkest.min() < -ROUNDING or self._signed_from < added.start:
            self._signed_from = min(self._signed_from, added.start)
            values = np.rint((values.astype(np.float64).clip(-1, 1) + 1) * 127.5)
        elif values.dtype.kind == "f":
            seen["fractions"] = (values != np.rint(values)).any(axis=1)
            scales = np.where(seen["fractions"] & (brightest <= 1 + OVERSHOOT), 255.0, 1.0)
            values = np.rint(values * scales[:, None]).clip(max=255)
        self._images[added] = values.reshape(self._images[added].shape)
        self._count = added.stop

    def finish(self) -> tuple[Pixels, list[str]]:
        """The images, and notes on how they were read."""
        images, seen = self._images[: self._count], self._summaries[: self._count]
        self._check_scale(seen)
        furthest = max(seen["brightest"].max(), -seen["darkest"].min())
        if furthest > 1 + OVERSHOOT:
            return images, []
        notes = (
            ["Pixels past the end of that scale were clipped."] if furthest > 1 + ROUNDING else []
        )
        unsigned = images[: self._signed_from]
        np.multiply(unsigned.T, 255, out=unsigned.T, where=~seen["fractions"][: len(unsigned)])
        if len(unsigned) == len(images):
            return images, [SCALED, *notes]
        unsigned[:] = 128 + unsigned // 2
        return images, ["Pixels from -1 to 1 were scaled to 0-255.", *notes]

    def _check_scale(self, seen: NDArray[Any]) -> None:
        is_above_one = seen["brightest"] > 1 + OVERSHOOT
        above_one, negative = seen[is_above_one], seen[seen["darkest"] < -ROUNDING]
        if len(negative):
            are_strays = 2 * len(negative) < len(seen) or negative["darkest"].min() > -0.5
            if are_strays or len(above_one):
                raise self._off_scale(
                    negative[0]["number"], f"a pixel is {negative[0]['darkest']:g}"
                )
        if len(above_one) and len(shares := seen[seen["fractions"] & ~is_above_one]):
            raise CNeuralError(
                f"{self._path} mixes two scales: {self._unit} {shares[0]['number']} has pixels "
                f"from 0 to 1, but {self._unit} {above_one[0]['number']} goes above 1."
            )
        if above_one["fractions"].any() and (top := seen["brightest"].max()) < FEWEST_LEVELS:
            raise self._off_scale(above_one[0]["number"], f"pixels go up to {top:.3g}")

    def _off_scale(self, number: int, problem: str) -> CNeuralError:
        return CNeuralError(f"{self._path}, {self._unit} {number}: {problem}; {SCALES}.")


def square_side(pixels: int) -> int | None:
    """The side of a square image with this many pixels, if there is one worth the name."""
    side = isqrt(max(0, pixels))
    return side if side > 1 and side * side == pixels else None


def image_shape(stored: StoredArray) -> tuple[int, int, int]:
    """The height, width and colour channels of the images in an array."""
    match stored.shape[1:]:
        case (height, width) | (height, width, 1) | (1, height, width):
            return height, width, 1
        case (height, width, 3) | (3, height, width):
            return height, width, 3
        case (pixels,) if side := square_side(pixels):
            return side, side, 1
    raise CNeuralError(
        f"{stored.path}: the images have the shape {stored.shape}, "
        "which is neither count x height x width nor rows of square images."
    )


def read_images(stored: StoredArray, progress: Progress) -> tuple[Pixels, list[str]]:
    """The images of an array in grey or in four planes (see `colour`), and notes."""
    height, width, channels = image_shape(stored)
    count = stored.shape[0]
    if stored.dtype.kind not in "biuf":
        raise CNeuralError(f"{stored.path}: the images are text, not numbers.")
    if stored.dtype != np.uint8 or stored.order != "C" or channels > 1:
        return _convert_images(stored, progress)
    images = stored.read(progress).reshape(count, height, width)
    if any(images[piece].max() > 1 for piece in pieces(count, height * width)):
        return images, []
    images *= 255
    return images, [SCALED]


def _convert_images(stored: StoredArray, progress: Progress) -> tuple[Pixels, list[str]]:
    height, width, channels = image_shape(stored)
    count, each = stored.shape[0], prod(stored.shape[1:])
    planes = (channels + 1,) if channels > 1 else ()
    levels = GreyLevels(stored.path, count, (height, width, *planes), "image")
    # In Fortran order every image is spread over the whole file, so none can be read alone.
    whole = stored.read(lambda _: progress(0)) if stored.order == "F" else None
    for piece in pieces(count, each * stored.dtype.itemsize, progress):
        numbers = range(piece.start + 1, piece.stop + 1)
        values = stored.read_next(len(numbers) * each) if whole is None else whole[piece]
        with np.errstate(all="ignore"):  # NaN and infinity get a message, not a warning
            if planes:
                values = _with_grey(values.reshape(-1, *stored.shape[1:]))
            levels.add(values.reshape(len(numbers), -1), numbers)
    stored.expect_end()
    return levels.finish()


def _with_grey(images: NDArray[Any]) -> NDArray[Any]:
    """Each pixel's red, green, blue and grey."""
    pixels = images if images.shape[-1] == 3 else np.moveaxis(images, 1, -1)
    pixels = pixels.reshape(len(images), -1, 3)
    grey = pixels @ LUMA
    return np.dstack(
        [pixels, grey if images.dtype.kind == "f" else np.rint(grey).astype(images.dtype)]
    )
