"""A photo or drawing of one digit, as network input."""

import numpy as np
from PIL import Image, ImageFilter

from ..arrays import Floats, Pixels
from ..datasets.greyscale import Source, read_grey, read_picture
from .ink import find_ink
from .normaliser import PEN_WIDTH, is_normalised, normalise
from .preparation import Preparation
from .shapes import Mask, largest_near, stroke_width, thin

SEARCH_SIDE = 480  # larger pictures are shrunk to this before the digit is looked for
TRACING_SIDE = 80  # the digit is brought to this size before its centre line is traced


def picture_to_input(source: Source, preparation: Preparation) -> Pixels:
    """The picture as the network needs it. Raises CNeuralError if it is unreadable or blank."""
    if not preparation.fit_and_centre:
        return read_grey(source, (preparation.height, preparation.width))

    picture = read_picture(source, SEARCH_SIDE)
    grey = np.asarray(picture.convert("L"))
    for bright_ink in (grey, ~grey):
        if is_normalised(bright_ink, preparation):  # redrawing it could only lose detail
            return ~bright_ink if preparation.light_background else bright_ink

    # Redrawing the centre line with the pad's pen makes a ballpoint and a brush look alike.
    strokes = _strokes(find_ink(picture))
    centre_line = thin(strokes, layers=int(0.75 * stroke_width(strokes)))  # a blot keeps its core
    points = np.argwhere(centre_line)[:, ::-1].astype(np.float32)
    image: Pixels = normalise(points[None], np.array([PEN_WIDTH]), preparation)[0]
    return image


def _strokes(ink: Floats) -> Mask:
    """The pixels inside the strokes, at the size for tracing."""
    zoom = TRACING_SIDE / max(ink.shape)
    height, width = (max(1, round(side * zoom)) for side in ink.shape)
    picture = Image.fromarray((ink * 255).astype(np.uint8))
    picture = picture.resize((width, height), Image.Resampling.BICUBIC)
    # The ragged edge of chalk or crayon would be traced as whiskers.
    blur = stroke_width(_dark_enough(picture)) / 4
    return _dark_enough(picture.filter(ImageFilter.GaussianBlur(blur)))


def _dark_enough(picture: Image.Image) -> Mask:
    """A stroke ends at a share of its own darkness, so that faint and dark ones fare alike."""
    ink = np.asarray(picture, np.float32)
    inside: Mask = (ink > 0.6 * largest_near(ink, 4)) & (ink > 0.2 * ink.max())
    return inside
