"""The diagram, lit by one image. A click opens whatever was clicked."""

from cneural.explain.quantities import Cell, Quantity
from cneural.kinds.dropout import GAINS
from cneural.runs.parameters import Parameter
from cneural.study.forward_pass import ForwardPass, is_quick_to_study
from cneural.study.neurons import Neuron, ablate

from ...diagram.layout import is_numbered
from ...panels.panel import Panel
from ...panels.sample_picker import SamplePicker
from ...state import Entry, State
from ...widgets.basics import STRETCH, Caption, card, column, label, row
from ...widgets.imaging import ColourKey
from .attention import AttentionView, heads_of
from .inspector import Inspector
from .weight_card import WeightCard
from .weight_diagram import WeightDiagram

POINT = "Point at one to see what it attends to; click to work it out."


class NetworkPanel(Panel):
    interval = 0.25
    needs = "image"

    def __init__(self, state: State) -> None:
        super().__init__(state)
        tip = (
            "The network, lit by one image. The links drawn are those that add most (blue) or take "
            "most (orange). Click a map or neuron, or use Up, Down, Page Up and Page Down. "
            "Where weights are written, drag one sideways, or choose it with Left and Right."
        )
        self.diagram = WeightDiagram("Network diagram", tip)
        self.diagram.chosen.connect(self._choose)
        self.off: set[Neuron] = set()
        self._cell: Cell | None = None
        self.inspector = Inspector(state, self.off)
        self.inspector.switched.connect(self.refresh_soon)
        self.inspector.moved.connect(self.diagram.mark)
        self.inspector.hide()
        self.diagram.pointed.connect(self.inspector.follow)
        self.weight = WeightCard(state)
        self.weight.hide()
        self.weight.chain.reached.connect(self.diagram.trace)
        self.diagram.installEventFilter(self.weight)
        self.diagram.picked.connect(state.focus.pick_parameter)
        self.diagram.clicked.connect(self.weight.descent.field.begin_typing)
        self.diagram.dragged.connect(state.editor.set)
        self.attention = AttentionView()
        self.attention.opened.connect(self._work_out)
        self.diagram.pointed.connect(self.attention.follow)
        heading = row(label("Where a patch looks", "title"), label(POINT, "muted"), STRETCH)
        self._attending = card(heading, (self.attention, 1), spacing=2)
        self._attending.hide()
        self.hint = Caption()
        picture = card(
            SamplePicker(state, offers_dropout=True),
            (self.diagram, 1),
            row((self.hint, 1), ColourKey("each column to its own scale")),
            spacing=2,
        )
        self.set_content(
            column((picture, 11), (self.inspector, 9), (self.weight, 9), (self._attending, 8))
        )
        state.focus.changed.connect(self.refresh_soon)

    def refresh(self, entry: Entry) -> None:
        focus, whole = self.state.focus, self.state.runs.snapshot.network
        if focus.parameter:  # the loss along it is that of the whole network
            self.off.clear()
        sample, off, studied = focus.sample, frozenset(self.off), focus.as_studied(whole)
        assert sample

        def work() -> ForwardPass:
            return ForwardPass(ablate(studied, off), sample.image, entry.run.data.class_names)

        subject = (studied, sample.key, off, focus.neuron, focus.parameter, self._cell)
        self.compute(subject, work, self._show, is_quick_to_study(whole))

    def forget(self) -> None:
        self._cell = None
        self.off.clear()
        self.diagram.clear()
        self.attention.clear()

    def _show(self, image: ForwardPass) -> None:
        neuron, parameter = self.state.focus.neuron, self.state.focus.parameter
        self.diagram.light(image, off=frozenset(self.off), opened=neuron.layer if neuron else 0)
        hint = "Point at anything to see what feeds it; click to open it."
        if any(Quantity(GAINS, layer) in image for layer in range(image.layers)):
            hint = "Grey or crossed out: silenced by dropout, for one step."
        elif self.diagram.scene and self.diagram.scene.is_numbered:
            hint = "Drag any boxed number sideways to change it, or click it."
        elif self.diagram.scene and any(frame.is_folded for frame in self.diagram.scene.frames):
            hint = "Click anything to open it, a folded pack too."
        elif self.diagram.scene and self.diagram.scene.is_partial:
            hint = "Of a large layer, only the most active part is shown."
        self.hint.setText(hint)
        self.weight.setVisible(parameter is not None)
        if parameter:
            self._show_parameter(image, parameter)
            return
        self.diagram.trace(())
        has_neurons = neuron is not None and image.has_neurons(neuron.layer)
        self.inspector.setVisible(has_neurons or (bool(self.off) and neuron is None))
        self._attending.setVisible(bool(heads_of(image)) and self.inspector.isHidden())
        if not self._attending.isHidden():
            self.attention.show_image(image, neuron.layer if neuron else 0)
        if neuron is None and self.off:  # it tells what they cost, and can switch them on again
            self.state.focus.pick_neuron(neuron := min(self.off))
        if neuron is None or not image.has_neurons(neuron.layer):
            self.diagram.mark(None)
            return
        layer, cell = neuron.layer, self._cell
        if not cell or (cell.quantity.layer, cell.at[0]) != (layer, neuron.position):
            shown = image.units(layer).activity
            if image.is_convolutional(layer):
                shown = image.weighted(layer).output
            cell = image.strongest_cell(shown, neuron.position)
        self.inspector.show_cell(image, cell)

    def _show_parameter(self, image: ForwardPass, parameter: Parameter) -> None:
        self.inspector.hide()
        self._attending.hide()
        self.weight.introduce(image, parameter)
        cell = image.cell_of(parameter)
        if not is_numbered(image):  # the weight is not drawn, so its neuron is marked
            cell = image.strongest_cell(image.holder_of(parameter).output, parameter.row)
        self.diagram.mark(cell)

    def _work_out(self, cell: Cell) -> None:
        self.state.focus.tab_wanted.emit("Backprop")
        self.state.focus.cell_wanted.emit(cell)

    def _choose(self, cell: Cell) -> None:
        if layer := cell.quantity.layer:
            self._cell = cell
            self.state.focus.pick_neuron(Neuron(layer, cell.at[0]))
