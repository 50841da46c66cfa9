"""Random, smooth distortions of the plane, like those between one hand and another."""

import numpy as np

from ...arrays import Floats

# Standard deviations at strength 1.
TURN = 0.11  # radians
SLANT = 0.11
ZOOM = 0.05
STRETCH = 0.08  # of the width alone
SHIFT = 0.02  # of the frame
BEND = 0.03  # of the frame, at each knot
KNOTS = 5  # along each side: the places that bend independently


def random_warps(
    count: int, height: int, width: int, strength: float, rng: np.random.Generator
) -> tuple[Floats, Floats]:
    """For each pixel of `count` warped images, the x and the y in the original that it shows."""
    spreads = strength * np.array([TURN, SLANT, ZOOM, STRETCH, SHIFT, SHIFT])
    draws = (rng.standard_normal((count, 6)).clip(-2, 2) * spreads).astype(np.float32)
    turn, slant, zoom, stretch, shift_x, shift_y = draws.T[:, :, None, None]
    middle_x, middle_y = (width - 1) / 2, (height - 1) / 2
    across = (np.arange(width, dtype=np.float32) - middle_x) * np.exp(zoom + stretch)
    down = (np.arange(height, dtype=np.float32)[:, None] - middle_y) * np.exp(zoom)

    pushes = strength * BEND * rng.standard_normal((2, count, KNOTS, KNOTS), np.float32)
    bend_x, bend_y = _knot_weights(height) @ pushes @ _knot_weights(width).T

    x = np.cos(turn) * across + (slant - np.sin(turn)) * down + width * (bend_x + shift_x)
    y = np.sin(turn) * across + np.cos(turn) * down + height * (bend_y + shift_y)
    return x + middle_x, y + middle_y


def _knot_weights(size: int) -> Floats:
    """How much each of `size` pixels in a line follows each knot."""
    gaps = np.linspace(0, KNOTS - 1, size)[:, None] - np.arange(KNOTS)
    weights: Floats = np.exp(-2 * gaps**2, dtype=np.float32)
    weights /= weights.sum(axis=1, keepdims=True)
    return weights
