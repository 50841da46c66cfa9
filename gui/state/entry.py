"""A run as the window lists it."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import count
from pathlib import Path
from typing import Any
from uuid import uuid4

from cneural.datasets import DataInfo, Dataset, Split
from cneural.runs.parking import Parked
from cneural.runs.run import Run
from cneural.runs.settings import Settings
from cneural.training.splits import DataSplits, splits_of

from .recipe import Recipe

SLOW_SECONDS = 25  # of training


@dataclass(frozen=True)
class Sweep:
    """Shared by the runs of one sweep."""

    setting: str
    id: str = field(default_factory=lambda: uuid4().hex)


@dataclass(frozen=True)
class Repeats:
    """Shared by runs that differ only in their seed. They have one colour, and make one band."""

    name: str
    sweep: Sweep


@dataclass(eq=False)
class Entry:
    name: str
    run: Run  # replaced by a newer one as training goes on; its settings are the ones in force
    data: Dataset | None  # None for an opened run whose data has not been found
    origin: Recipe  # what the user had chosen when the run began
    colour: int = 0
    visible: bool = True
    next_rate: float | None = None  # chosen after the run's end, for whatever follows it
    draft: Recipe | None = None  # edits that wait for the user to start a new run
    sweep: Sweep | None = None
    swept_values: dict[str, Any] = field(default_factory=dict)  # the sweep's changes to `origin`
    repeats: Repeats | None = None
    path: Path | None = None
    saved_at: int | None = None  # the images it had seen when last saved or opened
    replaceable: bool = False  # a launch or a file gave it, and will give the same one again
    revision: int = 0  # counts the edits that have changed its weights since it was listed
    parked: Parked | None = None
    id: int = field(default_factory=count(1).__next__)

    @property
    def recipe(self) -> Recipe:
        """For a new run like this one: its origin, with any rate and length given since.

        It holds only what the user chose, and so none of a sweep's values.
        """
        data, now = self.run.data, self.run.settings
        began = self.origin.changing(**self.swept_values).settings(data)
        live = {"learning_rate": now.learning_rate, "epochs": now.epochs}
        if any(change.painted for change in self.run.changes):
            del live["epochs"]  # painting added those, and not the user
        given = {name: value for name, value in live.items() if value != getattr(began, name)}
        if self.next_rate:
            given["learning_rate"] = self.next_rate
        return self.origin.changing(**given)

    @property
    def next_recipe(self) -> Recipe:
        return self.draft or self.recipe

    @property
    def next_settings(self) -> Settings:
        """This run's own, with whatever edits wait, and the user's in place of a sweep's."""
        if self.draft or self.swept_values:
            return self.next_recipe.settings(self.run.data)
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
        has_history = run.latest.seen or run.taught or run.edited or run.diverged or run.made_by
        return not has_history and self.saved_at is None

    @property
    def is_saved(self) -> bool:
        """Whether a file of the user's has the run as it is now."""
        return self.saved_at == self.run.latest.seen and bool(self.path and self.path.exists())

    @property
    def is_hard_to_replace(self) -> bool:
        return self.run.taught or self.run.edited or self.run.latest.seconds > SLOW_SECONDS

    def drop_edits(self) -> None:
        self.draft = self.next_rate = None

    def uses(self, data: DataInfo) -> bool:
        """Whether these are the run's very images and classes, wherever they were found."""
        return self.run.has_same_pixels(data) and data.class_names == self.run.data.class_names

    @cached_property
    def splits(self) -> DataSplits:
        assert self.data
        return splits_of(self.run, self.data)

    @property
    def held_out(self) -> Split:
        return self.splits.take(self.splits.held_out)
