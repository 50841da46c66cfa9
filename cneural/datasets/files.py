"""Opening files, and saying plainly why one cannot be read."""

import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from io import BufferedIOBase
from pathlib import Path

from isal import igzip, isal_zlib

from ..errors import CNeuralError

GZIP_MAGIC = b"\x1f\x8b"
DEFLATE_BEST_RATIO = 1032  # no gzip or zip file unpacks to more than this many times its size


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Turn whatever goes wrong with a file into a message that names it."""
    try:
        yield
    except EOFError:
        raise CNeuralError(f"{path} is cut short. Copy or download it again.") from None
    except (igzip.BadGzipFile, isal_zlib.error, zlib.error):
        raise CNeuralError(f"{path} is damaged: it cannot be unpacked.") from None
    except MemoryError:
        raise CNeuralError(f"There is not enough free memory to read {path}.") from None
    except OSError as error:
        cause = error.strerror or error
        raise CNeuralError(f"Cannot read {error.filename or path}: {cause}.") from None


def is_gzipped(path: Path) -> bool:
    """Judged by content, since browsers often unpack a download and keep its .gz."""
    with reading(path), path.open("rb") as file:
        return file.read(2) == GZIP_MAGIC


@contextmanager
def unpacked(path: Path) -> Iterator[BufferedIOBase]:
    """The bytes of a file, gzipped or not."""
    with reading(path), igzip.IGzipFile(path) if is_gzipped(path) else path.open("rb") as stream:
        yield stream


def first_bytes(path: Path) -> bytes:
    with unpacked(path) as stream:
        return stream.read(64)


def foreign_file(path: Path, wanted: str) -> CNeuralError:
    """The error for a file that is not what was wanted, saying what it is where that shows."""
    start = first_bytes(path)
    if not start:
        return CNeuralError(f"{path} is empty.")
    if start.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"<"):
        return CNeuralError(f"{path} is a web page, not {wanted}. Download the file itself.")
    if start.startswith(b"version https://git-lfs"):
        return CNeuralError(f"{path} is a Git LFS pointer, not {wanted}. Run `git lfs pull`.")
    if start.startswith((b"\x80\x02", b"\x80\x03", b"\x80\x04", b"\x80\x05")):
        return CNeuralError(f"{path} is a pickle, which is never opened because it can run code.")
    return CNeuralError(f"{path} is not {wanted}.")
