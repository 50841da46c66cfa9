"""The arrays of an npy file, or of an npz file, which is a zip of them, read with care.

`np.load` takes whatever memory a header claims, so it is not fit for files from strangers.
"""

import warnings
import zipfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from io import BufferedIOBase, BytesIO
from pathlib import Path
from typing import Any, cast

from numpy.lib import format as npy
from numpy.typing import NDArray

from ..errors import CNeuralError
from .files import DEFLATE_BEST_RATIO, first_bytes, foreign_file, reading, unpacked
from .stored import StoredArray

MAX_ARRAYS = 10_000
MAX_HEADER_BYTES = 4096
HEADER_READERS = {(1, 0): npy.read_array_header_1_0, (2, 0): npy.read_array_header_2_0}


def read_arrays(path: Path, max_bytes: int) -> dict[str, NDArray[Any]]:
    """Every array of an npz file, by name, if together they take no more than `max_bytes`."""
    with open_arrays(path) as stored:
        total = sum(array.nbytes for array in stored.values())
        if total > max_bytes:
            raise CNeuralError(
                f"{path} is too large: it holds {total:,} bytes, and the limit is {max_bytes:,}."
            )
        return {name: array.read() for name, array in stored.items()}


@contextmanager
def open_arrays(path: Path) -> Iterator[dict[str, StoredArray]]:
    """The arrays of an npz file, by name, with only their headers read."""
    if not first_bytes(path).startswith(b"PK"):
        raise foreign_file(path, "an npz file")
    try:
        with reading(path), zipfile.ZipFile(path) as archive, ExitStack() as streams:
            members = archive.infolist()
            _check_members(path, members)
            arrays = {}
            for member in members:
                stream = cast(BufferedIOBase, streams.enter_context(archive.open(member)))
                array = _read_header(path, member.filename, stream)
                if array.nbytes != member.file_size - stream.tell():
                    raise CNeuralError(
                        f"{path} is damaged: {member.filename!r} is not the size it claims."
                    )
                arrays[member.filename.removesuffix(".npy")] = array
            yield arrays
    except (zipfile.BadZipFile, NotImplementedError, ValueError, OverflowError):
        raise CNeuralError(f"{path} is damaged or cut short.") from None


@contextmanager
def open_npy(path: Path) -> Iterator[dict[str, StoredArray]]:
    if not first_bytes(path).startswith(npy.MAGIC_PREFIX):
        raise foreign_file(path, "an npy file")
    with unpacked(path) as stream:
        yield {path.stem: _read_header(path, path.name, stream).check_room()}


def _check_members(path: Path, members: list[zipfile.ZipInfo]) -> None:
    if len(members) > MAX_ARRAYS or not all(each.filename.endswith(".npy") for each in members):
        raise CNeuralError(f"{path} is a zip file, not an npz file. Rename it to end in .zip.")
    least_room = 0.0
    for member in members:
        is_encrypted = member.flag_bits & 1
        if is_encrypted or member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise CNeuralError(f"{path} is encrypted, or packed in a way that numpy does not use.")
        is_packed = member.compress_type == zipfile.ZIP_DEFLATED
        least_room += member.file_size / (DEFLATE_BEST_RATIO if is_packed else 1)
    overlapping = len({member.header_offset for member in members}) < len(members)
    if overlapping or least_room > path.stat().st_size:
        raise CNeuralError(f"{path} is damaged: it claims more than it holds.")


def _header_bytes(stream: BufferedIOBase) -> bytes:
    """And not a byte more: from Python 3.12, a seek back would switch off a zip's checksum."""
    magic = stream.read(npy.MAGIC_LEN)
    length = stream.read(2 if magic == npy.magic(1, 0) else 4)
    claimed = int.from_bytes(length, "little")  # numpy would read it all, however long
    return magic + length + stream.read(min(claimed, MAX_HEADER_BYTES))


def _read_header(path: Path, name: str, stream: BufferedIOBase) -> StoredArray:
    unreadable = CNeuralError(f"{path}: {name!r} is not an array of numbers or text.")
    start = BytesIO(_header_bytes(stream))
    try:
        with warnings.catch_warnings(action="ignore"):  # of files that Python 2 wrote
            shape, is_fortran, dtype = HEADER_READERS[npy.read_magic(start)](start)
    except Exception:  # it hands the text to Python's parser, which fails in many ways
        raise unreadable from None
    if dtype.hasobject:
        raise CNeuralError(
            f"{path} holds a pickle ({name!r}), which is never opened "
            "because it can run code. Save plain arrays of numbers or text."
        )
    if dtype.kind not in "biufSU" or not dtype.itemsize or min(shape, default=0) < 0:
        raise unreadable
    return StoredArray(path, stream, tuple(map(int, shape)), dtype, "F" if is_fortran else "C")
