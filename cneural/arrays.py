"""Names for the kinds of array that the code passes around."""

from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from .nn.layer import Floats

__all__ = [
    "Digests",
    "Examples",
    "Floats",
    "Indices",
    "Pixels",
    "as_inputs",
    "as_matrix",
    "as_pictures",
    "per_image",
    "with_colour",
]

Pixels = NDArray[np.uint8]  # from 0 to 255; a colour image has a last axis for its `CHANNELS`
Examples = NDArray[Any]  # a stack of images; or of points, as float32 with a row for each
Indices = NDArray[np.intp]  # class labels, or positions in another array
Digests = NDArray[np.uint64]  # one number for each image, the same only for equal images

CHANNELS = ("red", "green", "blue")
LUMA = np.array([0.299, 0.587, 0.114])  # how bright each of them looks


def as_inputs(images: Examples, dtype: DTypeLike = np.float32) -> Floats:
    """A stack of images as a network's x: a column each, with pixels from 0 to 1.

    A colour image becomes three maps: all of its red, then its green, then its blue. Points are
    read as they are.
    """
    if images.ndim == 2:
        return images.T.astype(dtype)
    maps = images.transpose(0, 3, 1, 2) if images.ndim == 4 else images
    values: Floats = maps.astype(dtype, order="C").reshape(len(images), -1)
    values /= 255
    return values.T


def as_pictures(rows: NDArray[Any], shape: tuple[int, ...]) -> NDArray[Any]:
    """Numbers in the order of the inputs, such as a neuron's weights, as images of this shape."""
    if len(shape) == 2:
        return rows.reshape(-1, *shape)
    return rows.reshape(-1, len(CHANNELS), *shape[:2]).transpose(0, 2, 3, 1)


def with_colour(images: Pixels, wanted: bool) -> Pixels:
    """A stack of images with three channels, which are equal if it was grey; or without them."""
    if wanted == (images.ndim == 4):
        return images
    if wanted:
        return np.repeat(images[..., None], len(CHANNELS), axis=-1)
    grey = np.empty(images.shape[:3], np.uint8)
    for own, image in zip(grey, images, strict=True):  # as floats, all at once would be large
        own[:] = np.rint(image @ LUMA)
    return grey


def as_matrix(array: NDArray[Any]) -> NDArray[Any]:
    """A row for each neuron, filter or map, whatever shape it has."""
    return array.reshape(len(array), -1)


def per_image(array: Floats, images: int) -> Floats:
    """A layer's array with the images as its last axis, even if it has a column for each patch."""
    if array.shape[-1] == images:
        return array
    return array.reshape(len(array), images, -1).swapaxes(1, 2)
