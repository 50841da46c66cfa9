"""What a network is for. A task turns the right answers into targets, and marks the outputs."""

import math
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from .layer import Floats


class Task(Protocol):
    @property
    def outputs(self) -> int:
        """How many neurons the last layer needs."""

    @property
    def loss_of_guessing(self) -> float:
        """About what a network that knows nothing pays for one example."""

    def targets(self, answers: NDArray[Any], /) -> Floats:
        """Return y, with a column for each example's right answer."""

    def count_correct(self, z: Floats, y: Floats) -> int:
        """Return how many columns of the last layer's sums give the right answer."""


@dataclass(frozen=True)
class Classification:
    """Say which class an example belongs to. There is an output for each class."""

    outputs: int
    smoothing: float = 0.0  # the share of each target that is spread evenly over all classes

    @property
    def loss_of_guessing(self) -> float:
        return math.log(self.outputs)

    def targets(self, labels: NDArray[np.intp]) -> Floats:
        """Without smoothing, a target is 1 for the right class and 0 for the rest."""
        one_hot = np.equal.outer(np.arange(self.outputs), labels).astype(np.float32)
        return (1 - self.smoothing) * one_hot + self.smoothing / self.outputs

    def count_correct(self, z: Floats, y: Floats) -> int:
        return int(np.count_nonzero(z.argmax(axis=0) == y.argmax(axis=0)))
