"""The digits and signs that were found in a picture or on the pad."""

from dataclasses import dataclass

from ...arrays import Pixels

MINUS, POINT, OTHER_SIGN = "-", ".", "?"


@dataclass(frozen=True, eq=False)
class Digit:
    """One character of the writing: a digit, unless it has a `sign`."""

    image: Pixels  # the network's input
    box: tuple[float, float, float, float]  # left, top, right, bottom, as shares of the whole
    sign: str = ""  # MINUS, POINT or OTHER_SIGN, if its shape and place show that it is one


Rows = list[list[Digit]]  # the top row first, each from left to right
