"""The arrays of an npy file, or of an npz file, which is a zip of them, read with care.

`np.load` takes whatever memory a header claims, so it is not fit for files from strangers.
"""

import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from io import BufferedIOBase, BytesIO
from pathlib import Path
from typing import Any, cast
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

from numpy.lib import format as npy
from numpy.typing import NDArray

from ..errors import CNeuralError
from .files import first_bytes, foreign_file, reading, unpacked
from .stored import StoredArray

MAX_ARRAYS = 10_000
MAX_HEADER_BYTES = 4096
ENCRYPTED = 1  # a flag of a zip file's member
BOUNDED_METHODS = (ZIP_STORED, ZIP_DEFLATED)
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
    with open_zip(path) as archive, ExitStack() as streams:
        names = archive.namelist()
        if len(names) > MAX_ARRAYS or not all(name.endswith(".npy") for name in names):
            raise CNeuralError(f"{path} is a zip file, not an npz file. Rename it to end in .zip.")
        arrays = {}
        for name in names:
            stream = cast(BufferedIOBase, streams.enter_context(archive.open(name)))
            array = _read_header(path, name, stream)
            if array.nbytes != archive.getinfo(name).file_size - stream.tell():
                raise CNeuralError(f"{path} is damaged: {name!r} is not the size it claims.")
            arrays[name.removesuffix(".npy")] = array.check_room()
        yield arrays


@contextmanager
def open_zip(path: Path) -> Iterator[ZipFile]:
    try:
        with reading(path), ZipFile(path) as archive:
            for member in archive.infolist():
                # zipfile unpacks the other methods without bound.
                if member.flag_bits & ENCRYPTED or member.compress_type not in BOUNDED_METHODS:
                    raise CNeuralError(f"{path} is encrypted, or packed in a way that is not read.")
            yield archive
    except (BadZipFile, NotImplementedError, ValueError, OverflowError):
        raise CNeuralError(f"{path} is damaged or cut short.") from None


@contextmanager
def open_npy(path: Path) -> Iterator[StoredArray]:
    if not first_bytes(path).startswith(npy.MAGIC_PREFIX):
        raise foreign_file(path, "an npy file")
    with unpacked(path) as stream:
        yield _read_header(path, path.name, stream).check_room()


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
