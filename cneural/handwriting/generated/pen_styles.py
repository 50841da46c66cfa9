"""Digits written by an imaginary hand, in the styles that MNIST's writers seldom used."""

import numpy as np

from ...arrays import Floats, Indices, Pixels
from ..normaliser import normalise
from ..preparation import Preparation
from .skeletons import Skeleton, load_skeletons

PIECES = 10
DIGITS_IN_PIECE = 240  # of each label
PEN_WIDTHS = (0.09, 0.16)  # of the digit's longer side

# Standard deviations, as shares of the digit's height.
WOBBLE = 0.025  # of each point of the skeleton by itself
STROKE_SLIP = 0.025  # of each stroke as a whole
SWAY = 0.045  # of each wave that bends the whole digit


class DigitPool:
    """Generated digits, made a piece at a time when first wanted. The seed fixes every piece."""

    def __init__(self, seed: int) -> None:
        self._seed = seed
        self._pieces: dict[int, Pixels] = {}

    def pick(self, labels: Indices, rng: np.random.Generator) -> Pixels:
        """A 28 x 28 image for each label."""
        piece = int(rng.integers(PIECES))
        if piece not in self._pieces:
            hand = np.random.default_rng([self._seed, piece])
            self._pieces[piece] = np.stack(
                [write_digits(label, DIGITS_IN_PIECE, hand) for label in range(10)]
            )
        return self._pieces[piece][labels, rng.integers(DIGITS_IN_PIECE, size=len(labels))]


def write_digits(label: int, count: int, rng: np.random.Generator) -> Pixels:
    """`count` different images of one digit, grouped by style."""
    return write_in_styles(load_skeletons()[label], count, rng)


def write_in_styles(styles: list[Skeleton], count: int, rng: np.random.Generator) -> Pixels:
    """`count` different images, with each style as often as it is written."""
    weights = np.array([style.weight for style in styles])
    counts = rng.multinomial(count, weights / weights.sum())
    points = np.concatenate([_follow(*wanted, rng) for wanted in zip(styles, counts, strict=True)])
    pen_widths = rng.uniform(*PEN_WIDTHS, count)
    return normalise(_lean(_sway(points, rng), rng), pen_widths, Preparation(), draft_step=2)


def _follow(skeleton: Skeleton, count: int, rng: np.random.Generator) -> Floats:
    """Points along `count` unsteady copies of a skeleton, each somewhere between its two forms."""
    first, second = skeleton.forms
    knots = first + rng.uniform(-0.1, 1.1, (count, 1, 1)) * (second - first)
    knots += rng.normal(0, WOBBLE, knots.shape)
    slips = rng.normal(0, STROKE_SLIP, (count, skeleton.stroke_of_knot[-1] + 1, 2))
    points: Floats = skeleton.spline @ (knots + slips[:, skeleton.stroke_of_knot])
    return points


def _sway(points: Floats, rng: np.random.Generator) -> Floats:
    """Bend each digit by a few long waves, which makes one part large and another small."""
    count, waves = len(points), 3
    directions = rng.normal(0, 3, (count, 2, waves))
    phases = rng.uniform(0, 2 * np.pi, (count, 1, waves))
    heights = np.sin(points @ directions + phases, dtype=np.float32)
    return points + heights @ rng.normal(0, SWAY, (count, waves, 2))


def _lean(points: Floats, rng: np.random.Generator) -> Floats:
    """Make each digit narrow or wide, slant it, and tilt its level lines."""
    count = len(points)
    matrices = np.ones((count, 2, 2))
    matrices[:, 0, 0] = rng.lognormal(-0.03, 0.22, count)
    matrices[:, 1, 0] = rng.normal(-0.08, 0.16, count)  # most hands lean to the right
    matrices[:, 0, 1] = rng.normal(-0.03, 0.1, count)
    return points @ matrices
