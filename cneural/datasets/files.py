"""Opening files, and saying plainly why one cannot be read."""

import os
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from io import BufferedIOBase
from pathlib import Path
from unicodedata import normalize

from ..errors import CNeuralError
from .packing import GZIP_ERRORS, open_gzip

# Spelled out, since asking Pillow means importing it.
COMMON_SUFFIXES = tuple(".png .jpg .jpeg .bmp .gif .tif .tiff .webp .pgm .ppm".split())  # noqa: SIM905
PICTURE_SUFFIXES = COMMON_SUFFIXES + tuple(
    ".heic .heif .hif .avif .jfif .jpe .jif .mpo .apng .jp2 .j2k .j2c .jpc .jpf .jpx .pbm .pnm "  # noqa: SIM905
    ".pfm .tga .pcx .dcx .dib .ico .icns .cur .psd .qoi .dds .sgi .rgb .rgba .bw .ras .xbm .xpm "
    ".msp .im .blp .fits .fit .pcd .pxr".split()
)
ARCHIVE_SUFFIXES = (".zip", ".tar", ".tgz", ".tar.gz", ".tar.bz2", ".tar.xz")
ADVICE = {
    "xlsx xlsm xls ods numbers": "is a spreadsheet. Save it as CSV UTF-8.",
    "parquet arrow feather h5 hdf5 mat pt pth ndjson jsonl": "is in a format that is not read. "
    "Open it in Python, and save its images and labels with numpy.savez or pass them to load_data.",
    "7z rar zst bz2 xz": "is packed in a way that is not read. Unpack it first.",
}
TWIN = "\ue000"  # added to an unpacked name that Windows or macOS would take for another
GZIP_MAGIC = b"\x1f\x8b"


class Unlabelled(CNeuralError):
    """Images without labels, such as Kaggle's test.csv."""


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Turn whatever goes wrong with a file into a message that names it."""
    try:
        yield
    except EOFError:
        raise CNeuralError(f"{path} is cut short. Copy or download it again.") from None
    except (*GZIP_ERRORS, zlib.error):
        raise CNeuralError(f"{path} is damaged: it cannot be unpacked.") from None
    except MemoryError:
        raise CNeuralError(f"There is not enough free memory to read {path}.") from None
    except OSError as error:
        cause = error.strerror or error
        raise CNeuralError(f"Cannot read {error.filename or path}: {cause}.") from None


def visible(folder: Path, left_out: Path | None = None) -> tuple[list[Path], list[Path]]:
    """A folder's files and its subfolders, by name, without those that systems leave behind."""
    with reading(folder), os.scandir(folder) as listing:
        skipped = left_out.name if left_out and left_out.parent == folder else None
        entries = [
            entry for entry in listing if not is_hidden(entry.name) and entry.name != skipped
        ]
        files = sorted(entry.name for entry in entries if entry.is_file())
        subfolders = sorted(entry.name for entry in entries if entry.is_dir())
    return [folder / name for name in files], [folder / name for name in subfolders]


def is_hidden(name: str) -> bool:
    return name.startswith((".", "__MACOSX", "__pycache__", "~$"))


def original_name(name: str) -> str:
    """A file's name as it was typed: without `TWIN`, and with the accents that macOS parts."""
    return normalize("NFC", name.replace(TWIN, ""))


def is_picture(name: str) -> bool:
    return name.lower().endswith(PICTURE_SUFFIXES) and not is_hidden(name)


@contextmanager
def unpacked(path: Path) -> Iterator[BufferedIOBase]:
    """The bytes of a file, gzipped or not. Browsers often unpack a download and keep its .gz."""
    with reading(path), path.open("rb") as file:
        is_gzipped = file.peek().startswith(GZIP_MAGIC)
        with open_gzip(file) if is_gzipped else file as stream:
            yield stream


def first_bytes(path: Path) -> bytes:
    with unpacked(path) as stream:
        return stream.read(512)


def advice_on(path: Path) -> str:
    """What to do with a file of a format that is not read, to follow its name; or nothing."""
    if path.name.lower().endswith(ARCHIVE_SUFFIXES):
        return ""
    suffix = path.suffix.lower()[1:]
    return next((text for suffixes, text in ADVICE.items() if suffix in suffixes.split()), "")


def foreign_file(path: Path, wanted: str, advice: str = "") -> CNeuralError:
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
    if known := advice_on(path):
        return CNeuralError(f"{path} {known}")
    return CNeuralError(f"{path} is not {wanted}.{advice}")
