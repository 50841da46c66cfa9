"""A table of labels, alone or beside the names of pictures."""

import re
from dataclasses import replace
from pathlib import Path
from typing import Literal

import numpy as np

from ...errors import CNeuralError
from ..choices import Ambiguous
from ..files import Unlabelled, is_picture
from ..limits import MAX_LABEL_BYTES
from ..naming import LABEL_WORD
from ..parts import some_of
from ..progress import Progress
from ..stored import StoredArray, in_memory
from .csv_columns import RowLabels, are_one_hot, find_columns, named_label
from .csv_layout import FEWEST_PIXELS, INDEX_NAME, count_numbers, counts_up, find_layout, split
from .csv_lines import measure, read_lines

MAX_COLUMNS = 12  # a wider table is one of pixels, unless it is one-hot
CLASS_NAME = re.compile(r"(label|class|category|target)[ _]?(id|name)", re.IGNORECASE)


def table_content(path: Path, label_column: str) -> Literal["images", "labels", "both"]:
    layout = find_layout(path)
    rows = [row for row in layout.rows if len(row) == layout.width]
    if max(map(count_numbers, layout.rows)) < FEWEST_PIXELS:
        return "labels"
    is_one_hot = are_one_hot(rows) or are_one_hot([row[1:] for row in rows])
    if is_one_hot and LABEL_WORD.search(path.name.lower()):
        return "labels"
    try:
        return "both" if not rows or find_columns(layout, rows, label_column)[0] else "images"
    except Ambiguous:
        return "both"  # its first lines may be too few to tell how
    except CNeuralError:
        is_list = is_one_hot or layout.width <= MAX_COLUMNS or any(map(is_picture, rows[0]))
        return "labels" if is_list else "both"  # broken, and it will get its message


def read_csv_labels(
    path: Path, images: StoredArray, label_column: str, progress: Progress
) -> StoredArray:
    table = LabelTable(path, progress)
    first, *rest = table.rows.values()
    if len(rest) == images.shape[0] and not table.layout.header:
        # pandas calls a column 0. Only a header on the images tells that from one label too many.
        is_numbered = first == ["0"] and images.had_header
        if is_numbered or not (count_numbers(first[-1:]) or first in rest):
            table.take_header()
    labels, class_names = table.labels(label_column)
    return in_memory(path, np.array(class_names)[labels], table.layout.notes)


class LabelTable:
    """A whole table in memory. `rows` has its cells, by the number of their line."""

    def __init__(self, path: Path, progress: Progress) -> None:
        _, line_count, _ = measure(path, progress, MAX_LABEL_BYTES)
        self.layout = layout = find_layout(path)
        self.rows: dict[int, list[str]] = {}
        for number, text in read_lines(path, line_count, progress):
            if number >= layout.first_row:
                cells = [cell.strip() for cell in split(text, layout.delimiter)]
                if len(cells) > layout.width:
                    raise layout.ragged_row(number, len(cells))
                self.rows[number] = cells + [""] * (layout.width - len(cells))

    def take_header(self) -> None:
        self.layout = replace(self.layout, header=self.rows.pop(self.layout.first_row))

    def labels(self, choice: str, name_column: int | None = None) -> tuple[list[int], list[str]]:
        """Each row's label as a position in a list of class names, and that list."""
        path, header, rows = self.layout.path, self.layout.header, list(self.rows.values())
        others = [c for c in range(self.layout.width) if c != name_column and not self._is_index(c)]
        if (named := named_label(self.layout, choice)) is not None:
            columns = [named]
        else:
            columns = [c for c in others if header and CLASS_NAME.fullmatch(header[c])][
                :1
            ] or others
        if not any(row[column] for row in rows for column in columns):
            raise Unlabelled(f"{path} is unlabelled: it has no column of labels.")
        if len(columns) > 1 and not are_one_hot([[row[c] for c in columns] for row in rows[:200]]):
            options = [header[column] if header else str(column + 1) for column in columns]
            problem = f"{path}: the label could be in any of the columns {some_of(options)}."
            raise Ambiguous(problem, "label_column", options)
        if header and (unused := [header[c] for c in others if c not in columns]):
            self.layout.notes.append(f"Columns left out: {some_of(unused)}.")
        labels = RowLabels(path, header, columns)
        for number, row in self.rows.items():
            labels.add(number, [row[column] for column in columns])
        return labels.finish()

    def _is_index(self, column: int) -> bool:
        if self.layout.header:
            return bool(INDEX_NAME.fullmatch(self.layout.header[column]))
        cells = [row[column] for row in self.rows.values()]
        return self.layout.width > 1 and len(cells) > 2 and counts_up(cells)
