"""Find the bug: which mystery is open, its evidence, and which have been revealed."""

from functools import partial
from weakref import WeakValueDictionary

from PySide6.QtCore import QObject, Signal

from cneural.workshop.bugs import BUGS
from cneural.workshop.evidence import Evidence, investigate

from .entry import Entry
from .live_run import LiveRun
from .runs import Runs


class Mysteries(QObject):
    changed = Signal()

    def __init__(self, runs: Runs, live: LiveRun) -> None:
        super().__init__()
        self._runs, self.live = runs, live
        self.number: int | None = None  # in `BUGS`
        self.evidence: dict[int, Evidence] = {}
        self.revealed: set[int] = set()
        self._entries = WeakValueDictionary[int, Entry]()  # a deleted run must free its data
        live.reported.connect(self._take)

    def open(self, number: int) -> None:
        """Train it, unless it is in the list of runs already."""
        self.number, entry = number, self._entries.get(number)
        if entry and entry in self._runs.all and entry.ended:
            self.live.stop()
            self._runs.hide_all()
            self._runs.select(entry)
            self._runs.show(entry, True)
        else:
            self.evidence.pop(number, None)
            self.live.start(self._name(number), partial(investigate, number))
        self.changed.emit()

    def reveal(self) -> None:
        if (number := self.number) is not None:
            self.revealed.add(number)
            if entry := self._entries.get(number):
                self._runs.rename(entry, self._name(number))
            self.changed.emit()

    def _name(self, number: int) -> str:
        name = f"mystery {number + 1}"
        return f"{name}: {BUGS[number].name}" if number in self.revealed else name

    def _take(self, evidence: Evidence) -> None:
        assert self.number is not None and self.live.entry
        self.evidence[self.number], self._entries[self.number] = evidence, self.live.entry
        self.changed.emit()
