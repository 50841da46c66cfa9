"""The steps in which backprop is shown: for each, an equation, a sentence and our source line."""

from collections.abc import Iterator
from dataclasses import dataclass

from ..nn import convolution
from ..nn.convolution import Convolution
from ..nn.layers import Activation, Dense, Dropout
from ..nn.network import Network
from ..nn.optimizers import sgd
from .quantities import Kind, Quantity
from .source import SourceLine, source_line
from .worked_example import WorkedExample

PHASES = ("Forward", "Loss", "BP1", "BP2", "BP3", "BP4", "Update")
SOFTMAX = "The sums become probabilities: all positive, and 1 in total."
SMOOTHED = "The targets are smoothed, so the loss is lowest where the outputs equal them."

Parts = tuple[Quantity | str, ...]


@dataclass(frozen=True)
class Step:
    phase: str
    layer: int
    title: str
    parts: Parts  # the equation, which begins with its result
    sentence: str
    source: tuple[SourceLine, ...]

    @property
    def quantities(self) -> list[Quantity]:
        return [part for part in self.parts if isinstance(part, Quantity)]

    @property
    def result(self) -> Quantity:
        return self.quantities[0]

    @property
    def equation(self) -> str:
        texts = [part if isinstance(part, str) else part.symbol() for part in self.parts]
        if self.phase == "BP1":  # what an error is, before how it is found
            texts.insert(1, "= ∇<sub><i>z</i></sub><i>C</i>")
        return " ".join(texts).replace("( ", "(").replace(" )", ")").replace(" ,", ",")


def steps_of(example: WorkedExample) -> list[Step]:
    layers = range(1, example.layers + 1)
    return [
        *(step for layer in layers for step in _forward(example, layer)),
        *_at_the_output(example),
        *(step for layer in layers[-2::-1] for step in _backward(example, layer)),
        *(_bias_gradient(example, layer) for layer in layers[::-1]),
        *(_weight_gradient(example, layer) for layer in layers[::-1]),
        *(step for layer in layers for step in _updates(layer)),
    ]


def _forward(example: WorkedExample, layer: int) -> Iterator[Step]:
    w, b, z, p, a = (
        Quantity(kind, layer)
        for kind in (Kind.WEIGHTS, Kind.BIASES, Kind.SUMS, Kind.POOLED, Kind.ACTIVATIONS)
    )
    inputs, is_last = example.output_of(layer - 1), layer == example.layers

    def step(title: str, parts: Parts, sentence: str, line: SourceLine) -> Step:
        return Step("Forward", layer, title, parts, sentence, (line,))

    if example.is_convolutional(layer):
        yield step(
            f"Convolution in layer {layer}",
            (z, "=", w, "∗", inputs, "+", b),
            "Each filter slides over its input, and makes one weighted sum wherever it fits.",
            source_line(Convolution.forward, "z = "),
        )
        yield step(
            f"Pooling in layer {layer}",
            (p, "= pool(", z, ")"),
            "Of each 2 × 2 square of sums, only the largest goes on.",
            source_line(convolution.winners),
        )
    else:
        each = "pixel" if layer == 1 else f"activation of layer {layer - 1}"
        yield step(
            f"Weighted sums of layer {layer}",
            (z, "=", w, "·", inputs, "+", b),
            f"Each neuron multiplies every {each} by a weight, adds them up, and adds its bias.",
            source_line(Dense.forward, "z = "),
        )
    kind = example.activation_of(layer)
    yield step(
        "The outputs" if is_last else f"Activations of layer {layer}",
        (a, f"= {kind.title if kind else 'softmax'}(", example.argument_of(layer), ")"),
        kind.sentence if kind else SOFTMAX,
        source_line(Network._forward, "loss.output")
        if is_last
        else source_line(Activation.forward, "a = "),
    )
    if layer in example.gains:
        yield step(
            f"Dropout after layer {layer}",
            (example.output_of(layer), "=", a, "⊙", Quantity(Kind.GAINS, layer)),
            "For this one step, some neurons are silenced at random and the rest made louder.",
            source_line(Dropout.forward),
        )


def _at_the_output(example: WorkedExample) -> Iterator[Step]:
    last, loss, kind = example.layers, type(example.network.loss), example.loss_kind
    named = {"a": Kind.ACTIVATIONS, "y": Kind.TARGET, "slope": Kind.SLOPES}
    arrays = {name: Quantity(each, last) for name, each in named.items()}
    cost: list[Quantity | str] = [Quantity(Kind.LOSS)]
    error: list[Quantity | str] = [Quantity(Kind.ERRORS, last)]
    cost += [arrays.get(part, part) for part in kind.cost]
    error += [arrays.get(part, part) for part in kind.error]
    sentence = SMOOTHED if example.network.smoothing else kind.cost_sentence
    source: tuple[SourceLine, ...] = (source_line(loss.value, "costs:"),)
    yield Step("Loss", last, "How wrong the answer is", tuple(cost), sentence, source)
    source = (source_line(Network.backprop, "# BP1"), source_line(loss.output_error))
    yield Step("BP1", last, "Error at the output", tuple(error), kind.error_sentence, source)


def _backward(example: WorkedExample, layer: int) -> Iterator[Step]:
    delta, pooled = Quantity(Kind.ERRORS, layer), Quantity(Kind.POOLED_ERRORS, layer)
    back, later = Quantity(Kind.TRANSPOSED, layer + 1), Quantity(Kind.ERRORS, layer + 1)
    gains: Parts = ("⊙", Quantity(Kind.GAINS, layer)) if layer in example.gains else ()
    flow: Parts = ("=", back, "·", later, *gains, "⊙", example.slopes_of(layer))
    line = source_line(Dense.backward, "# BP2")
    sentence = "Errors flow back along the weights; each neuron takes its share, times its slope."
    if example.is_convolutional(layer + 1):
        flow = ("= flip(", back, ") ∗ pad(", later, ") ⊙", example.slopes_of(layer))
        line = source_line(Convolution.backward, "# BP2")
        sentence = "A cell lay under the filters at many places, and collects error from them all."
    source = (line, source_line(Activation.backward, "# BP2"))
    if not example.is_convolutional(layer):
        yield Step("BP2", layer, f"Error of layer {layer}", (delta, *flow), sentence, source)
        return
    yield Step("BP2", layer, f"Error of layer {layer}, pooled", (pooled, *flow), sentence, source)
    yield Step(
        "BP2",
        layer,
        f"Back through layer {layer}'s pooling",
        (delta, "= unpool(", pooled, ",", Quantity(Kind.SUMS, layer), ")"),
        "Only the winner of each square affected the loss, so it gets the square's whole error.",
        (source_line(convolution.to_winners, "np.multiply"),),
    )


def _bias_gradient(example: WorkedExample, layer: int) -> Step:
    sign, owner = "=", example.network.weighted[layer - 1]
    sentence = "A bias goes straight into its neuron's sum, so its gradient is that neuron's error."
    if example.is_convolutional(layer):
        sign = "= Σ"
        sentence = "A filter's bias goes into every sum of its map, so their errors add up."
    parts = (Quantity(Kind.BIAS_GRADIENT, layer), sign, Quantity(Kind.ERRORS, layer))
    source = (source_line(type(owner).gradients, "# BP3"),)
    return Step("BP3", layer, f"Bias gradient of layer {layer}", parts, sentence, source)


def _weight_gradient(example: WorkedExample, layer: int) -> Step:
    inputs, owner = example.output_of(layer - 1), example.network.weighted[layer - 1]
    times: Parts = ("· (", inputs, ")<sup>T</sup>")
    sentence = "A weight's gradient is the activation going into it times the error it leads to."
    if example.is_convolutional(layer):
        times = ("∗", inputs)
        sentence = "A shared weight adds up error times input over every place where it was used."
    elif layer == 1:
        sentence = "Each neuron's gradient is a copy of the input image, times that neuron's error."
    parts = (Quantity(Kind.WEIGHT_GRADIENT, layer), "=", Quantity(Kind.ERRORS, layer), *times)
    source = (source_line(type(owner).gradients, "# BP4"),)
    return Step("BP4", layer, f"Weight gradient of layer {layer}", parts, sentence, source)


def _updates(layer: int) -> Iterator[Step]:
    for name, kinds in (
        ("weights", (Kind.NEW_WEIGHTS, Kind.WEIGHTS, Kind.WEIGHT_GRADIENT)),
        ("biases", (Kind.NEW_BIASES, Kind.BIASES, Kind.BIAS_GRADIENT)),
    ):
        new_value, old_value, slope = (Quantity(kind, layer) for kind in kinds)
        yield Step(
            "Update",
            layer,
            f"New {name} of layer {layer}",
            (new_value, "=", old_value, "− <i>η</i>", slope),
            "On a copy of the network, every weight and bias steps against its gradient.",
            (source_line(sgd, "w -="),),
        )
