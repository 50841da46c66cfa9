"""Telling what form a file or folder has. Readers that MNIST does not need are imported late."""

from pathlib import Path

from ..errors import CNeuralError
from .files import Unlabelled, first_bytes, is_picture, visible
from .formats.idx import starts_as_idx
from .formats.idx_sets import find_idx_files, is_named_idx, read_idx_file, read_idx_folder
from .naming import is_role_folder, train_and_test
from .parts import Part, some_of
from .progress import Progress, stages

TABLE_SUFFIXES = (".csv", ".tsv", ".csv.gz", ".tsv.gz")
MAX_DEPTH = 3  # of folders that only wrap the data, as unpacked archives have


def read_file(file: Path, progress: Progress) -> list[Part]:
    """The training part and, if there is one, the test part."""
    start = first_bytes(file)
    if starts_as_idx(start) or is_named_idx(file):
        return read_idx_file(file, progress)
    if start.startswith(b"PK\3\4") or file.suffix.lower() == ".npz":
        from .formats.npz import read_npz

        return read_npz(file, progress)
    if is_picture(file.name):
        raise CNeuralError(
            f"{file} is one picture. Choose a folder with a subfolder of pictures for each class."
        )
    from .formats.csv_rows import read_csv

    return [read_csv(file, progress)]


def read_folder(folder: Path, progress: Progress, depth: int = 0) -> list[Part]:
    """The training part and, if there is one, the test part."""
    files, subfolders = visible(folder)
    for subfolder in filter(is_role_folder, subfolders):
        files += visible(subfolder)[0]
    tables = [file for file in files if file.name.lower().endswith(TABLE_SUFFIXES)]
    data_files = tables or [file for file in files if file.suffix.lower() == ".npz"]
    if idx_files := find_idx_files(folder):
        parts = read_idx_folder(folder, idx_files, progress)
        if data_files:
            names = some_of([file.name for file in data_files])
            parts[0].notes.append(f"The IDX files were read, and these left out: {names}.")
        return parts
    from .formats.pictures import count_classes, read_pictures

    # A table beside several classes is a stray; so is one folder of pictures beside a table.
    if count_classes(folder) > (1 if data_files else 0):
        return read_pictures(folder, progress)
    if data_files:
        return _read_files(folder, data_files, progress)
    # torchvision keeps its files in MNIST/raw, with other folders beside either.
    inner = [sub for sub in subfolders if sub.name == "raw" or (sub / "raw").is_dir()]
    if len(inner) > 1:
        names = some_of([subfolder.name for subfolder in inner])
        raise CNeuralError(f"{folder} holds several data sets. Choose one: {names}.")
    if len(inner or subfolders) == 1 and depth < MAX_DEPTH:
        return read_folder((inner or subfolders)[0], progress, depth + 1)
    raise CNeuralError(
        f"{folder} holds no IDX, CSV or npz files, and no subfolder of pictures for each class."
    )


def _read_files(folder: Path, files: list[Path], progress: Progress) -> list[Part]:
    """One CSV or npz file, or a pair of them for training and testing."""
    names, notes = train_and_test(folder, (str(file.relative_to(folder)) for file in files))
    steps = stages(progress, [(folder / name).stat().st_size for name in names])
    parts = read_file(folder / names[0], steps[0])
    if len(names) > 1 and len(parts) > 1:
        notes.append(f"{names[1]} was left out, as {names[0]} has a test part of its own.")
    elif len(names) > 1:
        try:
            parts.append(read_file(folder / names[1], steps[1])[-1])
        except Unlabelled:
            notes.append(f"{names[1]} is unlabelled, so it was left out.")
    parts[0].notes.extend(notes)
    return parts
