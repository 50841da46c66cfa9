"""Which columns of a table hold the label, and which the pixels."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import islice
from math import isqrt, nan, sqrt
from pathlib import Path
from string import digits

import numpy as np
from numpy.typing import NDArray

from ...errors import CNeuralError
from ..choices import Ambiguous
from ..labels import NUMBER, check_class_count, class_name, find_slip
from ..limits import MAX_CLASSES
from ..parts import some_of
from ..pixel_range import square_side
from .csv_layout import INDEX_NAME, LABEL_NAMES, Layout, Rows, counts_up

ONE_HOT_PREFIX = re.compile(rf"^({'|'.join(LABEL_NAMES)})(_|(?=\d))", re.IGNORECASE)


def named_label(layout: Layout, label_column: str) -> int | None:
    """The column that the user chose for the label, or else the one that the header calls so."""
    names = [name.lower() for name in layout.header]
    if not (choice := label_column.strip().lower()):
        return next((names.index(name) for name in LABEL_NAMES if name in names), None)
    columns = {name: column for column, name in enumerate(names)}
    columns |= {str(column + 1): column for column in range(layout.width)}
    others = [column for column in range(layout.width) if not (names and _is_index(names[column]))]
    columns = {"first": min(others, default=0), "last": layout.width - 1} | columns
    if choice not in columns:
        problem = f"{layout.path} has no column {label_column!r} for the label."
        raise Ambiguous(problem, "label_column", ["first", "last"])
    return columns[choice]


def find_columns(layout: Layout, sample: Rows, label_column: str) -> tuple[list[int], list[int]]:
    """The label's columns (several if one-hot, none if unlabelled), and the pixels' columns."""
    names, label = layout.header, named_label(layout, label_column)
    columns = [column for column in range(layout.width) if column != label]
    if names:
        columns = [column for column in columns if not _is_index(names[column])]
    elif square_side(layout.width - 2) and counts_up([row[0] for row in layout.rows]):
        del columns[0]  # an index
    if label is None and (side := _side_before_one_hot(columns, sample)):
        return columns[side**2 :], columns[: side**2]
    numbered = [column for column in columns if names and re.search(r"\d", names[column])]
    if square_side(len(numbered)):
        others = sorted(set(columns) - set(numbered)) if label is None else [label]
        if len(others) > 1:
            options = [names[column] for column in others]
            problem = f"{layout.path}: the label could be in any of {some_of(options)}."
            raise Ambiguous(problem, "label_column", options)
        return others, _in_order_of_name(numbered, names)
    if square_side(len(columns)):
        return [] if label is None else [label], columns
    if label is None and square_side(len(columns) - 1):
        is_last = _label_is_last(layout.path, columns, sample)
        return (columns[-1:], columns[:-1]) if is_last else (columns[:1], columns[1:])
    raise CNeuralError(
        f"{layout.path}: its {layout.width} columns are not a label and the pixels of a square "
        "image."
    )


def _is_index(name: str) -> bool:
    return bool(INDEX_NAME.fullmatch(name))


def are_one_hot(rows: Rows) -> bool:
    """Nearly all will do, so that a broken row is named later."""
    hot = [_hot_position(cells) for cells in rows]
    return bool(rows) and len(rows[0]) > 1 and hot.count(None) <= len(hot) // 10


def _hot_position(cells: list[str]) -> int | None:
    values = list(map(_number, cells))
    return values.index(1) if 1 in values and values.count(0) == len(values) - 1 else None


@lru_cache(maxsize=512)
def _number(cell: str) -> float:
    text = cell.strip().lower().replace(",", ".")
    return float(text) if NUMBER.fullmatch(text) else {"true": 1, "false": 0}.get(text, nan)


def _side_before_one_hot(columns: list[int], sample: Rows) -> int | None:
    for side in range(isqrt(max(0, len(columns) - 2)), 1, -1):
        last = columns[side**2 :]
        if len(last) > min(MAX_CLASSES, side**2):
            break
        tails = ([cells[column] for column in last] for cells in sample)
        if any(_hot_position(tail) is not None for tail in islice(tails, 2)):
            all_tails = [[cells[column] for column in last] for cells in sample]
            if are_one_hot(all_tails) and len(set(map(_hot_position, all_tails)) - {None}) > 1:
                return side
    return None


def _label_is_last(path: Path, columns: list[int], sample: Rows) -> bool:
    """A corner pixel takes much the same values as the pixels near it, and a label does not."""
    side = isqrt(len(columns) - 1)
    first, last = (
        np.array([[_number(cells[end[at]]) for cells in sample] for at in (0, 1, side - 1, side)])
        for end in (columns, columns[::-1])
    )
    if np.isnan(first[0]).mean() > 0.5 or np.isnan(last[0]).mean() > 0.5:  # names
        return bool(np.isnan(first[0]).mean() <= 0.5)
    values = last[0, np.isfinite(last[0])]
    if len(set(values)) < 2 or (values != np.rint(values)).any():
        return False
    if len(set(first[0])) == 1 and len(set(values)) > max(10, 0.8 * len(sample)):
        return False  # a single class, which will get its message
    if not _stands_out(first) and _stands_out(last):
        is_clear = len(set(first[0])) == 1 or values.max() > 1 or np.nanmax(first) > 1
        if is_clear:  # among pixels of 0 and 1, a label of 0 and 1 is like any of them
            return True
    elif _stands_out(first) and not _stands_out(last) and np.nanmax([first, last]) > 1:
        return False
    problem = f"{path}: the labels could be in the first column or in the last."
    raise Ambiguous(problem, "label_column", ["first", "last"])


def _stands_out(columns: NDArray[np.float64]) -> bool:
    """Whether the first column varies, and is unlike each of the rest by more than chance.

    The measure is the Kolmogorov-Smirnov distance, which runs from 0 to 1.
    """
    count = columns.shape[1]
    if columns[1:].max() <= 1 and (columns[0] > 1).mean() > 0.1:  # more classes than greys
        return len(set(columns[0])) > 1
    ranks = np.array([np.searchsorted(np.sort(each), columns.ravel()) for each in columns])
    distance = np.abs(ranks[1:] - ranks[0]).max(axis=1).min() / count
    return len(set(columns[0])) > 1 and bool(distance >= np.clip(1.9 / sqrt(count), 0.3, 0.6))


def _in_order_of_name(columns: list[int], names: list[str]) -> list[int]:
    """pixel2 before pixel10, even in a file whose columns were sorted as text."""
    if len({names[column].rstrip(digits) for column in columns}) > 1:
        return columns
    return sorted(columns, key=lambda column: (len(names[column]), names[column]))


class RowLabels:
    """The labels of the rows read so far."""

    def __init__(self, path: Path, header: list[str], columns: list[int]) -> None:
        self._path = path
        names = [ONE_HOT_PREFIX.sub("", header[column]) for column in columns if header]
        stems = {name.rstrip(digits) for name in header if name}
        are_classes = len(stems) > 1  # and not just numbered on from the pixels
        self._hot_names = names if are_classes else list(map(str, range(len(columns))))
        self._labels: list[int] = []
        self._classes: dict[str, int] = {}  # name to position, in order of appearance
        self._first_rows: dict[str, int] = {}

    def add(self, number: int, cells: Sequence[str]) -> None:
        label = cells[0]
        if len(cells) > 1:
            if (hot := _hot_position(list(cells))) is None:
                raise CNeuralError(f"{self._path}, row {number}: its label is not one-hot.")
            label = self._hot_names[hot]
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
