"""Which column of a table holds the label, and which the pixels."""

import re
from itertools import pairwise
from pathlib import Path
from string import digits

from ...errors import CNeuralError
from ..files import Unlabelled
from ..greys import square_side
from ..parts import some_of

LABEL_NAMES = ("label", "labels", "class", "target", "digit", "category", "character", "y")
INDEX_NAME = re.compile(r"|unnamed: \d+(\.\d+)?|index|(image|row)?[ _]?id")


def find_columns(
    path: Path, header: list[str], width: int, first_cells: list[str]
) -> tuple[int, list[int], int]:
    """The label's column, the pixels' columns, and the side of the square that they fill."""
    names = [name.lower() for name in header]
    columns = list(range(width))
    if names:
        columns = [column for column in columns if not INDEX_NAME.fullmatch(names[column])]
    elif square_side(width - 2) and counts_up(first_cells):
        del columns[0]  # an index
    label = next((names.index(name) for name in LABEL_NAMES if name in names), None)
    numbered = [column for column in columns if names and re.search(r"\d", names[column])]
    if square_side(len(numbered)):
        pixels = _in_order_of_name(numbered, names)
        others = sorted(set(columns) - set(numbered))
    else:
        others = [] if square_side(len(columns)) else columns[:1]
        if label is not None:
            others = [label]
        pixels = [column for column in columns if column not in others]
    side = square_side(len(pixels))
    if side is None:
        raise CNeuralError(
            f"{path}: its {width} columns are not a label and the pixels of a square image."
        )
    if not others:
        raise Unlabelled(
            f"{path} is unlabelled: its rows hold {side} x {side} pixels and no label. "
            "Choose the file that has labels."
        )
    if label is None and len(others) > 1:
        raise CNeuralError(
            f"{path}: the label could be in any of {some_of([header[c] for c in others])}. "
            "Name its column 'label'."
        )
    return others[0] if label is None else label, pixels, side


def _in_order_of_name(columns: list[int], names: list[str]) -> list[int]:
    """pixel2 before pixel10, even in a file whose columns were sorted as text."""
    if len({names[column].rstrip(digits) for column in columns}) > 1:
        return columns
    return sorted(columns, key=lambda column: (len(names[column]), names[column]))


def counts_up(cells: list[str]) -> bool:
    are_whole = all(cell.isdecimal() and len(cell) < 10 for cell in cells)
    return are_whole and all(int(a) + 1 == int(b) for a, b in pairwise(cells))
