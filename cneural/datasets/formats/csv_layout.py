"""Working out from the first lines of a table its delimiter, its title and its header."""

import csv
import re
from collections import Counter
from contextlib import closing
from dataclasses import dataclass
from itertools import islice, pairwise
from pathlib import Path

from ...errors import CNeuralError
from ..files import foreign_file, is_picture
from ..labels import MISSING, NUMBER
from ..progress import unwatched
from .csv_lines import read_lines

LABEL_NAMES = ("label", "labels", "class", "target", "digit", "category", "character", "y")
INDEX_NAME = re.compile(r"|unnamed: \d+(\.\d+)?|index|(image|row)?[ _]?id", re.IGNORECASE)
# Spaces part only numbers and file names, since a label may hold spaces of its own.
SPACED = re.compile(r"\s*\S+( +[-+.]?\d\S*)+( +\S+)?\s*$|\S+\.\w{3,4} |\d+ \S+\.\w{3,4}\s*$")
FEWEST_PIXELS = 4
LAYOUT_LINES = 30

Rows = list[list[str]]


@dataclass(frozen=True)
class Layout:
    path: Path
    delimiter: str
    width: int
    header: list[str]  # empty if there is none
    first_row: int  # the number of the first line below the title and header
    rows: Rows  # the first few
    notes: list[str]

    def ragged_row(self, number: int, found: int) -> CNeuralError:
        return CNeuralError(
            f"{self.path}, row {number}: expected {self.width} values but found {found}."
        )


def find_layout(path: Path) -> Layout:
    with closing(read_lines(path, 1, unwatched)) as lines:
        first = dict(islice(lines, LAYOUT_LINES))
    if len(first) < 2 or next(iter(first.values())).startswith(("<!", "<html", "<?", "version h")):
        raise foreign_file(path, "a table with an image or a label in each row")
    delimiter = _find_delimiter(list(first.values())[-5:])
    rows = [[cell.strip() for cell in split(text, delimiter)] or [""] for text in first.values()]
    width = Counter(map(len, reversed(rows))).most_common(1)[0][0]
    start = next(index for index, cells in enumerate(rows) if not _is_title(cells, width))
    notes = [f"The text above the table in {path.name} was skipped."] if start else []
    header: list[str] = []
    if start + 1 < len(rows) and _is_header(rows[start], rows[start + 1 :]):
        header, start = rows[start], start + 1
        if len(header) == width - 1 and len({row[0] for row in rows[start:]}) == len(rows[start:]):
            header = ["", *header]  # R leaves out the name of its index column
    number = list(first)[start]
    return Layout(path, delimiter, len(header) or width, header, number, rows[start:], notes)


def split(line: str, delimiter: str) -> list[str]:
    """The cells of a line, without any empty ones at its end."""
    try:
        cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
    except csv.Error:  # a cell of absurd length
        return [line]
    while cells and not cells[-1].strip():
        cells.pop()
    return cells


def count_numbers(cells: list[str]) -> int:
    return sum(count for cell, count in Counter(cells).items() if NUMBER.fullmatch(cell))


def counts_up(cells: list[str]) -> bool:
    are_whole = all(cell.isdecimal() and len(cell) < 10 for cell in cells)
    return are_whole and all(int(a) + 1 == int(b) for a, b in pairwise(cells))


def _find_delimiter(lines: list[str]) -> str:
    """The one that cuts a typical line most often; of near equals, such as ", ", the first."""
    candidates = "\t;,| " if SPACED.match(lines[-1]) else "\t;,|"
    cuts = {
        delimiter: sorted(len(split(line, delimiter)) - 1 for line in lines)[len(lines) // 2]
        for delimiter in candidates
    }
    enough = max(1, max(cuts.values()) / 2)
    return next((delimiter for delimiter in candidates if cuts[delimiter] >= enough), ",")


def _is_title(cells: list[str], width: int) -> bool:
    """A short line of words. One of numbers is a broken row, and will get its message."""
    is_data = count_numbers(cells) >= min(FEWEST_PIXELS, len(cells)) or any(map(is_picture, cells))
    return 2 * len(cells) <= width + (width > 1) and len(cells) < width and not is_data


def _is_header(first: list[str], rest: Rows) -> bool:
    words = [cell.lower() for cell in first if not NUMBER.fullmatch(cell)]
    numbers = [cell for cell in first if NUMBER.fullmatch(cell)]
    if any(map(is_picture, first)):
        return False
    if len(numbers) > 2 or (numbers == ["0", "1"] and any(map(is_picture, rest[0]))):
        # pandas numbers the columns that have no name: 0, 1, 2 and so on.
        are_known = all(word in LABEL_NAMES or INDEX_NAME.fullmatch(word) for word in words)
        is_past_white = counts_up(numbers[1:]) and int(numbers[-1]) > 255
        return is_past_white or (are_known and numbers[0] in ("0", "1") and counts_up(numbers))
    if len(first) > FEWEST_PIXELS:
        return 2 * sum(not MISSING.fullmatch(word) for word in words) > len(first)
    if {*words} & {*LABEL_NAMES[:-1]} or (len(first) > 1 and INDEX_NAME.fullmatch(first[0])):
        return first not in rest  # the last of those names, y, may well be a class
    return not numbers and all(count_numbers(row[:1]) or any(map(is_picture, row)) for row in rest)
