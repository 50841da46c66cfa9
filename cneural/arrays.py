"""Names for the kinds of array that the code passes around."""

from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from .nn.layer import Floats

__all__ = ["Digests", "Floats", "Indices", "Pixels", "as_inputs", "as_matrix", "per_image"]

Pixels = NDArray[np.uint8]  # grey levels from 0 to 255
Indices = NDArray[np.intp]  # class labels, or positions in another array
Digests = NDArray[np.uint64]  # one number for each image, the same only for equal images


def as_inputs(images: Pixels, dtype: DTypeLike = np.float32) -> Floats:
    """A stack of images as a network's x: a column each, with pixels from 0 to 1."""
    values: Floats = images.reshape(len(images), -1).astype(dtype)
    values /= 255
    return values.T


def as_matrix(array: NDArray[Any]) -> NDArray[Any]:
    """A row for each neuron, filter or map, whatever shape it has."""
    return array.reshape(len(array), -1)


def per_image(array: Floats, images: int) -> Floats:
    """A layer's array with the images as its last axis, even if it has a column for each patch."""
    if array.shape[-1] == images:
        return array
    return array.reshape(len(array), images, -1).swapaxes(1, 2)
