"""The steps in which backprop is shown: for each, an equation, a sentence and our source line."""

import inspect
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from ..kinds import hidden_kinds, loss_kind
from ..nn.layers import Activation, Dense
from ..nn.network import Network
from ..nn.optimizers import sgd
from .worked_example import Kind, Quantity, activations

PHASES = ("Forward", "Loss", "BP1", "BP2", "BP3", "BP4", "Update")
SOFTMAX = "The sums become probabilities: all positive, and 1 in total."


@dataclass(frozen=True)
class SourceLine:
    file: str
    number: int
    text: str


@dataclass(frozen=True)
class Step:
    phase: str
    title: str
    parts: tuple[Quantity | str, ...]  # the equation, which begins with its result
    sentence: str
    source: tuple[SourceLine, ...]

    @property
    def equation(self) -> str:
        text = " ".join(p if isinstance(p, str) else p.symbol() for p in self.parts)
        return text.replace("( ", "(").replace(" )", ")")

    @property
    def quantities(self) -> list[Quantity]:
        return [part for part in self.parts if isinstance(part, Quantity)]


def steps_of(network: Network) -> list[Step]:
    """For the dense layers. Convolution comes before them, and gives the first its input."""
    return [*_forward(network), *_at_the_output(network), *_backward(network), *_updates(network)]


@cache
def source_line(function: Callable[..., object], marker: str = "return") -> SourceLine:
    """The line of `function` that holds `marker`, read from the installed source."""
    lines, first = inspect.getsourcelines(function)
    offset = max(i for i, line in enumerate(lines) if marker in line)
    return SourceLine(Path(inspect.getfile(function)).name, first + offset, lines[offset].strip())


def dense_layers(network: Network) -> list[int]:
    """Their numbers, as on screen."""
    return [i for i, layer in enumerate(network.weighted, start=1) if isinstance(layer, Dense)]


def _forward(network: Network) -> Iterator[Step]:
    last, layers = len(network.weights), dense_layers(network)
    for layer in layers:
        w, b, z = (Quantity(kind, layer) for kind in (Kind.WEIGHTS, Kind.BIASES, Kind.SUMS))
        inputs = "pixel" if layer == 1 else f"activation of layer {layer - 1}"
        if layer == layers[0] > 1:
            inputs = f"cell of layer {layer - 1}'s pooled maps"
        yield Step(
            "Forward",
            f"Weighted sums of layer {layer}",
            (z, "=", w, "·", activations(layer - 1), "+", b),
            f"Each neuron multiplies every {inputs} by a weight, adds them up, and adds its bias.",
            (source_line(Dense.forward, "z = "),),
        )
        kind = [*hidden_kinds(network), loss_kind(network).squashing][layer - 1]
        source = source_line(Activation.forward, "a = ")
        if layer == last:
            source = source_line(Network._forward, "loss.output")
        yield Step(
            "Forward",
            "The outputs" if layer == last else f"Activations of layer {layer}",
            (activations(layer), f"= {kind.title if kind else 'softmax'}(", z, ")"),
            kind.sentence if kind else SOFTMAX,
            (source,),
        )


def _at_the_output(network: Network) -> Iterator[Step]:
    last, loss, kind = len(network.weights), type(network.loss), loss_kind(network)
    arrays = {
        "a": activations(last),
        "y": Quantity(Kind.TARGET),
        "slope": Quantity(Kind.SLOPES, last),
    }
    cost = (Quantity(Kind.LOSS), *(arrays.get(part, part) for part in kind.cost))
    error = (Quantity(Kind.ERRORS, last), *(arrays.get(part, part) for part in kind.error))
    sentence = kind.cost_sentence
    if network.smoothing:
        sentence = "The targets are smoothed, so the loss is lowest where the outputs equal them."
    yield Step(
        "Loss", "How wrong the answer is", cost, sentence, (source_line(loss.value, "costs:"),)
    )
    source = (source_line(Network.backprop, "# BP1"), source_line(loss.output_error))
    yield Step("BP1", "Error at the output", error, kind.error_sentence, source)


def _backward(network: Network) -> Iterator[Step]:
    layers = dense_layers(network)[::-1]
    delta = {layer: Quantity(Kind.ERRORS, layer) for layer in layers}
    for layer in layers[1:]:
        back, slopes = Quantity(Kind.TRANSPOSED, layer + 1), Quantity(Kind.SLOPES, layer)
        yield Step(
            "BP2",
            f"Error of layer {layer}",
            (delta[layer], "=", back, "·", delta[layer + 1], "⊙", slopes),
            "Errors flow back along the weights; each neuron takes its share, times its slope.",
            (source_line(Dense.backward, "# BP2"), source_line(Activation.backward, "# BP2")),
        )
    for layer in layers:
        yield Step(
            "BP3",
            f"Bias gradient of layer {layer}",
            (Quantity(Kind.BIAS_GRADIENT, layer), "=", delta[layer]),
            "A bias goes straight into its neuron's sum, so its gradient is that neuron's error.",
            (source_line(Dense.gradients, "# BP3"),),
        )
    for layer in layers:
        gradient, inputs = Quantity(Kind.WEIGHT_GRADIENT, layer), activations(layer - 1)
        yield Step(
            "BP4",
            f"Weight gradient of layer {layer}",
            (gradient, "=", delta[layer], "· (", inputs, ")<sup>T</sup>"),
            "Each neuron's gradient is a copy of the input image, scaled by that neuron's error."
            if layer == 1
            else "A weight's gradient is the activation going into it times the error it leads to.",
            (source_line(Dense.gradients, "# BP4"),),
        )


def _updates(network: Network) -> Iterator[Step]:
    for layer in dense_layers(network):
        for name, kinds in (
            ("weights", (Kind.NEW_WEIGHTS, Kind.WEIGHTS, Kind.WEIGHT_GRADIENT)),
            ("biases", (Kind.NEW_BIASES, Kind.BIASES, Kind.BIAS_GRADIENT)),
        ):
            new_value, old_value, slope = (Quantity(kind, layer) for kind in kinds)
            yield Step(
                "Update",
                f"New {name} of layer {layer}",
                (new_value, "=", old_value, "− <i>η</i>", slope),
                "On a copy of the network, every weight and bias steps against its gradient.",
                (source_line(sgd, "w -="),),
            )
