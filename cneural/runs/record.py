"""All that training has produced so far, as plain data. `Run` adds what can be done with it."""

from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from ..arrays import Digests
from ..datasets import DataInfo, Split
from ..errors import CNeuralError
from ..handwriting.preparation import Preparation
from ..nn.network import Network
from .architecture import preparation_for
from .familiarity import References
from .settings import Settings
from .snapshot import Amount, Count, Score, Snapshot

# A point on the training curve: the mean loss and accuracy since the point before.
POINT = np.dtype([(name, "<f8") for name in ("epoch", "seconds", "loss", "accuracy", "rate")])
Curve = NDArray[np.void]


@dataclass(frozen=True)
class EpochResult:
    epoch: Count  # from 0
    seconds: Amount
    training: Score  # counted while learning, on the images as the network got them
    validation: Score | None


@dataclass(frozen=True)
class Change:
    """The rate and length that the user gave a run part-way through."""

    epoch: Amount
    seconds: Amount
    learning_rate: Amount
    epochs: Count
    painted: bool = False  # its points were changed here too


class AlreadyPassed(CNeuralError):
    """A run was asked to end at an epoch that lies behind it."""


@dataclass(frozen=True, eq=False, repr=False)
class Record:
    name: str
    data: DataInfo
    start: Snapshot
    latest: Snapshot
    curve: Curve = field(default_factory=lambda: np.zeros(0, POINT))
    epochs: tuple[EpochResult, ...] = ()
    changes: tuple[Change, ...] = ()
    timeline: tuple[Snapshot, ...] = ()  # between `start` and `latest`, thinned
    learned: Digests | None = None  # of its training images; a version 1 file does not say
    references: References | None = None  # for the latest network; made when they are needed
    test: Score | None = None  # scored when the last epoch ends
    remarks: tuple[str, ...] = ()  # what the test score would otherwise hide
    guessing: bool = False  # it ended without telling the classes apart
    drawings: Split | None = None  # the user's own, which it has learned from
    taught: bool = False
    edited: bool = False  # by hand: some of the weights that it began with were set by the user
    made_by: str = ""  # such as "your code", if CNeural's own trainer did not make these weights
    diverged: bool = False  # then `latest` is its last good state

    @property
    def settings(self) -> Settings:
        return self.latest.settings

    @property
    def network(self) -> Network:
        return self.latest.network

    @property
    def is_wrapped(self) -> bool:
        """Its weights came ready-made, and it does not know which images they learned from."""
        return bool(self.made_by) and self.learned is None

    def check_is_ours(self) -> None:
        if self.made_by:
            raise CNeuralError(
                f"This run's weights were made by {self.made_by}, so CNeural's trainer cannot "
                "carry it on, fork it, edit it or teach it. Start a new run."
            )

    @property
    def unfamiliar_past(self) -> float | None:
        return self.references.limit if self.references else None

    @property
    def preparation(self) -> Preparation:
        return preparation_for(self.settings, self.data)

    def until(self, snapshot: Snapshot) -> Self:
        """The run as it was at `snapshot`."""
        epochs = self.epochs
        while epochs and epochs[-1].epoch + 1 > snapshot.epoch:
            epochs = epochs[:-1]
        return replace(
            self.unscored(),
            latest=snapshot,
            references=None,
            curve=self.curve[: np.searchsorted(self.curve["epoch"], snapshot.epoch, side="right")],
            epochs=epochs,
            changes=tuple(change for change in self.changes if change.epoch <= snapshot.epoch),
            timeline=tuple(each for each in self.timeline if each.seen < snapshot.seen),
            diverged=False,
        )

    def unscored(self) -> Self:
        return replace(self, test=None, remarks=(), guessing=False)

    def changed(self, learning_rate: float | None = None, epochs: int | None = None) -> Self:
        """To go on at another base rate, or to another total of epochs with a fresh schedule."""
        run, now = self, self.latest
        if learning_rate is not None:
            now = replace(now, settings=replace(now.settings, learning_rate=learning_rate))
        if epochs is not None and (epochs != now.settings.epochs or now.stopped_early):
            settings = replace(now.settings, epochs=epochs)
            if epochs <= now.epoch:
                raise AlreadyPassed(f"This run has done {now.epoch:.4g} epochs; ask for more.")
            now = replace(now, settings=settings, decay_from=now.seen, stopped_early=False)
            run = run.unscored()
        elif now.settings == self.settings:
            return self
        # An earlier change at this very point was never used for a step.
        earlier = [change for change in run.changes if change.epoch != now.epoch or change.painted]
        change = Change(now.epoch, now.seconds, now.settings.learning_rate, now.settings.epochs)
        return replace(run, latest=now, changes=(*earlier, change))
