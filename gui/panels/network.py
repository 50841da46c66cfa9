"""The diagram, a close look at one neuron, and what happens when neurons are switched off."""

from cneural.arrays import Pixels
from cneural.network import Network
from cneural.prediction import predict
from cneural.scoring import forward_in_pieces, score
from cneural.study.neurons import Neuron, Portrait, portray, switch_off

from ..state import Entry, State
from ..widgets.bars import Bars
from ..widgets.basics import Caption, button, card, column, label, row
from ..widgets.diagram import Diagram
from ..widgets.gallery import Gallery
from ..widgets.heatmap import HeatMap
from ..widgets.panel import Panel
from ..widgets.sample_picker import SamplePicker

SEARCHED = 5000  # held-out images among which a neuron's favourites are sought


class NetworkPanel(Panel):
    interval = 0.2

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.diagram = Diagram()
        self.diagram.chosen.connect(state.focus.pick_neuron)
        self.title, self.effect = Caption("text"), Caption("text")
        self.weights = HeatMap("Neuron's weights", "What the neuron multiplies each input by.")
        self.products = HeatMap("Weights times input", "These and the bias add up to its sum z.")
        self.favourites = Gallery("Favourites", "Click one to light the network with it.", 34)
        self.favourites.chosen.connect(self._pick_favourite)
        tip = "What the neuron adds to each class's sum, on the images that excite it most."
        self.votes = Bars("Votes", tip, signed=True)
        tip = "Silence this neuron on a copy of the network; the run is untouched."
        self.switch = button("Switch off", tip, self._switch)
        self._all_on = button(
            "All on", "Switch every neuron back on.", self._switch_all_on, "quiet"
        )
        self._entry: Entry | None = None
        self._portrait: Portrait | None = None
        self._accuracies = ""
        self._studied: object = None
        views = {
            "weights": self.weights,
            "weights × input": self.products,
            "excited most by": self.favourites,
            "votes for": self.votes,
        }
        close_up = row(
            *((column(label(t, "muted"), (view, 1), spacing=2), 1) for t, view in views.items()),
            spacing=12,
        )
        self.set_content(
            column(
                (card(SamplePicker(state), (self.diagram, 1), spacing=4), 6),
                (
                    card(
                        row((self.title, 1), self.switch),
                        (close_up, 1),
                        row((self.effect, 1), self._all_on),
                        spacing=2,
                    ),
                    5,
                ),
            )
        )
        state.focus.changed.connect(self.refresh_soon)

    def refresh(self, entry: Entry) -> None:
        whole, off, sample = (
            self.state.runs.moment.network,
            self.diagram.off,
            self.state.focus.sample,
        )
        if entry is not self._entry:
            self._entry, self._portrait = entry, None
            off.clear()
        layer, position = neuron = self.state.focus.neuron
        if layer >= len(whole.weights) or position >= len(whole.biases[layer]):
            layer, position = neuron = self.state.focus.neuron = Neuron(0, 0)
        self.switch.setText("Switch on" if neuron in off else "Switch off")
        self.switch.setEnabled(layer < len(whole.weights) - 1)
        self._all_on.setEnabled(bool(off))
        if not sample:
            self.title.setText("Draw on the pad to light the network up.")
            return
        network, names = switch_off(whole, off), entry.run.data.class_names
        z, a = next(forward_in_pieces(network, sample.image[None]))
        self.diagram.selected = neuron
        self.diagram.light(network, sample.image, a, names)

        weights, picture = (
            whole.weights[layer][position][:, None],
            None if layer else sample.image.shape,
        )
        self.weights.show_values(weights, picture)
        self.products.show_values(weights * a[layer], picture)
        is_output = layer == len(whole.weights) - 1
        who = (
            f"Output “{names[position]}”" if is_output else f"Layer {layer + 1}, neuron {position}"
        )
        self.title.setText(
            f"{who}:   bias {whole.biases[layer][position, 0]:.3g}   "
            f"sum z {z[layer][position, 0]:.3g}   activation {a[layer + 1][position, 0]:.3g}"
        )
        self.effect.setText("Switch neurons off to see how much the answer depends on them.")
        if off:
            before, after = (
                _answer(whole, sample.image, names),
                _answer(network, sample.image, names),
            )
            self.effect.setText(f"{len(off)} off:  reads {before} → {after}{self._accuracies}")
        if entry.data:
            self._study(entry, whole, network, neuron)

    def _study(self, entry: Entry, whole: Network, silenced: Network, neuron: Neuron) -> None:
        subject = (whole, neuron, frozenset(self.diagram.off))
        if subject == self._studied:
            return

        def work() -> tuple[Portrait, list[float]]:
            split = entry.held_out.split
            accuracies = [score(each, split).accuracy for each in (whole, silenced) if subject[2]]
            return portray(whole, neuron, split.images[:SEARCHED], 48), accuracies

        def show(studied: tuple[Portrait, list[float]]) -> None:
            self._portrait, accuracies = studied
            self._studied, held = subject, entry.held_out
            self.favourites.show_images(held.split.images[self._portrait.favourites])
            self.votes.show_values(entry.run.data.class_names, self._portrait.votes)
            change = " → ".join(f"{accuracy:.2%}" for accuracy in accuracies)
            self._accuracies = f";  {held.title} accuracy {change}" if change else ""
            if change and not self.state.player.playing:
                self.refresh_soon()

        self.compute(work, show)

    def _switch(self) -> None:
        self.diagram.off ^= {self.state.focus.neuron}
        self._accuracies = ""
        self.refresh_soon()

    def _switch_all_on(self) -> None:
        self.diagram.off.clear()
        self.refresh_soon()

    def _pick_favourite(self, index: int) -> None:
        if self._portrait and self._entry is self.state.runs.selected:
            self.state.focus.pick_held_out(int(self._portrait.favourites[index]))


def _answer(network: Network, image: Pixels, names: tuple[str, ...]) -> str:
    answer = predict(network, image[None], names)[0]
    return f"{answer.label} ({answer.confidence:.1%})"
