"""Keeps the run list: what is in it comes back at the next launch, unless the user deletes it."""

import os
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, replace

from PySide6.QtCore import QObject, QTimer, Signal

from cneural.errors import CNeuralError
from cneural.files import safe_name
from cneural.runs.file import SUFFIX
from cneural.runs.run import Run
from cneural.runs.saving import CHECKPOINT_SECONDS

from .entry import Entry
from .kept_folder import KeptFolder
from .note import note_of
from .notices import Notices
from .player import Player
from .runs import Runs

LOOK_EVERY = 1000  # milliseconds
OVER_BUDGET = (
    "The runs in your list take over 2 GB of disk. None is removed unless you delete it, "
    "in the Experiments tab."
)


@dataclass(frozen=True)
class Kept:
    """What was last written of a run, or is being written."""

    file_name: str
    version: object  # of the run
    note: bytes
    when: float = 0
    writing: Future[None] | None = None  # None if it was read from the folder

    @property
    def has_failed(self) -> bool:
        return bool(self.writing and self.writing.exception())


class Autosave(QObject):
    _problem = Signal(object, object)  # what it is about, and the message

    def __init__(self, runs: Runs, player: Player, notices: Notices) -> None:
        super().__init__()
        self._runs, self._player, self._notices = runs, player, notices
        self.folder = KeptFolder()
        self.folder_thread = ThreadPoolExecutor(1, "autosave")  # one, so that writes stay in order
        self._kept: dict[int, Kept] = {}  # by the entry's id
        self._told: set[str] = set()
        self._timer = QTimer(self, interval=LOOK_EVERY)
        self._timer.timeout.connect(self._keep_due)
        self._timer.start()
        self._problem.connect(self._tell_once)
        runs.removed.connect(self._delete)

    @property
    def is_running(self) -> bool:
        return self._timer.isActive()

    def keep_all(self) -> list[Entry]:
        """Write whatever is not yet written, now. Gives the runs that would be lost."""
        for entry in self._runs.all:
            kept = self._kept.get(entry.id)
            if kept and (kept.has_failed or not self.folder.has(kept.file_name)):
                self._kept[entry.id] = kept = replace(kept, version=None)
            if not kept or _is_outdated(kept, entry):
                self.keep(entry)
        failed = [entry for entry in self._runs.all if self._kept[entry.id].has_failed]
        return [entry for entry in failed if not (entry.untouched or entry.is_saved)]

    def note_as_kept(self, entry: Entry, file_name: str) -> None:
        """This run has come from the folder, and need not be written until it changes."""
        self._kept[entry.id] = Kept(file_name, _version(entry), note_of(entry))

    def finish(self) -> None:
        self._timer.stop()
        self.folder_thread.shutdown()
        self.folder.release()

    def _keep_due(self) -> None:
        for entry in self._runs.all:
            if self._is_due(entry):
                self.keep(entry)

    def _is_due(self, entry: Entry) -> bool:
        if not (kept := self._kept.get(entry.id)):
            return True
        if kept.writing and not kept.writing.done():
            return False
        has_waited = time.monotonic() >= kept.when + CHECKPOINT_SECONDS
        if kept.has_failed:
            return has_waited
        return _is_outdated(kept, entry) and (has_waited or not self._is_training(entry))

    def _is_training(self, entry: Entry) -> bool:
        if entry.run.made_by:  # not by our worker
            return not (entry.ended or entry.run.diverged)
        return self._player.playing and entry is self._player.active and not entry.ended

    def keep(self, entry: Entry) -> None:
        kept, version, note = self._kept.get(entry.id), _version(entry), note_of(entry)
        file_name = kept.file_name if kept else _new_file_name(entry)
        is_run_written = kept and kept.version == version and not kept.has_failed
        complete = None if is_run_written else self._for_keeping(entry)
        writing = self.folder_thread.submit(self._write, file_name, complete, note)
        self._kept[entry.id] = Kept(file_name, version, note, time.monotonic(), writing)

    def _for_keeping(self, entry: Entry) -> Callable[[], Run]:
        """A run that is quick to train again is kept without its timeline."""
        if entry.is_hard_to_replace:
            return self._runs.for_saving(entry, is_checkpoint=self._is_training(entry))
        run = entry.named_run
        return lambda: run

    def _write(self, file_name: str, complete: Callable[[], Run] | None, note: bytes) -> None:
        try:
            self.folder.write(file_name, complete() if complete else None, note)
        except (CNeuralError, OSError, MemoryError) as error:
            problem = f"Your runs are not being kept for the next launch. {error}"
            self._problem.emit(file_name, problem)
            raise
        with suppress(CNeuralError, OSError):  # the run itself is safe
            if not self.folder.fit_budget():
                self._problem.emit("budget", OVER_BUDGET)

    def _delete(self, entry: Entry) -> None:
        if (kept := self._kept.pop(entry.id, None)) and self.is_running:
            self.folder_thread.submit(self.folder.delete, kept.file_name)

    def _tell_once(self, subject: str, problem: str) -> None:
        if subject not in self._told:
            self._told.add(subject)
            self._notices.problem.emit(problem)


def _version(entry: Entry) -> object:
    """Differs between any two states of one run that need writing."""
    run = entry.run
    return run.latest.seen, entry.revision, run.settings, run.data, run.diverged, run.test


def _is_outdated(kept: Kept, entry: Entry) -> bool:
    return (kept.version, kept.note) != (_version(entry), note_of(entry))


def _new_file_name(entry: Entry) -> str:
    """Such names sort in the order of the list."""
    stamp = f"{time.strftime('%Y-%m-%d %H.%M.%S')}.{entry.id:06}-{os.getpid()}"
    return f"{stamp} {safe_name(entry.name)}{SUFFIX}"
