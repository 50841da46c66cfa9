"""IDX, MNIST's own format: two zero bytes, a type, the number of axes, their lengths, the values.

All numbers are big-endian. Images are in one file and their labels in another.
"""

import struct
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from ..files import first_bytes, foreign_file, unpacked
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
        shape = struct.unpack(f">{axes}I", lengths)
        yield StoredArray(path, stream, shape, np.dtype(TYPES[type_code])).check_room()
