"""Whatever is in a picture or on the pad, as the inputs that one run's network should read."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from ..arrays import Pixels
from .characters.digits import Digit, Rows
from .data_images import prepare_alike
from .preparation import Preparation

if TYPE_CHECKING:
    from ..datasets.picture_files import Source
    from .strokes import Stroke

Colour = tuple[int, int, int]  # red, green and blue

WHOLE = (0.0, 0.0, 1.0, 1.0)


def find_in_picture(source: "Source", preparation: Preparation, as_number: bool) -> Rows:
    """Unless it is read `as_number`, the whole picture is one mark."""
    from .pictures.reading import (  # Pillow and scipy are slow to import
        picture_to_digits,
        picture_to_input,
    )

    if as_number:
        return picture_to_digits(source, preparation)
    image = picture_to_input(source, preparation)
    if not preparation.fit_and_centre:
        image = prepare_alike(image[None], preparation)[0]
    return [[Digit(image, WHOLE)]]


def find_on_pad(
    strokes: Sequence["Stroke"],
    preparation: Preparation,
    as_number: bool,
    ink: Colour | None = None,
) -> Rows:
    """A network that reads colour gets the strokes in `ink`, if that is given."""
    from .strokes import strokes_to_digits, strokes_to_input  # training starts sooner without them

    if as_number:
        return strokes_to_digits(strokes, preparation)
    image = strokes_to_input(strokes, preparation)
    if image is None:
        return []
    return [[Digit(_inked(image, ink, preparation) if preparation.colour else image, WHOLE)]]


def _inked(grey: Pixels, ink: Colour | None, preparation: Preparation) -> Pixels:
    """On the black or white ground that is nearer to the data's. Plain ink is the other one."""
    ground = 255 * preparation.light_background
    pen = np.array(ink or [255 - ground] * 3)
    if ink and preparation.invert:
        pen = 255 - pen
    coverage = np.abs(grey[..., None] - float(ground)) / 255
    inked: Pixels = np.rint(ground + coverage * (pen - ground)).astype(np.uint8)
    return inked


def in_pixels(
    box: tuple[float, float, float, float], size: tuple[int, int]
) -> tuple[int, int, int, int]:
    (left, top, right, bottom), (width, height) = box, size
    return (
        *(math.floor(left * width), math.floor(top * height)),
        *(math.ceil(right * width), math.ceil(bottom * height)),
    )
