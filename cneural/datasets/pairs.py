"""An array of images with its array of labels, whatever they were stored in."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..errors import CNeuralError
from .labels import number_labels
from .limits import MAX_LABEL_BYTES, check_size
from .naming import LABEL_WORD
from .parts import Part
from .pixel_range import image_shape, read_images, square_side
from .progress import Progress
from .stored import StoredArray


def are_labels(name: str, array: StoredArray) -> bool:
    if len(array.shape) == 2:  # a table of labels, or an image a row
        is_named = "label" in name.lower() or (
            array.shape[1] < 64 and LABEL_WORD.search(name.lower())
        )
        return bool(is_named) or square_side(array.shape[1]) is None
    return len(array.shape) == 1


def read_pair(
    images: StoredArray,
    labels: StoredArray,
    progress: Progress,
    *,
    first_column_is_class: bool = False,
) -> Part:
    """Labels may be one for each image, one-hot rows, or a table such as QMNIST's."""
    _check_headers(images, labels)
    values = labels.read(lambda _: progress(0))
    if values.ndim == 2:
        if _is_one_hot(values):
            values = values.argmax(axis=1)
        elif first_column_is_class or values.shape[1] == 1:
            values = values[:, 0]
        else:
            raise CNeuralError(
                f"{labels.path}: the labels have the shape {labels.shape} but are not one-hot; "
                "each image needs exactly one class."
            )
    positions, class_names = number_labels(labels.path, values)
    pixels, notes = read_images(images, progress)
    return Part(images.path, pixels, positions, class_names, [*images.notes, *labels.notes, *notes])


def _check_headers(images: StoredArray, labels: StoredArray) -> None:
    height, width, _ = image_shape(images)
    check_size(images.path, images.shape[0], height, width)
    if len(labels.shape) not in (1, 2) or 0 in labels.shape[1:]:
        raise CNeuralError(f"{labels.path}: the labels have the shape {labels.shape}.")
    if images.shape[0] != labels.shape[0]:
        holder = "" if labels.path == images.path else f"{labels.path} has "
        raise CNeuralError(
            f"The counts disagree: {images.path} has {images.shape[0]:,} images, "
            f"but {holder}{labels.shape[0]:,} labels."
        )
    if labels.nbytes > MAX_LABEL_BYTES:
        raise CNeuralError(
            f"{labels.path} is too large: its labels take {labels.nbytes:,} bytes, "
            f"and the limit is {MAX_LABEL_BYTES:,}."
        )


def _is_one_hot(rows: NDArray[Any]) -> bool:
    if rows.dtype.kind not in "biuf" or rows.shape[1] == 1:
        return False
    with np.errstate(all="ignore"):
        return bool((rows == 1).any(axis=1).all()) and np.count_nonzero(rows) == len(rows)
