"""The past moments of all runs, thinned to a memory budget as they are made."""

from collections.abc import Hashable

import numpy as np

from .run import Snapshot

BUDGET = 256 * 2**20  # bytes for all runs, beside each one's first and latest state
MOST_MOMENTS = 100  # for one run


class History:
    def __init__(self, budget: int = BUDGET) -> None:
        self._budget = budget
        self._moments: dict[Hashable, list[Snapshot]] = {}

    def of(self, run: Hashable) -> list[Snapshot]:
        return self._moments.get(run, [])

    def add(self, run: Hashable, moment: Snapshot) -> None:
        if self.of(run) and self.of(run)[-1].seen >= moment.seen:
            self.forget(run, after=moment.seen - 1)
        self._moments.setdefault(run, []).append(moment)
        if len(self._moments[run]) > MOST_MOMENTS:
            self._thin(run)
        while self.bytes > self._budget:
            self._thin(max(self._moments, key=self._bytes_of))

    def forget(self, run: Hashable, after: int = -1) -> None:
        """Drop a run's moments, or only those later than image number `after`."""
        self._moments[run] = [moment for moment in self.of(run) if moment.seen <= after]
        if not self._moments[run]:
            del self._moments[run]

    @property
    def bytes(self) -> int:
        return sum(map(self._bytes_of, self._moments))

    def _bytes_of(self, run: Hashable) -> int:
        moments = self._moments[run]
        return len(moments) * moments[0].bytes if moments else 0  # they are all of one size

    def _thin(self, run: Hashable) -> None:
        """Drop the moment that will be missed least: the one whose neighbours are closest."""
        moments = self._moments[run]
        epochs = np.array([0, *(moment.seen for moment in moments)]) / moments[0].epoch_size
        places = np.log1p(30 * epochs)  # a scale that gives the first epoch the most room
        del moments[(places[2:] - places[:-2]).argmin() if len(moments) > 1 else 0]
