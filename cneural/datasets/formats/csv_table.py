"""A CSV file as rows of cells, with its delimiter, title and header worked out from the first."""

import csv
import os
import re
from collections import Counter
from collections.abc import Iterator
from io import TextIOWrapper
from itertools import chain, islice, pairwise
from pathlib import Path
from typing import BinaryIO, cast

import numpy as np

from ...errors import CNeuralError
from ..files import foreign_file, is_picture, unpacked
from ..labels import MISSING, NUMBER
from ..limits import MAX_IMAGES, MAX_UNPACKED_BYTES
from ..progress import Progress, unwatched

MAX_LINES = 2 * MAX_IMAGES  # leaves room for a blank line after every row
MAX_LINE_LENGTH = 500_000  # room for the largest image at full precision
BLOCK_LENGTH = 100_000  # numpy holds the GIL while it parses a block
FIRST_LINES = 30
FEWEST_PIXELS = 4
LABEL_NAMES = ("label", "labels", "class", "target", "digit", "category", "character", "y")
INDEX_NAME = re.compile(r"|unnamed: \d+(\.\d+)?|index|(image|row)?[ _]?id", re.IGNORECASE)
# Spaces part only numbers and file names, since a label may hold spaces of its own.
SPACED = re.compile(r"\s*\S+( +[-+.]?\d\S*)+( +\S+)?\s*$|\S+\.\w{3,4} |\d+ \S+\.\w{3,4}\s*$")

Block = list[tuple[int, str]]  # lines, each with its number in the file
Rows = list[list[str]]


class Table:
    """Only the first lines are read until `blocks` is called, so it is quick to look at."""

    def __init__(self, path: Path) -> None:
        self.path = path
        lines = dict(islice(chain.from_iterable(_read_blocks(path)), FIRST_LINES))
        texts = list(lines.values())
        if len(texts) < 2 or texts[0].startswith(("<!", "<html", "<?", "version h")):
            raise foreign_file(path, "a table with an image or a label in each row")
        self.delimiter = _find_delimiter(texts[-5:])
        rows = [[cell.strip() for cell in self.split(text)] for text in texts]
        width = Counter(map(len, reversed(rows))).most_common(1)[0][0]
        start = next(index for index, cells in enumerate(rows) if not _is_title(cells, width))
        self.notes = [f"The text above the table in {path.name} was skipped."] if start else []
        first, *rest = rows[start:]
        self.header: list[str] = []
        self._header_text = ""
        if rest and _is_header(first, rest):
            self.header, self._header_text, start = first, texts[start], start + 1
            if len(first) == width - 1 and len({row[0] for row in rest}) == len(rest):
                self.header = ["", *first]  # R leaves out the name of its index column
        self.width = len(self.header) or width
        self.first_rows = rows[start:]
        self.first_number = list(lines)[start]

    def blocks(self, progress: Progress, max_bytes: int = MAX_UNPACKED_BYTES) -> Iterator[Block]:
        """The lines below the header, without the repeats of it that joining files leaves."""
        for block in _read_blocks(self.path, progress, max_bytes):
            yield [
                (number, text)
                for number, text in block
                if number >= self.first_number and text != self._header_text
            ]

    def split(self, line: str) -> list[str]:
        return _split(line, self.delimiter)

    def ragged_row(self, number: int, cells: list[str]) -> CNeuralError:
        return CNeuralError(
            f"{self.path}, row {number}: expected {self.width} values but found {len(cells)}."
        )


def count_numbers(cells: list[str]) -> int:
    return sum(count for cell, count in Counter(cells).items() if NUMBER.fullmatch(cell))


def counts_up(cells: list[str]) -> bool:
    are_whole = all(cell.isdecimal() and len(cell) < 10 for cell in cells)
    return are_whole and all(int(a) + 1 == int(b) for a, b in pairwise(cells))


def _read_blocks(
    path: Path, progress: Progress = unwatched, max_bytes: int = MAX_UNPACKED_BYTES
) -> Iterator[Block]:
    """The lines that are not blank, a few at a time."""
    count, file_size = 0, path.stat().st_size
    with unpacked(path) as stream, TextIOWrapper(cast(BinaryIO, stream), "utf-8-sig") as file:
        try:
            while text := file.read(BLOCK_LENGTH) + file.readline(MAX_LINE_LENGTH):
                lines = list(enumerate(text.removesuffix("\n").split("\n"), count + 1))
                count, last = lines[-1]
                if len(last) >= MAX_LINE_LENGTH:
                    raise CNeuralError(f"{path}, row {count}: it is too long to be one image.")
                if count > MAX_LINES or max(file_size, stream.tell()) > max_bytes:
                    raise CNeuralError(
                        f"{path} is too large: the limits for CSV are {MAX_IMAGES:,} rows "
                        f"and {max_bytes:,} bytes."
                    )
                yield [(number, line) for number, line in lines if line.strip(' \t,;|"')]
                progress(os.lseek(stream.fileno(), 0, os.SEEK_CUR) / file_size)  # gzipped or not
        except UnicodeDecodeError:
            advice = " If it is a table, save it as CSV UTF-8."
            raise foreign_file(path, "IDX, npy, npz, zip, tar or UTF-8 text", advice) from None


def _split(line: str, delimiter: str) -> list[str]:
    """The cells of a line, without any empty ones at its end."""
    try:
        cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
    except csv.Error:  # a cell of absurd length
        return [line]
    while len(cells) > 1 and not cells[-1].strip():
        cells.pop()
    return cells


def _find_delimiter(lines: list[str]) -> str:
    """The one that cuts a typical line most often; of near equals, such as ", ", the first."""
    candidates = "\t;,| " if SPACED.match(lines[-1]) else "\t;,|"
    cuts = {each: np.median([len(_split(line, each)) - 1 for line in lines]) for each in candidates}
    enough = max(1, max(cuts.values()) / 2)
    return next((delimiter for delimiter in candidates if cuts[delimiter] >= enough), ",")


def _is_title(cells: list[str], width: int) -> bool:
    """A short line of words. One of numbers is a broken row, and will get its message."""
    is_data = count_numbers(cells) >= min(FEWEST_PIXELS, len(cells)) or any(map(is_picture, cells))
    return width > 1 and 2 * len(cells) <= width + 1 and not is_data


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
