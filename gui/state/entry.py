"""A run as the window lists it."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import count
from pathlib import Path

from cneural.datasets import DataInfo, Dataset, Split
from cneural.runs.parking import Parked
from cneural.runs.run import Run
from cneural.runs.saving import CHECKPOINT_SECONDS
from cneural.runs.settings import Settings
from cneural.training.splits import DataSplits, splits_of

from .recipe import Recipe

PRECIOUS_SECONDS = CHECKPOINT_SECONDS  # so the first is due as soon as any other


@dataclass(frozen=True, eq=False)
class Repeats:
    """Shared by runs that differ only in their seed. They have one colour, and make one band."""

    name: str


@dataclass(eq=False)
class Entry:
    name: str
    run: Run  # replaced by a newer one as training goes on; its settings are the ones in force
    data: Dataset | None  # None for an opened run whose data has not been found
    origin: Recipe  # what the run began as
    colour: int = 0
    visible: bool = True
    next_rate: float | None = None  # chosen after the run's end, for whatever follows it
    draft: Recipe | None = None  # edits that wait for the user to start a new run
    repeats: Repeats | None = None
    path: Path | None = None
    saved_at: int | None = None  # the images it had seen when last saved or opened
    autosave: Path | None = None
    parked: Parked | None = None
    id: int = field(default_factory=count(1).__next__)

    @property
    def recipe(self) -> Recipe:
        """For a new run like this one: its origin, with its present rate and length."""
        began, now = self.origin.settings(self.run.data), self.run.settings
        live = {"learning_rate": self.next_rate or now.learning_rate, "epochs": now.epochs}
        return self.origin.changing(**{k: v for k, v in live.items() if v != getattr(began, k)})

    @property
    def next_recipe(self) -> Recipe:
        return self.draft or self.recipe

    @property
    def next_settings(self) -> Settings:
        """This run's own, with whatever edits wait."""
        if self.draft:
            return self.draft.settings(self.run.data)
        own = self.run.settings
        return replace(own, learning_rate=self.next_rate) if self.next_rate else own

    @property
    def named_run(self) -> Run:
        return replace(self.run, name=self.name)

    @property
    def ended(self) -> bool:
        return self.run.latest.finished

    @property
    def can_go_on(self) -> bool:
        """Our trainer never carries on what other code has trained."""
        return not (self.ended or self.run.made_by)

    @property
    def untouched(self) -> bool:
        run = self.run
        has_history = run.latest.seen or run.taught or run.diverged or run.made_by
        return not has_history and self.saved_at is None

    @property
    def precious(self) -> bool:
        """Not saved by the user, and not quick to make again."""
        if self.saved_at == self.run.latest.seen:
            return False
        return self.run.taught or self.run.latest.seconds > PRECIOUS_SECONDS

    def drop_edits(self) -> None:
        self.draft = self.next_rate = None

    def uses(self, data: DataInfo) -> bool:
        """Whether these are the run's very images and classes, wherever they were found."""
        ours = self.run.data
        return (data.fingerprint, data.class_names) == (ours.fingerprint, ours.class_names)

    @cached_property
    def splits(self) -> DataSplits:
        assert self.data
        return splits_of(self.run, self.data)

    @property
    def held_out(self) -> Split:
        return self.splits.take(self.splits.held_out)
