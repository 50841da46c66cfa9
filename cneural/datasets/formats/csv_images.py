"""CSV with an image in each row, read a few rows at a time."""

from heapq import heappush, heappushpop
from itertools import chain
from math import isqrt
from operator import itemgetter
from pathlib import Path
from random import Random
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...errors import CNeuralError
from ..parts import Part, some_of
from ..pixel_range import GreyLevels
from ..progress import Progress, stages
from .csv_columns import find_columns, values_of
from .csv_labels import RowLabels
from .csv_table import Block, Rows, Table

SAMPLE_ROWS = 200

Parsed = tuple[Rows, NDArray[Any]]  # for each row, the cells of its label and its pixels


def read_csv(path: Path, label_column: str, progress: Progress) -> Part:
    """The table's images, and its labels if it has any."""
    table = Table(path)
    counting, parsing = stages(progress, [1, 9])
    count, sample = _count_and_sample(table, counting)
    label, pixels = find_columns(table, sample, label_column)
    side = isqrt(len(pixels))
    greys, labels = GreyLevels(path, count, (side, side), "row"), RowLabels(table, label)
    for block in filter(None, table.blocks(parsing)):
        try:
            label_cells, values = _parse_whole(table, block, label, pixels)
        except ValueError:
            label_cells, values = _parse_any(table, block, label, pixels)
        greys.add(values, numbers := [number for number, _ in block])
        if label:
            labels.add(numbers, label_cells)
    images, notes = greys.finish()
    if unused := sorted(set(range(table.width)) - {*label, *pixels}):
        names = [(table.header and table.header[column]) or "the index" for column in unused]
        notes.append(f"Columns left out: {some_of(names)}.")
    positions, class_names = labels.finish()
    return Part(path, images, np.array(positions, np.intp), class_names, table.notes + notes)


def _count_and_sample(table: Table, progress: Progress) -> tuple[int, Rows]:
    """A quick first pass. The sample is from all over, as the first rows may be of one class."""
    count, chance = 0, Random(0).random
    drawn: list[tuple[float, str]] = []
    for count, (_, text) in enumerate(chain.from_iterable(table.blocks(progress)), 1):
        draw = heappush if count <= SAMPLE_ROWS else heappushpop
        draw(drawn, (chance(), text))
    return count, [table.split(text) for _, text in drawn]


def _parse_whole(table: Table, block: Block, label: list[int], pixels: list[int]) -> Parsed:
    """The usual block, which numpy parses several times faster. Any other is a ValueError."""
    texts = [text for _, text in block]
    if any("." in text for text in texts):  # an older numpy would drop the fraction
        raise ValueError
    others = set(range(table.width)).difference(pixels)
    cells: list[str] = []  # of the labels, row after row

    def keep(cell: str) -> int:
        cells.append(cell)
        return 0

    converters: dict[int | str, Any] = dict.fromkeys(others, lambda _: 0)
    converters.update(dict.fromkeys(label, keep))
    values = np.loadtxt(
        texts,
        np.int32,
        comments=None,
        delimiter=table.delimiter,
        converters=converters,
        quotechar='"',
    )
    labels = np.array(cells, object).reshape(len(block), len(label)).tolist()
    return labels, values.reshape(len(block), table.width).take(pixels, axis=1)


def _parse_any(table: Table, block: Block, label: list[int], pixels: list[int]) -> Parsed:
    """Row by row, which copes with fractions and decimal commas and can say what is wrong."""
    rows = [table.split(text) for _, text in block]
    for (number, _), cells in zip(block, rows, strict=True):
        if len(cells) != table.width:
            raise table.ragged_row(number, cells)
    values = values_of(list(map(itemgetter(*pixels), rows)))
    if np.isnan(values).any():
        row, column = np.argwhere(np.isnan(values))[0]
        cell = rows[row][pixels[column]].strip()
        found = f"{cell[:20]!r}, not a number" if cell else "missing"
        raise CNeuralError(f"{table.path}, row {block[row][0]}: a pixel is {found}.")
    return [[cells[column] for column in label] for cells in rows], values
