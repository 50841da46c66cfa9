"""Pictures that a table lists by name, each with its label."""

import os
from itertools import islice
from pathlib import Path, PurePosixPath

from ...errors import CNeuralError
from ..files import Unlabelled, is_picture, original_name
from ..naming import role_of, train_and_test
from ..parts import some_of
from ..progress import Progress
from .csv_labels import LabelTable
from .finding import Item, is_table
from .pictures import Listing, skipped_note, walk


class PictureIndex:
    """The pictures below a folder, by any end of their path, with or without the suffix."""

    def __init__(self, folder: Path, progress: Progress) -> None:
        self.files = list(walk(folder, [], progress))
        self._start = len(os.path.join(folder, ""))  # noqa: PTH118 (a Path drops the slash)
        self._by_path: dict[str, list[str]] = {}
        self._by_end: dict[str, list[str]] = {}
        for file in self.files:
            path = file[self._start :]
            for spelling in {path, path.rpartition(".")[0] or path}:
                whole, *ends = _ends(spelling)
                self._by_path.setdefault(whole, []).append(file)
                for end in ends:
                    self._by_end.setdefault(end, []).append(file)
            progress(0)

    def find(self, name: str, role: str = "") -> list[str]:
        """The pictures that a name may mean. A longer path may be from another computer."""
        whole, *ends = _ends(name)
        found = self._by_path.get(whole) or self._by_end.get(whole)
        found = found or next(filter(None, map(self._by_path.get, ends)), [])
        if len(found) > 1:  # train/1.png and test/1.png
            return [f for f in found if role_of(f[self._start :]) == (role or "train")] or found
        return found


def list_from_tables(
    folder: Path, items: list[Item], label_column: str, progress: Progress
) -> list[Listing]:
    """Nothing, unless some of the items are tables that name pictures."""
    paths = {item.name: item.path for item in items if is_table(item.path)}
    if not paths:
        return []
    index = PictureIndex(folder, progress)
    tables = {name: LabelTable(path, lambda _: progress(0)) for name, path in paths.items()}
    lists = {name: table for name, table in tables.items() if _name_column(table, index) >= 0}
    if not lists:
        return []
    names, notes = train_and_test(folder, lists)
    listings = []
    for name in names:
        try:
            listings.append(_list(lists[name], index, role_of(name), label_column))
        except Unlabelled:
            if not listings:
                raise
            notes.append(f"{name} is unlabelled, so it was left out.")
    listed = {file for listing in listings for file in listing.files}
    unlisted = [file for file in index.files if file not in listed]
    listings[0].notes.extend(notes + skipped_note(unlisted, "not listed with a label"))
    return listings


def _name_column(table: LabelTable, index: PictureIndex) -> int:
    """The one that names most pictures, or -1. Names with suffixes beat numbers that only fit."""
    columns = zip(*islice(table.rows.values(), 2000), strict=True)
    found = [{cell for cell in cells if index.find(cell)} for cells in columns]
    scores = [(any(map(is_picture, names)), len(names)) for names in found]
    return scores.index(max(scores)) if any(found) else -1


def _list(table: LabelTable, index: PictureIndex, role: str, label_column: str) -> Listing:
    column, path, notes = _name_column(table, index), table.path, table.notes
    first, *rest = table.rows.values()
    is_listed = table.header or index.find(first[column]) or is_picture(first[column])
    if not (is_listed or any(cell in row for row in rest for cell in first)):
        table.take_header()
    labels, class_names = table.labels(label_column, column)
    listed: dict[str, int] = {}
    for (number, row), label in zip(table.rows.items(), labels, strict=True):
        where, found = f"{path}, row {number}", index.find(row[column], role)
        if not found:
            raise CNeuralError(f"{where}: there is no picture {row[column]!r} beside it or below.")
        if len(found) > 1:
            raise CNeuralError(f"{where}: {row[column]!r} could be any of {some_of(found, 3)}.")
        if listed.setdefault(found[0], label) != label:
            raise CNeuralError(f"{where}: {row[column]!r} has another label in an earlier row.")
    if repeats := len(labels) - len(listed):
        notes.append(f"Rows that repeat a picture were skipped: {repeats:,}.")
    return Listing(path, list(listed), list(listed.values()), class_names, notes)


def _ends(path: str) -> list[str]:
    """a/b/c, b/c and c."""
    steps = PurePosixPath(original_name(path).replace("\\", "/")).parts
    return ["/".join(steps[start:]) for start in range(len(steps))] or [""]
