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

    @property
    def smoothing(self) -> float:
        """The share of each target that is spread evenly over all the classes."""

    def targets(self, answers: NDArray[Any], /) -> Floats:
        """Return y, with a column for each example's right answer."""

    def count_correct(self, z: Floats, y: Floats) -> int | None:
        """Return how many columns of the last layer's sums are right, if an answer can be."""

    def votes(self, a: Floats) -> Floats:
        """Return the outputs with a row for each class, if there are classes."""


@dataclass(frozen=True)
class Classification:
    """Say which class an example belongs to. There is an output for each class."""

    outputs: int
    smoothing: float = 0.0

    @property
    def loss_of_guessing(self) -> float:
        return math.log(self.outputs)

    def targets(self, labels: NDArray[np.intp]) -> Floats:
        """Without smoothing, a target is 1 for the right class and 0 for the rest."""
        one_hot = np.equal.outer(np.arange(self.outputs), labels).astype(np.float32)
        return (1 - self.smoothing) * one_hot + self.smoothing / self.outputs

    def count_correct(self, z: Floats, y: Floats) -> int:
        return int(np.count_nonzero(z.argmax(axis=0) == y.argmax(axis=0)))

    def votes(self, a: Floats) -> Floats:
        return a


@dataclass(frozen=True)
class YesOrNo:
    """Tell two classes apart with one output: 0 for the first, and 1 for the second."""

    smoothing: float = 0.0
    outputs = 1
    loss_of_guessing = math.log(2)

    def targets(self, labels: NDArray[np.intp]) -> Floats:
        return Classification(2, self.smoothing).targets(labels)[1:]

    def count_correct(self, z: Floats, y: Floats) -> int:
        return int(np.count_nonzero((z > 0) == (y > 0.5)))

    def votes(self, a: Floats) -> Floats:
        return np.vstack([1 - a, a])


@dataclass(frozen=True)
class Regression:
    """Fit a curve: the one output should be the example's number. It is near, but never right."""

    outputs, smoothing = 1, 0.0
    loss_of_guessing = 1.0  # for numbers of about the size that the plane shows

    def targets(self, numbers: Floats) -> Floats:
        return numbers[None].astype(np.float32)

    def count_correct(self, z: Floats, y: Floats) -> None:
        return None

    def votes(self, a: Floats) -> Floats:
        return a
