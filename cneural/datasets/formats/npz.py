"""Which arrays of several are the images, and which their labels."""

import re
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from math import prod
from pathlib import Path

import numpy as np

from ...errors import CNeuralError
from ..files import Unlabelled
from ..limits import check_size
from ..naming import role_of, set_name, train_and_test
from ..pairs import are_labels, read_pair
from ..parts import Part, some_of
from ..pixel_range import image_shape, read_images
from ..progress import Progress, stages
from ..stored import StoredArray

IMAGE_NAME = re.compile(r"image|img|data|pixel|input|feature|(?<![a-z])x|x$", re.IGNORECASE)
LABEL_NAME = re.compile(r"label(?!_?name)|target(?!_?name)|(?<![a-z])y|y$", re.IGNORECASE)
NO_CLASS = re.compile(r"(arr|x|data|images?|imgs?|part|batch|chunk)[-_ ]?\d*|", re.IGNORECASE)
QUICK_DRAW_PREFIX = re.compile(r"^full(_|%2F|-)numpy_bitmap(_|%2F|-)")

Opener = Callable[[], AbstractContextManager[StoredArray]]


def read_named_arrays(path: Path, arrays: dict[str, StoredArray], progress: Progress) -> list[Part]:
    shapes = {array.shape[1:] for array in arrays.values()}
    if len(shapes) == 1 and not any(map(are_labels, arrays, arrays.values())):
        openers = {name: partial(_already_open, array) for name, array in arrays.items()}
        if parts := read_classes(path, openers, progress):
            return parts
    by_role: dict[str, dict[str, StoredArray]] = {}
    for name, array in arrays.items():
        by_role.setdefault(role_of(name), {})[name] = array
    if "train" in by_role:
        by_role.pop("", None)  # class names and the like
    pairs = dict(_pair(path, group) for group in list(by_role.values()) or [{}])
    names, notes = train_and_test(path, pairs)
    steps = stages(progress, [arrays[name].nbytes for name in names])
    parts = [
        read_pair(arrays[name], arrays[pairs[name]], step)
        for name, step in zip(names, steps, strict=True)
    ]
    parts[0].notes.extend(notes)
    return parts


def _already_open(array: StoredArray) -> AbstractContextManager[StoredArray]:
    return nullcontext(array)


def read_classes(path: Path, arrays: Mapping[str, Opener], progress: Progress) -> list[Part]:
    """An array for each class, as Quick Draw has. Nothing if the names are not those of classes."""
    have_roles = all(map(role_of, arrays))  # otherwise "train" is a class
    labels = [set_name(Path(name)) if have_roles else Path(name).name for name in arrays]
    if len(labels) < 2 or 2 * sum(bool(NO_CLASS.fullmatch(each)) for each in labels) >= len(labels):
        return []
    by_role: dict[str, list[tuple[str, Opener]]] = {}
    for name, label in zip(arrays, labels, strict=True):
        members = by_role.setdefault(role_of(name) if have_roles else "", [])
        members.append((QUICK_DRAW_PREFIX.sub("", label), arrays[name]))
    roles, notes = train_and_test(path, by_role)
    steps = stages(progress, [len(by_role[role]) for role in roles])
    parts = [_stack(path, by_role[role], step) for role, step in zip(roles, steps, strict=True)]
    parts[0].notes.extend(["The name of each array was taken as its class.", *notes])
    return parts


def _stack(path: Path, classes: list[tuple[str, Opener]], progress: Progress) -> Part:
    counts, sizes, notes = [], set(), []
    for _, opener in classes:
        with opener() as array:
            sizes.add(size := image_shape(array)[:2])
            check_size(array.path, array.shape[0], *size)
            counts.append(array.shape[0])
    if len(sizes) > 1:
        raise CNeuralError(f"{path}: the arrays hold images of different sizes.")
    check_size(path, sum(counts), *size)
    images = np.empty((sum(counts), *size), np.uint8)
    shares = np.split(images, np.cumsum(counts)[:-1])
    for (_, opener), share, step in zip(classes, shares, stages(progress, counts), strict=True):
        with opener() as array:
            share[:], more = read_images(array, step)
        notes += more
    labels = np.repeat(np.arange(len(counts)), counts)
    return Part(path, images, labels, [name for name, _ in classes], notes)


def _pair(path: Path, arrays: dict[str, StoredArray]) -> tuple[str, str]:
    """The names of the images and of the labels: told by shape, and by name where that fails."""
    images = [name for name, array in arrays.items() if len(array.shape) > 1]
    images = [name for name in images if IMAGE_NAME.search(name)] or images
    if images:
        largest = max(images, key=lambda name: prod(arrays[name].shape[1:]))
        labels = [name for name, array in arrays.items() if name != largest and array.shape]
        labels = [name for name in labels if LABEL_NAME.search(name)] or labels
        count = arrays[largest].shape[0]
        labels = [name for name in labels if arrays[name].shape[0] == count] or labels
        if len(labels) == 1:
            return largest, labels[0]
    found = some_of([f"{name!r} {array.shape}" for name, array in arrays.items()]) or "nothing"
    if len(arrays) == 1 and images:
        raise Unlabelled(f"{path} holds images, but no file beside it has labels. Found: {found}.")
    raise CNeuralError(
        f"{path} must hold an array of images and one of labels, "
        f"or x_train, y_train, x_test and y_test. Found: {found}."
    )
