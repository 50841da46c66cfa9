"""A zip or tar file as a folder that lasts while it is read."""

import bz2
import lzma
import stat
import tarfile
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from functools import partial
from pathlib import Path, PureWindowsPath
from tempfile import TemporaryDirectory, TemporaryFile
from typing import IO, Any

from ..errors import CNeuralError
from .files import is_hidden
from .limits import MAX_UNPACKED_BYTES
from .packing import open_gzip
from .progress import PIECE_BYTES, Progress

# A bomb is what unpacks past a harmless size at a ratio that images do not reach.
MAX_RATIO = 300
HARMLESS_BYTES = 100_000_000
LEAST_BYTES = 4096  # that a file takes on a disk
MAX_DEPTH = 30
TAR_OPENERS: dict[bytes, Callable[[IO[bytes]], Any]] = {
    b"\x1f\x8b\x08": open_gzip,
    b"BZh": bz2.open,
    b"\xfd7z": lzma.open,
}

Member = tuple[str, int, Callable[[], Any] | None]  # name, size and opener, which a link lacks


@contextmanager
def as_folder(archive: Path, progress: Progress) -> Iterator[tuple[Path, list[str]]]:
    """The folder, and notes on what is not in it. Messages from within name the archive."""
    with TemporaryDirectory(prefix="cneural-") as temporary:
        folder = Path(temporary)
        try:
            yield folder, _unpack(archive, folder, progress)
        except CNeuralError as error:
            raise CNeuralError(str(error).replace(temporary, str(archive))) from None


def _unpack(archive: Path, folder: Path, progress: Progress) -> list[str]:
    with archive.open("rb") as file:
        magic = file.read(3)
    links = 0
    try:
        with _zip(archive) if magic == b"PK\3" else _tar(archive, magic, progress) as members:
            total = sum(max(size, LEAST_BYTES) for _, size, _ in members)
            _check_size(archive, total, archive.stat().st_size)
            for done, (name, _, open_member) in enumerate(members):
                place = PureWindowsPath(name)  # knows both kinds of slash, and drives
                if place.anchor or ".." in place.parts or any(":" in p[:2] for p in place.parts):
                    raise CNeuralError(f"{archive} is not safe: {name!r} leads out of it.")
                if len(place.parts) > MAX_DEPTH:
                    raise CNeuralError(f"{archive} has folders more than {MAX_DEPTH} deep.")
                if open_member is None:
                    links += 1
                elif not any(map(is_hidden, place.parts)):
                    target = folder.joinpath(*place.parts)
                    target.parent.mkdir(parents=True, exist_ok=True)
                    with open_member() as source, target.open("xb") as copy:
                        while copy.write(source.read(PIECE_BYTES)):
                            progress(done / len(members))
    except FileExistsError as error:
        raise CNeuralError(f"{error.filename} is in the archive twice.") from None
    except (zipfile.BadZipFile, tarfile.TarError, lzma.LZMAError, ValueError, OverflowError):
        raise CNeuralError(f"{archive} is damaged or cut short.") from None
    except RuntimeError:  # how zipfile says both
        raise CNeuralError(
            f"{archive} is encrypted, or packed in a way that cannot be read. Unpack it first."
        ) from None
    return [f"Links in {archive.name} were skipped: {links:,}."] if links else []


@contextmanager
def _zip(path: Path) -> Iterator[list[Member]]:
    with zipfile.ZipFile(path) as archive:
        members: list[Member] = []
        for each in archive.infolist():
            if each.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise NotImplementedError  # zipfile unpacks the others without bound
            opener = None if stat.S_ISLNK(each.external_attr >> 16) else partial(archive.open, each)
            if not each.filename.endswith(("/", "\\")):
                members.append((each.filename, each.file_size, opener))
        yield members


@contextmanager
def _tar(path: Path, magic: bytes, progress: Progress) -> Iterator[list[Member]]:
    # Unpacked first, within the limit, since tarfile takes whatever memory a header claims.
    with path.open("rb") as packed, TemporaryFile() as plain:
        with TAR_OPENERS.get(magic, nullcontext)(packed) as stream:
            while plain.write(stream.read(PIECE_BYTES)):
                _check_size(path, plain.tell(), packed.tell())
                progress(0)
        plain.seek(0)
        with tarfile.open(fileobj=plain, mode="r:") as archive:
            members: list[Member] = []
            for count, each in enumerate(archive):
                _check_size(path, count * LEAST_BYTES, path.stat().st_size)
                opener = partial(archive.extractfile, each) if each.isfile() else None
                if not each.isdir():
                    members.append((each.name, each.size, opener))
                progress(0)
            plain.seek(archive.offset)
            if plain.read(tarfile.BLOCKSIZE) != bytes(tarfile.BLOCKSIZE):
                raise tarfile.ReadError  # tarfile takes a broken header for the end
            yield members


def _check_size(archive: Path, size: int, packed_size: int) -> None:
    if size > min(MAX_UNPACKED_BYTES, HARMLESS_BYTES + MAX_RATIO * packed_size):
        raise CNeuralError(
            f"{archive} is too large: it unpacks to more than {MAX_UNPACKED_BYTES:,} bytes, or to "
            f"over {MAX_RATIO} times its size. If you trust it, unpack it yourself."
        )
