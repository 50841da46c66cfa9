"""Brings back the runs that earlier windows kept, without holding up the launch."""

from collections import deque

from PySide6.QtCore import QObject, Qt

from cneural.errors import CNeuralError

from ..jobs import Jobs
from .autosave import Autosave
from .entry import Entry
from .memory import bytes_in_memory
from .note import entry_from
from .notices import Notices
from .player import Player
from .repetition import makes_redundant
from .runs import Runs, unnumbered

BATCH_BYTES = 24 * 2**20  # read at a time, so that the memory budget can act in between


class Restorer(QObject):
    def __init__(
        self, runs: Runs, player: Player, autosave: Autosave, jobs: Jobs, notices: Notices
    ) -> None:
        super().__init__()
        self._runs, self._player, self._autosave = runs, player, autosave
        self._jobs, self._notices = jobs, notices
        self.is_done = False
        self._has_begun = False
        self._waiting: deque[str] = deque()  # names of files
        self._problems: list[str] = []
        self._restored: set[int] = set()  # ids of entries

    def begin_when_idle(self) -> None:
        """Let the launch load its own data or run first."""
        self._jobs.changed.connect(self._begin_if_idle, Qt.ConnectionType.QueuedConnection)

    def _begin_if_idle(self) -> None:
        is_busy = any(job.title for job in self._jobs.running)
        if self._has_begun or is_busy or not self._autosave.is_running:
            return
        self._has_begun = True
        listing = self._autosave.folder_thread.submit(self._autosave.folder.take_over)
        self._jobs.start(lambda _: self._waiting.extend(listing.result()), self._go_on, self._fail)

    def _go_on(self, _: None = None) -> None:
        if not self._waiting:
            self._finish()
            return
        reading = self._autosave.folder_thread.submit(self._read_batch)
        self._jobs.start(lambda _: reading.result(), self._put_back, self._fail)

    def _read_batch(self) -> dict[str, Entry]:
        entries, size = {}, 0
        while self._waiting and size < BATCH_BYTES:
            name = self._waiting.popleft()
            try:
                entry = entries[name] = entry_from(*self._autosave.folder.read(name))
                size += bytes_in_memory(entry) + sum(each.bytes for each in entry.run.timeline)
            except (CNeuralError, OSError) as error:
                self._problems.append(str(error))
        return entries

    def _put_back(self, entries: dict[str, Entry]) -> None:
        for file_name, entry in entries.items():
            self._autosave.note_as_kept(entry, file_name)
        self._runs.put_back(list(entries.values()), position=len(self._listed()))
        self._restored |= {entry.id for entry in entries.values()}
        self._go_on()

    def _finish(self) -> None:
        self.is_done = True
        self._runs.changed.connect(self._drop_repetitions, Qt.ConnectionType.QueuedConnection)
        self._drop_repetitions()
        if restored := self._listed():
            if not self._runs.selected:
                self._runs.select(restored[-1])
            self._notices.news.emit("Your earlier runs are back, in the Experiments tab.")
        if count := len(self._problems):
            runs = "A run" if count == 1 else f"{count} runs"
            first = self._problems[0] if count == 1 else f"The first of them: {self._problems[0]}"
            self._notices.problem.emit(f"{runs} from last time could not be brought back. {first}")

    def _fail(self, error: Exception) -> None:
        self.is_done = True
        self._notices.report(error)

    def _listed(self) -> list[Entry]:
        return [entry for entry in self._runs.all if entry.id in self._restored]

    def _drop_repetitions(self) -> None:
        """A restored run that is not in use gives its place to one that has repeated it."""
        if not self._autosave.is_running:
            return
        for old in self._listed():
            in_use = (self._runs.selected, self._player.active, *self._player.queue)
            if not old.replaceable or old.visible or old in in_use:
                continue
            others = (entry for entry in self._runs.all if entry is not old)
            if new := next((entry for entry in others if makes_redundant(entry, old)), None):
                self._autosave.keep(new)  # before the old one's file goes
                self._runs.remove(old)
                for entry in self._runs.all:
                    if entry.replaceable and unnumbered(entry.name) == unnumbered(old.name):
                        self._runs.renumber(entry)
