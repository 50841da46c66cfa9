"""A table of labels, alone or beside the names of pictures."""

import re
from collections import Counter
from collections.abc import Iterable
from contextlib import closing
from itertools import islice
from pathlib import Path
from typing import Literal

import numpy as np

from ...errors import CNeuralError
from ..files import Unlabelled, is_picture
from ..labels import NUMBER
from ..limits import MAX_LABEL_BYTES
from ..naming import LABEL_WORD
from ..parts import some_of
from ..progress import Progress, unwatched
from ..stored import StoredArray, in_memory
from ..version_1 import may_depart
from .csv_columns import INDEX_NAME, LABEL_NAMES, RowLabels, are_one_hot, counts_up
from .csv_layout import LAYOUT_LINES, find_layout, ragged_row, split
from .csv_lines import Line, measure, read_lines

MAX_COLUMNS = 12  # a wider table is one of pixels, unless it is one-hot
CLASS_NAME = re.compile(r"(label|class|category|target)[ _]?(id|name)?")
SPACED = re.compile(r"\S+( +\d\S*)+\s*$|\S+\.\w{3,4} |\d+ \S+\.\w{3,4}\s*$")


def table_content(path: Path) -> Literal["images", "labels", "both"]:
    with closing(read_lines(path, 1, unwatched)) as lines:
        first = list(islice(lines, LAYOUT_LINES))
    rows = _cells(first)
    is_named = LABEL_WORD.search(path.name.lower())
    if is_named and (len(rows) == 1 or are_one_hot(rows[1:])) and may_depart():
        return "labels"
    try:
        return "both" if find_layout(path, first, []).label else "images"
    except CNeuralError:
        words = re.split(r'[\s,;|"]+', first[-1][1]) if first else []
        if sum(bool(NUMBER.fullmatch(word)) for word in words) > MAX_COLUMNS:
            if any(map(is_picture, words)) or are_one_hot([row[1:] for row in rows[1:]]):
                return "labels"
            return "both"  # its first lines may be too few to tell how, or else it is broken
        if len(rows) > 1:
            return "labels"
        raise


def read_csv_labels(path: Path, images: StoredArray, progress: Progress) -> StoredArray:
    table = LabelTable(path, progress)
    if len(table.rows) == 1 and len(table.rows[0]) == images.shape[0]:  # all on one line
        return in_memory(path, np.array(table.rows[0]))
    if len(table.rows) == images.shape[0] + 1 and not table.header:
        first = table.rows[0]
        # pandas calls a column 0. Only a header on the images tells that from one label too many.
        is_numbered = first == ["0"] and images.had_header
        if is_numbered or not (NUMBER.fullmatch(first[-1]) or first in table.rows[1:]):
            table.take_header()
    labels, class_names = table.labels()
    return in_memory(path, np.array(class_names)[labels], table.notes)


class LabelTable:
    def __init__(self, path: Path, progress: Progress) -> None:
        _, line_count, _ = measure(path, progress, MAX_LABEL_BYTES)
        lines = list(read_lines(path, line_count, progress))
        rows = _cells(lines)
        self.path = path
        self.width = Counter(map(len, rows)).most_common(1)[0][0]
        start = next(i for i, row in enumerate(rows) if len(row) >= self.width or _is_data(row))
        self.notes = [f"The text above the table in {path.name} was skipped."] if start else []
        self.numbers = [number for number, _ in lines[start:]]
        self.rows = rows[start:]
        self.header: list[str] = []
        if len(self.rows) > 1 and _is_header(self.rows[0], self.rows[1:LAYOUT_LINES]):
            self.take_header()
        for number, row in zip(self.numbers, self.rows, strict=True):
            if len(row) > self.width:
                raise ragged_row(path, number, len(row), self.width)
            row += [""] * (self.width - len(row))

    def take_header(self) -> None:
        self.header = self.rows.pop(0)
        self.width = max(self.width, len(self.header))
        self.header = [""] * (self.width - len(self.header)) + self.header  # as R writes it
        del self.numbers[0]

    def labels(self, name_column: int | None = None) -> tuple[list[int], list[str]]:
        """Each row's label as a position in a list of class names, and that list."""
        others = [c for c in range(self.width) if c != name_column and not self._is_index(c)]
        columns = self._label_columns(others)
        if self.header and (unused := [self.header[c] for c in others if c not in columns]):
            self.notes.append(f"Columns left out: {some_of(unused)}.")
        labels = RowLabels(self.path, self.header, columns)
        for number, row in zip(self.numbers, self.rows, strict=True):
            labels.add(number, [row[column] for column in columns])
        return labels.finish()

    def _is_index(self, column: int) -> bool:
        if self.header:
            return bool(INDEX_NAME.fullmatch(self.header[column].lower()))
        return self.width > 1 and len(self.rows) > 2 and counts_up([r[column] for r in self.rows])

    def _label_columns(self, columns: list[int]) -> list[int]:
        names = {self.header[column].lower(): column for column in columns if self.header}
        known = [name for name in LABEL_NAMES if name in names]
        if named := known or list(filter(CLASS_NAME.fullmatch, names)):
            columns = [names[named[0]]]
        if not any(row[column] for row in self.rows for column in columns):
            raise Unlabelled(f"{self.path} is unlabelled: it has no column of labels.")
        if len(columns) == 1 or are_one_hot([[row[c] for c in columns] for row in self.rows[:200]]):
            return columns
        raise CNeuralError(
            f"{self.path}: the label could be in any of {len(columns)} columns. "
            "Name its column 'label' in a header."
        )


def _cells(lines: Iterable[Line]) -> list[list[str]]:
    texts = [text for _, text in lines]
    first = texts[:LAYOUT_LINES]
    counts = {delimiter: sum(delimiter in text for text in first) for delimiter in "\t;,|"}
    counts[" "] = sum(bool(SPACED.match(text)) for text in first)
    delimiter = next((each for each in counts if 2 * counts[each] > len(first)), ",")
    return [[cell.strip() for cell in split(text, delimiter)] or [""] for text in texts]


def _is_data(cells: list[str]) -> bool:
    return bool(NUMBER.fullmatch(cells[0])) or any(map(is_picture, cells))


def _is_header(first: list[str], rest: list[list[str]]) -> bool:
    if first in rest or any(map(is_picture, first)):
        return False
    names = [cell.lower() for cell in first]
    if len(names) > 1 and (INDEX_NAME.fullmatch(names[0]) or {*names} & {*LABEL_NAMES[:-1]}):
        return True
    if any(map(NUMBER.fullmatch, first)):
        return counts_up(names) and (len(names) > 2 or any(map(is_picture, rest[0])))  # pandas's
    return all(map(_is_data, rest)) or names[0] in LABEL_NAMES[:-1]  # the last, y, may be a class
