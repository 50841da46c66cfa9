"""The past snapshots of runs, thinned to a budget as they are made."""

from collections.abc import Callable, Hashable, Iterable

import numpy as np

from .snapshot import Snapshot

SAVED_BYTES, MOST_SAVED = 16 * 2**20, 40  # for the timeline in a run's file


class History:
    def __init__(self, budget: int, most: int) -> None:
        """`budget` is the bytes for all runs together, and `most` the snapshots for each."""
        self._budget, self._most = budget, most
        self._snapshots: dict[Hashable, list[Snapshot]] = {}

    def of(self, run: Hashable) -> list[Snapshot]:
        return self._snapshots.get(run, [])

    def add(self, run: Hashable, snapshot: Snapshot) -> None:
        if self.of(run) and self.of(run)[-1].seen >= snapshot.seen:
            self.forget(run, after=snapshot.seen - 1)
        self._snapshots.setdefault(run, []).append(snapshot)
        if len(self._snapshots[run]) > self._most:
            self._thin(run)
        self.fit(self._budget)

    def change_each(self, run: Hashable, change: Callable[[Snapshot], Snapshot]) -> None:
        for snapshot in self._snapshots.pop(run, []):
            self.add(run, change(snapshot))

    def fit(self, budget: int) -> None:
        """Keep to this budget from now on. The longest history gives way first."""
        self._budget = max(0, budget)
        while self.bytes > self._budget:
            self._thin(max(self._snapshots, key=self._bytes_of))

    def forget(self, run: Hashable, after: int = -1) -> None:
        """Drop a run's snapshots, or only those later than image number `after`."""
        self._snapshots[run] = [each for each in self.of(run) if each.seen <= after]
        if not self._snapshots[run]:
            del self._snapshots[run]

    @property
    def bytes(self) -> int:
        return sum(map(self._bytes_of, self._snapshots))

    def _bytes_of(self, run: Hashable) -> int:
        return sum(snapshot.bytes for snapshot in self._snapshots[run])

    def _thin(self, run: Hashable) -> None:
        """Drop the snapshot that will be missed least: the one whose neighbours are closest."""
        snapshots = self._snapshots[run]
        epochs = np.array([0, *(each.epoch for each in snapshots)])
        places = np.log1p(30 * epochs)  # a scale that gives the first epoch the most room
        del snapshots[(places[2:] - places[:-2]).argmin() if len(snapshots) > 1 else 0]


class SavedTimeline:
    """One run's history as its file holds it: without the optimiser's state, which is larger."""

    def __init__(self, snapshots: Iterable[Snapshot]) -> None:
        self._history = History(SAVED_BYTES, MOST_SAVED)
        for snapshot in snapshots:
            self.add(snapshot)

    def add(self, snapshot: Snapshot) -> None:
        self._history.add(None, snapshot.with_fresh_optimizer())

    def before(self, latest: Snapshot) -> tuple[Snapshot, ...]:
        return tuple(each for each in self._history.of(None) if each.seen < latest.seen)
