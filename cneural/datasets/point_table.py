"""A table of one or two columns of numbers and a target, read as points."""

import csv
import math
from collections import Counter
from pathlib import Path

import numpy as np

from ..arrays import Floats
from ..errors import CNeuralError
from .dataset import Dataset, Split, stratified_split
from .files import is_picture
from .labels import class_order
from .parts import TEST_SHARE
from .point_space import Axis, PointSpace
from .points import INNER

MOST_BYTES = 10_000_000
MOST_CLASSES = 10  # each needs a colour of its own
FEWEST_TO_TEST = 20  # rows
LARGEST = 1e100

Row = tuple[int, list[str]]  # its number as an editor counts, and its cells


def read_points(path: Path, source: str, label_column: str) -> Dataset | None:
    """None if the file is not such a table at all."""
    if path.stat().st_size > MOST_BYTES or not (rows := _rows_of(path)):
        return None
    header = [] if any(map(_is_number, rows[0][1])) else rows.pop(0)[1]
    if header and not header[0]:  # pandas writes its index under no name
        header, rows = header[1:], [(number, cells[1:]) for number, cells in rows]
    if not (rows and (width := len(header or rows[0][1])) in (2, 3)):
        return None
    names = header or (["x", "y"] if width == 2 else ["x₀", "x₁", "y"])
    complete = [cells for _, cells in rows if len(cells) == width]
    worded = [c for c in range(width) if not any(_is_number(cells[c]) for cells in complete)]
    if any(is_picture(cells[c]) for c in worded for cells in complete):
        return None  # a list of pictures, whose own reader has said what is wrong with it
    target = _column(path, names, label_column) if label_column else max(worded or [width - 1])
    others = [column for column in range(width) if column != target]
    if not any(all(_is_number(cells[column]) for column in others) for cells in complete):
        return None
    for number, cells in rows:
        if len(cells) != width:
            raise CNeuralError(f"In {path}, row {number} has {len(cells)} cells, not {width}.")

    axes, columns = zip(*(_scaled(names[c], _numbers(path, rows, c)) for c in others), strict=True)
    class_names, target_axis, answers = _answers(path, rows, target, names[target])
    if class_names and width == 2 and (np.diff(_numbers(path, rows, others[0])) == 1).all():
        return None  # row numbers and labels, whose images are missing
    whole = Split(np.stack(columns, axis=1), answers)
    share = TEST_SHARE if len(whole) >= FEWEST_TO_TEST else 0
    train, test = map(whole.take, stratified_split(whole.strata, share))
    what = f"one of {len(class_names)} classes" if class_names else "a number to fit"
    notes = (
        f"Each row is a point, and “{names[target]}” is its answer: {what}.",
        f"The network reads each column of numbers scaled to ±{INNER:g}.",
        f"{len(test):,} points are held back for testing." if test else "All are trained on.",
    )
    space = PointSpace(axes, target_axis)
    return Dataset(
        path.stem, source, train, test, class_names, notes, False, published=True, space=space
    )


def _rows_of(path: Path) -> list[Row]:
    """Under any title, and without empty rows or columns. Decimal commas become points."""
    try:
        lines = path.read_text("utf-8-sig").replace("−", "-").splitlines()
        last = next((line for line in lines[::-1] if line.strip(" ,;\t|")), "")
        delimiter = next((each for each in ";\t|," if each in last), " ")
        table = list(csv.reader(lines, delimiter=delimiter, skipinitialspace=True))
    except (UnicodeError, csv.Error):
        return []
    rows = [(n, [cell.strip() for cell in cells]) for n, cells in enumerate(table, start=1)]
    for _, cells in rows:
        while cells and not cells[-1]:
            cells.pop()
        if delimiter != ",":
            cells[:] = [
                c.replace(",", ".") if _is_number(c.replace(",", ".")) else c for c in cells
            ]
    rows = [row for row in rows if row[1]]
    if not rows or (width := Counter(len(c) for _, c in rows).most_common(1)[0][0]) > 4:
        return []
    rows = rows[next(i for i, (_, cells) in enumerate(rows) if len(cells) == width) :]
    is_header = not any(map(_is_number, rows[0][1]))
    return [rows[0], *(row for row in rows[1:] if not (is_header and row[1] == rows[0][1]))]


def _column(path: Path, names: list[str], chosen: str) -> int:
    known = {str(number + 1): number for number in range(len(names))}
    known |= {"first": 0, "last": len(names) - 1}
    known |= {name.lower(): number for number, name in enumerate(names)}
    if chosen.lower() not in known:
        raise CNeuralError(f"{path} has no column “{chosen}”; it has {', '.join(names)}.")
    return known[chosen.lower()]


def _answers(
    path: Path, rows: list[Row], column: int, name: str
) -> tuple[tuple[str, ...], Axis | None, np.ndarray]:
    """Words are classes, and so are a few whole numbers that recur. Others are to be fitted."""
    texts = [cells[column] for _, cells in rows]
    if 2 * sum(map(_is_number, texts)) > len(texts):
        numbers = _numbers(path, rows, column)
        distinct = np.unique(numbers)
        if (distinct % 1).any() or len(distinct) > min(MOST_CLASSES, len(numbers) / 2):
            return (), *_scaled(name, numbers)
        texts = [str(int(number)) for number in numbers]
    class_names = tuple(sorted(set(texts), key=class_order))
    if not 2 <= len(class_names) <= MOST_CLASSES:
        raise CNeuralError(
            f"Points may have 2 to {MOST_CLASSES} classes, but the column “{name}” of {path} has "
            f"{len(class_names):,}, such as “{class_names[0][:40]}”."
        )
    return class_names, None, np.array([class_names.index(text) for text in texts], np.intp)


def _numbers(path: Path, rows: list[Row], column: int) -> Floats:
    for number, cells in rows:
        if not _is_number(cells[column]):
            raise CNeuralError(f"In {path}, row {number} has “{cells[column][:40]}” for a number.")
    return np.array([float(cells[column]) for _, cells in rows])


def _is_number(text: str) -> bool:
    try:
        return math.fabs(float(text)) < LARGEST
    except ValueError:
        return False


def _scaled(name: str, numbers: Floats) -> tuple[Axis, Floats]:
    low, high = float(numbers.min()), float(numbers.max())
    axis = Axis(name, centre=(low + high) / 2, unit=(high - low) / 2 / INNER or 1)
    return axis, ((numbers - axis.centre) / axis.unit).astype(np.float32)
