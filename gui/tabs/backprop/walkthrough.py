"""Backpropagation on one image, a step at a time, with the diagram as its map."""

from functools import partial

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QKeySequence, QShortcut

from cneural.explain.quantities import Cell
from cneural.explain.step import PHASES, Step
from cneural.study.forward_pass import is_quick_to_study
from cneural.study.worked_example import WorkedExample

from ...diagram.diagram import Diagram
from ...diagram.layout import is_numbered
from ...diagram.scene import Progress
from ...panels.panel import Panel
from ...panels.sample_picker import SamplePicker
from ...state import Entry, State
from ...widgets.basics import STRETCH, Caption, button, card, column, row, toggle
from ...widgets.choosers import Segments
from .gradient_view import GradientView
from .moment import MomentPanel
from .sheet import StepSheet
from .update_view import UpdateView

CHECK = "Check"
AUTOPLAY_MS = 3000
ROOM_FOR_MAP, ROOM_FOR_BOTH = 640, 850  # pixels of height
STAGES = {"Loss": "Forward", "BP1": "BP2"}  # a click on a layer stays within one of these


class BackpropPanel(Panel):
    interval = 0.6
    needs = "image"

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.index = 0  # into the steps; one past the last is the gradient check
        self.steps: list[Step] = []
        self.example: WorkedExample | None = None
        self._cell: Cell | None = None
        self._seeks_cell = False  # its step is still to be found
        tips = {phase: f"Go to the first {phase} step." for phase in PHASES}
        self.phases = Segments(tips | {CHECK: "Check a gradient by nudging a weight."}, self._jump)
        self._play = toggle("Play", "Go through the steps automatically.", self._toggle_play)
        self._autoplay = QTimer(self, interval=AUTOPLAY_MS)
        self._autoplay.timeout.connect(self._play_on)
        back = button("←", "The step before (left arrow).", partial(self.turn, -1))
        onward = button("→", "The next step (right arrow).", partial(self.turn, 1))
        back.setAccessibleName("Step before")
        onward.setAccessibleName("Next step")
        for key, turn in ((Qt.Key.Key_Left, -1), (Qt.Key.Key_Right, 1)):
            QShortcut(QKeySequence(key), self, partial(self.turn, turn))

        tip = "Where this step is in the network. Click a layer to go to its steps."
        self.diagram = Diagram("Map of the steps", tip)
        self.diagram.chosen.connect(self._go_to_layer)
        picker = SamplePicker(state, offers_dropout=True)
        self.title, self.moment = Caption("text"), MomentPanel(state, picker.find_worst)
        self.update_view, self.gradient_view = UpdateView(state), GradientView(state)
        self.update_view.rate_changed.connect(self.refresh_soon)
        self.sheet = StepSheet(self.update_view, self.gradient_view)
        self.sheet.cell_chosen.connect(self._choose_cell)
        self._parts = column(
            picker,
            row(self.phases, STRETCH, self._play, back, onward, spacing=4),
            (self.diagram, 3),
            row((self.title, 1), self.moment),
            (self.sheet, 7),
            spacing=2,
        )
        self.set_content(column(card((self._parts, 1))))
        state.focus.changed.connect(self.refresh_soon)
        state.focus.step_wanted.connect(self.go_to)
        state.focus.cell_wanted.connect(self._go_to_cell)

    @property
    def _phase(self) -> str:
        return self.steps[self.index].phase if self.index < len(self.steps) else CHECK

    def turn(self, by: int) -> None:
        """A chosen cell is followed into the next array, if that has a cell in the same place."""
        self.index = min(max(self.index + by, 0), len(self.steps))
        cell, example, self._cell = self._cell, self.example, None
        if cell and example and self.index < len(self.steps):
            result = self.steps[self.index].result
            is_alike = example.shape(result) == example.shape(cell.quantity)
            if is_alike and result.layer == cell.quantity.layer:
                self._cell = result.at(*cell.at)
        self._show_step()

    def go_to(self, number: int) -> None:
        """The step need not exist yet: its network may still be on its way."""
        self.index, self._cell, self.state.focus.backprop_step = number - 1, None, number
        self.is_new(None)
        self.refresh_soon()

    def refresh(self, entry: Entry) -> None:
        focus, network = self.state.focus, self.state.runs.snapshot.network
        sample, rate, names = focus.sample, self.update_view.rate, entry.run.data.class_names
        assert sample
        studied, phase = focus.as_studied(network), self._phase

        def work() -> WorkedExample:
            example = WorkedExample(studied, sample.image, names, sample.label, rate)
            _ = example.rules  # a deep network has hundreds of steps, best made on this thread
            if phase == "Update":
                example.after_step()
            return example

        self.compute((studied, sample.key, rate), work, self._take, is_quick_to_study(network))

    def forget(self) -> None:
        self.example = self._cell = None
        self.sheet.clear()
        self.diagram.clear()

    def resizeEvent(self, event: object) -> None:
        self._show_step()

    def _go_to_cell(self, cell: Cell) -> None:
        self.go_to(1)
        self._cell, self._seeks_cell = cell, True

    def _take(self, example: WorkedExample) -> None:
        self.example, self.steps = example, example.steps
        if self._seeks_cell and self._cell:
            results = [step.result for step in self.steps]
            self.index = results.index(self._cell.quantity) if self._cell.quantity in results else 0
        self._seeks_cell = False
        self.phases.buttons["BP2"].setEnabled(example.layers > 1)
        self.moment.tell(example.is_learned)
        self.update_view.study(example)
        self.gradient_view.study(example)
        self._show_step()

    def _show_step(self) -> None:
        if not (example := self.example):
            return
        self.index = min(self.index, len(self.steps))
        self.state.focus.backprop_step = self.index + 1
        phase, is_check = self._phase, self._phase == CHECK
        if phase == "Update" and not (example.is_updated or is_quick_to_study(example.network)):
            self.is_new(None)  # stepping so many weights here would freeze the window
            self.refresh_soon()
            return
        self.phases.buttons[phase].setChecked(True)
        has_room = phase != "Update" and self.window().height() >= ROOM_FOR_MAP
        self.diagram.setVisible(not is_check and (has_room or is_numbered(example)))
        if is_check:
            self.title.setText("Gradient check")
            self.sheet.show_check(GradientView.EQUATION, GradientView.SENTENCE)
            return
        step = self.steps[self.index]
        self.title.setText(f"Step {self.index + 1} of {len(self.steps)}: {step.title}")
        known = frozenset(each.result for each in self.steps[: self.index + 1])
        self.diagram.light(example, Progress(step, known))
        # A tiny network's numbers are all on the diagram, which then needs the arrays' room.
        with_arrays = not is_numbered(example) or self.height() > ROOM_FOR_BOTH
        share = 10 if not with_arrays and phase != "Update" else 6 if is_numbered(example) else 3
        self._parts.setStretchFactor(self.diagram, share)
        self.sheet.show_step(step, example, self._cell or self._inspected(step), with_arrays)
        self.diagram.mark(self.sheet.cell)

    def _inspected(self, step: Step) -> Cell | None:
        """The neuron that is open in the Network tab, if the step gives it one number."""
        neuron, example = self.state.focus.neuron, self.example
        if not (neuron and example and neuron.layer == step.layer):
            return None
        is_column = example.shape(step.result) == (example.units(step.layer).count,)
        return step.result.at(neuron.position) if is_column else None

    def _choose_cell(self, cell: Cell) -> None:
        self._cell = cell
        if self.example and (parameter := self.example.parameter_at(cell)):
            self.gradient_view.choose(parameter)
        self._show_step()

    def _go_to_layer(self, cell: Cell) -> None:
        """To the step that makes this cell or, among the gradients, to that of its layer."""

        def stage(step: Step) -> str:
            return STAGES.get(step.phase, step.phase)

        now, layer = self.steps[self.index], max(1, cell.quantity.layer)
        own = [step for step in self.steps if step.layer == layer and stage(step) == stage(now)]
        if self.example and is_numbered(self.example):  # a number was clicked, not a layer
            own = [now, *self.steps]
        step = next((each for each in own if each.result == cell.quantity), (own or [now])[0])
        self.index, self._cell = self.steps.index(step), cell
        self._show_step()

    def _jump(self) -> None:
        phases = [step.phase for step in self.steps] + [CHECK]
        if self.phases.current in phases:
            self.turn(phases.index(self.phases.current) - self.index)

    def _toggle_play(self) -> None:
        if self._play.isChecked() and self.index >= len(self.steps) - 1:
            self.turn(-self.index)
        if self._play.isChecked():
            self._autoplay.start()
        else:
            self._autoplay.stop()

    def _play_on(self) -> None:
        if self.isVisible() and self.index < len(self.steps) - 1:
            self.turn(1)
        else:
            self._play.click()
