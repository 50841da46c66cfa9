"""CSV with an image in each row, read a few rows at a time."""

from collections.abc import Callable
from contextlib import closing
from dataclasses import replace
from math import isqrt
from operator import itemgetter
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...arrays import Pixels
from ...errors import CNeuralError
from ..files import Unlabelled
from ..labels import NUMBER
from ..parts import Part, some_of
from ..pixel_range import GreyLevels
from ..progress import Progress
from ..stored import StoredArray, in_memory
from .csv_columns import RowLabels, find_columns
from .csv_layout import find_layout, split
from .csv_lines import Line, blocks, measure, read_lines

Block = tuple[list[int], list[list[str]], NDArray[Any]]  # their numbers, label cells and pixels


def read_csv(path: Path, label_column: str, progress: Progress) -> Part:
    table = Table(path, label_column, progress)
    if not table.label:
        raise Unlabelled(
            f"{path} is unlabelled: its rows hold {table.side} x {table.side} pixels and no "
            f"label. Choose a file that has labels, or put them in {path.stem}_labels.csv."
        )
    images, notes = table.read(progress)
    labels, class_names = table.labels.finish()
    return Part(path, images, np.array(labels, np.intp), class_names, notes)


def read_csv_images(path: Path, progress: Progress) -> StoredArray:
    """For a table whose labels are in another file."""
    table = Table(path, "", progress)
    return replace(in_memory(path, *table.read(progress)), had_header=bool(table.layout.header))


class Table:
    def __init__(self, path: Path, label_column: str, progress: Progress) -> None:
        self._size, self._line_count, lines = measure(path, progress)
        self.layout = layout = find_layout(path)
        spread = (split(line, layout.delimiter) for line in lines)
        sample = [row for row in spread if len(row) == layout.width and row != layout.header]
        if not (sample := sample or [row for row in layout.rows if len(row) == layout.width]):
            raise layout.ragged_row(layout.first_row, len(layout.rows[0]))
        self.label, pixels = find_columns(layout, sample, label_column)
        self.side = isqrt(len(pixels))
        self.labels = RowLabels(path, layout.header, self.label)
        self._unused = sorted(set(range(layout.width)) - {*self.label, *pixels})
        self._pixel_columns, self._pixel_cells = np.array(pixels), itemgetter(*pixels)
        self._pixel_values = PixelValues()

    def read(self, progress: Progress) -> tuple[Pixels, list[str]]:
        """The images, and notes on how they were read. Their labels go into `labels`."""
        layout = self.layout
        # Each pixel takes at least a digit and a delimiter, so blank lines cost no memory.
        room = min(self._line_count - layout.first_row + 1, self._size // (2 * self.side**2) + 1)
        greys = GreyLevels(layout.path, room, self.side, self.side, "row")
        with closing(read_lines(layout.path, self._line_count, progress)) as lines:
            for block in blocks(line for line in lines if line[0] >= layout.first_row):
                numbers, labels, pixels = self._parse_whole_numbers(block) or self._parse_any(block)
                if numbers:
                    greys.add(pixels, numbers)
                for number, cells in zip(numbers, labels if self.label else [], strict=False):
                    self.labels.add(number, cells)
        images, notes = greys.finish()
        if self._unused:
            names = [layout.header[column] if layout.header else "" for column in self._unused]
            notes.append(f"Columns left out: {some_of([name or 'the index' for name in names])}.")
        return images, layout.notes + notes

    def _parse_whole_numbers(self, block: list[Line]) -> Block | None:
        """The usual block, which numpy parses several times faster; None for any other."""
        texts = [text for _, text in block]
        if len(self.label) > 1 or any("." in text for text in texts):
            return None
        layout = self.layout
        labels: list[list[str]] = []

        def keep_label(cell: str) -> int:
            labels.append([cell])
            return 0

        converters: dict[int | str, Callable[[str], int]] = dict.fromkeys(self.label, keep_label)
        converters.update(dict.fromkeys(self._unused, lambda _: 0))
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

    def _parse_any(self, block: list[Line]) -> Block:
        """Row by row, which copes with fractions and decimal commas and can say what is wrong."""
        layout = self.layout
        value_of = self._pixel_values.__getitem__
        numbers, labels, pixels = [], [], []
        for number, text in block:
            cells = split(text, layout.delimiter)
            if cells == layout.header:  # as where two files were joined
                continue
            if len(cells) != layout.width:
                raise layout.ragged_row(number, len(cells))
            try:
                pixels.append(np.fromiter(map(value_of, self._pixel_cells(cells)), np.float64))
            except ValueError as error:
                raise CNeuralError(f"{layout.path}, row {number}: {error}.") from None
            numbers.append(number)
            labels.append([cells[column] for column in self.label])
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
