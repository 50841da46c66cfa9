"""The steps in which backprop is shown: for each, an equation, a sentence and our source line."""

import inspect
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from ..losses import CrossEntropy
from ..network import Network
from ..optimizers import SGD
from ..outer import Outer
from .worked_example import Kind, Quantity, activations

PHASES = ("Forward", "Loss", "BP1", "BP2", "BP3", "BP4", "Update")
_ACTIVATION_SENTENCES = {
    "relu": "Each neuron passes its sum on if it is positive, and stays silent otherwise.",
    "sigmoid": "Each neuron squashes its sum to between 0 and 1.",
    "tanh": "Each neuron squashes its sum to between −1 and 1.",
    "softmax": "The sums become probabilities: all positive, and 1 in total.",
}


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
    return [*_forward(network), *_at_the_output(network), *_backward(network), *_updates(network)]


@cache
def source_line(function: Callable[..., object], marker: str = "return") -> SourceLine:
    """The line of `function` that holds `marker`, read from the installed source."""
    lines, first = inspect.getsourcelines(function)
    offset = max(i for i, line in enumerate(lines) if marker in line)
    return SourceLine(Path(inspect.getfile(function)).name, first + offset, lines[offset].strip())


def _forward(network: Network) -> Iterator[Step]:
    last = len(network.weights)
    for layer in range(1, last + 1):
        w, b, z = (Quantity(kind, layer) for kind in (Kind.WEIGHTS, Kind.BIASES, Kind.SUMS))
        inputs = "pixel" if layer == 1 else f"activation of layer {layer - 1}"
        yield Step(
            "Forward",
            f"Weighted sums of layer {layer}",
            (z, "=", w, "·", activations(layer - 1), "+", b),
            f"Each neuron multiplies every {inputs} by a weight, adds them up, and adds its bias.",
            (source_line(Network.forward, "# weighted sum"),),
        )
        function = network.activation.function.__name__
        if layer == last:
            function = "softmax" if isinstance(network.loss, CrossEntropy) else "sigmoid"
        yield Step(
            "Forward",
            "The outputs" if layer == last else f"Activations of layer {layer}",
            (activations(layer), f"= {function.replace('relu', 'ReLU')}(", z, ")"),
            _ACTIVATION_SENTENCES[function],
            (source_line(Network.forward, "# activation"),),
        )


def _at_the_output(network: Network) -> Iterator[Step]:
    last, loss = len(network.weights), type(network.loss)
    a, y, c = activations(last), Quantity(Kind.TARGET), Quantity(Kind.LOSS)
    delta = Quantity(Kind.ERRORS, last)
    cost: tuple[Quantity | str, ...]
    error: tuple[Quantity | str, ...]
    if loss is CrossEntropy:
        cost, error = (c, "= −Σ", y, "ln", a), (delta, "=", a, "−", y)
        costs = "The less probability the right class got, the larger the loss."
        errs = "With softmax and cross-entropy, the error is simply each output minus its target."
    else:
        cost = (c, "= ½ ‖", a, "−", y, "‖²")
        error = (delta, "= (", a, "−", y, ") ⊙", Quantity(Kind.SLOPES, last))
        costs = "The loss is half the squared distance from the outputs to the right answer."
        errs = "An output's error is how far it missed, times how steep its sigmoid is there."
    yield Step("Loss", "How wrong the answer is", cost, costs, (source_line(loss.value, "costs:"),))
    source = (source_line(Network.backprop, "# BP1"), source_line(loss.output_error))
    yield Step("BP1", "Error at the output", error, errs, source)


def _backward(network: Network) -> Iterator[Step]:
    layers = range(len(network.weights), 0, -1)
    delta = {layer: Quantity(Kind.ERRORS, layer) for layer in layers}
    for layer in layers[1:]:
        back, slopes = Quantity(Kind.TRANSPOSED, layer + 1), Quantity(Kind.SLOPES, layer)
        yield Step(
            "BP2",
            f"Error of layer {layer}",
            (delta[layer], "=", back, "·", delta[layer + 1], "⊙", slopes),
            "Errors flow back along the weights; each neuron takes its share, times its slope.",
            (source_line(Network.backprop, "# BP2"), source_line(network.activation.prime)),
        )
    for layer in layers:
        yield Step(
            "BP3",
            f"Bias gradient of layer {layer}",
            (Quantity(Kind.BIAS_GRADIENT, layer), "=", delta[layer]),
            "A bias goes straight into its neuron's sum, so its gradient is that neuron's error.",
            (source_line(Network.backprop, "# BP3"),),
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
            (source_line(Network.backprop, "# BP4"), source_line(Outer.__array__, ".dot(")),
        )


def _updates(network: Network) -> Iterator[Step]:
    for layer in range(1, len(network.weights) + 1):
        for name, new, old, gradient, marker in (
            ("weights", Kind.NEW_WEIGHTS, Kind.WEIGHTS, Kind.WEIGHT_GRADIENT, "w[i] -="),
            ("biases", Kind.NEW_BIASES, Kind.BIASES, Kind.BIAS_GRADIENT, "b[i] -="),
        ):
            new_value, old_value, slope = (Quantity(kind, layer) for kind in (new, old, gradient))
            yield Step(
                "Update",
                f"New {name} of layer {layer}",
                (new_value, "=", old_value, "− <i>η</i>", slope),
                "On a copy of the network, every weight and bias steps against its gradient.",
                (source_line(SGD.descend, marker),),
            )
