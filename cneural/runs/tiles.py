"""The first layer's weights as pictures."""

from math import isqrt

import numpy as np

from ..arrays import Floats, Pixels
from ..nn.network import Network


def tile_shape(network: Network, image: tuple[int, ...]) -> tuple[int, ...]:
    """The shape of what one of its neurons or filters reads: the image, or a square of it."""
    if len(network.input_shape) == 1:
        return image
    side = isqrt(network.weights[0][0].size // network.input_shape[0])
    return side, side, *image[2:]


@np.errstate(all="ignore")
def in_colour(values: Floats, limit: float) -> Pixels:
    """Signed values for red, green and blue: each channel is off at −limit and full at limit."""
    levels: Floats = np.nan_to_num(128 + values * (127.5 / limit), nan=128)
    return levels.clip(0, 255).astype(np.uint8)
