"""Keeps a run's books while it trains: the curve, each epoch's result, and the user's changes."""

from dataclasses import replace

import numpy as np

from .arrays import Floats
from .run import POINT, Change, EpochResult, Run, Snapshot
from .scoring import Score, score_outputs


class Recorder:
    """Outputs are set aside batch by batch and scored a stretch at a time, which is far cheaper.

    Each stretch of images becomes one point of the curve.
    """

    def __init__(self, run: Run) -> None:
        self._run = run
        self._points: list[tuple[float, ...]] = []  # not yet in the run's curve
        self._epochs = list(run.epochs)
        self._changes = list(run.changes)
        self.tally = run.latest.tally
        memory = run.latest.memory
        self._z = [memory["unscored_z"]] if "unscored_z" in memory else []
        self._y = [memory["unscored_y"]] if "unscored_y" in memory else []

    def note(self, z: Floats, y: Floats) -> None:
        self._z.append(z)
        self._y.append(y)

    @property
    def memory(self) -> dict[str, Floats]:
        if not self._z:
            return {}
        self._z, self._y = (
            [np.ascontiguousarray(np.concatenate(each, axis=1))] for each in (self._z, self._y)
        )
        return {"unscored_z": self._z[0], "unscored_y": self._y[0]}

    def close_stretch(self) -> Score:
        stretch = score_outputs(self._run.network.loss, *self.memory.values())
        self._z, self._y = [], []
        self.tally += stretch
        return stretch

    def add_point(self, epoch: float, seconds: float, score: Score, rate: float) -> None:
        self._points.append((epoch, seconds, score.loss, score.accuracy, rate))

    def close_epoch(self, epoch: int, seconds: float, validation: Score | None) -> None:
        self._epochs.append(EpochResult(epoch, seconds, self.tally, validation))
        self.tally = Score()

    def add_change(self, change: Change) -> None:
        if self._changes and self._changes[-1].epoch == change.epoch:
            self._changes.pop()  # no step was taken with it
        self._changes.append(change)

    def run_at(self, moment: Snapshot) -> Run:
        """The run up to `moment`; whatever was recorded after it is left out."""
        curve = np.concatenate([self._run.curve, np.array(self._points, POINT)])
        self._run, self._points = replace(self._run, curve=curve), []
        whole = replace(self._run, epochs=tuple(self._epochs), changes=tuple(self._changes))
        return whole.until(moment)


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


def unscored(moment: Snapshot) -> Score:
    """The score of the images seen since the last point of the curve."""
    memory = moment.memory
    if "unscored_z" not in memory:
        return Score()
    return score_outputs(moment.network.loss, memory["unscored_z"], memory["unscored_y"])
