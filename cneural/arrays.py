"""Names for the kinds of array that the code passes around."""

import numpy as np
from numpy.typing import NDArray

from .nn.layers import Floats

__all__ = ["Digests", "Floats", "Indices", "Pixels", "as_inputs", "as_matrix"]

Pixels = NDArray[np.uint8]  # grey levels from 0 to 255
Indices = NDArray[np.intp]  # class labels, or positions in another array
Digests = NDArray[np.uint64]  # one number for each image, the same only for equal images


def as_inputs(images: Pixels) -> Floats:
    """A stack of images as a network's x: a column each, with pixels from 0 to 1."""
    values = images.reshape(len(images), -1).astype(np.float32)
    values /= 255
    return values.T


def as_matrix(array: Floats) -> Floats:
    """A row for each neuron, filter or map, whatever shape it has."""
    return array.reshape(len(array), -1)
