"""Keeps, unasked, every run that was taught or slow to train, so that no ending can lose it."""

import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import QObject, Signal

from cneural.errors import CNeuralError
from cneural.files import make_folder, safe_name
from cneural.folders import user_folder
from cneural.runs.file import SUFFIX
from cneural.runs.run import Run
from cneural.runs.saving import CHECKPOINT_SECONDS

from .entry import Entry
from .notices import Notices
from .player import Player
from .runs import Runs

DISK_BUDGET = 2 * 2**30
DRAFT_AGE = 3600  # seconds, after which a half-written file must be that of a killed process


def autosave_folder() -> Path:
    return user_folder("autosaved")


def kept_runs() -> dict[Path, float]:
    """With the time at which each was written, the newest first."""
    times = {}
    for path in autosave_folder().glob(f"*{SUFFIX}"):
        with suppress(OSError):
            times[path] = path.stat().st_mtime
    return dict(sorted(times.items(), key=lambda item: -item[1]))


def title_of(kept: Path) -> str:
    day, minute, name = [*kept.stem.split(" ", 2), "", ""][:3]
    return f"“{name}”, {day} {minute[:5].replace('.', ':')}" if name else kept.stem


class Written(NamedTuple):
    state: tuple[int, str]  # the run's images seen, and its name
    when: float
    done: Future[None]


class Autosave(QObject):
    _failed = Signal(object)

    def __init__(self, runs: Runs, player: Player, notices: Notices) -> None:
        super().__init__()
        self._runs, self._player, self._notices = runs, player, notices
        self._written: dict[int, Written] = {}
        self._writer = ThreadPoolExecutor(1, "autosave")  # one, so that writes stay in order
        self._finished = False
        self._failed.connect(self._report)
        runs.changed.connect(self._follow)
        runs.progressed.connect(self._follow)
        runs.removed.connect(self._discard)

    def keep_all(self) -> list[Entry]:
        """Write whatever is not yet written, now. Gives the runs that could not be kept."""
        precious = [entry for entry in self._runs.all if entry.precious]
        for entry in precious:
            written = self._written.get(entry.id)
            if not written or written.state != _state(entry) or not self._is_on_disk(entry):
                self._keep(entry)
        self._writer.submit(int).result()  # all that came before it is done
        return [entry for entry in precious if not self._is_on_disk(entry)]

    def finish(self) -> None:
        self._finished = True
        self._writer.shutdown()

    def _is_on_disk(self, entry: Entry) -> bool:
        failed = self._written[entry.id].done.exception()
        return not failed and entry.autosave is not None and entry.autosave.exists()

    def _follow(self) -> None:
        for entry in self._runs.all:
            if not entry.precious:
                if entry.saved_at == entry.run.latest.seen:  # the user's own file has it
                    self._discard(entry)
            elif self._is_due(entry):
                self._keep(entry)

    def _is_training(self, entry: Entry) -> bool:
        if entry.run.made_by:  # not by our worker
            return not (entry.ended or entry.run.diverged)
        return self._player.playing and entry is self._player.active and not entry.ended

    def _is_due(self, entry: Entry) -> bool:
        if not (written := self._written.get(entry.id)):
            return True
        if written.state == _state(entry):
            return False
        if self._is_training(entry) and time.monotonic() < written.when + CHECKPOINT_SECONDS:
            return False
        # A write that has not begun gives way, so that quick steps build up no queue.
        written.done.cancel()
        return True

    def _keep(self, entry: Entry) -> None:
        if self._finished:
            return
        stamp = f"{time.strftime('%Y-%m-%d %H.%M.%S')}.{time.time_ns() // 1000 % 10**6:06}"
        path = entry.autosave or autosave_folder() / f"{stamp} {safe_name(entry.name)}{SUFFIX}"
        entry.autosave = path
        complete = self._runs.for_saving(entry, is_checkpoint=self._is_training(entry))
        done = self._writer.submit(self._write, complete, path)
        self._written[entry.id] = Written(_state(entry), time.monotonic(), done)

    def _discard(self, entry: Entry) -> None:
        if (path := entry.autosave) and not self._finished:
            entry.autosave = None
            self._written.pop(entry.id, None)
            self._writer.submit(path.unlink, missing_ok=True)

    def _write(self, complete: Callable[[], Run], path: Path) -> None:
        run = complete()
        try:
            make_folder(path.parent)
            run.save(path)
        except CNeuralError as error:
            self._failed.emit(CNeuralError(f"“{run.name}” is not being kept safe. {error}"))
            raise
        _prune()

    def _report(self, error: CNeuralError) -> None:
        self._notices.report(error)


def _state(entry: Entry) -> tuple[int, str]:
    return entry.run.latest.seen, entry.name


def _prune() -> None:
    """The oldest runs go first."""
    used = 0
    for path in kept_runs():
        with suppress(OSError):
            if (used := used + path.stat().st_size) > DISK_BUDGET:
                path.unlink()
    for draft in autosave_folder().glob(".*.part"):
        with suppress(OSError):
            if draft.stat().st_mtime < time.time() - DRAFT_AGE:
                draft.unlink()
