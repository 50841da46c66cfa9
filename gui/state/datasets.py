"""Loading data off the window's thread: for a new run, or for one that was opened."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from cneural.datasets import Dataset, Progress, load_data
from cneural.errors import CNeuralError
from cneural.handwriting.drawings import KeptDrawings
from cneural.runs.presets import data_for, preset_for
from cneural.training.splits import is_prepared, prepared

from ..jobs import Job, Jobs
from .controller import RunController
from .entry import Entry
from .notices import Notices
from .recipe import Recipe
from .runs import Runs


class Datasets(QObject):
    data_loaded = Signal(object)  # and waiting for the user to accept it with `use_data`

    def __init__(self, runs: Runs, controller: RunController, jobs: Jobs, notices: Notices) -> None:
        super().__init__()
        self._runs, self._controller, self._jobs, self._notices = runs, controller, jobs, notices
        self._choice: Job | None = None

    def load_data(
        self,
        source: str | Path,
        then: Callable[[Dataset], object] | None = None,
        failed: Callable[[Exception], object] | None = None,
    ) -> None:
        """Without `then`, the user is choosing data, which replaces a choice still loading."""

        def load(progress: Progress) -> Dataset:
            data = load_data(source, progress)
            KeptDrawings(data.info).follow_data()
            return data

        def share(data: Dataset) -> None:
            (then or self.data_loaded.emit)(self._runs.loaded_data(data.info) or data)

        title = f"Loading {Path(source).name}"
        job = self._jobs.start(load, share, failed or self._notices.report, title)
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
        if not entry or entry.data:
            return False
        may_be_from_version_1 = data.differs_in_version_1 and data.name == entry.run.data.name
        return entry.uses(data.info) or may_be_from_version_1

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
        run = entry.run

        def load(progress: Progress) -> Dataset:
            if isinstance(source, Dataset):
                data = run.own_data(source)
            else:
                data = run.find_data(source, progress)
            prepared(data, run.preparation, progress)
            return data

        def supply(data: Dataset) -> None:
            for each in self._runs.all:
                is_ready = is_prepared(data, each.run.preparation)
                if not each.data and each.uses(data.info) and is_ready:
                    each.data = data
                    each.run = replace(each.run, data=replace(each.run.data, source=data.source))
            self._notices.problem.emit("")
            self._runs.changed.emit()

        def failed(error: Exception) -> None:
            hint = "The run can read drawings, but needs its data for the rest: File > Open data."
            known = isinstance(error, CNeuralError)
            self._notices.report(CNeuralError(f"{error} {hint}") if known else error)

        self._jobs.start(load, supply, failed, f"Loading {run.data.name}")
