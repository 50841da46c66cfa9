"""The run list on the disk: for each run, its run file and a note of how it was listed.

Each open window locks a folder of its own, so two windows never write to one file. A window
takes over the runs of every folder that is not locked.
"""

import os
from collections import deque
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, partial
from itertools import count
from pathlib import Path

from PySide6.QtCore import QLockFile

from cneural.errors import CNeuralError
from cneural.files import make_folder, unused, with_retries, write_whole
from cneural.folders import user_folder
from cneural.runs.file import SUFFIX
from cneural.runs.run import Run, load_run

DISK_BUDGET = 2 * 2**30  # bytes
NOTE = ".json"


def autosave_folder() -> Path:
    return user_folder("autosaved")


def is_in_autosave_folder(path: Path) -> bool:
    return Path(os.path.realpath(path)).is_relative_to(os.path.realpath(autosave_folder()))


class KeptFolder:
    """One window's folder. A run is known by its file's name. Use it from one thread only."""

    def __init__(self) -> None:
        self._root = autosave_folder()
        self._lock: QLockFile | None = None
        self._written: set[str] = set()
        self._without_timeline: set[str] = set()

    @cached_property
    def path(self) -> Path:
        """The first folder that no other window is using."""
        make_folder(self._root)
        folders = (self._root / f"window-{number}" for number in count(1))
        while not self._lock:
            self._lock = _try_lock(folder := next(folders))
        return folder

    def release(self) -> None:
        if self._lock:
            self._lock.unlock()

    def take_over(self) -> list[str]:
        """Gather the runs that closed or killed windows have left, and list them, oldest first."""
        own = make_folder(self.path)
        _move_runs(self._root, own)  # where the first release kept them
        for folder in self._root.glob("window-*/"):
            if folder != own and (lock := _try_lock(folder)):
                _move_runs(folder, own)
                lock.unlock()
        _delete_drafts(own)
        return sorted({file.with_suffix(SUFFIX).name for file in _files_in(own)} - self._written)

    def read(self, name: str) -> tuple[Run, bytes]:
        """A run and its note. One that cannot be read is put aside, so that it fails only once."""
        file = self.path / name
        note = b""
        with suppress(OSError):
            note = file.with_suffix(NOTE).read_bytes()
        if not file.exists():
            self.delete(name)
            raise CNeuralError(f"Its file, {file}, has gone.")
        try:
            return load_run(file), note
        except CNeuralError as error:
            aside = unused(make_folder(self._root.with_name("rescued")) / name)
            with_retries(partial(file.replace, aside))
            self.delete(name)
            raise CNeuralError(str(error).replace(str(file), str(aside))) from None

    def write(self, name: str, run: Run | None, note: bytes) -> None:
        """Without `run`, only the note has changed."""
        file = make_folder(self.path) / name
        self._written.add(name)
        if run:
            run.save(file)
            (self._without_timeline.discard if run.timeline else self._without_timeline.add)(name)
        write_whole(file.with_suffix(NOTE), note)

    def has(self, name: str) -> bool:
        return (self.path / name).is_file()

    def delete(self, name: str) -> None:
        file = self.path / name
        for each in (file.with_suffix(NOTE), file):
            with_retries(partial(each.unlink, missing_ok=True))

    def fit_budget(self) -> bool:
        """Halve timelines in turn, oldest first, and say whether that was enough. No run goes."""
        files = sorted(self.path.glob(f"*{SUFFIX}"))
        excess = sum(file.stat().st_size for file in files) - DISK_BUDGET
        waiting = deque(file for file in files if file.name not in self._without_timeline)
        while excess > 0 and waiting:
            file = waiting.popleft()
            run, size = load_run(file), file.stat().st_size
            if run.timeline:
                replace(run, timeline=run.timeline[1::2]).save(file)
                excess -= size - file.stat().st_size
                waiting.append(file)
            else:
                self._without_timeline.add(file.name)
        return excess <= 0


def _try_lock(folder: Path) -> QLockFile | None:
    """None if a window holds the lock. Qt frees that of a window that was killed."""
    lock = QLockFile(f"{folder}.lock")
    if lock.tryLock(0):
        return lock
    if lock.error() != QLockFile.LockError.LockFailedError:
        raise CNeuralError(
            f"Cannot write to {folder.parent}: it is read-only, or the disk is full."
        )
    return None


def _files_in(folder: Path) -> list[Path]:
    return [*folder.glob(f"*{NOTE}"), *folder.glob(f"*{SUFFIX}")]


def _move_runs(source: Path, target: Path) -> None:
    for file in _files_in(source):
        with suppress(FileNotFoundError):  # another window, starting just now, has taken it
            with_retries(partial(file.replace, target / file.name))
    _delete_drafts(source)


def _delete_drafts(folder: Path) -> None:
    """Remove the half-written files that a killed window leaves."""
    for draft in folder.glob(".*.part"):
        with suppress(OSError):
            draft.unlink()
