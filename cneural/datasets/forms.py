"""Telling what form a file or folder has. Readers that MNIST does not need are imported late."""

from dataclasses import replace
from pathlib import Path

from ..errors import CNeuralError
from .files import (
    ARCHIVE_SUFFIXES,
    TABLE_SUFFIXES,
    OnlyLabels,
    advice_on,
    first_bytes,
    is_picture,
    visible,
)
from .formats.contents import is_idx, is_npz
from .formats.finding import data_files, files_in, find_idx_files, set_of, whole_idx_set
from .formats.sets import read_set
from .naming import home_of
from .parts import Part, some_of
from .progress import Progress, stages

MAX_DEPTH = 3  # of folders that only wrap the data, as unpacked archives have


def read_file(file: Path, progress: Progress) -> list[Part]:
    """The training part and, if there is one, the test part."""
    if _is_archive(file):
        return _read_archive(file, progress)
    if is_picture(file.name) and not is_idx(file):
        raise CNeuralError(f"{file} is one picture. Choose a folder of labelled pictures.")
    return read_set(home_of(file), set_of(file), progress)


def read_folder(folder: Path, progress: Progress) -> list[Part]:
    """The training part and, if there is one, the test part."""
    if parts := _search(folder, progress, MAX_DEPTH):
        return parts
    for _ in range(MAX_DEPTH):
        files, subfolders = visible(folder)
        folder = subfolders[0] if len(subfolders) == 1 and not files else folder
    for file in files_in(folder):
        if advice := advice_on(file):
            raise CNeuralError(f"{file} {advice}")
        if file.name.lower().endswith(ARCHIVE_SUFFIXES):
            raise CNeuralError(f"{file} is an archive among other files. Choose it, or unpack it.")
    raise CNeuralError(
        f"{folder} holds no IDX, CSV, npy or npz files, and no labelled pictures. Pictures need a "
        "subfolder for each class, a CSV that lists them, or names such as cat_12.png."
    )


def _search(folder: Path, progress: Progress, depth: int) -> list[Part]:
    """Nothing if the folder holds no data. The order decides between several forms."""
    files = files_in(folder)
    tables = [file for file in files if file.name.lower().endswith(TABLE_SUFFIXES)]
    usual = tables or [file for file in files if file.suffix.lower() == ".npz"]
    if idx_files := find_idx_files(folder):
        parts = read_set(folder, whole_idx_set(folder, idx_files), progress)
        return _without(usual, "IDX files", parts)
    from .formats import picture_folders, pictures

    # A table beside several classes is a stray; so is one folder of pictures beside a table.
    class_count = picture_folders.count_classes(folder)
    if class_count > 1:
        parts = pictures.read_listings(picture_folders.list_classes(folder, progress), progress)
        return _without(usual, "folders of pictures", parts)
    subfolders = visible(folder)[1]
    # torchvision keeps its files in MNIST/raw, with other folders beside either.
    inner = [sub for sub in subfolders if sub.name == "raw" or (sub / "raw").is_dir()]
    if len(inner) > 1 and not usual:
        names = some_of([subfolder.name for subfolder in inner])
        raise CNeuralError(f"{folder} holds several data sets. Choose one: {names}.")
    wrapped = inner or subfolders
    found = data_files(files, usual)
    # A table beside the only subfolder may list the pictures in it.
    is_wrapper = len(wrapped) == 1 and depth and not (usual or (class_count and found))
    if is_wrapper and (parts := _search(wrapped[0], progress, depth - 1)):
        return parts
    try:
        if found:
            return read_set(folder, found, progress)
    except OnlyLabels:
        if not picture_folders.list_by_name(folder, progress):
            raise
    listings = picture_folders.list_by_name(folder, progress)
    if class_count and not listings:
        listings = picture_folders.list_classes(folder, progress)
    return pictures.read_listings(listings, progress) if listings else []


def _without(unread: list[Path], what: str, parts: list[Part]) -> list[Part]:
    if unread:
        names = some_of([file.name for file in unread])
        parts[0].notes.append(f"The {what} were read, and these left out: {names}.")
    return parts


def _is_archive(file: Path) -> bool:
    start = first_bytes(file)
    if start.startswith(b"PK\3\4"):
        return not (is_npz(file) or advice_on(file))
    is_tar = start[257:262] == b"ustar"
    return is_tar or (start.startswith((b"BZh", b"\xfd7zXZ")) and ".t" in file.name[-9:].lower())


def _read_archive(archive: Path, progress: Progress) -> list[Part]:
    from .unpacking import as_folder

    unpacking, reading = stages(progress, [1, 2])
    with as_folder(archive, unpacking) as (folder, notes):
        parts = read_folder(folder, reading)
    parts[0].notes.extend(notes)
    return [replace(part, path=archive / part.path.relative_to(folder)) for part in parts]
