"""What a data file holds, whatever its format. Readers that MNIST does not need come late."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal

from ..files import first_bytes
from ..naming import is_named_idx
from ..pairs import are_labels
from ..stored import StoredArray
from .idx import open_idx, starts_as_idx

Content = Literal["images", "labels", "both"]  # "labels" includes a list of pictures


def is_idx(file: Path) -> bool:
    return is_named_idx(file) or starts_as_idx(first_bytes(file))


def is_npy(file: Path) -> bool:
    return first_bytes(file).startswith(b"\x93NUMPY") or file.suffix.lower() == ".npy"


def is_npz(file: Path) -> bool:
    from ..archive import holds_only_arrays

    return file.suffix.lower() == ".npz" or holds_only_arrays(file)


def is_table(file: Path) -> bool:
    return not (is_idx(file) or is_npy(file) or is_npz(file))


def content_of(file: Path) -> Content:
    if is_table(file):
        from .csv_labels import table_content

        return table_content(file)
    with open_file(file) as arrays:
        if len(arrays) != 1:
            return "both"
        return "labels" if are_labels(file.name, *arrays.values()) else "images"


@contextmanager
def open_file(file: Path) -> Iterator[dict[str, StoredArray]]:
    """The arrays of an IDX, npy or npz file, with only their headers read."""
    if is_idx(file):
        with open_idx(file) as array:
            yield {"": array}
        return
    from ..archive import open_arrays, open_npy

    with open_npy(file) if is_npy(file) else open_arrays(file) as arrays:
        yield arrays


@contextmanager
def open_array(file: Path) -> Iterator[StoredArray]:
    """The array of a file that has just one."""
    with open_file(file) as arrays:
        yield next(iter(arrays.values()))
