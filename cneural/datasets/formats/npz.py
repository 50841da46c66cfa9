"""Which arrays of an npz file are the images, and which their labels."""

import re
from math import prod
from pathlib import Path

from ...errors import CNeuralError
from ..archive import open_arrays
from ..naming import role_of, train_and_test
from ..pairs import read_pair
from ..parts import Part, some_of
from ..progress import Progress, stages
from ..stored import StoredArray

IMAGE_NAME = re.compile(r"image|img|data|pixel|input|feature|(?<![a-z])x|x$", re.IGNORECASE)
LABEL_NAME = re.compile(r"label(?!_?name)|target(?!_?name)|(?<![a-z])y|y$", re.IGNORECASE)


def read_npz(path: Path, progress: Progress) -> list[Part]:
    with open_arrays(path) as arrays:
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
    raise CNeuralError(
        f"{path} must hold an array of images and one of labels, "
        f"or x_train, y_train, x_test and y_test. Found: {found}."
    )
