"""A photo or drawing of one digit, as network input."""

import numpy as np

from ..arrays import Pixels
from ..errors import CNeuralError
from .greyscale import Source, read_grey
from .normaliser import PEN_WIDTH, normalise
from .preparation import Preparation


def picture_to_input(source: Source, preparation: Preparation) -> Pixels:
    """The picture as the network needs it. Raises CNeuralError if it is unreadable or blank."""
    if not preparation.fit_and_centre:
        return read_grey(source, (preparation.height, preparation.width))
    grey = read_grey(source, (100, 100))
    contrast = np.abs(grey - np.median(grey))
    if contrast.max() < 16:
        raise CNeuralError("No ink was found in the picture.")
    points = np.argwhere(contrast > contrast.max() / 2)[None, :, ::-1].astype(np.float32)
    image: Pixels = normalise(points, np.array([PEN_WIDTH / 2]), preparation)[0]
    return image
