"""Reading the files or arrays of one set: each that holds images is paired with its labels."""

import re
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

import numpy as np

from ...errors import CNeuralError
from ..choices import Ambiguous
from ..files import OnlyLabels, Unlabelled, original_name
from ..limits import check_size
from ..naming import LABEL_WORD, role_of, train_and_test
from ..pairs import are_labels, read_pair
from ..parts import Part, some_of
from ..pixel_range import image_shape, read_images
from ..progress import Progress, stages
from .finding import Item, is_idx, is_table, open_file

NO_CLASS = re.compile(r"(arr|x|data|images?|imgs?|part|batch|chunk)[-_ ]?\d*", re.IGNORECASE)
QUICK_DRAW_PREFIX = re.compile(r"^full(_|%2F|-)numpy_bitmap(_|%2F|-)")


def read_set(where: Path, items: list[Item], label_column: str, progress: Progress) -> list[Part]:
    """The training part and, if there is one, the test part."""
    if is_idx(items[0].path):  # such files often lie beside their duplicates
        firsts = {(role_of(each.name), each.set_name, each.content): each for each in items[::-1]}
        items = list(firsts.values())
    labels = [item for item in items if item.content == "labels"]
    images = {item.name: item for item in items if item.content != "labels"}
    if not images:
        raise OnlyLabels(
            f"{items[0].path} may hold labels, but no file beside it has their images."
        )
    if class_names := _names_of_classes(list(images.values()), labels):
        return [_read_classes(where, list(images.values()), class_names, progress)]
    names, notes = train_and_test(where, images)
    steps = stages(progress, [images[name].path.stat().st_size for name in names])
    parts = _read_labelled(images[names[0]], labels, label_column, steps[0])
    for name in names[1:]:
        try:
            parts[1:] = _read_labelled(images[name], labels, label_column, steps[1])[-1:]
        except Unlabelled:
            if is_idx(images[name].path):
                raise
            notes.append(f"{name} is unlabelled, so it was left out.")
    if labels and is_idx(labels[0].path) and len(parts) == 1:
        raise CNeuralError(
            f"{labels[0].path} holds labels, but no file beside it has their images."
        )
    unused = [f"Left out: {some_of([item.name for item in labels])}."] if labels else []
    parts[0].notes.extend(notes + unused)
    return parts


def _read_labelled(
    item: Item, unused: list[Item], label_column: str, progress: Progress
) -> list[Part]:
    """Read images, taking their labels out of `unused` if they have none of their own."""
    fitting = [other for other in unused if role_of(other.name) == role_of(item.name)]
    fitting = [other for other in fitting if LABEL_WORD.search(other.name.lower())] or fitting
    fitting = [other for other in fitting if other.set_name == item.set_name] or fitting
    if item.content == "images" and fitting:
        if len(fitting) > 1:
            names = some_of([other.name for other in fitting])
            raise CNeuralError(f"The labels of {item.path} could be any of {names}.")
        unused.remove(labels := fitting[0])
        part = _read_pair(item, labels, label_column, progress)
        if item.set_name != labels.set_name:
            part.notes.append(f"{labels.name} was taken as the labels of {item.name}.")
        return [replace(part, published=item.path.match("kmnist-*-imgs.npz"))]
    if is_table(item.path):
        from .csv_rows import read_csv  # MNIST starts sooner without it

        return [read_csv(item.path, label_column, progress)]
    if item.content == "images":
        raise Unlabelled(f"{item.path} holds images, but no file beside it has labels for them.")
    with open_file(item.path) as arrays:
        inside = [
            Item(name, item.path, "labels" if are_labels(name, array) else "images", array)
            for name, array in arrays.items()
            if array.shape
        ]
        if all(each.content == "labels" for each in inside):
            found = some_of([f"{name!r} {array.shape}" for name, array in arrays.items()])
            raise CNeuralError(f"{item.path} holds no square images, only {found or 'nothing'}.")
        try:
            return read_set(item.path, inside, label_column, progress)
        except Ambiguous:
            raise CNeuralError(
                f"{item.path} must hold an array of images and one of labels, or x_train, y_train, "
                f"x_test and y_test. Found: {some_of(list(arrays))}."
            ) from None


def _read_pair(images: Item, labels: Item, label_column: str, progress: Progress) -> Part:
    with ExitStack() as opened:
        if is_table(images.path):
            from .csv_rows import read_csv_images

            parsing, progress = stages(progress, [19, 1])
            pixels = read_csv_images(images.path, parsing)
        else:
            pixels = opened.enter_context(images.open())
        if is_table(labels.path):
            from .csv_labels import read_csv_labels

            classes = read_csv_labels(labels.path, pixels, label_column, lambda _: progress(0))
        else:
            classes = opened.enter_context(labels.open())
        return read_pair(pixels, classes, progress, first_column_is_class=is_idx(labels.path))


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
    counts, sizes, notes = [], set(), ["The name of each array was taken as its class."]
    for item in items:
        with item.open() as array:
            sizes.add(size := image_shape(array)[:2])
            check_size(array.path, array.shape[0], *size)
            counts.append(array.shape[0])
    if len(sizes) > 1:
        raise CNeuralError(f"{where}: the arrays hold images of different sizes.")
    check_size(where, sum(counts), *size)
    images = np.empty((sum(counts), *size), np.uint8)
    shares = np.split(images, np.cumsum(counts)[:-1])
    for item, share, step in zip(items, shares, stages(progress, counts), strict=True):
        with item.open() as array:
            share[:], more = read_images(array, step)
        notes += more
    return Part(where, images, np.repeat(np.arange(len(counts)), counts), names, notes)
