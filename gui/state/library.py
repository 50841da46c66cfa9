"""Opening and saving runs, off the window's thread."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QObject, Qt, Signal

from cneural.datasets import DataInfo, Progress
from cneural.datasets.protection import refuse_to_overwrite_data
from cneural.errors import CNeuralError
from cneural.handwriting.drawings import KeptDrawings
from cneural.runs.run import Run, load_run
from cneural.runs.saving import SavedElsewhere, save_or_rescue

from ..jobs import Jobs
from .datasets import Datasets
from .entry import Entry
from .kept_folder import autosave_folder, is_in_autosave_folder
from .notices import Notices
from .recipe import Recipe
from .runs import Runs


class Library(QObject):
    file_used = Signal(object)

    def __init__(self, runs: Runs, datasets: Datasets, jobs: Jobs, notices: Notices) -> None:
        super().__init__()
        self._runs, self._datasets, self._jobs, self._notices = runs, datasets, jobs, notices
        self._served: set[int] = set()  # ids of the entries whose data has been looked for
        self._sought: set[DataInfo] = set()
        runs.changed.connect(self._find_selected_data, Qt.ConnectionType.QueuedConnection)

    def open_run(
        self,
        path: Path,
        failed: Callable[[Exception], object] | None = None,
        data_source: str | None = None,
    ) -> None:
        def load(_: Progress) -> Run:
            run = load_run(path)
            KeptDrawings(run.data).follow_data()
            return run

        def add(run: Run) -> None:
            entry = Entry(run.name, run, None, Recipe.of(run), replaceable=True)
            if not is_in_autosave_folder(path):
                entry.path, entry.saved_at = path, run.latest.seen
                self.file_used.emit(path)
            self._notices.problem.emit("")
            self._runs.add(entry)
            self._find_data(entry, data_source)

        self._jobs.start(load, add, failed or self._notices.report, f"Opening {path.name}")

    def save_run(self, entry: Entry, path: Path) -> None:
        seen, complete = entry.run.latest.seen, self._runs.for_saving(entry)

        def saved(_: None) -> None:
            entry.path, entry.saved_at = path, seen
            self.file_used.emit(path)
            self._runs.changed.emit()
            self._notices.news.emit(f"Saved {path.name}")

        self.write(path, lambda: save_or_rescue(complete(), path), saved)

    def write(
        self, path: Path, work: Callable[[], None], then: Callable[[None], object] | None = None
    ) -> None:
        """Every file that the user asks for is written here, and none over any run's data."""
        in_use = [entry.run.data for entry in self._runs.all]
        in_use += [entry.data.info for entry in self._runs.all if entry.data]

        def write(_: Progress) -> None:
            if is_in_autosave_folder(path):
                raise CNeuralError(
                    f"Nothing was saved: CNeural keeps the run list in {autosave_folder()}, and "
                    "moves and deletes the files there. Choose another folder."
                )
            refuse_to_overwrite_data(path, *in_use)
            work()

        def failed(error: Exception) -> None:
            if isinstance(error, SavedElsewhere):
                self.file_used.emit(error.path)
            self._notices.report(error)

        done = then or (lambda _: self._notices.news.emit(f"Wrote {path.name}"))
        self._jobs.start(write, done, failed, f"Writing {path.name}", must_finish=True)

    def _find_selected_data(self) -> None:
        """A restored run gets its data when it is first selected. No data set is sought twice."""
        entry = self._runs.selected
        if not entry or entry.data or entry.id in self._served:
            return
        if self._runs.loaded_data(entry.run.data) or entry.run.data not in self._sought:
            self._find_data(entry)

    def _find_data(self, entry: Entry, source: str | None = None) -> None:
        self._served.add(entry.id)
        self._sought.add(entry.run.data)
        self._datasets.find_for(entry, self._runs.loaded_data(entry.run.data) or source)
