"""One step as a whole: its equation, its arrays, one cell's arithmetic, and our source."""

import html

import numpy as np
from PySide6.QtCore import Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QBoxLayout, QWidget

from cneural.explain.quantities import TARGET, Cell, Form
from cneural.explain.step import Step
from cneural.runs.prediction import ceiling, is_smoothed
from cneural.study.excerpt import Excerpt, excerpts_of
from cneural.study.worked_example import WorkedExample

from ...theme import theme
from ...widgets.basics import column, row
from ...widgets.figure import Figure
from ...widgets.rich_text import MONOSPACE, Maths
from .curve import ActivationCurve
from .equation import ArrayEquation
from .working import Working

WIDE = 900  # pixels; in a wide and low sheet, the arithmetic goes beside the arrays
ROOM_FOR_WORKING = {"Loss": 3, "BP1": 2, "Update": 1}  # against 5 for the arrays


class StepSheet(Figure):
    cell_chosen = Signal(object)

    def __init__(self, update_view: QWidget, check_view: QWidget) -> None:
        super().__init__("Backprop step", "One step of backpropagation, worked on this image.")
        self.cell: Cell | None = None
        self._update_view, self._check_view = update_view, check_view
        self.equation, self.sentence = Maths("Equation", 24), Maths("In words", 14, families=[])
        self.source = Maths("Source", 12, MONOSPACE)
        self.arrays, self.working = ArrayEquation(), Working()
        self.arrays.chosen.connect(self.cell_chosen)
        self.curve = ActivationCurve()
        self._worked = row((self.working, 3), (self.curve, 2))
        self._sums = column((self.arrays, 5), (self._worked, 4), spacing=4)
        parts = ((self._sums, 9), (update_view, 8), (check_view, 9), self.source)
        self._parts = column(self.equation, self.sentence, *parts, spacing=2)
        self._parts.setContentsMargins(0, 3, 0, 3)  # room for a lesson's ring
        self.setLayout(self._parts)

    def show_step(
        self, step: Step, example: WorkedExample, wanted: Cell | None, with_arrays: bool
    ) -> None:
        """With the arithmetic of the cell that is wanted, if it is on screen."""
        self._show_heading(step.equation, step.sentence, is_check=False)
        self.arrays.setVisible(with_arrays)
        self._update_view.setVisible(step.phase == "Update")
        self._parts.setStretchFactor(self._sums, 9 if with_arrays else 2)
        self.source.show_html(
            "<br>".join(
                f"<span style='color: {theme().muted}'>{line.file}:{line.number}</span>&nbsp; "
                + html.escape(line.text)
                for line in step.source
            )
        )
        excerpts = excerpts_of(example, step)
        self.arrays.show_step(step, example, excerpts)
        is_shown = wanted and any(each.covered_by([wanted.region]).any() for each in excerpts)
        self.cell = cell = wanted if wanted and is_shown else _telling_cell(step, excerpts)
        pen = example.work_out(cell)
        self.arrays.mark(cell, pen.operands)
        self.working.show_lines(pen.lines, _remark(example, cell))
        self._sums.setStretchFactor(self._worked, ROOM_FOR_WORKING.get(step.phase, 4))
        self.curve.setVisible(bool(step.curve) and not example.has_overflowed)
        if step.curve and not self.curve.isHidden():
            self.curve.show_cell(example, step.curve, cell)

    def show_check(self, equation: str, sentence: str) -> None:
        self._show_heading(equation, sentence, is_check=True)
        self._update_view.hide()
        self.arrays.hide()
        self.curve.hide()
        self._parts.setStretchFactor(self._sums, 0)

    def clear(self) -> None:
        self.cell = None
        self.arrays.clear()
        self.curve.hide()

    def resizeEvent(self, event: QResizeEvent) -> None:
        """On a large screen the words grow too, for the back of the room."""
        is_wide, way = self.width() > max(WIDE, 2.6 * self.height()), QBoxLayout.Direction
        self._sums.setDirection(way.LeftToRight if is_wide else way.TopToBottom)
        zoom = min(max(min(self.height() / 330, self.width() / 700), 1), 1.8)
        for text in (self.equation, self.sentence, self.source):
            text.allow_zoom(zoom)
        self.working.allow_zoom(1.15 * zoom)
        self.arrays.zoom(zoom)

    def _show_heading(self, equation: str, sentence: str, is_check: bool) -> None:
        self.equation.show_html(equation)
        self.sentence.show_html(html.escape(sentence))
        for part in (self.working, self.source):
            part.setVisible(not is_check)
        self._check_view.setVisible(is_check)


def _remark(example: WorkedExample, cell: Cell) -> str:
    """Where a cell comes from, if it is not worked out."""
    role, _, form = cell.quantity
    if role == TARGET and is_smoothed(example.network):
        return f"Given, and smoothed: {ceiling(example.network):.4g} for the right class, not 1."
    if form is Form.TRANSPOSED:
        return "A weight of the next layer, read backwards."
    return "" if cell.quantity in example.rules else role.given


def _telling_cell(step: Step, excerpts: list[Excerpt]) -> Cell:
    """Until the user picks one: the largest result, the worst miss or the largest change."""
    sizes = excerpts[-1 if step.phase == "Update" else 0].values
    if step.phase == "BP1":
        sizes = excerpts[1].values - excerpts[2].values
    return excerpts[0].cell(int((sizes if step.phase == "Forward" else np.abs(sizes)).argmax()))
