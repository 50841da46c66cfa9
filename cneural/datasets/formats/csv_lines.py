"""The lines of a CSV file, within the limits."""

import re
from collections.abc import Generator, Iterable, Iterator
from functools import partial
from io import TextIOWrapper
from pathlib import Path
from typing import BinaryIO, cast

import numpy as np

from ...errors import CNeuralError
from ..files import foreign_file, unpacked
from ..limits import MAX_CSV_BYTES, MAX_IMAGES
from ..progress import PIECE_BYTES, Progress

MAX_LINES = 2 * MAX_IMAGES  # leaves room for a blank line after every row
MAX_LINE_LENGTH = 500_000  # room for the largest image at full precision
BLOCK_LENGTH = 100_000  # numpy holds the GIL while it parses a block
BLANK = re.compile(r'[\s,;|"]*')

Line = tuple[int, str]  # with its number in the file


def measure(path: Path, progress: Progress) -> tuple[int, int]:
    """Count bytes and lines in a quick first pass, so that a file too large is never parsed."""
    size, line_count = 0, 1
    with unpacked(path) as stream:
        while piece := stream.read(PIECE_BYTES):
            codes = np.frombuffer(piece, np.uint8)
            ends = codes == ord("\n")
            if b"\r" in piece:  # ends a line too, unless a \n follows
                ends |= (codes == ord("\r")) & ~np.append(ends[1:], False)
            size += len(piece)
            line_count += int(np.count_nonzero(ends))
            if size > MAX_CSV_BYTES or line_count > MAX_LINES:
                raise CNeuralError(
                    f"{path} is too large: the limits for CSV are {MAX_IMAGES:,} rows "
                    f"and {MAX_CSV_BYTES:,} bytes."
                )
            progress(0)
    return size, line_count


def read_lines(path: Path, line_count: int, progress: Progress) -> Generator[Line, None, None]:
    """The lines that are not blank."""
    with unpacked(path) as stream, TextIOWrapper(cast(BinaryIO, stream), "utf-8-sig") as text:
        try:
            for number, line in enumerate(iter(partial(text.readline, MAX_LINE_LENGTH), ""), 1):
                if len(line) == MAX_LINE_LENGTH:
                    raise CNeuralError(f"{path}, row {number}: it is too long to be one image.")
                if number % 16 == 0:
                    progress(number / line_count)
                if not BLANK.fullmatch(line):
                    yield number, line
        except UnicodeDecodeError:
            raise foreign_file(
                path, "IDX, npz or UTF-8 text", " From a spreadsheet, save it as CSV UTF-8."
            ) from None


def blocks(lines: Iterable[Line]) -> Iterator[list[Line]]:
    block: list[Line] = []
    length = 0
    for line in lines:
        block.append(line)
        length += len(line[1])
        if length >= BLOCK_LENGTH:
            yield block
            block, length = [], 0
    if block:
        yield block
