"""Finding picture files, and reading them at one size."""

import os
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ...arrays import Pixels
from ...errors import CNeuralError
from ..files import COMMON_SUFFIXES, is_hidden, is_picture
from ..labels import check_class_count
from ..limits import MAX_IMAGES, MAX_SIDE, check_size
from ..parts import Part, some_of
from ..progress import Progress, stages
from ..version_1 import may_depart

SIZE_SAMPLE = 15  # pictures that are looked at to choose the size for all

Size = tuple[int, int]  # height, width


@dataclass(frozen=True)
class Listing:
    path: Path
    files: list[str]  # far lighter than as many Paths
    labels: list[int]
    class_names: list[str]
    notes: list[str]


def read_listings(listings: list[Listing], progress: Progress) -> list[Part]:
    for listing in listings:
        check_size(listing.path, len(listing.files), 1, 1)
        check_class_count(listing.path, len(listing.class_names))
    size = _usual_size(listings[0].files, progress)
    steps = stages(progress, [len(listing.files) for listing in listings])
    return [_read_listing(each, size, step) for each, step in zip(listings, steps, strict=True)]


def is_readable(file: str) -> bool:
    """A common suffix is believed, so that a broken picture is named. Others must prove it."""
    name = file.rpartition(os.sep)[2].lower()
    if name.endswith(COMMON_SUFFIXES):
        return True
    with suppress(CNeuralError):
        if (is_picture(name) or "." not in name) and Path(file).is_file():
            from ..picture_files import picture_size  # Pillow is slow to import

            return bool(picture_size(file)) and may_depart()
    return False


def walk(folder: Path | str, skipped: list[str], progress: Progress) -> Iterator[str]:
    """The pictures in a folder and below it, by name. Other files are added to `skipped`."""
    with os.scandir(folder) as listing:
        entries = {entry.name: entry for entry in listing if not is_hidden(entry.name)}
    if len(entries) > MAX_IMAGES:
        raise CNeuralError(f"{folder} has more than {MAX_IMAGES:,} files, the limit.")
    for name in sorted(entries):
        entry = entries[name]
        if entry.is_dir(follow_symlinks=False):
            yield from walk(entry.path, skipped, progress)
        elif entry.is_file() and is_readable(entry.path):
            yield entry.path
        elif name not in ("Thumbs.db", "desktop.ini"):
            skipped.append(entry.path)
        progress(0)


def skipped_note(files: list[str], reason: str) -> list[str]:
    names = some_of([file.rpartition(os.sep)[2] for file in files], 3)
    count = "1 file was" if len(files) == 1 else f"{len(files):,} files were"
    return [f"{count} skipped ({reason}): {names}."] if files else []


def _usual_size(files: list[str], progress: Progress) -> Size:
    """The commonest size, or the middle one where all differ, shrunk to the limit."""
    sizes: list[Size] = []
    for file in files[:: -(-len(files) // SIZE_SAMPLE)]:
        sizes.append(_read(file).shape)
        progress(0)
    (height, width), count = Counter(sizes).most_common(1)[0]
    if count == 1:
        height, width = np.median(sizes, axis=0)
    scale = min(1, MAX_SIDE / max(height, width))
    return max(1, round(height * scale)), max(1, round(width * scale))


def _read_listing(listing: Listing, size: Size, progress: Progress) -> Part:
    check_size(listing.path, len(listing.files), *size)
    images = np.empty((len(listing.files), *size), np.uint8)
    any_scaled = False
    for index, file in enumerate(listing.files):
        grey = _read(file, size if any_scaled else None)
        if grey.shape != size:
            any_scaled = True
            grey = _read(file, size)
        images[index] = grey
        progress((index + 1) / len(images))
    scaled = [f"Pictures were scaled to {size[1]} x {size[0]} pixels."] if any_scaled else []
    labels = np.array(listing.labels, np.intp)
    return Part(
        listing.path,
        images,
        labels,
        listing.class_names,
        listing.notes + scaled,
        from_pictures=True,
    )


def _read(file: str, size: Size | None = None) -> Pixels:
    from ..picture_files import read_grey

    try:
        return read_grey(file, size)
    except CNeuralError as error:
        raise CNeuralError(f"{file}: {error}") from None
