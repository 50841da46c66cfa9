"""An adversarial example: gradient descent on the image, while the weights stay as they are."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Pixels
from ..nn.network import Network
from ..runs.prediction import ceiling, outputs, saliency

# The levels that a pixel, or each of its channels, moves in each step. They add up to half-way from
# black to white; more would be drawing, not fooling.
STRIDES = (1,) * 32 + (2,) * 48
CONVINCED = 0.8  # of the output that the network is trained to give


@dataclass(frozen=True, eq=False)
class Attempt:
    """An image on its way to being read as class `target`."""

    target: int
    original: Pixels
    image: Pixels
    outputs: Floats

    @property
    def change(self) -> Floats:
        """In levels, of which there are 255."""
        return self.image.astype(np.float32) - self.original

    @property
    def largest_change(self) -> int:
        return int(np.abs(self.change).max())

    @property
    def has_fooled(self) -> bool:
        return bool(self.outputs[self.target] > np.delete(self.outputs, self.target).max())


def fool(network: Network, original: Pixels, target: int) -> list[Attempt]:
    """Every step, from the original on. Each is a real image, of whole levels.

    In a step every pixel gets a little brighter or darker, whichever favours the target. No one
    pixel matters much, but all of them push the same way.
    """

    def attempt(image: Pixels) -> Attempt:
        return Attempt(target, original, image, outputs(network, image[None])[0])

    attempts = [last := attempt(original)]
    for stride in STRIDES:
        if last.has_fooled and last.outputs[target] >= CONVINCED * ceiling(network):
            break
        direction = np.sign(np.nan_to_num(saliency(network, last.image, target)))
        image = (last.image + stride * direction).clip(0, 255).astype(np.uint8)
        if np.array_equal(image, last.image):  # no slope to follow, or no room to follow it
            break
        attempts.append(last := attempt(image))
    return attempts
