"""The training loop. The window's worker and the command line both drive this one class."""

import math
from collections.abc import Callable, Generator
from contextlib import closing
from dataclasses import replace
from time import perf_counter
from typing import Any, cast

import numpy as np

from .arrays import Floats
from .datasets import Dataset
from .errors import CNeuralError
from .feed import Feed, plain_batches
from .network import Network
from .optimizers import OPTIMIZERS
from .recorder import Recorder, next_point
from .run import Change, Run, Snapshot, effective_rate
from .scoring import Score, score
from .shortcuts import HeldBackWeights, LitWeights, lit_batches
from .starting import count_parameters
from .threads import blas_threads, threads_for

DIVERGED = 10  # times the loss of an untrained network


class Trainer:
    """Carries a run on from its latest snapshot. Close it to end its helper thread."""

    def __init__(
        self, data: Dataset, run: Run, at_point: Callable[[Snapshot], None] = lambda _: None
    ) -> None:
        """`at_point` is given a snapshot at each point of the curve."""
        run.check_trained_on(data)
        now = run.latest
        self.settings, self.seen, self.epoch_size = now.settings, now.seen, now.epoch_size
        self._data, self._at_point = data, at_point
        self._decay_from, self._seconds, self._test = now.decay_from, now.seconds, run.test
        self._feed = Feed(data, self.settings, run.drawings)
        if self._feed.epoch_size != self.epoch_size:
            raise CNeuralError("This run's epoch size does not agree with its data and settings.")
        self._recorder = Recorder(run)
        self._network = now.network.copy()
        self._shortcut = self._choose_shortcut(now)
        if self._shortcut is not None:
            self._network.weights[0] = cast(Floats, self._shortcut)
        rule = OPTIMIZERS[self.settings.optimizer]
        self._optimizer = rule(self._network, self.settings.weight_decay, now.steps)
        self._optimizer.recall(now.memory)
        batch_size = min(self.settings.batch_size, self.epoch_size)
        work = count_parameters(now.network.sizes) * batch_size
        self.threads = threads_for(work, self.settings.augments)
        self._batches = self._all_batches()
        self._moment: Snapshot | None = now  # the snapshot of the present, if one has been made
        self._last_good = self._probably_good = now
        self.diverged = False

        if len(run.curve):
            first_loss = float(run.curve["loss"][0])
        else:
            with blas_threads(self.threads):
                untrained = score(now.network, self._feed.sample())
            self._recorder.add_point(now.epoch, now.seconds, untrained, now.rate)
            first_loss = untrained.loss
        self._untrained_loss = max(first_loss, math.log(len(data.class_names)))

    @property
    def stopped(self) -> bool:
        return self.diverged or self.seen >= self.settings.epochs * self.epoch_size

    def advance(self, keep_going: Callable[[], bool] = lambda: False) -> None:
        """Learn from one batch, and from more for as long as `keep_going` says so."""
        if self.stopped:
            return
        self._test = None
        network, optimizer, recorder = self._network, self._optimizer, self._recorder
        point = next_point(self.seen, self.epoch_size)
        clock_zero = perf_counter() - self._seconds
        with blas_threads(self.threads), np.errstate(all="ignore"):
            for x, y in self._batches:
                rate = effective_rate(self.settings, self.epoch_size, self._decay_from, self.seen)
                trace = network.backprop(x, y)
                optimizer.step(trace, rate)
                recorder.note(trace.z[-1], y)
                self.seen += y.shape[1]
                self._moment = None
                if self.seen >= point:
                    self._reach_point(rate, clock_zero)
                    point = next_point(self.seen, self.epoch_size)
                    if self.stopped:
                        return
                if not keep_going():
                    break
        self._seconds = perf_counter() - clock_zero

    def change(self, learning_rate: float | None = None, epochs: int | None = None) -> None:
        """Go on at another base rate, or for another number of epochs with a fresh decay."""
        settings = self.settings
        if learning_rate is not None:
            settings = replace(settings, learning_rate=learning_rate)
        if epochs is not None and epochs != settings.epochs:
            settings = replace(settings, epochs=epochs)
            if epochs * self.epoch_size <= self.seen:
                done = self.seen / self.epoch_size
                raise CNeuralError(f"This run has done {done:.4g} epochs; ask for more than that.")
            self._decay_from, self._test = self.seen, None
        if settings != self.settings:
            self.settings = settings
            now = replace(self._snapshot(), settings=settings, decay_from=self._decay_from)
            self._moment = now
            if self._is_sound(score(now.network, self._feed.sample())):
                self._last_good = self._probably_good = now
            change = Change(now.epoch, now.seconds, settings.learning_rate, settings.epochs)
            self._recorder.add_change(change)

    def run(self) -> Run:
        """The run as it stands. Asking changes nothing about how it goes on."""
        self.diverged = self.diverged or _has_exploded(self._snapshot())
        if self.diverged:
            return replace(self._recorder.run_at(self._last_good), diverged=True)
        return replace(self._recorder.run_at(self._snapshot()), test=self._test)

    def close(self) -> None:
        self._batches.close()

    def _all_batches(self) -> Generator[tuple[Any, Floats], None, None]:
        """Each x comes in the form that the first layer's weights take."""
        feed, shortcut, size = self._feed, self._shortcut, self.settings.batch_size
        if isinstance(shortcut, HeldBackWeights):
            done = self.seen % self.epoch_size % shortcut.GROUP
            with closing(feed.batches(self.seen - done, shortcut.GROUP, lit_batches)) as groups:
                yield from shortcut.one_by_one(groups, done)
        elif shortcut:
            yield from feed.batches(self.seen, size, lit_batches)
        else:
            yield from feed.batches(self.seen, size, plain_batches)

    def _choose_shortcut(self, now: Snapshot) -> HeldBackWeights | LitWeights | None:
        settings, weights = self.settings, now.network.weights[0]
        if settings.optimizer != "sgd":
            return None  # the other rules move a weight even when its gradient is 0
        if settings.batch_size == 1 and not settings.weight_decay:
            return HeldBackWeights(weights, now.memory)
        lit_share = self._feed.sample().images[: settings.batch_size].any(axis=0).mean()
        return LitWeights(weights) if lit_share < 0.75 else None

    def _reach_point(self, rate: float, clock_zero: float) -> None:
        stretch = self._recorder.close_stretch()
        if not stretch.loss < DIVERGED * self._untrained_loss:  # true for NaN as well
            self.diverged = True
            return
        network = self._network.copy()
        epochs_done, offset = divmod(self.seen, self.epoch_size)
        held_out = self._feed.validation
        validation = score(network, held_out) if held_out and not offset else None
        self._seconds = perf_counter() - clock_zero
        self._recorder.add_point(self.seen / self.epoch_size, self._seconds, stretch, rate)
        if not offset:
            self._recorder.close_epoch(epochs_done - 1, self._seconds, validation)

        # Only a sound stretch after a snapshot shows that its last steps did no harm.
        if self._is_sound(stretch):
            self._last_good = self._probably_good
        self._probably_good = self._snapshot(network)
        if self.stopped:
            self._test = score(network, self._data.test)
            self.diverged = not math.isfinite(self._test.loss)
        self._at_point(self._probably_good)

    def _is_sound(self, score: Score) -> bool:
        return score.loss <= 1.1 * self._untrained_loss

    def _snapshot(self, network: Network | None = None) -> Snapshot:
        if self._moment is None:
            memory = self._optimizer.memory | self._recorder.memory
            if isinstance(self._shortcut, HeldBackWeights):
                memory |= self._shortcut.memory
            self._moment = Snapshot(
                network or self._network.copy(),
                self.settings,
                self.epoch_size,
                seen=self.seen,
                steps=self._optimizer.steps,
                seconds=self._seconds,
                decay_from=self._decay_from,
                tally=self._recorder.tally,
                memory={name: array.copy() for name, array in memory.items()},
            )
        return self._moment


@np.errstate(all="ignore")
def _has_exploded(moment: Snapshot) -> bool:
    return not all(np.vdot(w, w) < 1e16 for w in moment.network.weights)
