"""A run that trains in a child process, and reaches the list of runs report by report."""

from collections.abc import Callable, Generator
from contextlib import closing
from dataclasses import replace

from PySide6.QtCore import QObject, Signal

from cneural.datasets import Dataset, Progress
from cneural.errors import CNeuralError
from cneural.runs.describing import divergence
from cneural.workshop.source import Mistake
from cneural.workshop.training import Report

from ..jobs import Job, Jobs
from .datasets import Datasets
from .entry import Entry
from .notices import Notices
from .recipe import Recipe
from .runs import Runs

Work = Callable[[Callable[[], object]], Generator[Report, None, None]]  # is given a `waiting`


class LiveRun(QObject):
    """It is a job, so the status line shows its progress and closing the window ends it."""

    changed = Signal()  # it has begun or ended
    beginning = Signal(object, object)  # the first report and the data, before the run is listed
    reported = Signal(object)
    _arrived = Signal(object, object)

    def __init__(self, runs: Runs, datasets: Datasets, jobs: Jobs, notices: Notices) -> None:
        super().__init__()
        self._runs, self._datasets, self._jobs, self._notices = runs, datasets, jobs, notices
        self._job: Job | None = None
        self._turn = 0  # reports of an earlier turn are stale
        self._name = ""
        self.entry: Entry | None = None
        self._arrived.connect(self._take)
        jobs.changed.connect(self.changed)
        runs.removed.connect(self._let_go)

    @property
    def is_running(self) -> bool:
        return bool(self._job and self._job in self._jobs.running and not self._job.cancelled)

    def start(self, name: str, work: Work) -> None:
        self.stop()
        self._name, self.entry, turn = name, None, self._turn

        def begin(data: Dataset) -> None:
            def follow(progress: Progress) -> None:
                share = 0.0
                with closing(work(lambda: progress(share))) as reports:
                    for report in reports:
                        share = report.run.latest.epoch / report.run.settings.epochs
                        self._arrived.emit(turn, (report, data))

            if turn == self._turn:
                self._job = self._jobs.start(follow, lambda _: None, self._fail, f"Training {name}")
                self.changed.emit()

        self._datasets.load_data("mnist", begin)

    def stop(self) -> None:
        self._turn += 1
        if self._job:
            self._job.cancel()
        self.changed.emit()

    def _take(self, turn: int, arrival: tuple[Report, Dataset]) -> None:
        report, data = arrival
        run = report.run
        if turn != self._turn or not (run.latest.seen or run.diverged):
            return  # code that fails at its first step leaves no empty run behind
        if not self.entry:
            self._notices.problem.emit("")
            self._runs.hide_all()
            self.beginning.emit(report, data)
            self.entry = self._runs.add(Entry(self._name, run, data, Recipe.of(run)))
        # Each report brings its own copy of the start, which panels would take for news.
        self._runs.record(
            self.entry.id,
            self.entry.data,
            replace(run, start=self.entry.run.start),
            report.snapshots,
        )
        self.reported.emit(report)
        if run.diverged:
            self._notices.problem.emit(divergence(run))
        if run.diverged or run.latest.finished:
            self._runs.changed.emit()

    def _fail(self, error: Exception) -> None:
        self._notices.report(CNeuralError(str(error)) if isinstance(error, Mistake) else error)

    def _let_go(self, entry: Entry) -> None:
        if entry is self.entry:
            self.entry = None
            self.stop()
