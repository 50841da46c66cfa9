"""An equation with each of its arrays drawn in place, as a heat map."""

import re

import numpy as np
from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QSizePolicy, QWidget

from cneural.arrays import Floats
from cneural.explain.quantities import INPUT, LOSS, Cell, Region
from cneural.explain.step import Step
from cneural.study.excerpt import Excerpt
from cneural.study.worked_example import WorkedExample

from ...theme import theme
from ...widgets.basics import STRETCH, column, holder, row
from ...widgets.heatmap import HeatMap
from ...widgets.rich_text import Maths

MOST_ARRAYS = 5
LONGEST_SIGN = 22  # characters
WIDEST = 230  # pixels for one array, unless the room is high
FEW_PIXELS = 16  # so few are plainer as a column than as a picture


class ArrayEquation(QWidget):
    chosen = Signal(object)  # a cell

    def __init__(self) -> None:
        super().__init__()
        tip = (
            "Click a cell for its arithmetic, or move with Shift and the arrow keys. The cells "
            "that it is worked out from are boxed."
        )
        self.maps = [HeatMap("Array", tip) for _ in range(MOST_ARRAYS)]
        self.titles = [Maths("An array's name and shape") for _ in self.maps]
        self._signs = [Maths("Operation", 17) for _ in self.maps]  # each follows its array
        self._slots = [
            holder(column(title, (heat, 1), spacing=0))
            for title, heat in zip(self.titles, self.maps, strict=True)
        ]
        self.excerpts: list[Excerpt] = []
        self._row = row(
            *(w for pair in zip(self._slots, self._signs, strict=True) for w in pair), spacing=3
        )
        self.setLayout(row(STRETCH, (self._row, 100), STRETCH, spacing=0))
        for i, heat in enumerate(self.maps):
            heat.setMinimumHeight(80)
            heat.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
            heat.chosen.connect(lambda *place, i=i: self._choose(i, *place))
            self._slots[i].setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)

    def show_step(self, step: Step, example: WorkedExample, excerpts: list[Excerpt]) -> None:
        self.excerpts = excerpts
        for i, slot in enumerate(self._slots):
            slot.setVisible(i < len(excerpts))
            self._signs[i].setVisible(i < len(excerpts))
        for i, excerpt in enumerate(excerpts):
            quantity, values = excerpt.quantity, _as_table(excerpt.values)
            picture, names = _picture_shape(example, excerpt), []
            if (axes := example.axes(quantity)) and axes[0].names and not picture:
                names = [axes[0].names[each] for each in excerpt.axes[0]]
            across = excerpt.values.shape[1] if excerpt.values.ndim == 4 else 0
            is_grid = across > 1 and len(values) > 1  # a row for each filter, a column for each map
            self.maps[i].show_values(values, picture, across * is_grid, names)
            self.titles[i].show_html(f"{quantity.symbol()} {_size(excerpt)}")
            self.maps[i].setAccessibleName(f"Array {self.titles[i].text()}")
            self._signs[i].show_html(_brief(step.signs[i]))
            self._signs[i].fit_width()
            share = 8 if values.shape[1] > 1 else 5 if len(values) > FEW_PIXELS else 4
            self._row.setStretchFactor(self._slots[i], share)

    def clear(self) -> None:
        self.excerpts = []
        for heat in self.maps:
            heat.clear()

    def mark(self, cell: Cell, sources: list[Region]) -> None:
        for excerpt, heat in zip(self.excerpts, self.maps, strict=False):
            own = np.flatnonzero(excerpt.covered_by([cell.region])).tolist()
            heat.mark(
                divmod(own[0], heat.values.shape[1]) if own else None, excerpt.covered_by(sources)
            )

    def zoom(self, factor: float) -> None:
        for each in (*self.titles, *self._signs):
            each.allow_zoom(factor)
        for each in self._signs:
            each.fit_width()

    def resizeEvent(self, event: object) -> None:
        """In a wide room the arrays stay together, so that they still read as one equation."""
        for slot in self._slots:
            slot.setMaximumWidth(max(WIDEST, round(1.2 * self.height())))

    def _choose(self, i: int, row: int, column: int) -> None:
        if i < len(self.excerpts):
            self.chosen.emit(self.excerpts[i].cell(row * self.maps[i].values.shape[1] + column))


def _brief(sign: str) -> str:
    """What stands between two arrays. A whole term of the equation would leave them no room."""
    return sign if len(re.sub("<[^>]*>", "", sign)) <= LONGEST_SIGN else "…"


def _as_table(array: np.ndarray) -> Floats:
    return array.reshape(*array.shape[:1] or (1,), -1)


def _picture_shape(example: WorkedExample, excerpt: Excerpt) -> tuple[int, ...] | None:
    """Maps and filters are pictures, and so is whatever runs over the input's pixels."""
    is_over_pixels = example.axes(INPUT)[0] in example.axes(excerpt.quantity)
    if len(excerpt.shape) > 2:
        return excerpt.shape[-2:] + (example.image.shape[2:] if is_over_pixels else ())
    return example.image.shape if is_over_pixels and example.image.size > FEW_PIXELS else None


def _size(excerpt: Excerpt) -> str:
    if excerpt.quantity == LOSS:
        return ""
    shape = "×".join(map(str, excerpt.shape))
    if not excerpt.is_whole:
        shape += ", most active part"
    return f"<small style='color: {theme().muted}'>&nbsp;{shape}</small>"
