"""Images and labels that were stored apart, and are paired in order."""

from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Indices
from ..errors import CNeuralError
from .labels import are_one_hot, number_labels
from .limits import MAX_LABEL_BYTES, check_size
from .naming import LABEL_WORD
from .parts import Part
from .pixel_range import image_shape, read_images, square_side
from .progress import Progress, unwatched
from .stored import StoredArray


def are_labels(name: str, array: StoredArray) -> bool:
    if len(array.shape) != 2:
        return len(array.shape) == 1
    width = array.shape[1]  # of a table of labels, or of an image in a row
    is_named = "label" in name.lower() or (width < 64 and LABEL_WORD.search(name.lower()))
    return bool(is_named) or not square_side(width)


def read_pair(images: StoredArray, labels: StoredArray, progress: Progress) -> Part:
    return with_labels(read_unlabelled(images, progress), labels.path, *read_labels(labels))


def read_unlabelled(images: StoredArray, progress: Progress) -> Part:
    height, width, _ = image_shape(images)
    check_size(images.path, images.shape[0], height, width)
    pixels, notes = read_images(images, progress)
    return Part(images.path, pixels, np.empty(0, np.intp), [], notes)


def read_labels(
    labels: StoredArray, progress: Progress = unwatched, *, has_details: bool = False
) -> tuple[Indices, list[str]]:
    """One for each image, or one-hot rows. QMNIST has details in columns after its class."""
    if labels.nbytes > MAX_LABEL_BYTES:
        raise CNeuralError(f"{labels.path} is too large: the limit is {MAX_LABEL_BYTES:,} bytes.")
    values = labels.read(progress)
    if values.ndim == 2 and are_one_hot(values):
        values = values.argmax(axis=1)
    elif values.ndim == 2 and (values.shape[1] == 1 or (has_details and values.size)):
        values = values[:, 0]
    if values.ndim != 1:
        raise CNeuralError(
            f"{labels.path}: the labels have the shape {labels.shape} but are not one-hot; "
            "each image needs exactly one class."
        )
    return number_labels(labels.path, values)


def with_labels(images: Part, path: Path, labels: ArrayLike, class_names: list[str]) -> Part:
    labels = np.asarray(labels, np.intp)
    if len(images.images) != len(labels):
        holder = "" if path == images.path else f"{path} has "
        raise CNeuralError(
            f"The counts disagree: {images.path} has {len(images.images):,} images, "
            f"but {holder}{len(labels):,} labels."
        )
    return replace(images, labels=labels, class_names=class_names)
