"""Pictures whose class shows in the name of their folder, or in their own."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from ..files import is_hidden, original_name, visible
from ..labels import class_name
from ..naming import names_only_a_part, role_of, train_and_test
from ..parts import some_of
from ..progress import Progress, unwatched
from .pictures import Listing, is_readable, skipped_note, walk

LAST_NUMBER = re.compile(r"(\d{1,18})\D*$", re.ASCII)
LEADING_LABEL = re.compile(
    r"""(\d{1,4})[-_. (]                 # 7_003
      | ([^\W\d]\D*?\d*)[-_. (]+\d       # ankle_boot_12, cat.12, class1_3
      | ([^\W\d_]+\d*)[-_. (]            # cat_left
      | ([^\W\d_]+)\d*$                  # cat12""",
    re.VERBOSE,
)
CAMERA_WORD = re.compile(r"(?i)(img|image|dsc[nf]?|pxl|photo|scan|screenshot|whatsapp)([\W\d_].*)?")
ALSO_CLASSES = ("train", "valid")  # beside "car" or "invalid"
MAX_PART_FOLDERS = 2  # above a class, as in seg_train/seg_train

Steps = tuple[str, ...]  # the folders on the way to some pictures


def list_classes(
    folder: Path, left_out: Path | None, depth: int, progress: Progress
) -> list[Listing]:
    """Nothing, unless several classes have folders, `depth` deep apart from those of the parts."""
    parts: dict[str, dict[Path, Steps]] = {}
    for place, part, steps in _picture_folders(folder, left_out, depth):
        if steps:
            parts.setdefault(part, {})[place] = steps
    trainable = [parts[name] for name in parts if depth > 1 or role_of(name) in ("train", "")]
    if not any(len(set(places.values())) > 1 for places in trainable):
        return []
    names, _ = train_and_test(folder, parts)
    listings = [_list_part(folder / name, parts[name], progress) for name in names]

    used = {place for name in names for place in parts[name]}
    above = {home for place in used for home in place.parents if home.is_relative_to(folder)}
    beside = [visible(home, left_out) for home in sorted(above)]
    others = [sub for _, subs in beside for sub in subs if sub not in used and sub not in above]
    if others:
        shown = some_of([sub.relative_to(folder).as_posix() for sub in others])
        listings[0].notes.append(f"These folders were left out: {shown}.")
    loose = [str(file) for files, _ in beside for file in files if is_readable(str(file))]
    listings[0].notes.extend(skipped_note(loose, "in no class's folder"))
    return listings


def list_by_name(folder: Path, left_out: Path | None, progress: Progress) -> list[Listing]:
    """Nothing, unless the names of loose pictures start with labels."""
    places = {part: place for place, part, _ in _picture_folders(folder, left_out, 0)}
    if not any(role_of(name) == "train" for name in places) and _holds_pictures(folder):
        places[""] = folder
    found = {name: _list_by_name(place, role_of(name), progress) for name, place in places.items()}
    if not (listings := {name: listing for name, listing in found.items() if listing}):
        return []
    names, notes = train_and_test(folder, listings)
    notes += [f"{name} is unlabelled, so it was left out." for name in found if not found[name]]
    listings[names[0]].notes.extend(notes)
    return [listings[name] for name in names]


def _picture_folders(
    folder: Path, left_out: Path | None, depth: int, part: Steps = (), steps: Steps = ()
) -> Iterator[tuple[Path, str, Steps]]:
    """Each highest folder that holds pictures, with the name of its part and the other steps."""
    subfolders = [sub for sub in visible(folder, left_out)[1] if os.access(sub, os.R_OK | os.X_OK)]
    names = [sub.name for sub in subfolders]
    holders = set(filter(_holds_pictures, subfolders))
    if sum(not role_of(sub.name) for sub in holders) > 1:
        # Beside such classes, another may keep its pictures in subfolders.
        others = (sub for sub in subfolders if sub not in holders and not role_of(sub.name))
        holders |= {sub for sub in others if any(walk(sub, [], unwatched))}
    for sub in subfolders:
        if sub in holders:
            if not (part and len(names) > 1) and _is_loose_part(sub.name, names):
                yield sub, (*part, sub.name)[0], steps
            elif len(steps) < depth:
                yield sub, "".join(part[:1]), (*steps, sub.name)
        elif role_of(sub.name) and len(part) < MAX_PART_FOLDERS:
            yield from _picture_folders(sub, left_out, depth, (*part, sub.name), steps)
        elif len(steps) < depth:
            yield from _picture_folders(sub, left_out, depth, part, (*steps, sub.name))


def _is_loose_part(name: str, neighbours: list[str]) -> bool:
    """Whether a folder of pictures is for training, validation or testing, and so is no class."""
    if not role_of(name):
        return False
    classes = [other for other in neighbours if not role_of(other)]
    is_alone = sum(map(names_only_a_part, neighbours)) == 1
    if name.lower() in ALSO_CLASSES and is_alone and not all(map(str.isdecimal, classes)):
        return False
    are_a_split = not classes and len(set(map(role_of, neighbours))) == len(neighbours)
    return names_only_a_part(name) or are_a_split


def _holds_pictures(folder: Path) -> bool:
    with os.scandir(folder) as entries:
        return any(is_readable(entry.path) for entry in entries if not is_hidden(entry.name))


def _list_part(where: Path, places: dict[Path, Steps], progress: Progress) -> Listing:
    """A class two folders deep is named by both, unless all classes share the first."""
    is_shared = len({steps[:-1] for steps in places.values()}) == 1
    found: dict[str, list[str]] = {}
    skipped: list[str] = []
    for place, steps in places.items():
        name = original_name(steps[-1] if is_shared else "/".join(steps))
        found.setdefault(name, []).extend(walk(place, skipped, progress))
    return _in_order(where, found, [], skipped)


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
    match = LEADING_LABEL.match(original_name(file.stem))
    label = "".join(match.groups("")) if match else ""
    if CAMERA_WORD.fullmatch(label):
        return ""
    return class_name(label, str(file)) if label.isdecimal() else label


def _in_order(
    folder: Path, by_class: dict[str, list[str]], notes: list[str], skipped: list[str]
) -> Listing:
    """Pictures exported from a data set are numbered in its order, which this brings back."""
    labels = {file: label for label, files in enumerate(by_class.values()) for file in files}
    files = sorted(labels, key=_last_number)
    notes = notes + skipped_note(skipped, "not pictures that can be read")
    return Listing(folder, files, [labels[file] for file in files], list(by_class), notes)


def _last_number(file: str) -> int:
    name = file.rpartition(os.sep)[2]
    number = LAST_NUMBER.search(name.rpartition(".")[0] or name)  # not the 2 of .jp2
    return int(number[1]) if number else 0
