"""A run: all that training has produced so far. Runs and snapshots never change once made."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import BinaryIO

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .arrays import Floats
from .datasets import DataInfo, Dataset, Split
from .datasets.parts import some_of
from .errors import CNeuralError
from .handwriting.preparation import Preparation
from .network import Network
from .prediction import Prediction, as_images, predict
from .scoring import Score
from .settings import Settings
from .shortcuts import HeldBackWeights

# A point on the training curve: the mean loss and accuracy since the point before.
POINT = np.dtype([(name, "<f8") for name in ("epoch", "seconds", "loss", "accuracy", "rate")])
Curve = NDArray[np.void]


@dataclass(frozen=True, eq=False)
class Snapshot:
    """One moment of a run, with all that is needed to carry on from it exactly."""

    network: Network
    settings: Settings  # as they are at this moment
    epoch_size: int
    seen: int = 0  # images, over all epochs
    steps: int = 0  # taken by this optimiser
    seconds: float = 0.0
    decay_from: int = 0  # the value of `seen` at which the rate was last at its full height
    tally: Score = field(default_factory=Score)  # of this epoch, up to its last curve point
    memory: Mapping[str, Floats] = field(default_factory=dict)  # the optimiser's and trainer's

    def __post_init__(self) -> None:
        for array in self.arrays:
            array.flags.writeable = False

    @property
    def arrays(self) -> list[Floats]:
        return [*self.network.weights, *self.network.biases, *self.memory.values()]

    @property
    def memory_without_weights(self) -> dict[str, Floats]:
        """For carrying on from `network` itself, and not from updates that were held back."""
        return {k: v for k, v in self.memory.items() if k not in HeldBackWeights.REMEMBERS}

    @cached_property
    def bytes(self) -> int:
        return sum(array.nbytes for array in self.arrays)

    @property
    def epoch(self) -> float:
        """Epochs done, with the fraction of the current one."""
        return self.seen / self.epoch_size

    @property
    def finished(self) -> bool:
        return self.seen >= self.settings.epochs * self.epoch_size

    @property
    def rate(self) -> float:
        return effective_rate(self.settings, self.epoch_size, self.decay_from, self.seen)


def effective_rate(settings: Settings, epoch_size: int, decay_from: int, seen: int) -> float:
    if settings.schedule == "constant":
        return settings.learning_rate
    end = settings.epochs * epoch_size
    return settings.learning_rate * (end - seen) / (end - decay_from)


@dataclass(frozen=True)
class EpochResult:
    epoch: int  # from 0
    seconds: float
    training: Score  # counted while learning, on the images as the network got them
    validation: Score | None


@dataclass(frozen=True)
class Change:
    """The rate and length that the user gave a run part-way through."""

    epoch: float
    seconds: float
    learning_rate: float
    epochs: int


@dataclass(frozen=True, eq=False)
class Run:
    name: str
    data: DataInfo
    start: Snapshot
    latest: Snapshot
    curve: Curve = field(default_factory=lambda: np.zeros(0, POINT))
    epochs: tuple[EpochResult, ...] = ()
    changes: tuple[Change, ...] = ()
    test: Score | None = None  # scored when the last epoch ends
    drawings: Split | None = None  # the user's own, which it has learned from
    taught: bool = False
    diverged: bool = False  # then `latest` is its last good state

    def __repr__(self) -> str:
        return f"<Run {self.name!r} on {self.data.name}, {self.latest.epoch:g} epochs>"

    @property
    def settings(self) -> Settings:
        return self.latest.settings

    @property
    def network(self) -> Network:
        return self.latest.network

    @property
    def test_accuracy(self) -> float | None:
        return self.test.accuracy if self.test else None

    @property
    def result(self) -> tuple[str, float] | None:
        """The accuracy by which to choose between finished runs, and which images it is of."""
        if not self.test:
            return None
        validation = self.epochs[-1].validation if self.epochs and not self.taught else None
        return ("validation", validation.accuracy) if validation else ("test", self.test.accuracy)

    @property
    def preparation(self) -> Preparation:
        data, fit = self.data, self.settings.fit_and_centre
        return Preparation(data.height, data.width, fit, data.light_background)

    def until(self, moment: Snapshot) -> "Run":
        """The run as it was at `moment`."""
        epochs = self.epochs
        while epochs and epochs[-1].epoch + 1 > moment.epoch:
            epochs = epochs[:-1]
        return replace(
            self,
            latest=moment,
            curve=self.curve[: np.searchsorted(self.curve["epoch"], moment.epoch, side="right")],
            epochs=epochs,
            changes=tuple(change for change in self.changes if change.epoch <= moment.epoch),
            test=None,
            diverged=False,
        )

    def predict(self, images: ArrayLike) -> list[Prediction]:
        """Read images like the training set's: one, or a stack; uint8, or floats from 0 to 1."""
        return predict(self.network, as_images(images, self.data), self.data.class_names)

    def predict_picture(self, picture: str | Path | BinaryIO) -> Prediction:
        """Read a photo or drawing of any size."""
        from .handwriting.pictures import picture_to_input  # Pillow is slow to import

        return self.predict(picture_to_input(picture, self.preparation))[0]

    def save(self, path: str | PathLike[str]) -> None:
        from .storage import save_run  # which imports this module

        save_run(self, Path(path))

    def check_suits(self, data: Dataset) -> None:
        """Refuse data that this run's network cannot be scored on."""
        ours, theirs = self.data, data.info
        if (ours.height, ours.width) != (theirs.height, theirs.width):
            raise CNeuralError(
                f"This run reads images of {ours.width} x {ours.height} pixels, but those of "
                f"{theirs.name} are {theirs.width} x {theirs.height}."
            )
        if not set(theirs.class_names) <= set(ours.class_names):
            raise CNeuralError(
                f"This run learned the classes {some_of(ours.class_names, 12)}, but "
                f"{theirs.name} has {some_of(theirs.class_names, 12)}."
            )

    def check_trained_on(self, data: Dataset) -> None:
        self.check_suits(data)
        if self.data.fingerprint != data.info.fingerprint:
            raise CNeuralError(
                f"This run trained on {self.data.name} ({self.data.source}), and can only go on "
                f"with the same images; those in {data.source} differ."
            )
