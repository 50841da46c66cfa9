"""Reading the files or arrays of one set: each that holds images is paired with its labels."""

import re
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np

from ...errors import CNeuralError
from ..choices import Ambiguous
from ..files import Unlabelled, original_name
from ..limits import check_size
from ..naming import LABEL_WORD, role_of, train_and_test
from ..pairs import are_labels, read_labels, read_unlabelled, with_labels
from ..parts import Part, some_of
from ..pixel_range import image_shape, read_images
from ..progress import Progress, stages
from .csv_images import read_csv
from .csv_labels import LabelTable
from .csv_table import Table, count_numbers
from .finding import Item, is_idx, is_table, open_file

NO_CLASS = re.compile(r"(arr|x|data|images?|imgs?|part|batch|chunk)[-_ ]?\d*", re.IGNORECASE)
QUICK_DRAW_PREFIX = re.compile(r"^full(_|%2F|-)numpy_bitmap(_|%2F|-)")


def read_set(where: Path, items: list[Item], label_column: str, progress: Progress) -> list[Part]:
    """The training part and, if there is one, the test part."""
    if are_idx := is_idx(items[0].path):  # such files often lie beside their duplicates
        firsts = {(role_of(each.name), each.set_name, each.content): each for each in items[::-1]}
        items = list(firsts.values())
    labels = [item for item in items if item.content == "labels"]
    images = {item.name: item for item in items if item.content != "labels"}
    if not images:
        raise without_images(labels[0])
    if class_names := _names_of_classes(list(images.values()), labels):
        return [_read_classes(where, list(images.values()), class_names, progress)]
    names, notes = train_and_test(where, images)
    steps = stages(progress, [images[name].path.stat().st_size for name in names])
    parts = _read_labelled(images[names[0]], labels, label_column, steps[0])
    for name in names[1:]:
        try:
            parts[1:] = _read_labelled(images[name], labels, label_column, steps[1])[-1:]
        except Unlabelled:
            if are_idx:
                raise
            notes.append(f"{name} is unlabelled, so it was left out.")
    if labels and are_idx and len(parts) == 1:
        raise without_images(labels[0])
    unused = [f"Left out: {some_of([item.name for item in labels])}."] if labels else []
    parts[0].notes.extend(notes + unused)
    return parts


def without_images(labels: Item) -> CNeuralError:
    return CNeuralError(
        f"{labels.path} is not a set of images. If it holds labels, no file beside it has their "
        "images, and it names no picture in its folder or below."
    )


def _read_labelled(item: Item, unused: list[Item], choice: str, progress: Progress) -> list[Part]:
    """Read images, taking their labels out of `unused` if they have none of their own."""
    if item.content == "both" and not is_table(item.path):
        return _read_npz(item.path, progress)
    if item.content == "both" and (part := read_csv(item.path, choice, progress)).class_names:
        return [part]
    fitting = [other for other in unused if role_of(other.name) == role_of(item.name)]
    fitting = [other for other in fitting if LABEL_WORD.search(other.name.lower())] or fitting
    fitting = [other for other in fitting if other.set_name == item.set_name] or fitting
    if not fitting or item.content == "both":
        raise Unlabelled(f"{item.path} is unlabelled, and no file beside it has labels for it.")
    if len(fitting) > 1:
        names = some_of([other.name for other in fitting])
        raise CNeuralError(f"The labels of {item.path} could be any of {names}.")
    unused.remove(labels := fitting[0])
    part = _read_pair(item, labels, choice, progress)
    if item.set_name != labels.set_name:
        part.notes.append(f"{labels.name} was taken as the labels of {item.name}.")
    return [replace(part, published=item.path.match("kmnist-*-imgs.npz"))]


def _read_npz(path: Path, progress: Progress) -> list[Part]:
    with open_file(path) as arrays, suppress(Ambiguous):
        inside = [
            Item(name, path, "labels" if are_labels(name, array) else "images", array)
            for name, array in arrays.items()
            if array.shape
        ]
        if any(item.content == "images" for item in inside):
            return read_set(path, inside, "", progress)
    found = some_of([f"{name} {array.shape}" for name, array in arrays.items()]) or "nothing"
    raise CNeuralError(
        f"{path} must hold an array of images and one of labels, or x_train, y_train, x_test and "
        f"y_test. Flat images must be square. Found: {found}."
    )


def _read_pair(images: Item, labels: Item, label_column: str, progress: Progress) -> Part:
    if is_table(images.path):
        part = read_csv(images.path, "", progress)
    else:
        with images.open() as array:
            part = read_unlabelled(array, progress)
    if not is_table(labels.path):
        with labels.open() as array:
            found = read_labels(array, lambda _: progress(1), has_details=is_idx(labels.path))
        return with_labels(part, labels.path, *found)
    table = LabelTable(labels.path, lambda _: progress(1))
    first, *rest = table.rows.values()
    if len(rest) == len(part.images) and not table.header:
        # pandas calls a column 0. Only a header on the images tells that from one label too many.
        is_numbered = first == ["0"] and is_table(images.path) and Table(images.path).header
        if is_numbered or not (count_numbers(first[-1:]) or first in rest):
            table.take_header()
    part = with_labels(part, labels.path, *table.labels(label_column))
    return replace(part, notes=part.notes + table.notes)


def _names_of_classes(images: list[Item], labels: list[Item]) -> list[str]:
    """Nothing, unless there is an array for each class, as Quick Draw has."""
    if len(images) < 2 or any(each.content == "both" or is_table(each.path) for each in images):
        return []
    if any(LABEL_WORD.search(each.name.lower()) or not is_table(each.path) for each in labels):
        return []
    names = [each.name if each.array else original_name(each.path.stem) for each in images]
    say_nothing = 2 * sum(bool(NO_CLASS.fullmatch(name)) for name in names) >= len(names)
    if say_nothing or all(map(role_of, names)) or len(set(names)) < len(names):
        return []
    return [QUICK_DRAW_PREFIX.sub("", name) for name in names]


def _read_classes(where: Path, items: list[Item], names: list[str], progress: Progress) -> Part:
    counts, shapes, notes = [], set(), ["The name of each array was taken as its class."]
    for item in items:
        with item.open() as array:
            shapes.add(shape := image_shape(array))
            check_size(array.path, array.shape[0], *shape[:2])
            counts.append(array.shape[0])
    if len(shapes) > 1:
        raise CNeuralError(f"{where}: the arrays hold different sizes, or both grey and colour.")
    check_size(where, sum(counts), *shape[:2])
    for item, end, step in zip(items, np.cumsum(counts), stages(progress, counts), strict=True):
        with item.open() as array:
            own, more = read_images(array, step)
        if item is items[0]:
            images = np.empty((sum(counts), *own.shape[1:]), np.uint8)
        images[end - len(own) : end] = own
        notes += more
    return Part(where, images, np.repeat(np.arange(len(counts)), counts), names, notes)
