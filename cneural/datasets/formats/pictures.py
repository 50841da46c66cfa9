"""Finding picture files, and reading them at one size."""

import os
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from math import ceil
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from ...errors import CNeuralError
from ..files import COMMON_SUFFIXES, is_hidden, is_picture
from ..labels import check_class_count
from ..limits import MAX_IMAGES, MAX_SIDE, check_size
from ..parts import GREY, PLANES, Part, some_of
from ..pixel_range import OVERSHOOT
from ..progress import Progress, stages

if TYPE_CHECKING:
    from PIL.Image import Image

DEEP_WHITES = [2**bits - 1 for bits in (8, 10, 12, 14, 16)]
SIZE_SAMPLE = 15  # pictures that are looked at to choose the size for all

Size = tuple[int, int]  # height, width


@dataclass(frozen=True)
class Listing:
    path: Path
    files: list[str]  # far lighter than as many Paths
    labels: list[int]
    class_names: list[str]
    notes: list[str]


def read_listings(listings: list[Listing], like: Part | None, progress: Progress) -> list[Part]:
    """Read the pictures at their usual size, or at that of `like`, and all on one scale."""
    for listing in listings:
        check_size(listing.path, len(listing.files), 1, 1)
        check_class_count(listing.path, len(listing.class_names))
    size = like.images.shape[1:3] if like else _usual_size(listings[0].files, progress)
    steps = stages(progress, [len(listing.files) for listing in listings])
    parts: list[Part] = []
    for listing, step in zip(listings, steps, strict=True):
        parts.append(_read_listing(listing, size, like.deep_white if like else 0, step))
        like = like or parts[0]
    return parts


def is_readable(file: str) -> bool:
    """A common suffix is believed, so that a broken picture is named. Others must prove it."""
    name = file.rpartition(os.sep)[2].lower()
    if name.endswith(COMMON_SUFFIXES):
        return True
    with suppress(CNeuralError):
        if (is_picture(name) or "." not in name) and Path(file).is_file():
            from ..picture_files import picture_size  # Pillow is slow to import

            return bool(picture_size(file))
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
        sizes.append(_read(file).size[::-1])
        progress(0)
    (height, width), count = Counter(sizes).most_common(1)[0]
    if count == 1:
        height, width = np.median(sizes, axis=0)
    scale = min(1, MAX_SIDE / max(height, width))
    return max(1, round(height * scale)), max(1, round(width * scale))


def _read_listing(listing: Listing, size: Size, deep_white: int, progress: Progress) -> Part:
    from ..picture_files import BRIGHTEST, has_colour, to_grey, to_pixels

    check_size(listing.path, len(listing.files), *size)
    images = np.empty((len(listing.files), *size, 1), np.uint8)  # until a picture has colour
    sizes, deep = set(), {}
    first_pass, second_pass = stages(progress, [9, 1])
    for index, file in enumerate(listing.files):
        picture = _read(file, deep_white)
        images[index] = to_grey(picture, size)[..., None]
        if has_colour(picture):
            if images.shape[-1] == 1:
                images = np.repeat(images, PLANES, axis=-1)
            images[index, ..., :GREY] = to_pixels(picture, size)
        sizes.add(picture.size[::-1])
        if not deep_white and BRIGHTEST in picture.info:
            deep[index] = picture.info[BRIGHTEST]
        first_pass((index + 1) / len(images))
    notes = [f"Pictures were scaled to {size[1]} x {size[0]} pixels."] if sizes != {size} else []
    if deep:  # only now is it known which level is white
        brightest = max(deep.values())
        deep_white = next((white for white in DEEP_WHITES if brightest <= white), ceil(brightest))
        deep_white = 1 if brightest <= 1 + OVERSHOOT else deep_white
        notes.append(f"In pictures of more than 8 bits, {deep_white:,} was taken as white.")
        for done, index in enumerate(deep):
            images[index] = to_grey(_read(listing.files[index], deep_white), size)[..., None]
            second_pass(done / len(deep))
    labels, notes = np.array(listing.labels, np.intp), listing.notes + notes
    pixels = images if images.shape[-1] == PLANES else images[..., 0]
    part = Part(listing.path, pixels, labels, listing.class_names, notes)
    return replace(part, from_pictures=True, deep_white=deep_white)


def _read(file: str, deep_white: int = 0) -> "Image":
    from ..picture_files import read_picture

    try:
        return read_picture(file, deep_white=deep_white)
    except CNeuralError as error:
        raise CNeuralError(f"{file}: {error}") from None
