"""The digits that were found in a picture or on the pad."""

from dataclasses import dataclass

from ..arrays import Pixels


@dataclass(frozen=True, eq=False)
class Digit:
    image: Pixels  # the network's input
    box: tuple[float, float, float, float]  # left, top, right, bottom, as shares of the whole


Rows = list[list[Digit]]  # the top row first, each from left to right
