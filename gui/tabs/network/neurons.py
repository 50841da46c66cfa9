"""The diagram, a close look at one neuron, and what happens when neurons are switched off."""

from cneural.arrays import Floats, Pixels
from cneural.kinds import loss_kind
from cneural.nn.network import Network
from cneural.runs.prediction import forward_in_pieces, predict
from cneural.study.neurons import Neuron, Portrait, ablate, portray, strongest
from cneural.training.scoring import score

from ...panels.panel import Panel
from ...panels.sample_picker import SamplePicker
from ...state import Entry, State
from ...widgets.bars import Bars
from ...widgets.basics import Caption, button, card, column, label, row
from ...widgets.gallery import Gallery
from ...widgets.heatmap import HeatMap
from .diagram import Diagram

SEARCHED = 5000  # held-out images among which a neuron's favourites are sought


class NetworkPanel(Panel):
    interval = 0.2
    needs = "image"

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.diagram = Diagram()
        self.diagram.chosen.connect(state.focus.pick_neuron)
        self.title, self.effect = Caption("text"), Caption("text")
        self.weights = HeatMap("Neuron's weights", "What the neuron multiplies each input by.")
        tip = "These and the bias add up to a neuron's sum z. A filter has a sum at each position."
        self.products = HeatMap("Weights times input", tip)
        self.favourites = Gallery("Favourites", "Click one to light the network with it.", 34)
        self.favourites.chosen.connect(self._pick_favourite)
        tip = "What the neuron adds to each class's sum, on the images that excite it most."
        self.votes = Bars("Votes", tip, signed=True)
        tip = "Silence this neuron on a copy of the network; the run is untouched."
        self.switch = button("Switch off", tip, self._switch)
        self._all_on = button(
            "All on", "Switch every neuron back on.", self._switch_all_on, "quiet"
        )
        self._portrait: Portrait | None = None
        self._accuracies = ""
        views = {
            "weights": self.weights,
            "weights × input": self.products,
            "excited most by": self.favourites,
            "votes for": self.votes,
        }
        self._titles = {view: label(title, "muted") for title, view in views.items()}
        close_up = row(
            *((column(title, (view, 1), spacing=2), 1) for view, title in self._titles.items()),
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
            self.state.runs.snapshot.network,
            self.diagram.off,
            self.state.focus.sample,
        )
        assert sample
        layer, position = neuron = self.state.focus.neuron
        if layer >= len(whole.weights) or position >= len(whole.biases[layer]):
            layer, position = neuron = self.state.focus.neuron = Neuron(0, 0)
        self.switch.setText("Switch on" if neuron in off else "Switch off")
        self.switch.setEnabled(layer < len(whole.weights) - 1)
        self._all_on.setEnabled(bool(off))
        network, names = ablate(whole, off), entry.run.data.class_names
        z, a = next(forward_in_pieces(network, sample.image[None]))
        self.diagram.selected = neuron
        self.diagram.light(network, sample.image, a, names)

        self._show_neuron(whole, neuron, z, a, sample.image.shape, names)
        self.effect.setText("Switch neurons off to see how much the answer depends on them.")
        if off:
            before, after = (
                _answer(whole, sample.image, names),
                _answer(network, sample.image, names),
            )
            self.effect.setText(f"{len(off)} off:  reads {before} → {after}{self._accuracies}")
        self.favourites.when_empty = "" if entry.data else "needs the run's data"
        if entry.data and entry.division.count(entry.division.held_out):
            self._study(entry, whole, network, neuron)

    def forget(self) -> None:
        self._portrait, self._accuracies = None, ""
        for view in (self.diagram, self.weights, self.products):
            view.clear()
        self.favourites.show_images([])
        self.votes.show_values((), None)

    def _show_neuron(
        self,
        network: Network,
        neuron: Neuron,
        z: list[Floats],
        a: list[Floats],
        picture: tuple[int, int],
        names: tuple[str, ...],
    ) -> None:
        layer, position = neuron
        w, b = network.weights[layer][position], network.biases[layer]
        sums, column = z[layer][position], w.reshape(-1, 1)
        who, most = f"Layer {layer + 1}, neuron {position}", ""
        if w.ndim > 1:
            who, most = f"Layer {layer + 1}, filter {position}", "largest "
            self.weights.show_values(column, w.shape[1:])
            self.products.show_values(sums.reshape(-1, 1), sums.shape[:2])
        else:
            self.weights.show_values(column, None if layer else picture)
            self.products.show_values(column * a[layer], None if layer else picture)
        if layer == len(network.weights) - 1:
            who = f"Output “{names[position]}”"
        self._titles[self.products].setText("its map of sums" if most else "weights × input")
        self.title.setText(
            f"{who}:   bias {b[position, 0]:.3g}   {most}sum z {sums.max():.3g}   "
            f"{most}activation {strongest(a[layer + 1], len(b))[position, 0]:.3g}"
        )

    def _study(self, entry: Entry, whole: Network, ablated: Network, neuron: Neuron) -> None:
        off = frozenset(self.diagram.off)

        def work() -> tuple[Portrait, Pixels, list[float]]:
            split = entry.held_out
            accuracies = [score(each, split).accuracy for each in (whole, ablated) if off]
            portrait = portray(whole, neuron, split.images[:SEARCHED], 48)
            return portrait, split.images[portrait.favourites], accuracies

        def show(studied: tuple[Portrait, Pixels, list[float]]) -> None:
            self._portrait, favourites, accuracies = studied
            self.favourites.show_images(favourites)
            self.votes.show_values(entry.run.data.class_names, self._portrait.votes)
            change = " → ".join(f"{accuracy:.2%}" for accuracy in accuracies)
            self._accuracies = f";  {entry.division.held_out} accuracy {change}" if change else ""
            if change and not self.state.player.playing:
                self.refresh_soon()

        self.compute((whole, neuron, off), work, show)

    def _switch(self) -> None:
        self.diagram.off ^= {self.state.focus.neuron}
        self._accuracies = ""
        self.refresh_soon()

    def _switch_all_on(self) -> None:
        self.diagram.off.clear()
        self.refresh_soon()

    def _pick_favourite(self, index: int) -> None:
        if self._portrait:
            self.state.focus.pick_held_out(int(self._portrait.favourites[index]))


def _answer(network: Network, image: Pixels, names: tuple[str, ...]) -> str:
    answer = predict(network, image[None], names)[0]
    return f"{answer.label} ({loss_kind(network).show(answer.confidence)})"
