"""Loading data off the window's thread: for a new run, or for one that was opened."""

from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from weakref import WeakSet

from PySide6.QtCore import QObject, Signal

from cneural.datasets import NO_CHOICES, Ambiguous, Choices, Dataset, Progress, load_data
from cneural.errors import CNeuralError
from cneural.handwriting.drawings import KeptDrawings
from cneural.runs.presets import data_for, preset_for
from cneural.runs.run import Run
from cneural.training.rereading import as_read_today, reads_differently, what_differs
from cneural.training.splits import is_prepared, prepared

from ..jobs import Job, Jobs
from .controller import RunController
from .entry import Entry
from .notices import Notices
from .recipe import Recipe
from .runs import Runs


@dataclass(frozen=True)
class Question:
    """Data that the user must, or wants to, say how to read."""

    source: str | Path
    choices: Choices  # so far
    problem: Ambiguous | None = None


class Datasets(QObject):
    data_loaded = Signal(object)  # and waiting for the user to accept it with `use_data`
    choice_needed = Signal(object)  # a Question

    def __init__(self, runs: Runs, controller: RunController, jobs: Jobs, notices: Notices) -> None:
        super().__init__()
        self._runs, self._controller, self._jobs, self._notices = runs, controller, jobs, notices
        self._choice: Job | None = None
        self._split_differently: WeakSet[Entry] = WeakSet()

    def load_data(
        self,
        source: str | Path,
        then: Callable[[Dataset], object] | None = None,
        failed: Callable[[Exception], object] | None = None,
        choices: Choices = NO_CHOICES,
    ) -> None:
        """Without `then`, the user is choosing data, which replaces a choice still loading."""

        def load(progress: Progress) -> Dataset:
            data = load_data(source, progress, **asdict(choices))
            KeptDrawings(data.info).follow_data()
            return data

        def share(data: Dataset) -> None:
            (then or self.data_loaded.emit)(self._runs.loaded_data(data.info) or data)

        def refused(error: Exception) -> None:
            (failed or self._notices.report)(error)
            if isinstance(error, Ambiguous):
                self.choice_needed.emit(Question(source, choices, error))

        title = f"Loading {Path(source).name}"
        job = self._jobs.start(load, share, refused, title)
        if not then:
            if self._choice and self._choice in self._jobs.running and not self._choice.cancelled:
                self._choice.cancel()
                self._notices.news.emit(f"Stopped {self._choice.title.replace('L', 'l', 1)}.")
            self._choice = job

    def recipe_for(self, data: Dataset) -> Recipe:
        """The selected run's, less whatever does not carry over to this data."""
        if not (selected := self._runs.selected):
            return Recipe()
        if selected.uses(data.info):
            return selected.recipe
        if data.space:
            return Recipe(preset_for(data.info))
        is_tied_to_its_data = data_for(selected.recipe.preset) != data_for(None)
        return Recipe() if is_tied_to_its_data else selected.recipe.for_other_data()

    def choose_preset(self, entry: Entry, preset: str) -> None:
        """Going to or from a preset with data of its own changes the data too."""
        source, present = data_for(preset), entry.run.data
        if source == data_for(preset_for(present)):
            self._controller.propose(replace(entry.next_recipe, preset=preset, changes={}))
        else:
            self.load_data(source, lambda data: self.use_data(data, Recipe(preset)))

    def is_missed(self, data: Dataset) -> bool:
        """Whether this is the data of the selected run, which was opened without it."""
        entry = self._runs.selected
        return bool(entry and not entry.data and entry.uses(data.info) and not self.reread(data))

    def reread(self, data: Dataset) -> Entry | None:
        """The selected run, if it lacks its data because that is now read differently, as this."""
        entry = self._runs.selected
        if not entry or entry.data:
            return None
        if entry.uses(data.info):
            return entry if entry in self._split_differently else None
        return entry if entry.run.may_be_reread_as(data) else None

    def go_on(self, entry: Entry, data: Dataset) -> None:
        """Add a copy of the run that uses the data as it is read today."""
        run = entry.named_run

        def carry_over(progress: Progress) -> Run:
            prepared(data, run.preparation, progress)
            return as_read_today(run, data)

        def add(copy: Run) -> None:
            self._notices.problem.emit("")
            self._runs.add(Entry(f"{run.name}, as read today", copy, data, Recipe.of(copy)))

        self._jobs.start(carry_over, add, self._notices.report, f"Preparing {data.name}")

    def use_data(self, data: Dataset, recipe: Recipe) -> None:
        """Give it to the opened run that was missing it; otherwise, start a run on it."""
        selected = self._runs.selected
        if selected and self.is_missed(data):
            self.find_for(selected, data)
            return
        if selected and not selected.uses(data.info):
            self._runs.hide_all()
        self._controller.begin(recipe, data, play=True)

    def find_for(self, entry: Entry, source: Dataset | str | None) -> None:
        run, waiting = entry.run, [each for each in self._runs.all if not each.data]

        def load(progress: Progress) -> tuple[Dataset, list[Entry]]:
            """The data, and the runs for which it is now read or split differently."""
            data = (
                run.own_data(source)
                if isinstance(source, Dataset)
                else run.find_data(source, progress)
            )
            prepared(data, run.preparation, progress)
            ready = [each for each in waiting if is_prepared(data, each.run.preparation)]
            return data, [each for each in ready if reads_differently(each.run, data)]

        def supply(found: tuple[Dataset, list[Entry]]) -> None:
            data, reread = found
            self._split_differently.update(reread)
            for each in waiting:
                is_ready = is_prepared(data, each.run.preparation) and each not in reread
                if not each.data and each.uses(data.info) and is_ready:
                    info = replace(each.run.data, source=data.source, choices=data.choices)
                    each.data, each.run = data, replace(each.run, data=info)
            self._notices.problem.emit("")
            self._runs.changed.emit()
            if entry in reread and entry is self._runs.selected:
                hint = "To do so, open it with File > Open data."
                self._notices.problem.emit(f"{what_differs(run, data)} {hint}")
                self.data_loaded.emit(data)

        def failed(error: Exception) -> None:
            hint = "The run can read drawings, but needs its data for the rest: File > Open data."
            known = isinstance(error, CNeuralError)
            self._notices.report(CNeuralError(f"{error} {hint}") if known else error)

        self._jobs.start(load, supply, failed, f"Loading {run.data.name}")
