"""Play, pause and step: the window's side of the conversation with the worker."""

from PySide6.QtCore import QObject, Signal

from cneural.describing import divergence

from ..worker import Goal, Report, Worker
from .entry import Entry
from .notices import Notices
from .runs import Runs


class Player(QObject):
    changed = Signal()

    def __init__(self, runs: Runs, notices: Notices) -> None:
        super().__init__()
        self._runs, self._notices = runs, notices
        self.active: Entry | None = None  # the run that the worker holds
        self.playing = False
        self.queue: list[Entry] = []  # to train when the active run ends
        self.worker = Worker()
        self.worker.reported.connect(self._take_report)
        self.worker.failed.connect(self._take_failure)
        self.worker.start()

    def train(self, entry: Entry, goal: Goal = Goal.END) -> None:
        assert entry.data
        self.queue = [waiting for waiting in self.queue if waiting is not entry]
        self.active, self.playing = entry, goal is not Goal.BATCH
        self.worker.take_up(entry.id, entry.data, entry.run)
        self.worker.change(entry.wanted.learning_rate, entry.wanted.epochs)
        self.worker.train(goal)
        self.changed.emit()

    def train_in_turn(self, entries: list[Entry]) -> None:
        self.queue = entries
        self.train(entries[0])

    def pass_on_changes(self, entry: Entry) -> None:
        """A run that the worker does not hold gets them when it next trains."""
        if entry is self.active and not entry.run.latest.finished:
            self.worker.change(entry.wanted.learning_rate, entry.wanted.epochs)

    def pause(self) -> None:
        self.playing = False
        self.worker.rest()
        self.changed.emit()

    def forget(self, entry: Entry) -> None:
        self.queue = [waiting for waiting in self.queue if waiting is not entry]
        if entry is self.active:
            self.active, self.playing = None, False
            self.worker.release()
        self.changed.emit()

    def _take_report(self, report: Report) -> None:
        entry = self._runs.record(report.run_id, report.run, report.moments)
        self.worker.screen_is_ready()
        if report.busy or not entry or entry is not self.active:
            return
        # An older report knows nothing of the latest command; but after diverging none follows.
        if report.commands_done < self.worker.commands_sent and not report.run.diverged:
            return
        was_playing, self.playing = self.playing, False
        if report.run.diverged:
            self._notices.problem.emit(f"“{entry.name}”: {divergence(report.run)}")
        if was_playing and self.queue and (report.run.diverged or report.run.latest.finished):
            if self._runs.selected is entry:
                self._runs.select(self.queue[0])
            self.train(self.queue[0])
        self.changed.emit()
        self._runs.changed.emit()

    def _take_failure(self, error: Exception) -> None:
        self.playing = False
        self.changed.emit()
        self._notices.report(error)
