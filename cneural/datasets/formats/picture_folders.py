"""Pictures whose class shows in the name of their folder, or in their own."""

import os
import re
from pathlib import Path

from ..files import is_hidden, visible
from ..labels import class_name
from ..naming import is_role_folder, role_of, train_and_test
from ..parts import some_of
from ..progress import Progress
from ..version_1 import may_depart
from .pictures import Listing, is_readable, skipped_note, walk

LAST_NUMBER = re.compile(r"(\d{1,18})\D*$", re.ASCII)
# 7_003, ankle_boot_12, cat.12, cat12 and cat_left, in that order.
LEADING_LABEL = re.compile(r"(\d{1,4})[-_. (]|([^\W\d]\D*)[-_. (].*\d|([^\W\d_]+)(?:[-_. (\d]|$)")
CAMERA_WORD = re.compile(r"(?i)(img|image|dsc[nf]?|pxl|photo|scan|screenshot|whatsapp)(\W.*|_.*)?")

Classes = dict[str, Path]  # each class's folder


def count_classes(folder: Path) -> int:
    """How many classes have a folder with pictures, in the part that has most."""
    parts = _find_parts(folder).values()
    return max(sum(map(_holds_pictures, classes.values())) for classes in parts)


def list_classes(folder: Path, progress: Progress) -> list[Listing]:
    parts = _find_parts(folder)
    names, notes = train_and_test(folder, parts)
    listings = [_list_classes(folder, parts[name], progress) for name in names]
    used = [place for classes in parts.values() for place in classes.values()]
    tops = {place.relative_to(folder).parts[0] for place in used}
    if unread := [sub.name for sub in visible(folder)[1] if sub.name not in tops]:
        notes.append(f"Left out, as holding no classes: {some_of(unread)}.")
    homes = sorted({folder, *(place.parent for place in used)})
    loose = [str(file) for home in homes for file in visible(home)[0] if is_readable(str(file))]
    listings[0].notes.extend(notes + skipped_note(loose, "in no class's folder"))
    return listings


def list_by_name(folder: Path, progress: Progress) -> list[Listing]:
    """Nothing, unless the names of loose pictures start with labels."""
    subfolders = [_unwrap(sub) for sub in visible(folder)[1]]
    places = [sub for sub in subfolders if role_of(sub.name) and _holds_pictures(sub)]
    found = {place.name: _list_by_name(place, role_of(place.name), progress) for place in places}
    found = found or {folder.name: _list_by_name(folder, "", progress)}
    listings = {name: listing for name, listing in found.items() if listing}
    if not listings:
        return []
    names, notes = train_and_test(folder, listings)
    notes += [f"{name} is unlabelled, so it was left out." for name in found if not found[name]]
    listings[names[0]].notes.extend(notes)
    return [listings[name] for name in names]


def _find_parts(folder: Path) -> dict[str, Classes]:
    """The classes of each part, from train/CLASS, CLASS or CLASS/train."""
    subfolders = visible(folder)[1]
    inner = {sub.name: _unwrap(sub) for sub in subfolders if role_of(sub.name)}
    if parts := {name: classes for name, sub in inner.items() if (classes := _classes_in(sub))}:
        return parts
    if classes := _classes_in(folder):
        return {folder.name: classes}
    for sub in filter(lambda sub: os.access(sub, os.R_OK), subfolders):
        for part in filter(is_role_folder, visible(sub)[1]):
            if _holds_pictures(part):
                parts.setdefault(role_of(part.name), {})[sub.name] = part
    is_by_class = any(len(classes) > 1 for classes in parts.values()) and may_depart()
    return parts if is_by_class else {folder.name: {}}


def _unwrap(folder: Path) -> Path:
    """seg_train/seg_train, as unpacking leaves it."""
    twin = folder / folder.name
    is_wrapper = os.path.isdir(twin) and visible(folder)[1] == [twin]  # noqa: PTH112 (never raises)
    return twin if is_wrapper and may_depart() else folder


def _classes_in(folder: Path) -> Classes:
    subfolders = visible(folder)[1]
    found = list(filter(_holds_pictures, subfolders))
    # A class may be called "train", but pictures loose in train and test have no labels.
    if all(map(is_role_folder, found)):
        return {}
    roles = {role_of(subfolder.name) for subfolder in found}
    if "" not in roles and len(roles) == len(found) > 1 and may_depart():  # train_images, test1
        return {}
    return {subfolder.name: subfolder for subfolder in subfolders}


def _holds_pictures(folder: Path) -> bool:
    try:
        with os.scandir(folder) as entries:
            return any(is_readable(entry.path) for entry in entries if not is_hidden(entry.name))
    except PermissionError:  # a system folder beside the data
        return False


def _list_classes(folder: Path, classes: Classes, progress: Progress) -> Listing:
    skipped: list[str] = []
    found = {name: list(walk(place, skipped, progress)) for name, place in classes.items()}
    empty = [name for name, files in found.items() if not files]
    notes = [f"Folders without pictures were left out: {some_of(empty)}."] if empty else []
    homes = {place.parent for place in classes.values()}
    return _in_order(homes.pop() if len(homes) == 1 else folder, found, notes, skipped)


def _list_by_name(folder: Path, role: str, progress: Progress) -> Listing | None:
    skipped: list[str] = []
    found: dict[str, list[str]] = {}
    for file in visible(folder)[0]:
        if is_readable(str(file)):
            found.setdefault(_leading_label(file), []).append(str(file))
        else:
            skipped.append(str(file))
        progress(0)
    unnamed = found.pop("", [])
    count = sum(map(len, found.values()))
    # Labels recur, which numbers in a series do not; a test part may have one of each.
    fewest = 1 if role in ("test", "validation") else 1.5
    if len(found) < 2 or count < fewest * len(found) or count < len(unnamed):
        return None
    notes = ["The start of each picture's name was taken as its label."]
    return _in_order(folder, found, notes + skipped_note(unnamed, "with no label"), skipped)


def _leading_label(file: Path) -> str:
    match = LEADING_LABEL.match(file.stem)
    label = "".join(match.groups("")).rstrip("-_. (") if match else ""
    if CAMERA_WORD.fullmatch(label):
        return ""
    return class_name(label, str(file)) if label.isdecimal() else label


def _in_order(
    folder: Path, by_class: dict[str, list[str]], notes: list[str], skipped: list[str]
) -> Listing:
    """Pictures exported from a data set are numbered in its order, which this brings back."""
    names = [name for name, files in by_class.items() if files]
    labels = {file: label for label, name in enumerate(names) for file in by_class[name]}
    files = sorted(labels, key=_last_number)
    notes = notes + skipped_note(skipped, "not pictures that can be read")
    return Listing(folder, files, [labels[file] for file in files], names, notes)


def _last_number(file: str) -> int:
    name = file.rpartition(os.sep)[2]
    number = LAST_NUMBER.search(name.rpartition(".")[0] or name)  # not the 2 of .jp2
    return int(number[1]) if number else 0
