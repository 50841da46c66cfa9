"""The first layer's weights as pictures."""

from math import isqrt

from ..nn.network import Network


def tile_shape(network: Network, image: tuple[int, ...]) -> tuple[int, int]:
    """The height and width of what one of its neurons or filters reads: the image, or a square."""
    if len(network.input_shape) == 1:
        return image[0], image[1]
    side = isqrt(network.weights[0][0].size // network.input_shape[0])
    return side, side
