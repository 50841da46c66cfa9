"""Opening and saving runs and data, off the window's thread."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from cneural.datasets import Dataset, Progress, load_data
from cneural.errors import CNeuralError
from cneural.run import Run
from cneural.storage import load_run

from ..jobs import Job, Jobs
from .entry import Entry
from .lab import Lab
from .notices import Notices
from .recipe import Recipe
from .runs import Runs


class Library(QObject):
    data_loaded = Signal(object)  # and waiting for the user to accept it with `use_data`
    file_used = Signal(object)

    def __init__(self, runs: Runs, lab: Lab, jobs: Jobs, notices: Notices) -> None:
        super().__init__()
        self._runs, self._lab, self._jobs, self._notices = runs, lab, jobs, notices
        self._loading: Job | None = None

    def load_data(
        self,
        source: str | Path,
        then: Callable[[Dataset], object] | None = None,
        failed: Callable[[Exception], object] | None = None,
    ) -> None:
        def load(progress: Progress) -> Dataset:
            data = load_data(source, progress)
            data.info  # noqa: B018  # worked out here, and not on the window's thread
            return data

        def share(data: Dataset) -> None:
            (then or self.data_loaded.emit)(self._runs.loaded_data(data.info) or data)

        if self._loading:
            self._loading.cancel()
        title = f"Loading {Path(source).name}"
        self._loading = self._jobs.start(load, share, failed or self._notices.report, title)

    def use_data(self, data: Dataset) -> None:
        """Give it to the opened runs that were missing it; otherwise, start a run on it."""
        selected = self._runs.selected
        if selected in self._supply(data):
            return
        recipe = selected.recipe if selected else Recipe()
        if selected and not selected.uses(data.info):
            recipe = recipe.for_other_data()
            self._runs.hide_all()
        self._lab.begin(recipe, data, play=True)

    def open_run(
        self,
        path: Path,
        failed: Callable[[Exception], object] | None = None,
        data_source: str | None = None,
    ) -> None:
        def add(run: Run) -> None:
            data = self._runs.loaded_data(run.data)
            self._notices.problem.emit("")
            self._runs.add(Entry(run.name, run, data, Recipe.of(run), path=path, saved=run))
            self.file_used.emit(path)
            if not data:
                self._find_data(run, data_source)

        title = f"Opening {path.name}"
        self._jobs.start(lambda _: load_run(path), add, failed or self._notices.report, title)

    def save_run(self, entry: Entry, path: Path, then: Callable[[], object] | None = None) -> None:
        run = entry.named_run

        def saved(_: None) -> None:
            entry.path, entry.saved = path, run
            self.file_used.emit(path)
            self._notices.news.emit(f"Saved {path.name}")
            if then:
                then()

        self.write(path, lambda: run.save(path), saved)

    def write(
        self, path: Path, work: Callable[[], None], then: Callable[[None], object] | None = None
    ) -> None:
        done = then or (lambda _: self._notices.news.emit(f"Wrote {path.name}"))
        title = f"Writing {path.name}"
        self._jobs.start(lambda _: work(), done, self._notices.report, title, must_finish=True)

    def _find_data(self, run: Run, source: str | None) -> None:
        def load(progress: Progress) -> Dataset:
            data = load_data(source or run.data.source, progress, download=bool(source))
            run.check_trained_on(data)
            return data

        def failed(error: Exception) -> None:
            hint = "The run can read drawings, but needs its data for the rest: File > Open data."
            known = isinstance(error, CNeuralError)
            self._notices.report(CNeuralError(f"{error} {hint}") if known else error)

        self._jobs.start(load, self._supply, failed, f"Loading {run.data.name}")

    def _supply(self, data: Dataset) -> list[Entry]:
        missing = [e for e in self._runs.all if not e.data and e.uses(data.info)]
        for entry in missing:
            entry.data = data
        if missing:
            self._notices.problem.emit("")
            self._runs.changed.emit()
        return missing
