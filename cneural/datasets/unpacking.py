"""A zip or tar file as a folder that lasts while it is read."""

import bz2
import lzma
import stat
import tarfile
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from functools import partial
from pathlib import Path, PureWindowsPath
from tempfile import TemporaryDirectory, TemporaryFile
from typing import IO, Any

from ..errors import CNeuralError
from .archive import open_zip
from .files import TWIN, is_hidden, original_name
from .limits import MAX_UNPACKED_BYTES
from .packing import open_gzip
from .progress import PIECE_BYTES, Progress

# A bomb is what unpacks past a harmless size at a ratio that images do not reach.
MAX_RATIO = 300
HARMLESS_BYTES = 100_000_000
LEAST_BYTES = 4096  # that a file takes on a disk
MAX_DEPTH = 30
UTF8_FLAG = 0x800
TAR_OPENERS: dict[bytes, Callable[[IO[bytes]], Any]] = {
    b"\x1f\x8b\x08": open_gzip,
    b"BZh": bz2.open,
    b"\xfd7z": lzma.open,
}

Member = tuple[str, int, Callable[[], Any] | None]  # name, size and opener, which a link lacks


class Spellings(dict[tuple[Path, str], list[str]]):
    """Keeps `A` and `a` apart, even on a disk that takes them for the same name."""

    def place_for(self, folder: Path, names: tuple[str, ...]) -> Path:
        for name in names:
            twins = self.setdefault((folder, original_name(name).casefold().rstrip(". ")), [])
            if name not in twins:
                twins.append(name)
            folder /= TWIN * twins.index(name) + name
        return folder


@contextmanager
def as_folder(archive: Path, progress: Progress) -> Iterator[tuple[Path, list[str]]]:
    """The folder, and notes on what is not in it. Messages from within name the archive."""
    with TemporaryDirectory(prefix="cneural-") as temporary:
        folder = Path(temporary)
        try:
            yield folder, _unpack(archive, folder, progress)
        except CNeuralError as error:
            error.args = (error.args[0].replace(temporary, str(archive)).replace(TWIN, ""),)
            raise


def _unpack(archive: Path, folder: Path, progress: Progress) -> list[str]:
    with archive.open("rb") as file:
        magic = file.read(3)
    links, spellings = 0, Spellings()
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
                    target = spellings.place_for(folder, place.parts)
                    target.parent.mkdir(parents=True, exist_ok=True)
                    with open_member() as source, target.open("xb") as copy:
                        while copy.write(source.read(PIECE_BYTES)):
                            progress(done / len(members))
    except FileExistsError as error:
        raise CNeuralError(f"{error.filename} is in the archive twice.") from None
    except (tarfile.TarError, lzma.LZMAError, ValueError, OverflowError):
        raise CNeuralError(f"{archive} is damaged or cut short.") from None
    return [f"Links in {archive.name} were skipped: {links:,}."] if links else []


@contextmanager
def _zip(path: Path) -> Iterator[list[Member]]:
    with open_zip(path) as archive:
        members: list[Member] = []
        for each in archive.infolist():
            opener = None if stat.S_ISLNK(each.external_attr >> 16) else partial(archive.open, each)
            if not each.filename.endswith(("/", "\\")):
                members.append((_zipped_name(each), each.file_size, opener))
        yield members


def _zipped_name(member: zipfile.ZipInfo) -> str:
    """Finder writes UTF-8 without the flag that says so, and zipfile then assumes code page 437."""
    with suppress(UnicodeError):
        if not member.flag_bits & UTF8_FLAG:
            return member.filename.encode("cp437").decode()
    return member.filename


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
