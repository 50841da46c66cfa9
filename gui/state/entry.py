"""A run as the window lists it."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import count
from pathlib import Path

from cneural.datasets import DataInfo, Dataset
from cneural.feed import HeldOut, held_out
from cneural.run import Run
from cneural.settings import Settings

from .recipe import Recipe

PRECIOUS_SECONDS = 60


@dataclass(eq=False)
class Entry:
    name: str
    run: Run  # replaced by a newer one as training goes on
    data: Dataset | None  # None for an opened run whose data has not been found
    recipe: Recipe
    colour: int = 0
    visible: bool = True
    path: Path | None = None
    saved: Run | None = None  # as it was when last saved or opened
    id: int = field(default_factory=count(1).__next__)

    @property
    def wanted(self) -> Settings:
        """The run's settings with any change of rate or length that it has yet to get."""
        return self.recipe.settings(self.run.data)

    @property
    def named_run(self) -> Run:
        return replace(self.run, name=self.name)

    @property
    def ended(self) -> bool:
        return self.run.latest.epoch >= self.wanted.epochs

    @property
    def untouched(self) -> bool:
        return not (self.run.latest.seen or self.run.taught or self.run.diverged or self.saved)

    @property
    def precious(self) -> bool:
        """Unsaved, and not quick to make again."""
        if self.saved and self.saved.latest.seen == self.run.latest.seen:
            return False
        return self.run.taught or self.run.latest.seconds > PRECIOUS_SECONDS

    def uses(self, data: DataInfo) -> bool:
        """Whether these are the run's very images and classes, wherever they were found."""
        return replace(data, name="", source="") == replace(self.run.data, name="", source="")

    @cached_property
    def held_out(self) -> HeldOut:
        assert self.data
        return held_out(self.data, self.run.settings)
