"""Which columns of a table hold the label, and which the pixels."""

import re
from functools import lru_cache
from math import isqrt, nan, sqrt
from string import digits

import numpy as np

from ...arrays import Floats
from ...errors import CNeuralError
from ..choices import Ambiguous
from ..labels import NUMBER, are_one_hot
from ..limits import MAX_CLASSES
from ..parts import some_of
from ..pixel_range import square_side
from .csv_table import INDEX_NAME, LABEL_NAMES, Rows, Table, counts_up


@lru_cache(maxsize=1024)  # a file has few different cells, and looking up beats parsing
def value_of(cell: str) -> float:
    """The number in a cell, or NaN."""
    text = cell.strip().lower().replace(",", ".")
    return float(text) if NUMBER.fullmatch(text) else {"true": 1, "false": 0}.get(text, nan)


def values_of(rows: Rows) -> Floats:
    return np.array([np.fromiter(map(value_of, cells), np.float64) for cells in rows])


def columns_with_data(table: Table, rows: Rows) -> list[int]:
    """All but an index, which the header names, or else which starts `rows` and counts them."""
    if table.header:
        return [at for at, name in enumerate(table.header) if not INDEX_NAME.fullmatch(name)]
    has_index = rows and counts_up([row[0] for row in rows])
    return list(range(1 if has_index else 0, table.width))


def named_label(table: Table, with_data: list[int], choice: str) -> list[int]:
    """The column that the user chose for the label, or that the header calls so, if any."""
    names = [name.lower() for name in table.header]
    if not choice.strip():
        return [names.index(name) for name in LABEL_NAMES if name in names][:1]
    columns = {"first": min(with_data, default=0), "last": table.width - 1}
    columns |= {name: column for column, name in enumerate(names)}
    columns |= {str(column + 1): column for column in range(table.width)}
    if (column := columns.get(choice.strip().lower())) is None:
        problem = f"{table.path} has no column {choice!r} for the label."
        raise Ambiguous(problem, "label_column", ["first", "last"])
    return [column]


def which_label(table: Table, columns: list[int]) -> Ambiguous:
    options = [table.header[column] if table.header else str(column + 1) for column in columns]
    problem = f"{table.path}: the label could be in any of the columns {some_of(options)}."
    return Ambiguous(problem, "label_column", options)


def find_columns(table: Table, sample: Rows, choice: str) -> tuple[list[int], list[int]]:
    """The label's columns (several if one-hot, none if unlabelled), and the pixels' columns."""
    if not (sample := [cells for cells in sample if len(cells) == table.width]):
        raise table.ragged_row(table.first_number, table.first_rows[0])
    columns = columns_with_data(table, table.first_rows if square_side(table.width - 2) else [])
    label, values = named_label(table, columns, choice), values_of(sample)
    columns = [column for column in columns if column not in label]
    if not label and (count := _pixels_before_one_hot(values[:, columns])):
        return columns[count:], columns[:count]
    numbered = [at for at in columns if table.header and re.search(r"\d", table.header[at])]
    if square_side(len(numbered)):
        if len(label := label or sorted(set(columns) - set(numbered))) > 1:
            raise which_label(table, label)
        if len({table.header[column].rstrip(digits) for column in numbered}) == 1:
            # pixel2 comes before pixel10, even in a file whose columns were sorted as text.
            numbered.sort(key=lambda column: (len(table.header[column]), table.header[column]))
        return label, numbered
    if square_side(len(columns)):
        return label, columns
    if not label and square_side(len(columns) - 1):
        is_last = _label_is_last(table, values[:, columns])
        return (columns[-1:], columns[:-1]) if is_last else (columns[:1], columns[1:])
    raise CNeuralError(
        f"{table.path}: its {table.width} columns are not a label and the pixels of a square image."
    )


def _pixels_before_one_hot(values: Floats) -> int:
    width = values.shape[1]
    for side in range(isqrt(width), 1, -1):
        last = values[:, side**2 :]
        is_one_hot = last.shape[1] <= min(MAX_CLASSES, side**2) and are_one_hot(last, share=0.9)
        if is_one_hot and len(set(last.argmax(axis=1))) > 1:
            return side**2
    return 0


def _label_is_last(table: Table, values: Floats) -> bool:
    """A corner pixel takes much the same values as the pixels near it, and a label does not."""
    side = isqrt(values.shape[1] - 1)
    near = np.array([0, 1, side - 1, side])
    first, last = values.T[near], values.T[-1 - near]
    if (has_names := np.isnan([first[0], last[0]]).mean(axis=1) > 0.5).any():
        return not has_names[0]
    if len(set(last[0])) == 1 or (last[0] > np.floor(last[0])).any():
        return False
    # Among pixels of 0 and 1, a label of 0 and 1 is like any of them.
    is_clear = np.nanmax([first, last]) > 1 or len(set(first[0])) == 1
    if is_clear and _stands_out(first) != _stands_out(last):
        return _stands_out(last)
    problem = f"{table.path}: the labels could be in the first column or in the last."
    raise Ambiguous(problem, "label_column", ["first", "last"])


def _stands_out(columns: Floats) -> bool:
    """Whether the first column varies, and is unlike each of the rest by more than chance.

    The measure is the Kolmogorov-Smirnov distance, which runs from 0 to 1.
    """
    count = columns.shape[1]
    if columns[1:].max() <= 1 and (columns[0] > 1).mean() > 0.1:  # more classes than greys
        return len(set(columns[0])) > 1
    ranks = np.array([np.searchsorted(np.sort(each), columns.ravel()) for each in columns])
    distance = np.abs(ranks[1:] - ranks[0]).max(axis=1).min() / count
    return len(set(columns[0])) > 1 and bool(distance >= np.clip(1.9 / sqrt(count), 0.3, 0.6))
