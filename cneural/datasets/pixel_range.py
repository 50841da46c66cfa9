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


class GreyLevels:
    """Collects a file's images a few at a time, so that they are never all held as floats.

    Whether a 1 is white or nearly black shows only once the whole file has been seen.
    """

    def __init__(
        self,
        path: Path,
        room: int,
        height: int,
        width: int,
        unit: str,
        planes: tuple[int, ...] = (),
    ) -> None:
        check_size(path, room, height, width)
        self._path = path
        self._unit = unit  # "image" or "row"
        self._images = np.empty((room, height, width, *planes), np.uint8)
        self._unscaled = np.empty(room, bool)
        self._count = 0
        self._first_above_one = ""
        self._first_in_fractions = ""
        self._first_negative = ""
        self._negatives = 0  # images with a pixel below 0
        self._darkest = self._brightest = 0.0
        self._has_fractions = False

    def add(self, values: NDArray[Any], numbers: Sequence[int]) -> None:
        """Take images, one a row, with the numbers by which messages are to call them."""
        darkest, brightest = values.min(axis=1), values.max(axis=1)
        valid = (darkest >= -1 - OVERSHOOT) & (brightest <= 255 + ROUNDING)  # NaN fails
        if not valid.all():
            row = int(valid.argmin())
            value = values[row, np.abs(values[row] - 127.5).argmax()]
            raise self._off_scale(self._pixel(numbers[row], value))
        self._brightest = max(self._brightest, float(brightest.max()))
        if (negative := darkest < -ROUNDING).any():
            if not self._first_negative:
                row = int(negative.argmax())
                self._first_negative = self._pixel(numbers[row], darkest[row])
                earlier = self._scale_up()
                earlier[:] = 128 + earlier // 2
            self._negatives += int(negative.sum())
            self._darkest = min(self._darkest, float(darkest.min()))
        if self._first_negative:
            if self._first_above_one or brightest.max() > 1 + OVERSHOOT:
                raise self._off_scale(self._first_negative)
            self._keep(np.rint((values.astype(np.float64).clip(-1, 1) + 1) * 127.5), unscaled=False)
            return
        above_one = brightest > 1 + OVERSHOOT
        in_fractions = np.zeros_like(above_one)
        if values.dtype.kind == "f":
            has_fractions = (values != np.rint(values)).any(axis=1)
            self._has_fractions |= bool(has_fractions.any())
            in_fractions = ~above_one & has_fractions
            values = np.rint(values * np.where(in_fractions, 255.0, 1.0)[:, None])
            np.minimum(values, 255, out=values)
        if above_one.any() and not self._first_above_one:
            self._first_above_one = f"{self._unit} {numbers[above_one.argmax()]}"
        if in_fractions.any() and not self._first_in_fractions:
            self._first_in_fractions = f"{self._unit} {numbers[in_fractions.argmax()]}"
        if self._first_above_one and self._first_in_fractions:
            raise CNeuralError(
                f"{self._path} mixes two scales: {self._first_in_fractions} has pixels "
                f"from 0 to 1, but {self._first_above_one} goes above 1."
            )
        self._keep(values, ~in_fractions)

    def finish(self) -> tuple[Pixels, list[str]]:
        """The images, and notes on how they were read."""
        images, furthest = self._images[: self._count], max(self._brightest, -self._darkest)
        clipped = (
            ["Pixels past the end of that scale were clipped."] if furthest > 1 + ROUNDING else []
        )
        if self._first_negative:
            if 2 * self._negatives < self._count or self._darkest > -0.5:  # strays, not a scale
                raise self._off_scale(self._first_negative)
            return images, ["Pixels from -1 to 1 were scaled to 0-255.", *clipped]
        if not self._first_above_one:
            return self._scale_up(), [SCALED, *clipped]
        if self._has_fractions and self._brightest < FEWEST_LEVELS:
            raise self._off_scale(f"{self._first_above_one}: pixels go up to {self._brightest:.3g}")
        return images, []

    def _keep(self, values: NDArray[Any], unscaled: NDArray[np.bool_] | bool) -> None:
        added = slice(self._count, self._count + len(values))
        self._images[added] = values.reshape(self._images[added].shape)
        self._unscaled[added] = unscaled
        self._count = added.stop

    def _scale_up(self) -> Pixels:
        images = self._images[: self._count]
        np.multiply(images.T, 255, out=images.T, where=self._unscaled[: self._count])
        return images

    def _pixel(self, number: int, value: float) -> str:
        return f"{self._unit} {number}: a pixel is {'NaN' if np.isnan(value) else value}"

    def _off_scale(self, pixel: str) -> CNeuralError:
        return CNeuralError(f"{self._path}, {pixel}; {SCALES}.")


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
    levels = GreyLevels(stored.path, count, height, width, "image", planes)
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
