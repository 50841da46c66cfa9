"""The labels in a table: beside pixels, beside the names of pictures, or alone."""

import re
from collections.abc import Iterable
from pathlib import Path
from string import digits

import numpy as np

from ...errors import CNeuralError
from ..files import Unlabelled
from ..labels import are_one_hot, check_class_count, class_name, find_slip
from ..limits import MAX_LABEL_BYTES
from ..parts import some_of
from ..progress import Progress
from .csv_columns import columns_with_data, named_label, value_of, values_of, which_label
from .csv_table import LABEL_NAMES, Rows, Table

ONE_HOT_PREFIX = re.compile(rf"^({'|'.join(LABEL_NAMES)})(_|(?=\d))", re.IGNORECASE)


class RowLabels:
    """The labels of the rows read so far."""

    def __init__(self, table: Table, columns: list[int]) -> None:
        self._path = table.path
        self._hot_names = list(map(str, range(len(columns))))
        if len({name.rstrip(digits) for name in table.header if name}) > 1:  # not just numbered on
            self._hot_names = [ONE_HOT_PREFIX.sub("", table.header[column]) for column in columns]
        self._labels: list[int] = []
        self._classes: dict[str, int] = {}  # name to position, in order of appearance
        self._first_rows: dict[str, int] = {}

    def add(self, numbers: Iterable[int], rows: Rows) -> None:
        """Take the label's cells of each row: one, or several if it is one-hot."""
        for number, cells in zip(numbers, rows, strict=True):
            label = cells[0] if len(cells) == 1 else self._hot_name(number, cells)
            if label not in self._classes:
                where = f"{self._path}, row {number}"
                label = class_name(label, where)
                self._classes.setdefault(label, len(self._classes))
                self._first_rows.setdefault(label, number)
                check_class_count(where, len(self._classes))
            self._labels.append(self._classes[label])

    def finish(self) -> tuple[list[int], list[str]]:
        """Each row's label as a position in a list of class names, and that list."""
        if slip := find_slip(list(self._classes), np.bincount(self._labels)):
            label, reason = slip
            raise CNeuralError(
                f"{self._path}, row {self._first_rows[label]}: only this row has the label "
                f"{label!r}, while {reason}. Correct it, or remove the row."
            )
        return self._labels, list(self._classes)

    def _hot_name(self, number: int, cells: list[str]) -> str:
        values = list(map(value_of, cells))
        if 1 not in values or values.count(0) != len(values) - 1:
            raise CNeuralError(f"{self._path}, row {number}: its label is not one-hot.")
        return self._hot_names[values.index(1)]


class LabelTable(Table):
    """A whole table in memory. `rows` has its cells, by the number of their line."""

    def __init__(self, path: Path, progress: Progress) -> None:
        super().__init__(path)
        for _ in self.blocks(progress, MAX_LABEL_BYTES):
            pass  # a file past the limits is refused before memory is taken for it
        self.rows: dict[int, list[str]] = {}
        for block in self.blocks(progress):
            for number, text in block:
                if len(cells := [cell.strip() for cell in self.split(text)]) > self.width:
                    raise self.ragged_row(number, cells)
                self.rows[number] = cells + [""] * (self.width - len(cells))

    def take_header(self) -> None:
        """For a header that shows only beside the images: it is a row too many, or no picture."""
        self.header = self.rows.pop(self.first_number)

    def labels(self, choice: str, name_column: int | None = None) -> tuple[list[int], list[str]]:
        """Each row's label as a position in a list of class names, and that list."""
        rows = list(self.rows.values())
        others = columns_with_data(self, rows if self.width > 1 and len(rows) > 2 else [])
        columns = named_label(self, others, choice)
        others = [column for column in others if column != name_column]
        columns = columns or others
        cells = [[row[column] for column in columns] for row in rows]
        if not any(map(any, cells)):
            raise Unlabelled(f"{self.path} is unlabelled: it has no column of labels.")
        if len(columns) > 1 and not are_one_hot(values_of(cells[:200]), share=0.9):
            raise which_label(self, columns)
        if self.header and (unused := [self.header[at] for at in others if at not in columns]):
            self.notes.append(f"Columns left out: {some_of(unused)}.")
        labels = RowLabels(self, columns)
        labels.add(self.rows, cells)
        return labels.finish()
