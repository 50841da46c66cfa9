"""Painting and erasing the selected run's points, and taking a stroke back."""

from collections.abc import Callable
from weakref import WeakKeyDictionary

from PySide6.QtCore import QObject, Signal

from cneural.datasets import Dataset

from .entry import Entry
from .notices import Notices
from .player import Player
from .runs import Runs

MOST_UNDOS = 100


class Brush(QObject):
    painted = Signal()

    def __init__(self, runs: Runs, player: Player, notices: Notices) -> None:
        super().__init__()
        self._runs, self._player, self._notices = runs, player, notices
        # For each run, its points before every stroke, and last as they are now.
        self._versions = WeakKeyDictionary[Entry, list[Dataset]]()
        self._is_new_stroke = True

    @property
    def data(self) -> Dataset | None:
        """The selected run's, with what the worker has yet to take up."""
        entry = self._runs.selected
        if entry and entry in self._versions and not self._player.is_answered:
            return self._versions[entry][-1]
        return entry.data if entry else None

    @property
    def can_undo(self) -> bool:
        return bool((entry := self._runs.selected) and len(self._versions.get(entry, ())) > 1)

    def begin_stroke(self) -> None:
        self._is_new_stroke = True

    def apply(self, change: Callable[[Dataset], Dataset]) -> None:
        entry, data = self._runs.selected, self.data
        with self._notices.refusals():
            if entry and data and (changed := change(data)) is not data:
                entry.run.check_is_ours()
                versions = self._versions.setdefault(entry, [data])
                versions[:] = [
                    *versions[-MOST_UNDOS : None if self._is_new_stroke else -1],
                    changed,
                ]
                self._is_new_stroke = False
                self._use(entry, changed)

    def undo(self) -> None:
        if self.can_undo and (entry := self._runs.selected):
            self._versions[entry].pop()
            with self._notices.refusals():
                self._use(entry, self._versions[entry][-1])

    def _use(self, entry: Entry, data: Dataset) -> None:
        """A run that had ended trains on. One that the user has paused stays so."""
        if self._runs.rewound:
            self._runs.rewind(None)
        self._player.repaint(entry, data)
        self.painted.emit()
