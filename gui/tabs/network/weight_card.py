"""One weight or bias in the user's hands: its value, the loss along it, and a nudge's way."""

from PySide6.QtCore import QEvent, QObject
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import QSizePolicy, QWidget

from cneural.runs.parameters import Parameter, nearest
from cneural.study.chain import NUDGE, Chain, chain_of
from cneural.study.forward_pass import ForwardPass, is_quick_to_study
from cneural.study.worked_example import WorkedExample

from ...diagram.layout import is_numbered
from ...panels.panel import Panel
from ...panels.parameter_chooser import ParameterChooser
from ...state import Entry, State
from ...widgets.basics import (
    STRETCH,
    Caption,
    button,
    card,
    column,
    describe,
    holder,
    label,
    row,
    toggle,
)
from ...widgets.figure import CENTRE
from .chain_view import ALMOST_ZERO, ChainView, plain
from .descent_view import DescentView

HOW_TO_READ = (
    f"Add {NUDGE}, and follow the change through the example above. Each link multiplies it."
)
NOTHING_ARRIVES = (
    "For this example, next to nothing reaches the loss. Try another, or another weight."
)


class WeightCard(Panel):
    interval = 0.25

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._played: Parameter | None = None  # whose nudge was last sent down the chain
        self.title = label(role="title")
        self.title.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.chooser = ParameterChooser()
        self.chooser.chosen.connect(self._choose)
        tip = f"See what adding {NUDGE} would do, link by link to the loss. Nothing is edited."
        self.nudge = toggle("Nudge", tip, tuple)
        self.nudge.toggled.connect(self._switch_view)
        tip = "Take back the last edit to a weight (Ctrl+Z here)."
        self.undo = button("Undo edit", tip, state.editor.undo, "quiet")
        close = button("Close", "Put this weight away.", self._close, "quiet")
        close.setAccessibleName("Close weight")
        self.descent = DescentView(state)
        self.chain, self.verdict = ChainView(), Caption(align=CENTRE)
        lead = Caption("text", CENTRE)
        lead.setText(HOW_TO_READ)
        self.chain.clock.stateChanged.connect(self._show_verdict)
        self._nudging = holder(column(lead, (self.chain, 1), self.verdict, spacing=2))
        self._nudging.hide()
        content = card(
            row((self.title, 100), self.chooser, STRETCH, self.nudge, self.undo, close, spacing=4),
            (self.descent, 1),
            (self._nudging, 1),
            spacing=4,
        )
        describe(content, "Weight card", "Edits go into a copy of the run, which can train on.")
        self.setLayout(column(content))
        for each in self.findChildren(QWidget):
            each.installEventFilter(self)
        state.focus.changed.connect(self.refresh_soon)
        state.player.changed.connect(self.refresh_soon)

    def introduce(self, image: ForwardPass, parameter: Parameter) -> None:
        """A small network's weights are chosen on the diagram, and a large one's by address."""
        self.title.setVisible(is_numbered(image))
        self.chooser.setVisible(not is_numbered(image))
        self.chooser.show_parameter(image, parameter)
        self.title.setText(_name(image, parameter))
        self.descent.noun = image.cell_of(parameter).quantity.role.noun

    def refresh(self, entry: Entry) -> None:
        focus, network = self.state.focus, self.state.runs.snapshot.network
        if not ((parameter := focus.parameter) and (sample := focus.sample)):
            return
        self.undo.setEnabled(self.state.editor.can_undo)
        if self.nudge.isChecked():
            studied, names = focus.as_studied(network), entry.run.data.class_names

            def work() -> Chain:
                example = WorkedExample(studied, sample.image, names, sample.label, rate=0)
                return chain_of(example, parameter)

            subject = (studied, parameter, sample.key)
            self.compute(subject, work, self._show_chain, is_quick_to_study(network))

    def forget(self) -> None:
        self.chain.show_chain(None)
        self.verdict.setText("")

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Here the key for Undo means the weights, and not the pad's strokes."""
        if not (isinstance(event, QKeyEvent) and event.matches(QKeySequence.StandardKey.Undo)):
            return False
        if not self.isVisible() or self.descent.field.box.isModified():
            return False
        if event.type() == QEvent.Type.KeyPress:
            self.state.editor.undo()
        event.accept()
        return True

    def _show_chain(self, chain: Chain) -> None:
        self.chain.show_chain(chain)
        if self._played != self.state.focus.parameter:
            self._played = self.state.focus.parameter
            self.chain.play()
        self._show_verdict()

    def _show_verdict(self) -> None:
        """Only once the nudge has arrived, so that the end is not given away."""
        chain, text = self.chain.chain, ""
        if chain and not self.chain.is_playing:
            text = (
                f"A real nudge changes its loss by {plain(chain.measured, signed=True)}. "
                "The smaller a nudge, the closer the two agree."
            )
            if max(abs(chain.total), abs(chain.measured)) < ALMOST_ZERO:
                text = NOTHING_ARRIVES
        self.verdict.setText(text)

    def _switch_view(self) -> None:
        self._played, is_nudging = None, self.nudge.isChecked()
        self.descent.setVisible(not is_nudging)
        self._nudging.setVisible(is_nudging)
        self.forget()
        self.is_new(None)
        self.refresh_soon()

    def _choose(self, wanted: Parameter) -> None:
        self.state.focus.pick_parameter(nearest(self.state.runs.snapshot.network, wanted))

    def _close(self) -> None:
        self.nudge.setChecked(False)
        self.state.focus.pick_parameter(None)


def _name(image: ForwardPass, parameter: Parameter) -> str:
    """Such as "Weight from input 2 to neuron 0 of layer 1"."""
    layer, name, neuron, source = parameter
    target = f"neuron {neuron} of layer {layer}"
    if layer == image.layers:
        target = f"output “{image.class_names[neuron]}”"
    if name != "w":
        return f"Bias of {target}"
    return f"Weight from {'input' if layer == 1 else 'neuron'} {source} to {target}"
