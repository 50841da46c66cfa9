"""Play, pause and step: the window's side of the conversation with the worker."""

from PySide6.QtCore import QObject, Signal

from cneural.datasets import Dataset
from cneural.runs.describing import divergence
from cneural.runs.record import AlreadyPassed
from cneural.runs.snapshot import Snapshot
from cneural.training.painting import repainted

from ..worker import Goal, Report, Worker
from .entry import Entry
from .notices import Notices
from .runs import Runs


class Player(QObject):
    changed = Signal()
    stepped = Signal()  # the user has asked for one batch
    too_late = Signal(object, object)  # an entry, and the number of epochs that it had passed

    def __init__(self, runs: Runs, notices: Notices) -> None:
        super().__init__()
        self._runs, self._notices = runs, notices
        self.active: Entry | None = None  # the run that the worker holds
        self.playing = False
        self.queue: list[Entry] = []  # to train when the active run ends
        self._before_step: tuple[int, Snapshot] | None = None  # with its run's id
        self.worker = Worker()
        self._answered = 0  # the commands that the latest report knew of
        self.worker.reported.connect(self.take_report)
        self.worker.failed.connect(self._take_failure)
        self.worker.too_late.connect(self._pass_on_lateness)
        self.worker.start()

    @property
    def is_answered(self) -> bool:
        """Whether the active run is shown as it is after the latest command."""
        return not self.active or self._answered >= self.worker.commands_sent

    def before_step(self, entry: Entry) -> Snapshot | None:
        """The run as it was one batch ago, if that batch was stepped or in slow motion."""
        run_id, snapshot = self._before_step or (None, None)
        return snapshot if run_id == entry.id else None

    def train(self, entry: Entry, goal: Goal = Goal.END) -> None:
        assert entry.data and not entry.run.made_by
        self.queue = [waiting for waiting in self.queue if waiting is not entry]
        self.active, self.playing = entry, goal is not Goal.BATCH
        self.worker.take_up(entry.id, entry.data, entry.run)
        self.worker.train(goal)
        if goal is Goal.BATCH:
            self.stepped.emit()
        self.changed.emit()

    def train_in_turn(self, entries: list[Entry]) -> None:
        self.queue = entries
        self.train(entries[0])

    def change(
        self, entry: Entry, learning_rate: float | None = None, epochs: int | None = None
    ) -> None:
        """Whoever holds the run changes it. The window never keeps settings of its own for it."""
        if entry is self.active:
            self.worker.change(learning_rate, epochs)
            return
        try:
            entry.run = entry.run.changed(learning_rate, epochs)
        except AlreadyPassed:
            self.too_late.emit(entry, epochs)
        self._runs.changed.emit()

    def repaint(self, entry: Entry, data: Dataset) -> None:
        """Give the run other points. If it had ended it trains on, but if paused it stays so."""
        goes_on = entry.ended or (self.playing and entry is self.active)
        if entry is self.active:
            self.worker.repaint(data)
        else:
            self._runs.record(entry.id, data, repainted(entry.run, data), [])
        if goes_on:
            self.train(entry)

    def pause(self) -> None:
        self.playing = False
        self.worker.rest()
        self.changed.emit()

    def forget(self, entry: Entry) -> None:
        self.queue = [waiting for waiting in self.queue if waiting is not entry]
        if entry is self.active:
            self.active, self.playing, self._before_step = None, False, None
            self.worker.release()
        self.changed.emit()

    def take_report(self, report: Report) -> None:
        self._answered = report.commands_done
        self._before_step = (report.run_id, report.before_step) if report.before_step else None
        entry = self._runs.record(report.run_id, report.data, report.run, report.snapshots)
        self.worker.screen_is_ready()
        if entry and report.just_diverged:
            self._notices.problem.emit(f"“{entry.name}”: {divergence(report.run)}")
        # An older report knows nothing of the latest command, and another will follow it.
        if report.busy or not entry or entry is not self.active or not self.is_answered:
            return
        was_playing, self.playing = self.playing, False
        if was_playing and self.queue and (report.run.diverged or report.run.latest.finished):
            if self._runs.selected is entry:
                self._runs.select(self.queue[0])
            self.train(self.queue[0])
        self.changed.emit()
        self._runs.changed.emit()

    def _take_failure(self, error: Exception) -> None:
        self._notices.report(error)

    def _pass_on_lateness(self, run_id: int, epochs: int) -> None:
        if self.active and self.active.id == run_id:
            self.too_late.emit(self.active, epochs)
