"""A mark: some ink and its bounding box. It may be a stroke, a connected component or a digit."""

from dataclasses import dataclass

import numpy as np

from ...arrays import Floats

SAMPLE = 120  # so many of a mark's points show its shape well enough to measure it


@dataclass(frozen=True, eq=False)
class Mark:
    points: Floats  # (x, y), with y downwards
    left: float
    top: float
    right: float
    bottom: float
    parts: tuple[int, ...]  # the numbers of the strokes or components that it is made of

    @classmethod
    def of(cls, points: Floats, *parts: int) -> "Mark":
        x, y = points.T
        return cls(points, float(x.min()), float(y.min()), float(x.max()), float(y.max()), parts)

    def __or__(self, other: "Mark") -> "Mark":
        return Mark.of(np.concatenate([self.points, other.points]), *self.parts, *other.parts)

    @property
    def box(self) -> tuple[float, float, float, float]:
        return self.left, self.top, self.right, self.bottom

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @property
    def size(self) -> float:
        return max(self.width, self.height)

    @property
    def x(self) -> float:
        """The middle of its box, from the left."""
        return (self.left + self.right) / 2

    @property
    def y(self) -> float:
        """The middle of its box, from the top."""
        return (self.top + self.bottom) / 2

    @property
    def is_straight(self) -> bool:
        """Whether the ink spreads at least three times as far one way as the other."""
        across, along = np.linalg.eigvalsh(np.cov(self.sample.T, bias=True))
        return bool(along > 3**2 * across)

    @property
    def is_solid(self) -> bool:
        """Whether it is a blot, whose pixels fill most of its box."""
        return self.size > 1 and len(self.points) > 0.6 * (self.width + 1) * (self.height + 1)

    @property
    def sample(self) -> Floats:
        return self.points[:: -(-len(self.points) // SAMPLE)]

    def distance_to(self, other: "Mark") -> float:
        """The gap between the nearest ink of the two."""
        (x, y), (other_x, other_y) = self.sample.T, other.sample.T
        return float(np.sqrt(((x[:, None] - other_x) ** 2 + (y[:, None] - other_y) ** 2).min()))


def usual_height(marks: list[Mark]) -> float:
    """The median height, with tall marks counting for more, so that specks have little say."""
    heights = np.sort([mark.height for mark in marks])
    running = heights.cumsum()
    return float(heights[np.searchsorted(running, running[-1] / 2)])
