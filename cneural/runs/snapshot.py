"""One instant of a run. A snapshot never changes once it is made."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Annotated

from msgspec import Meta

from ..arrays import Floats
from ..nn.network import Network
from .settings import Settings

# The bounds are checked when a file is read.
Count = Annotated[int, Meta(ge=0, le=2**53)]
Amount = Annotated[float, Meta(ge=0, le=1e300)]

WARM_UP = 0.1  # the share of the run in which the rate rises


@dataclass(frozen=True)
class Score:
    images: Count = 0
    correct: Count | None = 0  # None for a fitted curve, which is near but never right
    summed_loss: Amount = 0.0

    @property
    def loss(self) -> float:
        """The mean for one image."""
        return self.summed_loss / self.images

    @property
    def accuracy(self) -> float:
        return math.nan if self.correct is None else self.correct / self.images

    @property
    def measure(self) -> str:
        """The name of the figure that says how well it went."""
        return "loss" if self.correct is None else "accuracy"

    def __add__(self, other: "Score") -> "Score":
        return Score(
            self.images + other.images,
            None if self.correct is None or other.correct is None else self.correct + other.correct,
            self.summed_loss + other.summed_loss,
        )


@dataclass(frozen=True, eq=False)
class Snapshot:
    """With all that is needed to carry on from it exactly."""

    network: Network
    settings: Settings  # as they are at this instant
    epoch_size: int
    seen: int = 0  # images, over all epochs
    steps: int = 0  # taken by this optimiser
    seconds: float = 0.0
    decay_from: int = 0  # the value of `seen` at which the rate's schedule last began
    stopped_early: bool = False
    tally: Score = field(default_factory=Score)  # of this epoch, up to its last curve point
    optimizer_state: Mapping[str, Floats] = field(default_factory=dict)  # empty: all zeros
    unscored: tuple[Floats, ...] = ()  # z and y of the images since the last curve point

    def __post_init__(self) -> None:
        for array in self.arrays:
            array.flags.writeable = False

    @property
    def arrays(self) -> list[Floats]:
        state = [self.optimizer_state[name] for name in sorted(self.optimizer_state)]
        return [*self.network.arrays, *state, *self.unscored]

    @cached_property
    def bytes(self) -> int:
        return sum(array.nbytes for array in self.arrays)

    @property
    def epoch(self) -> float:
        """Epochs done, with the fraction of the current one."""
        return self.seen / self.epoch_size

    @property
    def finished(self) -> bool:
        return self.stopped_early or self.seen >= self.settings.epochs * self.epoch_size

    @property
    def rate(self) -> float:
        return effective_rate(self.settings, self.epoch_size, self.decay_from, self.seen)

    @property
    def is_warming_up(self) -> bool:
        length = self.settings.epochs * self.epoch_size - self.decay_from
        return (
            self.settings.schedule == "warm-up" and self.seen - self.decay_from < WARM_UP * length
        )

    def with_fresh_optimizer(self) -> "Snapshot":
        return replace(self, steps=0, optimizer_state={})


def effective_rate(settings: Settings, epoch_size: int, decay_from: int, seen: int) -> float:
    """The rate for the batch that begins at image number `seen`."""
    if settings.schedule == "constant":
        return settings.learning_rate
    length, done = settings.epochs * epoch_size - decay_from, seen - decay_from
    share = 1 - done / length
    if settings.schedule == "warm-up":
        risen = (done + settings.batch_size) / (WARM_UP * length)  # above 0 for the first step
        share = min(risen, 1, share / (1 - WARM_UP))
    return settings.learning_rate * share
