"""Data with colour is kept twice, in colour and in grey, so that a run can take either.

A reader gives a colour image four planes: red, green, blue and grey. It makes the grey before it
scales or rounds anything, so that could not be worked out from the other three afterwards.
"""

from dataclasses import replace

import numpy as np

from ..arrays import Pixels, with_colour
from .dataset import Dataset
from .formats.emnist import mend_emnist
from .parts import GREY, Part, assemble
from .progress import Progress, pieces, stages


def assemble_readings(name: str, source: str, parts: list[Part], progress: Progress) -> Dataset:
    """The data in colour, with its grey reading as its `other`; or only that, if it has none."""
    mending, splitting, colouring = stages(progress, [2, 1, 1])
    is_grey = not any(_has_colour(part.images) for part in parts)
    colours = [] if is_grey else [replace(part, images=_colour(part.images)) for part in parts]
    greys = [replace(part, images=_grey(part.images)) for part in parts]
    greys = list(map(mend_emnist, greys, stages(mending, [len(part.images) for part in parts])))
    grey = assemble(name, source, greys, splitting)
    return grey if is_grey else replace(assemble(name, source, colours, colouring), other=grey)


def usual_reading(data: Dataset) -> Dataset:
    """Ink on paper is grey: the colour of the pen says nothing of what it wrote."""
    return replace(data.other, other=data) if data.other and data.info.is_marks else data


def _has_colour(images: Pixels) -> bool:
    if images.ndim == 3:
        return False
    some = (images[piece] for piece in pieces(len(images), images[0].nbytes))
    return any((each[..., 0] != each[..., other]).any() for each in some for other in (1, 2))


def _grey(images: Pixels) -> Pixels:
    return images if images.ndim == 3 else np.ascontiguousarray(images[..., GREY])


def _colour(images: Pixels) -> Pixels:
    return with_colour(images, True) if images.ndim == 3 else images[..., :GREY].copy()
