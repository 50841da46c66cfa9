"""Writing a file so that a failure, even a killed process, leaves the old one whole."""

import os
import re
import shutil
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from itertools import chain, count
from pathlib import Path
from typing import BinaryIO

from .errors import CNeuralError

RETRY_PAUSES = (0.01, 0.05, 0.1, 0.25, 0.5, 1, 1)  # seconds


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A file beside `path` that takes its place once it is complete and on the disk."""
    with _draft_of(path) as (draft, target):
        with draft.open("xb") as file:
            if target.exists():
                shutil.copymode(target, draft)
            yield file
            file.flush()
            os.fsync(file.fileno())
        with_retries(lambda: draft.replace(target))


def with_retries(change_file: Callable[[], object]) -> None:
    """Try for three seconds: on Windows, a virus scanner or OneDrive holds a file for a moment."""
    for pause in RETRY_PAUSES:
        with suppress(PermissionError):
            change_file()
            return
        time.sleep(pause)
    change_file()


def write_whole(path: Path, contents: bytes) -> None:
    with replacing(path) as file:
        file.write(contents)


def make_folder(folder: Path) -> Path:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise CNeuralError(f"Cannot make the folder {folder}: {error.strerror}.") from error
    return folder


def safe_name(text: str) -> str:
    """The user's text as a file name that every system accepts."""
    return re.sub(r'[<>:"/\\|?*\x00-\x1f]', "_", text)[:60].strip(" .") or "run"


def unused(path: Path) -> Path:
    """`path`, with a number added to its name if it is taken."""
    others = (path.with_stem(f"{path.stem}-{number}") for number in count(2))
    return next(each for each in chain([path], others) if not os.path.lexists(each))


def check_writable(path: Path) -> None:
    """Find out now, and not after an hour's training, that `path` cannot be written."""
    with _draft_of(path) as (draft, _):
        draft.touch()


@contextmanager
def _draft_of(path: Path) -> Iterator[tuple[Path, Path]]:
    target = Path(os.path.realpath(path))  # write through a link; do not replace it
    draft = target.parent / f".cneural-{os.urandom(6).hex()}.part"
    try:
        if target.exists() and not target.is_file():
            raise CNeuralError(f"Cannot write {path}: it is a folder or a device, not a file.")
        if target.exists() and not os.access(target, os.W_OK):
            raise CNeuralError(f"Cannot write {path}: the file is read-only.")
        if not target.parent.is_dir():
            raise CNeuralError(f"Cannot write {path}: there is no folder {path.parent}.")
        yield draft, target
    except OSError as error:
        raise CNeuralError(f"Cannot write {path}: {error.strerror or error}.") from error
    finally:
        with suppress(OSError):
            draft.unlink()
