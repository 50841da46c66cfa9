"""The open runs, and which snapshot of which one every panel shows."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import count

from PySide6.QtCore import QObject, Signal

from cneural.datasets import DataInfo, Dataset
from cneural.runs.history import History, SavedTimeline
from cneural.runs.run import Run
from cneural.runs.snapshot import Snapshot
from cneural.training.painting import with_epoch_size
from cneural.training.references import with_references
from cneural.training.splits import splits_of

from .entry import Entry

COLOURS = 10
BUDGET = 256 * 2**20  # bytes, for all timelines and all idle runs
MOST_SNAPSHOTS = 100  # in one timeline


def unnumbered(name: str) -> str:
    """A run's name without the number that tells it from another of that name."""
    return re.sub(r" \(\d+\)$", "", name)


class Runs(QObject):
    changed = Signal()  # by the user: show it now
    progressed = Signal()  # by training: show it when convenient
    removed = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.all: list[Entry] = []
        self.selected: Entry | None = None
        self.rewound: Snapshot | None = None
        self.landmarks: list[Run] = []  # unlisted runs that a lesson draws its valleys around
        self.history = History(BUDGET, MOST_SNAPSHOTS)

    @property
    def snapshot(self) -> Snapshot:
        assert self.selected
        return self.rewound or self.selected.run.latest

    def snapshots(self) -> list[Snapshot]:
        """All that the selected run can be rewound to, from its start to its latest."""
        assert self.selected
        run = self.selected.run
        kept = [m for m in self.history.of(self.selected.id) if m.seen < run.latest.seen]
        return [run.start, *kept, run.latest] if run.latest.seen > run.start.seen else [run.latest]

    def for_saving(self, entry: Entry, is_checkpoint: bool = False) -> Callable[[], Run]:
        """The run as it is now. The call does the slow part, and belongs on another thread."""
        timeline = SavedTimeline(self.history.of(entry.id)).before(entry.run.latest)
        run = replace(entry.named_run, timeline=timeline)
        if is_checkpoint or not entry.data:
            return lambda: run
        return lambda: with_references(run, entry.splits)

    def with_id(self, run_id: int) -> Entry | None:
        return next((entry for entry in self.all if entry.id == run_id), None)

    def add(self, entry: Entry, select: bool = True, keep_name: bool = False) -> Entry:
        """A name that is taken gets a number, unless it is to be kept."""
        if not keep_name:
            entry.name = self._unused(entry.name, entry)
        self._insert(entry, len(self.all))
        self.select(entry if select else self.selected)
        return entry

    def put_back(self, entries: list[Entry], position: int) -> None:
        """List earlier runs here. They keep their names, so a later namesake gets a number."""
        later, names = self.all[position:], {entry.name for entry in entries}
        for offset, entry in enumerate(entries):
            self._insert(entry, position + offset)
        for entry in later:
            if entry.name in names:
                self.renumber(entry)
        self.changed.emit()

    def renumber(self, entry: Entry) -> None:
        """Give a run's name the lowest number that is free, or none."""
        entry.name = self._unused(unnumbered(entry.name), entry)

    def remove(self, entry: Entry) -> None:
        self.all.remove(entry)
        self.history.forget(entry.id)
        self.removed.emit(entry)
        if entry is self.selected:
            self.select(self.all[-1] if self.all else None)
        else:
            self.changed.emit()

    def select(self, entry: Entry | None, reveal: bool = True) -> None:
        if reveal and entry and entry is not self.selected:
            entry.visible = True
        self.selected, self.rewound = entry, None
        self.changed.emit()

    def rewind(self, snapshot: Snapshot | None) -> None:
        is_latest = self.selected and snapshot and snapshot.seen >= self.selected.run.latest.seen
        self.rewound = None if is_latest else snapshot
        self.changed.emit()

    def rename(self, entry: Entry, name: str) -> None:
        name = " ".join(name.split())[:200]
        if name and name != entry.name:
            entry.name, entry.replaceable = name, False
        self.changed.emit()

    def show(self, entry: Entry, visible: bool) -> None:
        entry.visible = visible
        self.changed.emit()

    def hide_all(self) -> None:
        self.show_only([])

    def show_only(self, entries: list[Entry]) -> None:
        for entry in self.all:
            entry.visible = entry in entries
        self.changed.emit()

    def record(
        self, run_id: int, data: Dataset | None, run: Run, snapshots: list[Snapshot]
    ) -> Entry | None:
        """Take in what training has done, unless the run has been deleted meanwhile."""
        if entry := self.with_id(run_id):
            if is_repainted := run.data.fingerprint != entry.run.data.fingerprint:
                assert data
                # Made here, since a job that made them might pair the new points with the old run.
                entry.splits = splits_of(run, data)
                entry.data, entry.saved_at = data, None
                self.history.change_each(
                    run_id, partial(with_epoch_size, size=run.latest.epoch_size)
                )
            has_new_settings, entry.run = run.settings != entry.run.settings, run
            for snapshot in snapshots:
                self.history.add(run_id, snapshot)
            if run.diverged:
                self.history.forget(run_id, after=run.latest.seen)
                if entry is self.selected and self.snapshot.seen > run.latest.seen:
                    self.rewound = None
            (self.changed if has_new_settings or is_repainted else self.progressed).emit()
        return entry

    def loaded_data(self, wanted: DataInfo) -> Dataset | None:
        """The data set with these very images and classes, if some run has it in memory."""
        loaded = (each.data for each in self.all if each.data and each.uses(wanted))
        colours = wanted.colour_fingerprint
        return next((data for data in loaded if data.info.colour_fingerprint == colours), None)

    def _unused(self, name: str, entry: Entry) -> str:
        taken = {other.name for other in self.all if other is not entry}
        names = (f"{name} ({n})" if n > 1 else name for n in count(1))
        return next(each for each in names if each not in taken)

    def _insert(self, entry: Entry, position: int) -> None:
        entry.colour = self._colour_for(entry)
        if timeline := entry.run.timeline:  # from here on the history has it, within its budget
            entry.run = replace(entry.run, timeline=())
            for snapshot in timeline:
                self.history.add(entry.id, snapshot)
        self.all.insert(position, entry)

    def _colour_for(self, entry: Entry) -> int:
        """A run keeps its colour for good, so those of hidden runs are avoided too."""
        for other in self.all:
            if entry.repeats and other.repeats == entry.repeats:
                return other.colour
        shown = Counter(other.colour for other in self.all if other.visible)
        used = Counter(other.colour for other in self.all)
        return min(range(COLOURS), key=lambda colour: (shown[colour], used[colour]))
