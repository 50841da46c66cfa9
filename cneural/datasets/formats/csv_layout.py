"""Working out from the first lines of a CSV file its delimiter, title and header."""

import csv
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from ...errors import CNeuralError
from ..files import foreign_file
from ..labels import MISSING, NUMBER
from ..parts import some_of
from .csv_columns import INDEX_NAME, LABEL_NAMES, counts_up, find_columns
from .csv_lines import Line

DELIMITERS = "\t;,| "  # in order of preference
FEWEST_PIXELS = 4
LAYOUT_LINES = 30


@dataclass(frozen=True)
class Layout:
    delimiter: str
    first_row: int  # the number of the first line that holds an image
    header: list[str]  # empty if there is none
    width: int
    label: list[int]  # one column, several if one-hot, or none
    pixels: list[int]
    unused: list[int]
    side: int
    notes: list[str]


def split(line: str, delimiter: str) -> list[str]:
    """The cells of a line, without any empty ones at its end."""
    try:
        cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
    except csv.Error:  # a cell of absurd length
        return [line]
    while cells and not cells[-1].strip():
        cells.pop()
    return cells


def find_layout(path: Path, lines: list[Line], sample: list[str]) -> Layout:
    """`lines` are the first few that are not blank, and `sample` is from all over the file."""
    delimiter = _find_delimiter(lines)
    rows = [[cell.strip() for cell in split(text, delimiter)] for _, text in lines]
    start, width = _find_images(path, rows)
    header, titles = [], rows[:start]
    if (index := _find_header(rows[:start], width)) is not None:
        header, titles, start = rows[index], rows[:index], index + 1
    for (number, text), cells in zip(lines, titles, strict=False):
        if delimiter in text and _is_broken_row(cells, width):
            raise CNeuralError(f"{path}, row {number}: most of its values are missing or NaN.")

    first_cells = [cells[0] for cells in rows[start:] if cells]
    if len(header) == width - 1 and len(set(first_cells)) == len(first_cells):
        header = ["", *header]  # R leaves out the name of its index column
    if header and len(header) != width:
        raise ragged_row(path, lines[start][0], len(rows[start]), len(header))
    spread = [split(text, delimiter) for text in sample]
    usable = [cells for cells in spread if len(cells) == width and cells not in rows[:start]]
    usable = usable or [cells for cells in rows[start:] if len(cells) == width]
    label, pixels, side = find_columns(path, header, first_cells, usable)

    notes = [f"The text above the table in {path.name} was skipped."] if titles else []
    if unused := sorted(set(range(width)) - {*label, *pixels}):
        names = [header[column] if header and header[column] else "the index" for column in unused]
        notes.append(f"Columns left out: {some_of(names)}.")
    return Layout(delimiter, lines[start][0], header, width, label, pixels, unused, side, notes)


def ragged_row(path: Path, number: int, found: int, expected: int) -> CNeuralError:
    return CNeuralError(f"{path}, row {number}: expected {expected} values but found {found}.")


def _count_numbers(cells: list[str]) -> int:
    return sum(count for cell, count in Counter(cells).items() if NUMBER.fullmatch(cell.strip()))


def _find_delimiter(lines: list[Line]) -> str:
    """The one that cuts the lines into most numbers; of near equals, such as ", ", the first."""
    scores = {
        delimiter: sum(_count_numbers(split(text, delimiter)) for _, text in lines[-5:])
        for delimiter in DELIMITERS
    }
    return next(each for each in DELIMITERS if 2 * scores[each] >= max(scores.values()))


def _find_images(path: Path, rows: list[list[str]]) -> tuple[int, int]:
    """Which row is the first with an image, and how many cells such rows have."""
    counts = list(map(_count_numbers, rows))
    enough = max(FEWEST_PIXELS, max(counts, default=0) // 4 + 1)
    images = [index for index, count in enumerate(counts) if count >= enough]
    if not images:
        raise foreign_file(path, "a table with an image in each row")
    if len(images) > 1 and _is_numbered_header(rows[images[0]]):
        del images[0]
    return images[0], Counter(len(rows[index]) for index in images).most_common(1)[0][0]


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
    if counts_up(numbers[1:]) and int(numbers[-1]) > 255:  # more than any pixel
        return True
    names = [cell.lower() for cell in cells if not NUMBER.fullmatch(cell)]
    are_known = all(name in LABEL_NAMES or INDEX_NAME.fullmatch(name) for name in names)
    return are_known and numbers[0] in ("0", "1") and counts_up(numbers)


def _is_broken_row(cells: list[str], width: int) -> bool:
    """Whether a line above the table is an image that has lost its values, and so no title."""
    numbers = _count_numbers(cells)
    return (
        len(cells) == width or numbers == len(cells) or numbers == len(cells) - 1 >= FEWEST_PIXELS
    )
