"""Working out from the first lines of a CSV file where its labels and pixels are."""

import csv
import re
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from string import digits

from ..errors import CNeuralError
from .csv_lines import Line
from .files import Unlabelled, foreign_file
from .greys import square_side
from .labels import MISSING, NUMBER
from .parts import some_of

DELIMITERS = "\t;,| "  # a comma may also be a decimal mark, so it is not tried first
FEWEST_PIXELS = 4
LABEL_NAMES = ("label", "labels", "class", "target", "digit", "category", "character", "y")
INDEX_NAME = re.compile(r"|unnamed: \d+(\.\d+)?|index|(image|row)?[ _]?id")


@dataclass(frozen=True)
class Layout:
    delimiter: str
    first_row: int  # the number of the first line that holds an image
    header: list[str]  # empty if there is none
    width: int
    label: int
    pixels: list[int]
    unused: list[int]
    side: int
    notes: list[str]

    @property
    def label_is_named(self) -> bool:
        return bool(self.header) and self.header[self.label].lower() in LABEL_NAMES


def split(line: str, delimiter: str) -> list[str]:
    """The cells of a line, without any empty ones at its end."""
    try:
        cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
    except csv.Error:  # a cell of absurd length
        return [line]
    while cells and not cells[-1].strip():
        cells.pop()
    return cells


def find_layout(path: Path, lines: list[Line]) -> Layout:
    """`lines` are the first few that are not blank."""
    start, delimiter = _find_numbers(path, lines)
    rows = [[cell.strip() for cell in split(text, delimiter)] for _, text in lines]
    if _is_numbered_header(rows[start]) and start + 1 < len(rows):
        start += 1
    width = Counter(map(len, rows[start:])).most_common(1)[0][0]
    header_index = _find_header(rows[:start], width)
    if header_index is None:
        header, titles = [], rows[:start]
    else:
        header, titles, start = rows[header_index], rows[:header_index], header_index + 1
    for (number, text), cells in zip(lines, titles, strict=False):
        if len(cells) == width or (delimiter in text and all(map(NUMBER.fullmatch, cells))):
            raise CNeuralError(f"{path}, row {number}: most of its values are missing or NaN.")
    if len(header) == width - 1:
        header = ["", *header]  # R leaves out the name of its index column
    if header and len(header) != width:
        raise ragged_row(path, lines[start][0], len(rows[start]), len(header))
    label, pixels, side = _find_columns(path, header, width, rows[start:])
    notes = [f"The text above the table in {path.name} was skipped."] if titles else []
    if unused := sorted(set(range(width)) - {label, *pixels}):
        names = [header[column] if header and header[column] else "the index" for column in unused]
        notes.append(f"Columns left out: {some_of(names)}.")
    return Layout(delimiter, lines[start][0], header, width, label, pixels, unused, side, notes)


def ragged_row(path: Path, number: int, found: int, expected: int) -> CNeuralError:
    return CNeuralError(f"{path}, row {number}: expected {expected} values but found {found}.")


def _find_numbers(path: Path, lines: list[Line]) -> tuple[int, str]:
    """Which line is the first to be mostly numbers, and what separates them."""
    for index, (_, text) in enumerate(lines):
        for delimiter in DELIMITERS:
            cells = split(text, delimiter)
            numbers = sum(bool(NUMBER.fullmatch(cell.strip())) for cell in cells)
            if numbers >= FEWEST_PIXELS and numbers > len(cells) / 2:
                return index, delimiter
    raise foreign_file(path, "a table with an image in each row")


def _find_header(rows: list[list[str]], width: int) -> int | None:
    """A title has a few cells, but a header has about one for each column."""
    fewest = max(width // 2 + 1, FEWEST_PIXELS)
    wide = [
        index
        for index, cells in enumerate(rows)
        if sum(not MISSING.fullmatch(cell) for cell in cells) >= fewest
    ]
    return min(wide, key=lambda index: abs(len(rows[index]) - width), default=None)


def _is_numbered_header(cells: list[str]) -> bool:
    """pandas numbers the columns that have no name: 0, 1, 2 and so on."""
    numbers = [cell for cell in cells if NUMBER.fullmatch(cell)]
    if _counts_up(numbers[1:]) and int(numbers[-1]) > 255:  # more than any pixel
        return True
    names = [cell.lower() for cell in cells if not NUMBER.fullmatch(cell)]
    are_known = all(name in LABEL_NAMES or INDEX_NAME.fullmatch(name) for name in names)
    return are_known and numbers[0] in ("0", "1") and _counts_up(numbers)


def _counts_up(cells: list[str]) -> bool:
    are_whole = all(cell.isdecimal() and len(cell) < 10 for cell in cells)
    return are_whole and all(int(a) + 1 == int(b) for a, b in pairwise(cells))


def _find_columns(
    path: Path, header: list[str], width: int, rows: list[list[str]]
) -> tuple[int, list[int], int]:
    """The label's column, the pixels' columns, and the side of the square that they fill."""
    names = [name.lower() for name in header]
    columns = list(range(width))
    if names:
        columns = [column for column in columns if not INDEX_NAME.fullmatch(names[column])]
    elif square_side(width - 2) and _counts_up([row[0] for row in rows if row]):
        del columns[0]  # an index
    label = next((names.index(name) for name in LABEL_NAMES if name in names), None)
    numbered = [column for column in columns if names and re.search(r"\d", names[column])]
    if square_side(len(numbered)):
        pixels = _in_order_of_name(numbered, names)
        others = sorted(set(columns) - set(numbered))
    else:
        others = [label] if label is not None else [] if square_side(len(columns)) else columns[:1]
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
