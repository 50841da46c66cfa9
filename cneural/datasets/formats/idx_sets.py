"""Finding the IDX files that make up one data set, however they are named and laid out."""

import re
from contextlib import suppress
from pathlib import Path

from ...errors import CNeuralError
from ..files import first_bytes, visible
from ..naming import Role, is_role_folder, role_of, set_name, train_and_test
from ..parts import Part, some_of
from ..progress import Progress, stages
from .idx import holds_labels, read_idx, starts_as_idx

IDX_NAME = re.compile(r"(ubyte|idx\d([-_][a-z]+)?|\.idx)( ?\(\d+\))?(\.gz)?$", re.IGNORECASE)
# A file under another name is opened, to see whether it is IDX, only if it ends like this.
PLAIN_SUFFIXES = {"", ".gz", ".bin", ".dat", ".data", ".raw"}
MAX_OPENED = 200


def is_named_idx(path: Path) -> bool:
    """Such a file is read as IDX whatever it holds, so that a broken one gets its message."""
    return bool(IDX_NAME.search(path.name))


def find_idx_files(folder: Path) -> list[Path]:
    """Those in a folder, in its train and test folders, or in a folder each as on Kaggle."""
    files, subfolders = visible(folder)
    for subfolder in filter(_wraps_files, subfolders):
        files += visible(subfolder)[0]
    found = [file for file in files if is_named_idx(file)]
    others = [file for file in files if file.suffix.lower() in PLAIN_SUFFIXES]
    for file in others[:MAX_OPENED]:
        with suppress(CNeuralError):  # a stray file that cannot be read does no harm
            if file not in found and starts_as_idx(first_bytes(file)):
                found.append(file)
    return found


def read_idx_folder(folder: Path, files: list[Path], progress: Progress) -> list[Part]:
    sets = _group(files)
    whole = {name: members for name, members in sets.items() if len(members) > 1} or sets
    if len(whole) > 1:
        examples = [members[0].name for members in whole.values()]
        raise CNeuralError(
            f"{folder} holds several data sets. Choose a file of one: {some_of(examples)}."
        )
    return _read_set(folder, whole.popitem()[1], progress)


def read_idx_file(file: Path, progress: Progress) -> list[Part]:
    """The whole set that a file belongs to."""
    holds_labels(file)  # a broken file is reported as such, not as one that lacks a partner
    folder = home_of(file)
    found = [file, *find_idx_files(folder)]
    # Nearest first, so that a file's own neighbours win over any of the same name further off.
    files = sorted(dict.fromkeys(found), key=lambda other: other.parent != file.parent)
    members = next(members for members in _group(files).values() if file in members)
    return _read_set(folder, members, progress)


def home_of(file: Path) -> Path:
    """The folder in which the rest of a file's set is to be found."""
    return file.parent.parent if _wraps_files(file.parent) else file.parent


def _wraps_files(folder: Path) -> bool:
    return is_role_folder(folder) or (is_named_idx(folder) and bool(role_of(folder.name)))


def _group(files: list[Path]) -> dict[str, list[Path]]:
    sets: dict[str, list[Path]] = {}
    for file in files:
        sets.setdefault(set_name(file), []).append(file)
    # Names such as pictures.idx and answers.idx share nothing, yet clearly belong together.
    if [len(members) for members in sets.values()] in ([1, 1], [2, 2]):
        kinds = [{holds_labels(file) for file in members} for members in sets.values()]
        if kinds in ([{True}, {False}], [{False}, {True}]):
            return {"": files}
    return sets


def _read_set(folder: Path, files: list[Path], progress: Progress) -> list[Part]:
    images: dict[Role, Path] = {}
    labels: dict[Role, Path] = {}
    for file in files:  # of duplicates, the first is read
        role = role_of(str(file.relative_to(folder)))
        (labels if holds_labels(file) else images).setdefault(role, file)
    for role in sorted(images.keys() ^ labels.keys()):
        if role in labels:
            raise CNeuralError(
                f"{labels[role]} holds labels, but no file beside it has their images."
            )
        raise CNeuralError(f"{images[role]} holds images, but no file beside it has their labels.")
    role_by_name = {str(file.relative_to(folder)): role for role, file in images.items()}
    names, notes = train_and_test(folder, role_by_name)
    roles = [role_by_name[name] for name in names]
    steps = stages(progress, [images[role].stat().st_size for role in roles])
    parts = [
        read_idx(images[role], labels[role], step) for role, step in zip(roles, steps, strict=True)
    ]
    if set_name(images[roles[0]]) != set_name(labels[roles[0]]):
        notes.append(f"{labels[roles[0]].name} was taken as the labels of {names[0]}.")
    parts[0].notes.extend(notes)
    return parts
