"""A folder of pictures with a subfolder for each class."""

import os
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ...arrays import Indices, Pixels
from ...errors import CNeuralError
from ..files import is_hidden, is_picture, visible
from ..greyscale import read_grey
from ..labels import check_class_count
from ..limits import MAX_IMAGES, MAX_SIDE, check_size
from ..naming import is_role_folder, role_of, train_and_test
from ..parts import Part, some_of
from ..progress import Progress, stages

SIZE_SAMPLE = 15  # pictures that are looked at to choose the size for all
LAST_NUMBER = re.compile(r"(\d{1,18})\D*$", re.ASCII)

Size = tuple[int, int]  # height, width


@dataclass(frozen=True)
class Listing:
    folder: Path
    files: list[str]  # far lighter than as many Paths
    labels: Indices
    class_names: list[str]
    notes: list[str]


def count_classes(folder: Path) -> int:
    """How many subfolders with pictures a folder has, or else its training folder has."""
    return max((len(_class_folders(part)) for part in _part_folders(folder)), default=0)


def read_pictures(folder: Path, progress: Progress) -> list[Part]:
    part_folders = {part.name: part for part in _part_folders(folder)}
    names, notes = train_and_test(folder, part_folders)
    if folder not in part_folders.values():
        unread = [sub.name for sub in visible(folder)[1] if sub.name not in part_folders]
        if unread:
            notes.append(f"Left out, as holding no classes: {some_of(unread)}.")
    listings = [_list_pictures(part_folders[name], progress) for name in names]
    size = _usual_size(listings[0].files, progress)
    steps = stages(progress, [len(listing.files) for listing in listings])
    parts = [_read_listing(each, size, step) for each, step in zip(listings, steps, strict=True)]
    parts[0].notes.extend(notes)
    return parts


def _part_folders(folder: Path) -> list[Path]:
    """Folders such as train and test that hold classes, or else the folder itself."""
    parts = [sub for sub in visible(folder)[1] if role_of(sub.name) and _class_folders(sub)]
    return parts or [folder]


def _class_folders(folder: Path) -> list[Path]:
    found = [subfolder for subfolder in visible(folder)[1] if _holds_pictures(subfolder)]
    # A class may be called "train", but pictures loose in train and test have no labels.
    return [] if all(map(is_role_folder, found)) else found


def _holds_pictures(folder: Path) -> bool:
    try:
        with os.scandir(folder) as entries:
            return any(is_picture(entry.name) for entry in entries)
    except PermissionError:  # a system folder beside the data
        return False


def _list_pictures(folder: Path, progress: Progress) -> Listing:
    files: list[str] = []
    numbers: list[int] = []
    counts: dict[str, int] = {}
    for subfolder in visible(folder)[1]:
        before = len(files)
        for file in _walk(str(subfolder)):
            number = LAST_NUMBER.search(file.rpartition(os.sep)[2])
            numbers.append(int(number[1]) if number else 0)
            files.append(file)
            if len(files) > MAX_IMAGES:
                raise CNeuralError(f"{folder} has more than {MAX_IMAGES:,} pictures, the limit.")
            progress(0)
        counts[subfolder.name] = len(files) - before
    class_names = [name for name, count in counts.items() if count]
    check_class_count(folder, len(class_names))
    labels = np.repeat(np.arange(len(class_names)), [counts[name] for name in class_names])
    # Pictures exported from a data set are numbered in its order, which this brings back.
    order = np.argsort(numbers, kind="stable")
    empty = [name for name, count in counts.items() if not count]
    notes = [f"Folders without pictures were left out: {some_of(empty)}."] if empty else []
    return Listing(folder, [files[index] for index in order], labels[order], class_names, notes)


def _walk(folder: str) -> Iterator[str]:
    """The pictures in a folder and below it, by name."""
    with os.scandir(folder) as listing:
        entries = {entry.name: entry for entry in listing if not is_hidden(entry.name)}
    for name in sorted(entries):
        entry = entries[name]
        if entry.is_dir(follow_symlinks=False):
            yield from _walk(entry.path)
        elif is_picture(name) and entry.is_file():
            yield entry.path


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
    check_size(listing.folder, len(listing.files), *size)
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
    return Part(listing.folder, images, listing.labels, listing.class_names, listing.notes + scaled)


def _read(file: str, size: Size | None = None) -> Pixels:
    try:
        return read_grey(file, size)
    except CNeuralError as error:
        raise CNeuralError(f"{file}: {error}") from None
