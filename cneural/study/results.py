"""What a network gets right and wrong."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Floats, Indices
from ..datasets import Split
from ..nn.network import Network
from ..runs.prediction import outputs
from ..runs.snapshot import Score
from ..training.splits import DataSplits


@dataclass(frozen=True, eq=False)
class Results:
    split: Split
    answers: Indices
    confidence: Floats
    confusion: Indices  # a row for each true class, a column for each answer

    @property
    def score(self) -> Score:
        """The count of right answers, without a loss."""
        return Score(len(self.split), int(self.confusion.trace()))

    @property
    def accuracy(self) -> float:
        return self.score.accuracy

    @cached_property
    def class_accuracy(self) -> list[float | None]:
        """None for a class without images."""
        totals = self.confusion.sum(axis=1)
        return [float(self.confusion[i, i] / n) if n else None for i, n in enumerate(totals)]

    def mistakes(self) -> Indices:
        """Positions in the split, the most confident first."""
        return self._by_confidence(self.answers != self.split.labels)

    def in_cell(self, label: int, answer: int) -> Indices:
        return self._by_confidence((self.split.labels == label) & (self.answers == answer))

    def _by_confidence(self, chosen: np.ndarray) -> Indices:
        positions = np.flatnonzero(chosen)
        return positions[np.argsort(-self.confidence[positions], kind="stable")]


def evaluate(network: Network, split: Split) -> Results:
    a = outputs(network, split.images)
    answers, classes = a.argmax(axis=1), a.shape[1]
    cells = np.bincount(split.labels * classes + answers, minlength=classes**2)
    return Results(split, answers, a.max(axis=1), cells.reshape(classes, classes))


def some_held_out(splits: DataSplits, count: int) -> tuple[Indices, Split]:
    """Always the same ones, with their positions. At random, as the file may be sorted by class."""
    positions = np.random.default_rng(0).permutation(splits.count(splits.held_out))[:count]
    return positions, splits.take(splits.held_out, positions)
