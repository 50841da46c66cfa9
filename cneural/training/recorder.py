"""Keeps a run's books while it trains: the curve, and each epoch's result."""

from dataclasses import replace

import numpy as np

from ..arrays import Floats
from ..runs.record import POINT, EpochResult
from ..runs.run import Run
from ..runs.snapshot import Score, Snapshot
from .scoring import score_outputs


class Recorder:
    """Outputs are set aside batch by batch and scored a stretch at a time, which is far cheaper.

    Each stretch of images becomes one point of the curve.
    """

    def __init__(self, run: Run) -> None:
        self._run = run
        self._points: list[tuple[float, ...]] = []  # not yet in the run's curve
        self.epochs = list(run.epochs)
        self.tally = run.latest.tally
        self._batches = [run.latest.unscored] if run.latest.unscored else []

    def note(self, z: Floats, y: Floats) -> None:
        self._batches.append((z, y))

    @property
    def unscored(self) -> tuple[Floats, ...]:
        """z and y of the stretch so far."""
        if not self._batches:
            return ()
        columns = zip(*self._batches, strict=True)
        self._batches = [tuple(np.ascontiguousarray(np.hstack(each)) for each in columns)]
        return self._batches[0]

    def close_stretch(self) -> Score:
        stretch = score_outputs(self._run.network, *self.unscored)
        self._batches = []
        self.tally += stretch
        return stretch

    def add_point(self, epoch: float, seconds: float, score: Score, rate: float) -> None:
        self._points.append((epoch, seconds, score.loss, score.accuracy, rate))

    def close_epoch(self, epoch: int, seconds: float, validation: Score | None) -> None:
        self.epochs.append(EpochResult(epoch, seconds, self.tally, validation))
        self.tally = Score()

    def run_at(self, snapshot: Snapshot) -> Run:
        """The run up to `snapshot`; whatever was recorded after it is left out."""
        curve = np.concatenate([self._run.curve, np.array(self._points, POINT)])
        self._run, self._points = replace(self._run, curve=curve), []
        return replace(self._run, epochs=tuple(self.epochs)).until(snapshot)


def next_point(seen: int, epoch_size: int) -> int:
    """The image count at which the stretch now under way ends.

    Stretches are short in the first epoch, where most of the learning is, and longer later.
    """
    epoch, offset = divmod(seen, epoch_size)
    if epoch == 0:
        length = min(max(offset // 4, 128), max(epoch_size // 50, 128))
        length = 1 << (length.bit_length() - 1)  # so that any offset finds the same boundaries
    else:
        stretches = min(16 if epoch < 50 else 2, max(1, epoch_size // 3000))
        length = -(-epoch_size // stretches)
    end = (offset // length + 1) * length
    is_last = end > epoch_size - length // 2  # a stub of a stretch would make a noisy point
    return epoch * epoch_size + (epoch_size if is_last else end)


def score_since_last_point(snapshot: Snapshot) -> Score:
    return score_outputs(snapshot.network, *snapshot.unscored) if snapshot.unscored else Score()
