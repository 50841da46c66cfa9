"""Teaching the selected run a drawing, and taking that back."""

from dataclasses import dataclass

from PySide6.QtCore import QObject, Signal

from cneural.arrays import Pixels
from cneural.errors import CNeuralError
from cneural.handwriting.drawings import Drawing, KeptDrawings, delete_drawing
from cneural.runs.run import Run
from cneural.training.fine_tuning import teach

from ..jobs import Jobs
from .controller import RunController
from .entry import Entry
from .notices import Notices
from .recipe import Recipe
from .runs import Runs


@dataclass(frozen=True)
class Taught:
    drawing: Drawing
    parent_id: int
    epoch: float  # of the copy, when it had just learned the drawing


class FineTuner(QObject):
    undo_needs_consent = Signal(object, object)  # an entry, and the epochs that it would lose

    def __init__(self, runs: Runs, controller: RunController, jobs: Jobs, notices: Notices) -> None:
        super().__init__()
        self._runs, self._controller, self._jobs, self._notices = runs, controller, jobs, notices
        self._taught: dict[int, Taught] = {}  # by the id of the copy that learned it

    @property
    def undoable(self) -> Drawing | None:
        """The drawing that made the selected run, if it was taught in this window."""
        taught = self._runs.selected and self._taught.get(self._runs.selected.id)
        return taught.drawing if taught else None

    def teach(self, image: Pixels, label: int) -> None:
        """The drawing is kept whether or not the run can learn it, but not if the user cancels."""
        with self._notices.refusals():
            parent, data = self._controller.selected_to_carry_on()
            run, snapshot = parent.run, self._runs.snapshot

            def add(taught: Run) -> None:
                name = parent.name.partition(", taught")[0] + ", taught"
                entry = Entry(name, taught, data, Recipe.of(taught))
                with self._notices.refusals():
                    drawing = KeptDrawings(run.data).keep(image, label)
                    self._taught[entry.id] = Taught(drawing, parent.id, taught.latest.epoch)
                self._runs.add(entry)
                self._notices.news.emit("A copy of the run has learned it.")

            def fail(error: Exception) -> None:
                self._notices.report(error)
                if isinstance(error, CNeuralError):
                    with self._notices.refusals():
                        KeptDrawings(run.data).keep(image, label)

            self._jobs.start(
                lambda progress: teach(run, snapshot, data, image, label, progress),
                add,
                fail,
                title="Teaching",
            )

    def undo(self) -> None:
        """Take back the selected run's teaching. If it has trained on since, the user is asked."""
        if not ((entry := self._runs.selected) and (taught := self._taught.get(entry.id))):
            return
        if epochs_since := entry.run.latest.epoch - taught.epoch:
            self.undo_needs_consent.emit(entry, epochs_since)
        else:
            self.take_back(entry)

    def take_back(self, entry: Entry) -> None:
        """Delete the kept drawing and the copy that learned it, and go back to the run before."""
        taught = self._taught[entry.id]
        with self._notices.refusals():
            delete_drawing(taught.drawing)
            del self._taught[entry.id]
            if parent := self._runs.with_id(taught.parent_id):
                self._runs.select(parent)
            self._controller.delete(entry)
            self._notices.news.emit("The drawing and the copy that learned it are gone.")
