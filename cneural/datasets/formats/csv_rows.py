"""CSV with an image in each row, read a few rows at a time."""

from collections.abc import Callable
from contextlib import closing
from dataclasses import replace
from itertools import chain, islice
from operator import itemgetter
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...errors import CNeuralError
from ..files import Unlabelled
from ..labels import NUMBER
from ..parts import Part
from ..pixel_range import GreyLevels
from ..progress import Progress
from ..stored import StoredArray, in_memory
from .csv_columns import RowLabels
from .csv_layout import LAYOUT_LINES, Layout, find_layout, ragged_row, split
from .csv_lines import Line, blocks, measure, read_lines

Rows = tuple[list[int], list[list[str]], NDArray[Any]]  # their numbers, label cells and pixels


def read_csv(path: Path, progress: Progress) -> Part:
    table = _read_table(path, progress, needs_labels=True)
    images, notes = table.greys.finish()
    labels, class_names = table.labels.finish()
    return Part(path, images, np.array(labels, np.intp), class_names, table.layout.notes + notes)


def read_csv_images(path: Path, progress: Progress) -> StoredArray:
    """For a table whose labels are in another file."""
    table = _read_table(path, progress, needs_labels=False)
    images, notes = table.greys.finish()
    array = in_memory(path, images, table.layout.notes + notes)
    return replace(array, had_header=bool(table.layout.header))


def _read_table(path: Path, progress: Progress, needs_labels: bool) -> "Table":
    size, line_count, sample = measure(path, progress)
    with closing(read_lines(path, line_count, progress)) as lines:
        first_lines = list(islice(lines, LAYOUT_LINES))
        layout = find_layout(path, first_lines, sample)
        if needs_labels and not layout.label:
            raise Unlabelled(
                f"{path} is unlabelled: its rows hold {layout.side} x {layout.side} pixels and no "
                f"label. Choose a file that has labels, or put them in {path.stem}_labels.csv."
            )
        # Each pixel takes at least a digit and a delimiter, so blank lines cost no memory.
        room = min(line_count - layout.first_row + 1, size // (2 * len(layout.pixels)) + 1)
        table = Table(path, layout, room)
        rows = (line for line in chain(first_lines, lines) if line[0] >= layout.first_row)
        for block in blocks(rows):
            table.add(block)
    if not table.count:
        raise CNeuralError(f"{path} holds no images.")
    return table


class Table:
    """The images and labels of the rows read so far."""

    def __init__(self, path: Path, layout: Layout, room: int) -> None:
        self._path = path
        self.layout = layout
        self._pixel_columns = np.array(layout.pixels)
        self._pixel_cells = itemgetter(*layout.pixels)
        self._pixel_values = PixelValues()
        self.greys = GreyLevels(path, room, layout.side, layout.side, "row")
        self.labels = RowLabels(path, layout.header, layout.label)
        self.count = 0

    def add(self, block: list[Line]) -> None:
        numbers, labels, pixels = self._parse_whole_numbers(block) or self._parse_any(block)
        if numbers:
            self.greys.add(pixels, numbers)
            self.count += len(numbers)
        if self.layout.label:
            for number, cells in zip(numbers, labels, strict=True):
                self.labels.add(number, cells)

    def _parse_whole_numbers(self, block: list[Line]) -> Rows | None:
        """The usual block, which numpy parses several times faster; None for any other."""
        texts = [text for _, text in block]
        if len(self.layout.label) > 1 or any("." in text for text in texts):
            return None
        layout = self.layout
        labels: list[list[str]] = []

        def keep_label(cell: str) -> int:
            labels.append([cell])
            return 0

        converters: dict[int | str, Callable[[str], int]] = dict.fromkeys(layout.label, keep_label)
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
        layout = self.layout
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
            labels.append([cells[column] for column in layout.label])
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
