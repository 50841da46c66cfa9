"""Keeps all runs within one budget: timelines are thinned, and idle runs are parked on disk."""

from PySide6.QtCore import QObject, QTimer

from cneural.runs.parking import Parked, arrays_of, park

from ..jobs import Jobs
from .entry import Entry
from .heap import give_back_freed_memory
from .notices import Notices
from .player import Player
from .runs import BUDGET, Runs

IDLE_SHARE = 0.5  # the most of the budget for the first and latest snapshots of idle runs
TIDY_AFTER = 2000  # milliseconds


def bytes_in_memory(entry: Entry) -> int:
    if entry.parked and entry.parked.run is entry.run:
        return 0
    return sum(array.nbytes for array in arrays_of(entry.run).values())


def use_parked(entry: Entry, parked: Parked) -> None:
    entry.run, entry.parked = parked.run, parked


class Memory(QObject):
    """The selected run and the one in training come on top of the budget, whatever their size."""

    def __init__(self, runs: Runs, player: Player, jobs: Jobs, notices: Notices) -> None:
        super().__init__()
        self._runs, self._player, self._jobs, self._notices = runs, player, jobs, notices
        self.budget = BUDGET
        self._parking = False
        self._failed_with = 0  # runs, when parking last failed
        self._tidying = QTimer(self, singleShot=True, interval=TIDY_AFTER)
        self._tidying.timeout.connect(self._tidy)
        runs.changed.connect(self.balance)
        player.changed.connect(self.balance)

    def balance(self) -> None:
        if not self._tidying.isActive():
            self._tidying.start()
        busy = (self._runs.selected, self._player.active)
        idle = {entry: bytes_in_memory(entry) for entry in self._runs.all if entry not in busy}
        for entry in idle:
            if entry.parked:
                entry.parked.release()
        allowed = int(IDLE_SHARE * self.budget)
        self._runs.history.fit(self.budget - min(sum(idle.values()), allowed))
        may_try = not self._parking and len(self._runs.all) != self._failed_with
        if sum(idle.values()) > allowed and may_try:
            self._park(max(idle, key=idle.__getitem__))

    def _tidy(self) -> None:
        if not self._player.playing:
            give_back_freed_memory()

    def _park(self, entry: Entry) -> None:
        run, self._parking = entry.run, True

        def done(parked: Parked) -> None:
            self._parking = False
            if entry.run is run:
                use_parked(entry, parked)
            self._runs.changed.emit()  # so that panels let go of the old arrays too

        def failed(error: Exception) -> None:
            self._parking, self._failed_with = False, len(self._runs.all)
            self._notices.report(error)

        self._jobs.start(lambda _: park(run), done, failed)
