"""Finding the files that make up one data set, however they are named and laid out."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from ...errors import CNeuralError
from ..files import TABLE_SUFFIXES, first_bytes, visible
from ..naming import (
    LABEL_WORD,
    home_of,
    is_named_idx,
    is_role_folder,
    role_of,
    set_name,
    wraps_files,
)
from ..parts import some_of
from .contents import Content, content_of, is_idx
from .idx import starts_as_idx

# A file under another name is opened, to see whether it is IDX, only if it ends like this.
PLAIN_SUFFIXES = {"", ".gz", ".bin", ".dat", ".data", ".raw"}
DATA_SUFFIXES = (*TABLE_SUFFIXES, ".npy", ".npz")
TEXT_SUFFIXES = (".txt", ".dat", ".data", ".train", ".test", ".tra", ".tes")  # perhaps tables
MAX_OPENED = 200


def files_in(folder: Path) -> list[Path]:
    """Those in a folder, and in its train and test folders."""
    files, subfolders = visible(folder)
    return files + [file for sub in filter(is_role_folder, subfolders) for file in visible(sub)[0]]


def find_idx_files(folder: Path) -> list[Path]:
    """Those in a folder, in its train and test folders, or in a folder each as on Kaggle."""
    files, subfolders = visible(folder)
    for subfolder in filter(wraps_files, subfolders):
        files += visible(subfolder)[0]
    found = [file for file in files if is_named_idx(file)]
    others = [file for file in files if file.suffix.lower() in PLAIN_SUFFIXES]
    for file in others[:MAX_OPENED]:
        with suppress(CNeuralError):  # a stray file that cannot be read does no harm
            if file not in found and starts_as_idx(first_bytes(file)):
                found.append(file)
    return found


def whole_idx_set(folder: Path, files: list[Path]) -> list[Path]:
    sets = _group(folder, files)
    whole = [members for members in sets if len(members) > 1] or sets
    if len(whole) > 1:
        examples = [members[0].name for members in whole]
        raise CNeuralError(
            f"{folder} holds several data sets. Choose a file of one: {some_of(examples)}."
        )
    return whole[0]


def data_files(files: list[Path], usual: list[Path]) -> list[Path]:
    """The tables and arrays among `files`; only the `usual` ones if some of those are complete."""
    contents = _contents([*usual, *files])
    if any(contents.get(file) == "both" for file in usual):
        return usual + [f for f in contents if f not in usual and contents[f] == "labels"]
    if not contents:
        return usual  # which are then broken, and get their message
    return [file for file in contents if "submission" not in file.name.lower()]  # Kaggle's dummy


def set_of(file: Path) -> list[Path]:
    """A file, and those beside it that hold the rest of its set."""
    if content_of(file) == "both":
        return [file]
    folder = home_of(file)
    if is_idx(file):
        found = find_idx_files(folder)
    else:
        beside = sorted(files_in(folder), key=lambda other: set_name(other) != set_name(file))
        found = [each for each, held in _contents(beside[:MAX_OPENED]).items() if held != "both"]
    # Nearest first, so that a file's own neighbours win over any of the same name further off.
    files = sorted(dict.fromkeys([file, *found]), key=lambda other: other.parent != file.parent)
    members = next(members for members in _group(folder, files) if file in members)
    return members if is_idx(file) or "images" in map(content_of, members) else [file]


def _contents(files: Iterable[Path]) -> dict[Path, Content]:
    contents: dict[Path, Content] = {}
    for file in dict.fromkeys(files):
        name = file.name.lower()
        if name.endswith((".npy", ".npz")):
            contents[file] = "both"  # if it is broken, so that it gets its message
        with suppress(CNeuralError):
            if name.endswith(DATA_SUFFIXES):
                contents[file] = content_of(file)
            elif name.removesuffix(".gz").endswith(TEXT_SUFFIXES):
                held = content_of(file)
                if held != "labels" or LABEL_WORD.search(name) or role_of(name):
                    contents[file] = held
    return contents


def _group(folder: Path, files: list[Path]) -> list[list[Path]]:
    sets: dict[str, list[Path]] = {}
    for file in files:
        sets.setdefault(set_name(file), []).append(file)
    named = list(sets.values())
    if len(named) == 1 or any(len(set(map(content_of, s))) > 1 for s in named if len(s) > 1):
        return named
    # Names such as pictures.idx and answers.idx share nothing, yet clearly belong together.
    places = {(content_of(f), role_of(str(f.relative_to(folder))), set_name(f)) for f in files}
    have_no_rivals = len({place[:2] for place in places}) == len(places)
    return [files] if have_no_rivals and len({place[0] for place in places}) > 1 else named
