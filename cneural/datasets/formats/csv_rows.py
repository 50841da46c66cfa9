"""CSV with an image in each row, read a few rows at a time."""

from collections.abc import Callable
from contextlib import closing
from itertools import chain, islice
from operator import itemgetter
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...arrays import Indices, Pixels
from ...errors import CNeuralError
from ..greys import GreyLevels
from ..labels import NUMBER, check_class_count, class_name, find_slip
from ..parts import Part
from ..progress import Progress
from .csv_layout import Layout, find_layout, ragged_row, split
from .csv_lines import Line, blocks, measure, read_lines

LAYOUT_LINES = 30

Rows = tuple[list[int], list[str], NDArray[Any]]  # their numbers, labels and pixels


def read_csv(path: Path, progress: Progress) -> Part:
    size, line_count = measure(path, progress)
    with closing(read_lines(path, line_count, progress)) as lines:
        first_lines = list(islice(lines, LAYOUT_LINES))
        layout = find_layout(path, first_lines)
        # Each pixel takes at least a digit and a delimiter, so blank lines cost no memory.
        room = min(line_count - layout.first_row + 1, size // (2 * len(layout.pixels)) + 1)
        table = Table(path, layout, room)
        rows = (line for line in chain(first_lines, lines) if line[0] >= layout.first_row)
        for block in blocks(rows):
            table.add(block)
    return table.finish()


class Table:
    """The images and labels of the rows read so far."""

    def __init__(self, path: Path, layout: Layout, room: int) -> None:
        self._path = path
        self._layout = layout
        self._pixel_columns = np.array(layout.pixels)
        self._pixel_cells = itemgetter(*layout.pixels)
        self._pixel_values = PixelValues()
        self._greys = GreyLevels(path, room, layout.side, layout.side, "row")
        self._labels: list[int] = []
        self._classes: dict[str, int] = {}  # name to position, in order of appearance
        self._first_rows: dict[str, int] = {}

    def add(self, block: list[Line]) -> None:
        numbers, labels, pixels = self._parse_whole_numbers(block) or self._parse_any(block)
        if numbers:
            self._greys.add(pixels, numbers)
        for number, label in zip(numbers, labels, strict=True):
            if label not in self._classes:
                where = f"{self._path}, row {number}"
                label = class_name(label, where)
                self._classes.setdefault(label, len(self._classes))
                self._first_rows.setdefault(label, number)
                check_class_count(where, len(self._classes))
            self._labels.append(self._classes[label])

    def finish(self) -> Part:
        if not self._labels:
            raise CNeuralError(f"{self._path} holds no images.")
        images, notes = self._greys.finish()
        labels = np.array(self._labels, np.intp)
        if not self._layout.label_is_named and _seems_label_last(labels, images[:, -1, -1]):
            raise CNeuralError(
                f"{self._path} seems to have its labels in the last column. "
                "Move them to the first, or add a header that names their column 'label'."
            )
        if slip := find_slip(list(self._classes), np.bincount(labels)):
            label, reason = slip
            raise CNeuralError(
                f"{self._path}, row {self._first_rows[label]}: only this row has the label "
                f"{label!r}, while {reason}. Correct it, or remove the row."
            )
        return Part(self._path, images, labels, list(self._classes), self._layout.notes + notes)

    def _parse_whole_numbers(self, block: list[Line]) -> Rows | None:
        """The usual block, which numpy parses several times faster; None for any other."""
        texts = [text for _, text in block]
        if any("." in text for text in texts):
            return None
        layout = self._layout
        labels: list[str] = []

        def keep_label(cell: str) -> int:
            labels.append(cell)
            return 0

        converters: dict[int | str, Callable[[str], int]] = {layout.label: keep_label}
        converters.update(dict.fromkeys(layout.unused, lambda _: 0))
        try:
            values = np.loadtxt(
                texts,
                np.int32,
                comments=None,
                delimiter=layout.delimiter,
                converters=converters,
                quotechar='"',
                ndmin=2,
            )
        except ValueError:
            return None
        if values.shape != (len(block), layout.width):
            return None
        return [number for number, _ in block], labels, values.take(self._pixel_columns, axis=1)

    def _parse_any(self, block: list[Line]) -> Rows:
        """Row by row, which copes with fractions and decimal commas and can say what is wrong."""
        layout = self._layout
        value_of = self._pixel_values.__getitem__
        numbers, labels, pixels = [], [], []
        for number, text in block:
            cells = split(text, layout.delimiter)
            if cells == layout.header:  # as where two files were joined
                continue
            if len(cells) != layout.width:
                raise ragged_row(self._path, number, len(cells), layout.width)
            try:
                pixels.append(np.fromiter(map(value_of, self._pixel_cells(cells)), np.float64))
            except ValueError as error:
                raise CNeuralError(f"{self._path}, row {number}: {error}.") from None
            numbers.append(number)
            labels.append(cells[layout.label])
        return numbers, labels, np.array(pixels)


class PixelValues(dict[str, float]):
    """Cells by their text. A file has few different ones, and looking up beats parsing."""

    def __missing__(self, cell: str) -> float:
        if not NUMBER.fullmatch(cell.strip()):
            found = f"{cell[:20]!r}, not a number" if cell.strip() else "missing"
            raise ValueError(f"a pixel is {found}")
        value = float(cell.replace(",", "."))
        if len(self) < 1000:
            self[cell] = value
        return value


def _seems_label_last(first_column: Indices, last_column: Pixels) -> bool:
    """A corner pixel is nearly constant or else takes many values; labels take a few small ones."""
    firsts, lasts = np.bincount(first_column), np.bincount(last_column)
    first_is_pixel = firsts.max() > 0.9 * len(first_column) or len(firsts) > 5 * len(lasts)
    last_varies = lasts.max() < 0.8 * len(last_column)
    return bool(first_is_pixel and last_varies and lasts[1:].all())
