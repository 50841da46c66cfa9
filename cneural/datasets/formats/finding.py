"""Finding the files of a data set, and telling what each holds."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from ...errors import CNeuralError
from ..archive import open_arrays, open_npy
from ..choices import Ambiguous
from ..files import first_bytes, is_picture, visible
from ..labels import are_one_hot
from ..naming import LABEL_WORD, home_of, is_named_idx, role_of, set_name, wraps_files
from ..pairs import are_labels
from ..parts import some_of
from ..stored import StoredArray
from .csv_columns import find_columns, values_of
from .csv_table import FEWEST_PIXELS, Table, count_numbers
from .idx import open_idx, starts_as_idx

DATA_SUFFIXES = (".csv", ".tsv", ".npy", ".npz")
# Files that end like these are opened, to see whether they are data.
TEXT_SUFFIXES = (".txt", ".dat", ".data", ".train", ".test", ".tra", ".tes")
IDX_SUFFIXES = ("", ".bin", ".raw")
MAX_OPENED = 200
MAX_LIST_COLUMNS = 12  # a wider table is one of pixels, unless it is one-hot

Content = Literal["images", "labels", "both"]  # "labels" includes a list of pictures


@dataclass(frozen=True)
class Item:
    """A file of a data set, or one of the arrays in an npz file."""

    name: str  # within its folder or its npz file
    path: Path
    content: Content
    array: StoredArray | None = None  # if its npz file is open already

    @property
    def set_name(self) -> str:
        return set_name(Path(self.name).name)

    @contextmanager
    def open(self) -> Iterator[StoredArray]:
        if self.array:
            yield self.array
        else:
            with open_file(self.path) as arrays:
                yield next(iter(arrays.values()))


def is_idx(file: Path) -> bool:
    return is_named_idx(file) or starts_as_idx(first_bytes(file))


def is_table(file: Path) -> bool:
    return not (file.name.lower().endswith((".npy", ".npy.gz", ".npz")) or is_idx(file))


@contextmanager
def open_file(file: Path) -> Iterator[dict[str, StoredArray]]:
    """The arrays of an IDX, npy or npz file, with only their headers read."""
    if file.suffix.lower() == ".npz":
        with open_arrays(file) as arrays:
            yield arrays
    else:
        with open_idx(file) if is_idx(file) else open_npy(file) as array:
            yield {"": array}


def items_in(folder: Path, left_out: Path | None = None) -> list[Item]:
    """The data files in a folder, and in its folders for training and testing."""
    files, subfolders = visible(folder, left_out)
    files += [file for sub in filter(wraps_files, subfolders) for file in visible(sub, left_out)[0]]
    items, opened = [], 0
    for file in files:
        name = file.relative_to(folder).as_posix()
        suffix = Path(file.name.lower().removesuffix(".gz")).suffix
        is_data = is_named_idx(file) or suffix in DATA_SUFFIXES
        may_be = suffix in TEXT_SUFFIXES + IDX_SUFFIXES and (opened := opened + 1) <= MAX_OPENED
        if not (is_data or may_be) or "submission" in file.name.lower():  # Kaggle's made-up answers
            continue
        try:
            content = content_of(file)
            # Any text could be a list of labels, so its name must say so.
            is_plain = content != "labels" or LABEL_WORD.search(name.lower()) or role_of(name)
            is_data = is_data or is_idx(file) or (suffix in TEXT_SUFFIXES and bool(is_plain))
        except CNeuralError:
            content = "both"  # if it is needed, it gets its message
        if is_data:
            items.append(Item(name, file, content))
    return items


def only_set(folder: Path, items: list[Item]) -> list[Item]:
    """The IDX files of the one set that a folder holds."""
    if len(sets := _complete_sets(items)) > 1:
        examples = some_of([members[0].name for members in sets])
        raise CNeuralError(f"{folder} holds several data sets. Choose a file of one: {examples}.")
    return sets[0] if sets else items


def set_of(file: Path, left_out: Path | None = None) -> list[Item]:
    """A file, and those beside it that hold the rest of its set."""
    folder = home_of(file)
    own = Item(file.relative_to(folder).as_posix(), file, content_of(file))
    if own.content == "both":
        return [own]
    others = [item for item in items_in(folder, left_out) if item.path != file]
    # Nearest first, so that a file's own neighbours win over any of the same name further off.
    others.sort(key=lambda item: item.path.parent != file.parent)
    items = [own, *(item for item in others if _may_belong_together(own, item))]
    if sets := _complete_sets(items):
        return next((members for members in sets if own in members), [own])
    return items if any(item.content == "images" for item in items) else [own]


def content_of(file: Path) -> Content:
    if is_table(file):
        return _table_content(Table(file))
    with open_file(file) as arrays:
        if len(arrays) != 1:
            return "both"
        return "labels" if are_labels(file.name, *arrays.values()) else "images"


def _table_content(table: Table) -> Content:
    rows = [row for row in table.first_rows if len(row) == table.width]
    if max(map(count_numbers, table.first_rows)) < FEWEST_PIXELS:
        return "labels"
    if not rows:
        return "both"  # broken, and it will get its message
    is_one_hot = any(are_one_hot(values_of(rows)[:, start:], share=0.9) for start in (0, 1))
    if is_one_hot and LABEL_WORD.search(table.path.name.lower()):
        return "labels"
    try:
        return "both" if find_columns(table, rows, "")[0] else "images"
    except Ambiguous:
        return "both"  # its first lines may be too few to tell how
    except CNeuralError:
        is_list = is_one_hot or table.width <= MAX_LIST_COLUMNS or any(map(is_picture, rows[0]))
        return "labels" if is_list else "both"


def _may_belong_together(one: Item, other: Item) -> bool:
    if is_idx(one.path):
        return is_idx(other.path)
    return other.content != "both" and not is_idx(other.path)


def _complete_sets(items: list[Item]) -> list[list[Item]]:
    """The groups of files that share a name, and have both images and labels."""
    sets: dict[str, list[Item]] = {}
    for item in items:
        sets.setdefault(item.set_name, []).append(item)
    return [members for members in sets.values() if len({item.content for item in members}) > 1]
