"""The training thread. It alone touches the Trainer; the window only sends it commands."""

import math
import threading
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from enum import Enum, auto
from queue import Empty, SimpleQueue
from time import perf_counter

from PySide6.QtCore import QThread, Signal

from cneural.datasets import Dataset
from cneural.run import Run, Snapshot
from cneural.training import Trainer

FRAME = 1 / 34  # seconds between reports


class Goal(Enum):
    BATCH = auto()
    EPOCH = auto()
    END = auto()


@dataclass(frozen=True)
class Report:
    run_id: int
    run: Run  # with the loss and accuracy of every epoch so far, so none can be missed
    moments: list[Snapshot]  # passed since the last report, for the timeline
    commands_done: int
    busy: bool


class Worker(QThread):
    """The public methods are called by the window, and return at once."""

    reported = Signal(object)
    failed = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.commands_sent = self._commands_done = 0
        self._commands: SimpleQueue[Callable[[], None]] = SimpleQueue()
        self._screen_ready = threading.Event()
        self._trainer: Trainer | None = None
        self._run_id = 0
        self._moments: deque[Snapshot] = deque(maxlen=16)
        self._stop_at = 0.0  # the image count at which to rest
        self._pause = 0.0  # seconds from one batch to the next, in slow motion
        self._next_batch = self._next_report = 0.0
        self._alive = True

    def take_up(self, run_id: int, data: Dataset, run: Run) -> None:
        self._send(lambda: self._take_up(run_id, data, run))

    def train(self, goal: Goal) -> None:
        self._send(lambda: self._aim(goal))

    def change(self, learning_rate: float, epochs: int) -> None:
        self._send(lambda: self._trainer.change(learning_rate, epochs) if self._trainer else None)

    def rest(self) -> None:
        self._send(lambda: setattr(self, "_stop_at", 0))

    def release(self) -> None:
        self._send(self._drop_trainer)

    def set_pace(self, batches_a_second: float) -> None:
        self._send(lambda: self._set_pause(1 / batches_a_second))

    def finish(self) -> None:
        self._send(lambda: setattr(self, "_alive", False))

    def screen_is_ready(self) -> None:
        """While training, only one report is on its way at a time, so that no queue builds up."""
        self._screen_ready.set()

    def run(self) -> None:
        while self._alive:
            try:
                obeyed = self._obey()
                if self._alive and self._busy and not obeyed:
                    self._learn()
                due = perf_counter() >= self._next_report and self._screen_ready.is_set()
                if self._alive and (obeyed or due or not self._busy):
                    self._report()
            except Exception as error:
                self._drop_trainer()
                self.failed.emit(error)
        self._drop_trainer()

    def _send(self, command: Callable[[], None]) -> None:
        self.commands_sent += 1
        self._commands.put(command)

    @property
    def _busy(self) -> bool:
        trainer = self._trainer
        return trainer is not None and not trainer.stopped and trainer.seen < self._stop_at

    def _obey(self) -> bool:
        """Carry out the waiting commands. With nothing else to do yet, block for one."""
        before = self._commands_done
        patience = max(0, self._next_batch - perf_counter()) if self._busy else None
        with suppress(Empty):
            while self._alive:
                command, patience = self._commands.get(timeout=patience), 0
                self._commands_done += 1
                command()
        return self._commands_done > before

    def _take_up(self, run_id: int, data: Dataset, run: Run) -> None:
        if self._trainer is None or run_id != self._run_id:
            self._stop_at = 0
            self._report()  # the last word on the run that is being set aside
            self._drop_trainer()
            self._trainer, self._run_id = Trainer(data, run, self._moments.append), run_id

    def _aim(self, goal: Goal) -> None:
        if trainer := self._trainer:
            self._next_batch, self._stop_at = 0, math.inf
            if goal is Goal.EPOCH:
                self._stop_at = (trainer.seen // trainer.epoch_size + 1) * trainer.epoch_size
            elif goal is Goal.BATCH:
                self._stop_at = 0
                trainer.advance()  # at once, so that two quick clicks are two steps

    def _set_pause(self, seconds: float) -> None:
        self._next_batch, self._pause = 0, seconds

    def _learn(self) -> None:
        assert self._trainer
        trainer, idle, stop_at = self._trainer, self._commands.empty, self._stop_at
        now = perf_counter()
        self._next_batch = now + self._pause
        until = now if self._pause else max(self._next_report, now + 0.004)
        trainer.advance(lambda: idle() and trainer.seen < stop_at and perf_counter() < until)

    def _report(self) -> None:
        if self._trainer is None:
            return
        began = perf_counter()
        run, moments = self._trainer.run(), list(self._moments)
        self._moments.clear()
        # Copying a huge network takes a while; keep that to a tenth of the time.
        self._next_report = began + max(FRAME, 10 * (perf_counter() - began))
        self._screen_ready.clear()
        self.reported.emit(Report(self._run_id, run, moments, self._commands_done, self._busy))
        if run.diverged:
            self._drop_trainer()

    def _drop_trainer(self) -> None:
        if self._trainer:
            self._trainer.close()
        self._trainer = None
        self._moments.clear()
