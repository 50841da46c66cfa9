"""Backpropagation on one image, a step at a time."""

import html
from functools import partial

import numpy as np
from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QKeySequence, QResizeEvent, QShortcut
from PySide6.QtWidgets import QStackedWidget

from cneural.runs.prediction import ceiling
from cneural.study.arithmetic import explain
from cneural.study.gradient_check import Parameter
from cneural.study.steps import PHASES, Step, steps_of
from cneural.study.worked_example import Kind, Quantity, WorkedExample

from ...panels.panel import Panel
from ...panels.sample_picker import SamplePicker
from ...state import Entry, State
from ...theme import theme
from ...widgets.basics import (
    STRETCH,
    Caption,
    Segments,
    button,
    card,
    column,
    holder,
    label,
    row,
    toggle,
)
from .equation import ArrayEquation, maths
from .gradient_view import GradientView
from .update_view import UpdateView
from .working import Working

CHECK = "Check"
AUTOPLAY_MS = 2500
ROOM_FOR_WORKING = {"BP1": 2, "BP3": 2, "BP4": 2, "Update": 1}  # against 5 for the arrays
GIVEN = {
    Kind.TARGET: "Given: 1 for the right class, 0 for the rest.",
    Kind.WEIGHTS: "A weight: learned, not worked out.",
    Kind.TRANSPOSED: "A weight of the next layer, read backwards.",
    Kind.BIASES: "A bias: learned, not worked out.",
}


class BackpropPanel(Panel):
    interval = 0.4
    needs = "image"

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.index = 0  # into the steps; one past the last is the gradient check
        self._steps: list[Step] = []
        self._cell: tuple[Quantity, int, int] | None = None
        tips = {phase: f"Go to the first {phase} step." for phase in PHASES}
        self.phases = Segments(
            tips | {CHECK: "Check the gradient by nudging a weight."}, self._jump
        )
        self._play = toggle("Play", "Go through the steps automatically.", self._toggle_play)
        self._autoplay = QTimer(self, interval=AUTOPLAY_MS)
        self._autoplay.timeout.connect(self._play_on)
        back = button("Back", "The step before (left arrow).", partial(self.turn, -1))
        onward = button("Next", "The next step (right arrow).", partial(self.turn, 1))
        for key, turn in ((Qt.Key.Key_Left, -1), (Qt.Key.Key_Right, 1)):
            QShortcut(QKeySequence(key), self, partial(self.turn, turn))

        self.title = Caption(align=Qt.AlignmentFlag.AlignCenter)
        self.equation, self.sentence = maths(28), label(role="sentence", wrap=True)
        self.sentence.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.arrays, self.working = ArrayEquation(), Working()
        self.arrays.chosen.connect(self._choose_cell)
        self.source = label(role="code", rich=True)
        self.source.setMinimumWidth(100)
        self.update_view, self.gradient_view = UpdateView(state), GradientView(state)
        self.update_view.rate_changed.connect(self.refresh_soon)
        self._walk = column(
            (self.arrays, 5), (self.working, 4), (self.update_view, 5), self.source, spacing=4
        )
        self._pages_of_steps = QStackedWidget()
        self._pages_of_steps.addWidget(holder(self._walk))
        self._pages_of_steps.addWidget(self.gradient_view)
        self.set_content(
            column(
                card(
                    SamplePicker(state),
                    row(self.phases, STRETCH, self._play, back, onward, spacing=4),
                    self.title,
                    self.equation,
                    self.sentence,
                    (self._pages_of_steps, 1),
                    spacing=3,
                )
            )
        )
        state.focus.changed.connect(self.refresh_soon)

    def turn(self, by: int) -> None:
        self.index, self._cell = min(max(self.index + by, 0), len(self._steps)), None
        self.refresh_soon()

    def refresh(self, entry: Entry) -> None:
        network, sample = self.state.runs.snapshot.network, self.state.focus.sample
        assert sample
        self._steps = steps_of(network)
        self.index = min(self.index, len(self._steps))
        checking = self.index == len(self._steps)
        self._pages_of_steps.setCurrentIndex(checking)
        self.phases.buttons["BP2"].setEnabled(any(step.phase == "BP2" for step in self._steps))
        self.phases.buttons[CHECK if checking else self._steps[self.index].phase].setChecked(True)
        hint = ""
        if self.state.player.playing and not self.state.runs.rewound:
            hint = "  ·  pause to hold the numbers still"
        if checking:
            self.title.setText(f"Gradient check{hint}")
            self.equation.setText(GradientView.EQUATION)
            self.sentence.setText(GradientView.SENTENCE)
            return
        step = self._steps[self.index]
        example = WorkedExample(network, sample.image, sample.label, self.update_view.rate)
        if entry.run.settings.conv:
            hint += "  ·  only the dense layers have steps here"
        if entry.run.settings.dropout:
            hint += "  ·  without dropout"
        self.title.setText(f"Step {self.index + 1} of {len(self._steps)}: {step.title}{hint}")
        self.equation.setText(step.equation)
        self.sentence.setText(step.sentence)
        self.source.setText(
            "<br>".join(
                f"<span style='color: {theme().muted}'>{line.file}:{line.number}</span>&nbsp; "
                + html.escape(line.text)
                for line in step.source
            )
        )
        self.update_view.setVisible(step.phase == "Update")
        self._walk.setStretchFactor(self.working, ROOM_FOR_WORKING.get(step.phase, 4))
        self.arrays.show_step(step, example, entry.run.preparation.shape)
        cell = (
            self._cell
            if self._cell and _exists(self._cell, step, example)
            else _telling_cell(step, example)
        )
        self.arrays.mark(*cell)
        remark = GIVEN.get(cell[0].kind, "")
        if cell[0].kind is Kind.TARGET and network.smoothing:
            remark = f"Given, and smoothed: {ceiling(network):.4g} for the right class, not 1."
        self.working.show_lines(explain(example, *cell), remark)

    def forget(self) -> None:
        self.arrays.clear()

    def resizeEvent(self, event: QResizeEvent) -> None:
        """On a large screen the words grow too, for the back of the room."""
        zoom = min(max(self.height() / 620, 1), 1.8)
        self.equation.setStyleSheet(f"font-size: {round(28 * zoom)}px")
        self.sentence.setStyleSheet(f"font-size: {round(14 * zoom)}px")
        self.source.setStyleSheet(f"font-size: {round(12 * zoom)}px")
        self.arrays.zoom(zoom)

    def _choose_cell(self, quantity: Quantity, row: int, column: int) -> None:
        self._cell = (quantity, row, column)
        if quantity.kind in (Kind.WEIGHTS, Kind.WEIGHT_GRADIENT, Kind.BIASES, Kind.BIAS_GRADIENT):
            is_bias = quantity.kind in (Kind.BIASES, Kind.BIAS_GRADIENT)
            self.gradient_view.choose(
                Parameter(quantity.layer - 1, row, None if is_bias else column)
            )
        self.refresh_soon()

    def _jump(self) -> None:
        phases = [step.phase for step in self._steps] + [CHECK]
        if self.phases.current in phases:
            self.turn(phases.index(self.phases.current) - self.index)

    def _toggle_play(self) -> None:
        if self._play.isChecked() and self.index >= len(self._steps) - 1:
            self.turn(-self.index)
        if self._play.isChecked():
            self._autoplay.start()
        else:
            self._autoplay.stop()

    def _play_on(self) -> None:
        if self.isVisible() and self.index < len(self._steps) - 1:
            self.turn(1)
        else:
            self._play.click()


def _exists(cell: tuple[Quantity, int, int], step: Step, example: WorkedExample) -> bool:
    quantity, row, column = cell
    return (
        quantity in step.quantities
        and np.less((row, column), example.values(quantity).shape).all().item()
    )


def _telling_cell(step: Step, example: WorkedExample) -> tuple[Quantity, int, int]:
    """Until the user picks one: the result's largest cell, or the one that changes most."""
    result = step.quantities[0]
    sizes = example.values(step.quantities[-1] if step.phase == "Update" else result)
    index = int((sizes if step.phase == "Forward" else np.abs(sizes)).argmax())
    return result, index // sizes.shape[1], index % sizes.shape[1]
