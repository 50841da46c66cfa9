"""The lines of a CSV file, within the limits."""

import random
import re
from collections.abc import Generator, Iterable, Iterator
from functools import partial
from io import TextIOWrapper
from pathlib import Path
from typing import BinaryIO, cast

import numpy as np

from ...errors import CNeuralError
from ..files import first_bytes, foreign_file, unpacked
from ..limits import MAX_IMAGES, MAX_UNPACKED_BYTES
from ..progress import PIECE_BYTES, Progress

MAX_LINES = 2 * MAX_IMAGES  # leaves room for a blank line after every row
MAX_LINE_LENGTH = 500_000  # room for the largest image at full precision
BLOCK_LENGTH = 100_000  # numpy holds the GIL while it parses a block
SAMPLE_PIECES, SAMPLE_LINES = 8, 200
BLANK = re.compile(r'[\s,;|"]*')

Line = tuple[int, str]  # with its number in the file


def measure(
    path: Path, progress: Progress, max_bytes: int = MAX_UNPACKED_BYTES
) -> tuple[int, int, list[str]]:
    """Count bytes and lines in a quick first pass, so that a file too large is never parsed.

    Also gives some lines from all over the file, since its first may all be of one class.
    """
    size, line_count, step = 0, 1, 1
    kept: list[bytes] = []
    with unpacked(path) as stream:
        while piece := stream.read(PIECE_BYTES):
            codes = np.frombuffer(piece, np.uint8)
            ends = codes == ord("\n")
            if b"\r" in piece:  # ends a line too, unless a \n follows
                ends |= (codes == ord("\r")) & ~np.append(ends[1:], False)
            if size // PIECE_BYTES % step == 0:
                kept.append(piece)
            if len(kept) > SAMPLE_PIECES:
                kept, step = kept[::2], 2 * step
            size += len(piece)
            line_count += int(np.count_nonzero(ends))
            if size > max_bytes or line_count > MAX_LINES:
                raise CNeuralError(
                    f"{path} is too large: the limits for CSV are {MAX_IMAGES:,} rows "
                    f"and {max_bytes:,} bytes."
                )
            progress(0)
    lines = [line for piece in kept for line in piece.splitlines()]
    sample = random.Random(0).sample(lines, min(len(lines), SAMPLE_LINES))
    return size, line_count, [line.decode("utf-8-sig", "replace") for line in sample]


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
            is_text = b"\0" not in (start := first_bytes(path)) or start[0] >= 0xFE  # or UTF-16
            advice = " If it is a table, save it as CSV UTF-8." if is_text else ""
            raise foreign_file(path, "IDX, npy, npz, zip, tar or UTF-8 text", advice) from None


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
