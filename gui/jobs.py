"""Slow work other than training, on a thread pool. Jobs can be cancelled."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeVar

from PySide6.QtCore import QObject, QThreadPool, Signal

from cneural.datasets import Progress
from cneural.errors import Cancelled

Result = TypeVar("Result")


class Listeners(NamedTuple):
    done: Callable[[Any], object]
    failed: Callable[[Exception], object]


@dataclass(eq=False)
class Job:
    """It holds nothing of the work, so that whoever keeps it keeps no run or data alive."""

    title: str  # a job with a title is shown in the status bar
    must_finish: bool
    share_done: float = 0.0
    cancelled: bool = False

    def cancel(self) -> None:
        """It stops at its next report of progress, and its result is dropped."""
        self.cancelled = not self.must_finish

    def progress(self, share: float) -> None:
        self.share_done = share
        if self.cancelled:
            raise Cancelled


class Jobs(QObject):
    changed = Signal()
    _ended = Signal(object, object)

    def __init__(self) -> None:
        super().__init__()
        self.running: dict[Job, Listeners] = {}
        self._pool = QThreadPool(self)
        self._pool.setMaxThreadCount(16)  # a slow analysis must not hold up a save
        self._ended.connect(self._deliver)

    def start(
        self,
        work: Callable[[Progress], Result],
        done: Callable[[Result], object],
        failed: Callable[[Exception], object],
        title: str = "",
        must_finish: bool = False,
    ) -> Job:
        """`work` runs on the pool; `done` or `failed` is then called on the window's thread."""
        job = Job(title, must_finish)

        def run() -> None:
            with suppress(RuntimeError):  # the window has gone meanwhile
                self._ended.emit(job, _outcome_of(work, job))

        self.running[job] = Listeners(done, failed)
        self._pool.start(run)
        if title:
            self.changed.emit()
        return job

    def finish(self, milliseconds: int) -> bool:
        """Cancel what may be cancelled, and say whether everything ended in time."""
        for job in self.running:
            job.cancel()
        patient = any(job.must_finish for job in self.running)
        return self._pool.waitForDone(-1 if patient else milliseconds)

    def _deliver(self, job: Job, outcome: object) -> None:
        done, failed = self.running.pop(job)
        if job.title:
            self.changed.emit()
        if job.cancelled:
            return
        if isinstance(outcome, Exception):
            failed(outcome)
        else:
            done(outcome)


def _outcome_of(work: Callable[[Progress], object], job: Job) -> object:
    """An error kept in a variable would form a cycle with its frames, and hold their arrays."""
    try:
        job.progress(0)
        return work(job.progress)
    except Exception as error:
        return error
