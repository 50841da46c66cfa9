"""A close look at one neuron or filter, and at what the network does without it."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QLabel

from cneural.arrays import Pixels
from cneural.explain.quantities import Cell
from cneural.kinds import loss_kind
from cneural.nn.network import Network
from cneural.runs.accuracy import percent
from cneural.runs.parameters import Parameter
from cneural.runs.prediction import outputs, predict
from cneural.runs.tiles import tile_shape
from cneural.study.forward_pass import ForwardPass, output_names
from cneural.study.neurons import Neuron, NeuronProfile, ablate, profile_neuron
from cneural.training.scoring import score

from ...panels.panel import Panel
from ...state import Entry, State
from ...widgets.bars import Bars
from ...widgets.basics import Caption, button, card, column, holder, label, row
from ...widgets.figure import CENTRE
from ...widgets.gallery import Gallery
from ...widgets.heatmap import HeatMap
from ...widgets.imaging import brief
from .cell_picture import is_pooled
from .map_walkthrough import Unfolding

SEARCHED, SEARCHED_WHILE_TRAINING = 3000, 500  # held-out images, for a neuron's favourites
FAVOURITES = 24


class Inspector(Panel):
    interval = 1.0
    switched = Signal()
    moved = Signal(object)  # to this cell

    def __init__(self, state: State, off: set[Neuron]) -> None:
        super().__init__(state)
        self._off, self._accuracies = off, ""
        self._profile: NeuronProfile | None = None
        self.title, self.effect = Caption("text"), Caption("text")
        self.weights = HeatMap(
            "Neuron's weights", "What the neuron multiplies each input by. Click one to edit it."
        )
        self.weights.setCursor(Qt.CursorShape.PointingHandCursor)
        self.weights.chosen.connect(self._edit)
        tip = "Set its weights or its bias by hand, and watch the loss follow."
        edit = button("Edit weights", tip, self._edit_largest)
        self.products = HeatMap("Weights times input", "These and the bias add up to its sum z.")
        tip = "What the neuron adds to each class's sum, on the images that excite it most."
        self.votes = Bars("Votes", tip, signed=True)
        self.unfolding = Unfolding()
        self.unfolding.moved.connect(self.moved)
        tip = "What excites it most among the held-out images. Click one to light the network."
        self.top_images = Gallery("Favourites", tip, 30)
        self.top_images.setFixedHeight(34)
        self.top_images.chosen.connect(self._pick_top_image)
        tip = "Silence it on a copy of the network; the run is untouched."
        self.switch = button("Switch off", tip, self._switch)
        close = button("Close", "Put this away, and switch everything on.", self._close, "quiet")
        views = {
            "weights": self.weights,
            "weights × input": self.products,
            "votes when excited": self.votes,
        }
        parts = [holder(column(_heading(t), (v, 1), spacing=0)) for t, v in views.items()]
        self._voting = parts[-1]
        self._dense = holder(row(*((part, 1) for part in parts), spacing=12))
        self.votes.setMinimumHeight(100)
        content = card(
            row((self.title, 1), edit, self.switch, close, spacing=4),
            (self._dense, 1),
            (self.unfolding, 1),
            row(label("Excited most by", "muted"), (self.top_images, 1)),
            self.effect,
            spacing=2,
        )
        self.setLayout(column(content))

    def show_cell(self, image: ForwardPass, cell: Cell) -> None:
        layer, unit = cell.quantity.layer, cell.at[0]
        self.switch.setText("Switch on" if Neuron(layer, unit) in self._off else "Switch off")
        for of_hidden_ones in (self.switch, self._voting):
            of_hidden_ones.setVisible(layer < image.layers)
        self._dense.setVisible(not image.is_convolutional(layer))
        self.unfolding.setVisible(image.is_convolutional(layer))
        if image.is_convolutional(layer):
            part = "pooling" if is_pooled(image, cell) else "its sums"
            self.title.setText(f"Layer {layer}, filter {unit}: {part}")
            self.unfolding.unfold(image, cell)
        else:
            self._show_neuron(image, cell)
            self.moved.emit(cell)
        self._show_effect()
        if self.state.player.playing and self._profile:
            self._follow_training()
        else:
            self.refresh_soon()

    def follow(self, pointed: Cell | None) -> None:
        if self.unfolding.isVisible():
            self.unfolding.steer(pointed)

    def refresh(self, entry: Entry) -> None:
        whole, neuron = self.state.runs.snapshot.network, self.state.focus.neuron
        self.top_images.when_empty = "" if entry.data else "needs the run's data"
        if not (neuron and entry.data and entry.splits.count(entry.splits.held_out)):
            return
        off, part = frozenset(self._off), entry.splits.held_out
        names = entry.run.data.class_names
        searched = SEARCHED_WHILE_TRAINING if self.state.player.playing else SEARCHED

        def work() -> tuple[NeuronProfile, list[str]]:
            split = entry.held_out
            scores = (score(each, split) for each in (whole, ablate(whole, off)) if off)
            accuracies = [
                percent(each.accuracy, each.images) if names else f"{each.loss:.3g}"
                for each in scores
            ]
            return profile_neuron(whole, neuron, split.images[:searched], FAVOURITES), accuracies

        def show(studied: tuple[NeuronProfile, list[str]]) -> None:
            self._profile, accuracies = studied
            self.top_images.show_images(self._profile.patches)
            self.votes.show_values(output_names(whole, names), self._profile.votes)
            change = " → ".join(accuracies)
            self._accuracies = (
                f";  {part} {'accuracy' if names else 'loss'} {change}" if change else ""
            )
            self._show_effect()

        self.compute((whole, neuron, off, searched), work, show)

    def forget(self) -> None:
        self._profile, self._accuracies = None, ""
        for view in (self.weights, self.products, self.unfolding):
            view.clear()
        self.top_images.show_images([])
        self.votes.show_values((), None)

    def _show_neuron(self, image: ForwardPass, cell: Cell) -> None:
        layer, unit = cell.quantity.layer, cell.at[0]
        stage = image.weighted(layer)
        if len(cell.at) < len(image.shape(stage.output)):  # a mean of patches: take the strongest
            cell = image.strongest_cell(stage.output, unit)
        patch = cell.at[1:]
        weights, biases = stage.parameters.values()
        w, inputs = image.values(weights)[unit], image.values(stage.input)
        inputs = inputs[:, patch[0]] if patch else inputs
        picture = inputs.shape[1:] or (
            tile_shape(image.network, image.image.shape) if layer == 1 else None
        )
        picture = None if image.is_point else picture
        self.weights.show_values(w.reshape(-1, 1), picture)
        self.products.show_values((w * inputs.ravel()).reshape(-1, 1), picture)
        who = f"Layer {layer}, {stage.place_name(cell)}"
        told = [f"bias {brief(image.value(biases.at(unit)))}"]
        later = image.stages_of(layer)[image.stages_of(layer).index(stage) :]
        arrays = [each.output for each in later if each.is_drawn]
        if layer == image.layers:
            who, arrays = f"Output “{image.class_names[unit]}”", [*arrays, image.outputs]
        for quantity in arrays:
            at = cell.at[: len(image.shape(quantity))]
            told.append(f"{quantity.role.noun} {brief(image.value(quantity.at(*at)))}")
        self.title.setText(f"{who}:   {'   '.join(told)}")

    def _show_effect(self) -> None:
        entry, sample = self.state.runs.selected, self.state.focus.sample
        self.effect.setVisible(bool(self._off))
        if self._off and entry and sample:
            whole, names = self.state.runs.snapshot.network, entry.run.data.class_names
            before, after = (
                _answer(n, sample.image, names) for n in (whole, ablate(whole, self._off))
            )
            how = ", with no dropout" if self.state.focus.dropout_draw else ""
            self.effect.setText(
                f"{len(self._off)} off{how}:  reads {before} → {after}{self._accuracies}"
            )

    def _switch(self) -> None:
        if neuron := self.state.focus.neuron:
            self._off ^= {neuron}
            self._accuracies = ""
            self.switched.emit()

    def _edit(self, source: int) -> None:
        if neuron := self.state.focus.neuron:
            self.state.focus.pick_parameter(Parameter(neuron.layer, "w", neuron.position, source))

    def _edit_largest(self) -> None:
        if neuron := self.state.focus.neuron:
            weights = self.state.runs.snapshot.network.weights[neuron.layer - 1]
            self._edit(int(abs(weights[neuron.position]).argmax()))

    def _close(self) -> None:
        self._off.clear()
        self.state.focus.pick_neuron(None)

    def _pick_top_image(self, index: int) -> None:
        if self._profile:
            self.state.focus.pick_held_out(int(self._profile.top_images[index]))


def _heading(text: str) -> QLabel:
    heading = label(text, "muted")
    heading.setAlignment(CENTRE)
    return heading


def _answer(network: Network, image: Pixels, names: tuple[str, ...]) -> str:
    if not names:
        return brief(float(outputs(network, image[None])[0, 0]))
    answer = predict(network, image[None], names)[0]
    return f"{answer.label} ({loss_kind(network).show(answer.confidence)})"
