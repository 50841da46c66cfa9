"""IDX, MNIST's own format: two zero bytes, a type, the number of axes, their lengths, the values.

All numbers are big-endian. Images are in one file and their labels in another.
"""

import struct
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from ...errors import CNeuralError
from ..files import DEFLATE_BEST_RATIO, first_bytes, foreign_file, is_gzipped, unpacked
from ..greys import square_side
from ..pairs import read_pair
from ..parts import Part
from ..progress import Progress
from ..stored import StoredArray

TYPES = {0x08: "u1", 0x09: "i1", 0x0B: ">i2", 0x0C: ">i4", 0x0D: ">f4", 0x0E: ">f8"}


def starts_as_idx(start: bytes) -> bool:
    return len(start) >= 4 and start[:2] == b"\0\0" and start[2] in TYPES and 1 <= start[3] <= 4


@contextmanager
def open_idx(path: Path) -> Iterator[StoredArray]:
    if not starts_as_idx(first_bytes(path)):
        raise foreign_file(path, "an IDX file")
    with unpacked(path) as stream:
        _, _, type_code, axes = stream.read(4)
        lengths = stream.read(4 * axes)
        if len(lengths) < 4 * axes:
            raise EOFError
        yield StoredArray(
            path, stream, struct.unpack(f">{axes}I", lengths), np.dtype(TYPES[type_code])
        )


def holds_labels(path: Path) -> bool:
    with open_idx(path) as stored:
        if len(stored.shape) == 2:  # a table of labels, or an image a row
            return "label" in path.name.lower() or square_side(stored.shape[1]) is None
        return len(stored.shape) == 1


def read_idx(images_path: Path, labels_path: Path, progress: Progress) -> Part:
    with open_idx(images_path) as images, open_idx(labels_path) as labels:
        _check_room(images)
        _check_room(labels)
        return read_pair(images, labels, progress, first_column_is_class=True)


def _check_room(stored: StoredArray) -> None:
    room = stored.path.stat().st_size * (DEFLATE_BEST_RATIO if is_gzipped(stored.path) else 1)
    if stored.nbytes > room:
        raise CNeuralError(
            f"{stored.path} is cut short: its header claims {stored.nbytes:,} bytes, "
            "more than it holds."
        )
