"""Marking files, each in a process of its own, and the table of a class's verdicts."""

from collections.abc import Callable, Generator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from threading import Event

from ..errors import Cancelled, CNeuralError
from ..runs.export import as_text, write_table
from ..training.threads import count_cores
from .conventions import Declared
from .equations import STEPS
from .marking import Verdict, mark
from .process import in_child
from .source import SUFFIXES, Mistake, read_source

COLUMNS = ("file", "right", *STEPS, "convention", "message")
MOST_AT_ONCE = 4  # each may take as much memory as the limit allows
NOT_HANDED_IN = ("__pycache__", "__MACOSX", "site-packages")
Row = dict[str, object]


def mark_file(path: Path, flags: Declared, waiting: Callable[[], object] = tuple) -> Verdict:
    try:
        source = read_source(path)
        (verdict,) = in_child(mark, source, flags, source=source, waiting=waiting)
    except Mistake as mistake:
        return Verdict(False, str(mistake))
    except RuntimeError as error:  # one file must not cost a class its marks
        return Verdict(False, f"This file could not be checked: {str(error).splitlines()[-1]}")
    return verdict


def files_in(folder: Path) -> list[Path]:
    """Scripts and notebooks, at any depth: each learner may have a folder."""
    found = [
        path
        for path in sorted(folder.rglob("*"))
        if path.suffix.lower() in SUFFIXES and not path.is_dir()
        if not any(p[0] == "." or p in NOT_HANDED_IN for p in path.relative_to(folder).parts)
    ]
    if not found:
        raise CNeuralError(f"There is no .py or .ipynb file in {folder}.")
    return found


def mark_all(paths: list[Path], flags: Declared) -> Generator[Verdict, None, None]:
    """In the order of `paths`. Closing this ends the processes under way."""
    abandoned = Event()

    def waiting() -> None:
        if abandoned.is_set():
            raise Cancelled

    pool = ThreadPoolExecutor(min(count_cores(), MOST_AT_ONCE))
    try:
        yield from pool.map(lambda path: mark_file(path, flags, waiting), paths)
    finally:
        abandoned.set()
        pool.shutdown(cancel_futures=True)


def row_of(name: str, verdict: Verdict) -> Row:
    cells = (name, verdict.right, *verdict.steps.values(), verdict.convention, verdict.message)
    return dict(zip(COLUMNS, cells, strict=True))


def write_csv(rows: list[Row], path: Path) -> None:
    cells = ([as_text(" ".join(str(cell).split("\n"))) for cell in row.values()] for row in rows)
    write_table(COLUMNS, cells, path)
