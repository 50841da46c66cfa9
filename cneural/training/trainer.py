"""The training loop. The window's worker and the command line both drive this one class."""

import math
from collections.abc import Callable
from dataclasses import replace
from time import perf_counter

import numpy as np

from ..datasets import DataInfo, Dataset
from ..errors import CNeuralError
from ..runs.run import Run
from ..runs.snapshot import Score, Snapshot, effective_rate
from .batches import DataLoader
from .descent import Descent
from .one_image import fastest_descent
from .painting import is_fresh_paint
from .recorder import Recorder, next_point
from .scoring import score
from .splits import splits_of
from .threads import WorkerPool, one_blas_thread, reuse_freed_memory
from .verdict import tested

DIVERGED = 10  # times the loss of an untrained network
EXPLODED = 1e8  # the size of a weight
SAMPLE = 256  # training images on which a network is tried before it has a curve


class Trainer:
    """Carries a run on from its latest snapshot. Close it to end its helper threads."""

    def __init__(
        self,
        data: Dataset,
        run: Run,
        at_point: Callable[[Snapshot], None] = lambda _: None,
        descent: Callable[[Snapshot, DataInfo, WorkerPool], Descent] = fastest_descent,
    ) -> None:
        """`at_point` is given a snapshot at each point of the curve. `descent` takes the steps,
        and a run that is made by other code must bring its own."""
        if descent is fastest_descent:
            run.check_is_ours()
        self._is_ours = not run.made_by
        self.splits, now = splits_of(run, data), run.latest
        if self.splits.count("training") != now.epoch_size:
            raise CNeuralError("This run's epoch size does not agree with its data and settings.")
        if run.learned is None:  # it is from a version 1 file
            run = replace(run, learned=self.splits.learned)
        reuse_freed_memory()
        self.seen, self.epoch_size, self._seconds = now.seen, now.epoch_size, now.seconds
        self._at_point, self._workers = at_point, WorkerPool()
        self._descent = descent(now, run.data, self._workers)
        loader = DataLoader(self.splits, now.settings, run.drawings)
        self._batches = loader.batches(now.seen, now.network)
        self._last_good = self._probably_good = now
        self.diverged = False
        self._now: Snapshot | None  # the snapshot of the present, if one has been made
        self._tested: Run | None  # the present with its test score, if it has one
        self._take_over(run)

        if len(run.curve):
            first_loss = float(run.curve["loss"][0])
        else:
            untrained = self._try_on_sample(now)
            if not math.isfinite(first_loss := untrained.loss):
                raise CNeuralError("These initial weights are too large for so many layers.")
            self._recorder.add_point(now.epoch, now.seconds, untrained, now.rate)
        if is_fresh_paint(run):  # a sure network pays dearly for new points that contradict it
            first_loss = max(first_loss, self._try_on_sample(now).loss)
        self._untrained_loss = max(first_loss, now.network.task.loss_of_guessing)

    @property
    def stopped(self) -> bool:
        end = self.settings.epochs * self.epoch_size
        return self.diverged or self._stopped_early or self.seen >= end

    def advance(self, keep_going: Callable[[], bool] = lambda: False) -> None:
        """Learn from one batch, and from more for as long as `keep_going` says so."""
        if self.stopped:
            return
        self._tested = None
        point = next_point(self.seen, self.epoch_size)
        clock_zero = perf_counter() - self._seconds
        with one_blas_thread(), np.errstate(all="ignore"):
            for images, y in self._batches:
                rate = effective_rate(self.settings, self.epoch_size, self._decay_from, self.seen)
                self._recorder.note(self._descent.step(images, y, rate, self.seen), y)
                self.seen += len(images)
                self._now = None
                if self.seen >= point:
                    self._reach_point(rate, clock_zero)
                    point = next_point(self.seen, self.epoch_size)
                    if self.stopped:
                        return
                if not keep_going():
                    break
        self._seconds = perf_counter() - clock_zero

    def change(self, learning_rate: float | None = None, epochs: int | None = None) -> None:
        """Go on at another base rate, or to another total of epochs with a fresh schedule."""
        run = self.run()
        if not self.diverged and (changed := run.changed(learning_rate, epochs)) is not run:
            self._take_over(changed)
            if self._is_sound(self._try_on_sample(changed.latest)):
                self._last_good = self._probably_good = changed.latest

    def run(self) -> Run:
        """The run as it stands. Asking changes nothing about how it goes on."""
        self.diverged = self.diverged or _has_exploded(self._snapshot())
        if self.diverged:
            return replace(self._recorder.run_at(self._last_good), diverged=True)
        return self._tested or self._recorder.run_at(self._snapshot())

    def close(self) -> None:
        self._batches.close()
        self._workers.close()

    def _take_over(self, run: Run) -> None:
        now = run.latest
        self.settings, self._decay_from = now.settings, now.decay_from
        self._stopped_early = now.stopped_early
        self._recorder = Recorder(run)
        self._now, self._tested = now, run if run.test else None

    def _reach_point(self, rate: float, clock_zero: float) -> None:
        stretch = self._recorder.close_stretch()
        epochs_done, offset = divmod(self.seen, self.epoch_size)
        validation = None
        if not offset and self.splits.count("validation"):
            validation = score(self._descent.network, self.splits.take("validation"), self._workers)
        blew_up = not stretch.loss < DIVERGED * self._untrained_loss  # true for NaN as well
        if blew_up or (validation and not math.isfinite(validation.loss)):
            self.diverged = True
            return
        self._seconds = perf_counter() - clock_zero
        self._recorder.add_point(self.seen / self.epoch_size, self._seconds, stretch, rate)
        if not offset:
            self._recorder.close_epoch(epochs_done - 1, self._seconds, validation)
            self._stopped_early = not self.stopped and self._has_stopped_improving()

        # Only a sound stretch after a snapshot shows that its last steps did no harm.
        if self._is_sound(stretch):
            self._last_good = self._probably_good
        self._probably_good = now = self._snapshot()
        if self.stopped:
            self._tested = run = tested(self._recorder.run_at(now), self.splits, self._workers)
            self.diverged = bool(run.test and not math.isfinite(run.test.loss))
        self._at_point(now)

    def _has_stopped_improving(self) -> bool:
        if not (patience := self.settings.early_stopping):
            return False
        losses = [
            result.validation.loss
            for result in self._recorder.epochs
            if result.validation and (result.epoch + 1) * self.epoch_size > self._decay_from
        ]
        return bool(losses) and len(losses) - 1 - int(np.argmin(losses)) >= patience

    def _try_on_sample(self, snapshot: Snapshot) -> Score:
        with one_blas_thread():
            return score(snapshot.network, self.splits.spread("training", SAMPLE), self._workers)

    def _is_sound(self, score: Score) -> bool:
        if not self._is_ours:  # what other code does to the loss is worth seeing, however bad
            return not _has_exploded(self._probably_good)
        return score.loss <= 1.1 * self._untrained_loss

    def _snapshot(self) -> Snapshot:
        if self._now is None:
            state = self._descent.optimizer_state
            self._now = Snapshot(
                self._descent.network.copy(),
                self.settings,
                self.epoch_size,
                seen=self.seen,
                steps=self._descent.steps,
                seconds=self._seconds,
                decay_from=self._decay_from,
                stopped_early=self._stopped_early,
                tally=self._recorder.tally,
                optimizer_state={name: array.copy() for name, array in state.items()},
                unscored=self._recorder.unscored,
            )
        return self._now


@np.errstate(all="ignore")
def _has_exploded(snapshot: Snapshot) -> bool:
    """Between two points of the curve, only the arrays themselves can show it."""
    parameters = {id(array) for array in snapshot.network.parameters}
    return not all(
        max(-array.min(), array.max()) < (EXPLODED if id(array) in parameters else math.inf)
        for array in snapshot.arrays
    )
