"""The training thread. It alone touches the run in training; the window only sends it commands."""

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
from cneural.datasets.points import PAINTED
from cneural.runs.record import AlreadyPassed
from cneural.runs.run import Run
from cneural.runs.snapshot import Snapshot
from cneural.training.painting import repainted
from cneural.training.trainer import Trainer

FRAME = 1 / 32  # seconds between reports
WATCHABLE = 0.1  # seconds; batches at least this far apart can be looked at one by one


class Goal(Enum):
    BATCH = auto()
    EPOCH = auto()
    END = auto()


@dataclass(frozen=True)
class Report:
    run_id: int
    data: Dataset  # which changes if the user paints on it
    run: Run  # with the loss and accuracy of every epoch so far, so none can be missed
    snapshots: list[Snapshot]  # passed since the last report, for the timeline
    commands_done: int
    busy: bool
    just_diverged: bool = False
    before_step: Snapshot | None = None  # one batch before the run's latest, if that was watched


@dataclass
class Held:
    run_id: int
    data: Dataset
    run: Run  # as last reported


class Worker(QThread):
    """The public methods are called by the window, and return at once."""

    reported = Signal(object)
    failed = Signal(object)
    too_late = Signal(object, object)  # a run's id, and the number of epochs that it had passed

    def __init__(self) -> None:
        super().__init__()
        self.commands_sent = self._commands_done = 0
        self._commands: SimpleQueue[Callable[[], None]] = SimpleQueue()
        self._screen_ready = threading.Event()
        self._held: Held | None = None
        self._trainer: Trainer | None = None  # made when the held run is to train
        self._snapshots: deque[Snapshot] = deque(maxlen=100)
        self._before_step: Snapshot | None = None
        self._stop_at = 0.0  # the image count at which to rest
        self._pause = 0.0  # seconds from one batch to the next, in slow motion
        self._next_batch = self._next_report = 0.0
        self._alive = True

    def take_up(self, run_id: int, data: Dataset, run: Run) -> None:
        self._send(lambda: self._take_up(Held(run_id, data, run)))

    def train(self, goal: Goal) -> None:
        self._send(lambda: self._aim(goal))

    def change(self, learning_rate: float | None = None, epochs: int | None = None) -> None:
        self._send(lambda: self._change(learning_rate, epochs))

    def repaint(self, data: Dataset) -> None:
        self._send(lambda: self._repaint(data))

    def rest(self) -> None:
        self._send(lambda: setattr(self, "_stop_at", 0))

    def release(self) -> None:
        self._send(lambda: self._take_up(None))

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
                self._report()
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

    def _take_up(self, wanted: Held | None) -> None:
        if not (self._held and wanted and self._held.run_id == wanted.run_id):
            self._stop_at = 0
            self._report()  # the last word on the run that is being set aside
            self._drop_trainer()
            self._held = wanted

    def _aim(self, goal: Goal) -> None:
        if not (held := self._held):
            return
        trainer = self._trainer or Trainer(held.data, held.run, self._snapshots.append)
        self._trainer, self._next_batch, self._stop_at = trainer, 0, math.inf
        if goal is Goal.EPOCH:
            self._stop_at = (trainer.seen // trainer.epoch_size + 1) * trainer.epoch_size
        elif goal is Goal.BATCH:
            self._stop_at = 0
            self._take_watched_step(trainer)  # at once, so that two quick clicks are two steps

    def _change(self, learning_rate: float | None, epochs: int | None) -> None:
        """Only here is it known how far the run has come: the window sees it a frame late."""
        if not (held := self._held):
            return
        try:
            if self._trainer:
                self._trainer.change(learning_rate, epochs)
            else:
                held.run = held.run.changed(learning_rate, epochs)
        except AlreadyPassed:
            self.too_late.emit(held.run_id, epochs)

    def _repaint(self, data: Dataset) -> None:
        if not (held := self._held):
            return
        was_training = self._busy and self._stop_at == math.inf
        held.run, held.data = (
            repainted(self._trainer.run() if self._trainer else held.run, data),
            data,
        )
        self._drop_trainer()
        self._stop_at = 0
        if was_training:
            self._aim(Goal.END)

    def _set_pause(self, seconds: float) -> None:
        self._next_batch, self._pause = 0, seconds

    def _learn(self) -> None:
        assert self._trainer
        trainer, idle, stop_at = self._trainer, self._commands.empty, self._stop_at
        now = perf_counter()
        self._next_batch = now + self._pause
        if self._pause >= WATCHABLE:
            self._take_watched_step(trainer)
            return
        self._before_step = None
        until = now if self._pause else max(self._next_report, now + 0.004)
        if self._held and self._held.data.source == PAINTED and not self._pause:
            # At full speed it would have ended before the next stroke, with nothing seen to bend.
            self._next_batch, until = now + FRAME / 2, now + FRAME / 2
            stop_at = min(stop_at, trainer.seen + trainer.epoch_size)
        trainer.advance(lambda: idle() and trainer.seen < stop_at and perf_counter() < until)

    def _take_watched_step(self, trainer: Trainer) -> None:
        before = trainer.run().latest
        trainer.advance()
        if trainer.seen > before.seen:
            self._before_step = before

    def _report(self) -> None:
        if not (held := self._held):
            return
        began, snapshots, diverged = perf_counter(), list(self._snapshots), False
        self._snapshots.clear()
        if self._trainer:
            held.run = self._trainer.run()
            if diverged := held.run.diverged:
                self._drop_trainer()
        # A report waits for the end of a batch, so the next makes up for the delay. But copying a
        # huge network takes a while; keep that to a tenth of the time.
        was_due = min(began, max(self._next_report, began - FRAME / 2))
        self._next_report = max(was_due + FRAME, began + 10 * (perf_counter() - began))
        self._screen_ready.clear()
        progress = (self._commands_done, self._busy, diverged, self._before_step)
        self.reported.emit(Report(held.run_id, held.data, held.run, snapshots, *progress))

    def _drop_trainer(self) -> None:
        if self._trainer:
            self._trainer.close()
        self._trainer = self._before_step = None
        self._snapshots.clear()
