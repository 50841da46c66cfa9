"""Which column of a table holds the label, and which the pixels."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import islice, pairwise
from math import isqrt, nan, sqrt
from pathlib import Path
from string import digits

import numpy as np
from numpy.typing import NDArray

from ...errors import CNeuralError
from ..labels import NUMBER, check_class_count, class_name, find_slip
from ..limits import MAX_CLASSES
from ..parts import some_of
from ..pixel_range import square_side
from ..version_1 import may_depart

LABEL_NAMES = ("label", "labels", "class", "target", "digit", "category", "character", "y")
INDEX_NAME = re.compile(r"|unnamed: \d+(\.\d+)?|index|(image|row)?[ _]?id")
ONE_HOT_PREFIX = re.compile(rf"^({'|'.join(LABEL_NAMES)})(_|(?=\d))", re.IGNORECASE)

Sample = list[list[str]]  # some rows, all of the table's width


def find_columns(
    path: Path, header: list[str], first_cells: list[str], sample: Sample
) -> tuple[list[int], list[int], int]:
    """The label's columns, the pixels' columns, and the side of the square that they fill."""
    names = [name.lower() for name in header]
    columns = list(range(width := len(sample[0])))
    if names:
        columns = [column for column in columns if not INDEX_NAME.fullmatch(names[column])]
    elif square_side(width - 2) and counts_up(first_cells):
        del columns[0]  # an index
    label = next((names.index(name) for name in LABEL_NAMES if name in names), None)
    if label is None and (side := _side_before_one_hot(columns, sample)) and may_depart():
        return columns[side**2 :], columns[: side**2], side
    numbered = [column for column in columns if names and re.search(r"\d", names[column])]
    if square_side(len(numbered)):
        pixels = _in_order_of_name(numbered, names)
        others = sorted(set(columns) - set(numbered))
    else:
        others = [] if square_side(len(columns)) else columns[:1]
        if label is not None:
            others = [label]
        elif _label_is_last(path, columns, sample):
            others = columns[-1:]
        pixels = [column for column in columns if column not in others]
    side = square_side(len(pixels))
    if side is None:
        raise CNeuralError(
            f"{path}: its {width} columns are not a label and the pixels of a square image."
        )
    if label is None and len(others) > 1:
        raise CNeuralError(
            f"{path}: the label could be in any of {some_of([header[c] for c in others])}. "
            "Name its column 'label'."
        )
    return others if label is None or not others else [label], pixels, side


def are_one_hot(rows: Sample) -> bool:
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


def _side_before_one_hot(columns: list[int], sample: Sample) -> int | None:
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


def _label_is_last(path: Path, columns: list[int], sample: Sample) -> bool:
    """A corner pixel takes much the same values as the pixels near it, and a label does not."""
    if not (side := square_side(len(columns) - 1)):
        return False
    first, last = (
        np.array([[_number(cells[end[at]]) for cells in sample] for at in (0, 1, side - 1, side)])
        for end in (columns, columns[::-1])
    )
    if np.isnan(first[0]).mean() > 0.5 or np.isnan(last[0]).mean() > 0.5:  # names
        return bool(np.isnan(first[0]).mean() <= 0.5)
    classes = np.unique(last[0, np.isfinite(last[0])])
    if not 1 < len(classes) <= 0.8 * len(sample) or (classes != np.rint(classes)).any():
        return False
    odd_first, odd_last = _oddness(first), _oddness(last)
    if odd_last > 0.5 and len(set(first[0])) == 1:  # a label would vary
        odd_first = 0
    if odd_last <= max(min(odd_first, 0.75), 0.15, 0.9 / sqrt(len(sample))) or not may_depart():
        return False
    if odd_last < 2 * odd_first:
        raise CNeuralError(
            f"{path}: the labels could be in the first column or in the last. "
            "Add a header that names their column 'label'."
        )
    return True


def _oddness(columns: NDArray[np.float64]) -> float:
    """From 0 to 1: the Kolmogorov-Smirnov distance from the first to the likest of the rest."""
    shares = np.array([np.searchsorted(np.sort(each), columns.ravel()) for each in columns])
    return float(np.abs(shares[1:] - shares[0]).max(axis=1).min() / columns.shape[1])


def _in_order_of_name(columns: list[int], names: list[str]) -> list[int]:
    """pixel2 before pixel10, even in a file whose columns were sorted as text."""
    if len({names[column].rstrip(digits) for column in columns}) > 1:
        return columns
    return sorted(columns, key=lambda column: (len(names[column]), names[column]))


def counts_up(cells: list[str]) -> bool:
    are_whole = all(cell.isdecimal() and len(cell) < 10 for cell in cells)
    return are_whole and all(int(a) + 1 == int(b) for a, b in pairwise(cells))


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
