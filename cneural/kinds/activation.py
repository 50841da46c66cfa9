"""The activation, which follows each layer with weights, and the functions that it can use."""

import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from decimal import Decimal

from ..arrays import Floats
from ..explain.calculator import Formula, rounded_near_one
from ..explain.named_arrays import one_image
from ..explain.pen import Pen
from ..explain.quantities import ACTIVATIONS, Cell, Quantity, Role
from ..explain.source import source_line
from ..explain.step import Curve, Rule, Step
from ..nn import activations
from ..nn.activations import Activation
from ..nn.layer import Node
from ..nn.network import Network
from .kind import Graph, Kind

LEAK = Decimal(str(activations.LEAK))


@dataclass(frozen=True)
class Function:
    """What an activation function says of itself."""

    title: str
    sentence: str
    value: Formula  # of z
    slope: Formula  # of a; without a form if it is one of two constants
    steepest: float
    onnx: str
    onnx_attributes: Mapping[str, float] = field(default_factory=dict)
    has_kink: bool = False  # at z = 0. Such a neuron gets stuck by dying, others by saturating

    @property
    def stuck(self) -> str:
        return "dead" if self.has_kink else "saturated"


FUNCTIONS: dict[Callable[[Floats], Floats], Function] = {
    activations.relu: Function(
        "ReLU",
        "Each neuron passes its sum on if it is positive, and stays silent otherwise.",
        Formula("max(0, {})", lambda z: max(0, z)),
        Formula("", lambda a: Decimal(a > 0)),
        steepest=1,
        onnx="Relu",
        has_kink=True,
    ),
    activations.leaky_relu: Function(
        "leaky ReLU",
        "Each neuron passes its sum on if it is positive, and a hundredth of it otherwise.",
        Formula(f"max({LEAK} × {{0}}, {{0}})", lambda z: max(LEAK * z, z)),
        Formula("", lambda a: Decimal(1) if a > 0 else LEAK),
        steepest=1,
        onnx="LeakyRelu",
        onnx_attributes={"alpha": activations.LEAK},
        has_kink=True,
    ),
    activations.sigmoid: Function(
        "sigmoid",
        "Each neuron squashes its sum to between 0 and 1.",
        Formula("1 / (1 + exp(−{}))", lambda z: 1 / (1 + min(-z, Decimal(700)).exp())),
        Formula("{0} × (1 − {0})", lambda a: a * (1 - a)),
        steepest=0.25,
        onnx="Sigmoid",
    ),
    activations.tanh: Function(
        "tanh",
        "Each neuron squashes its sum to between −1 and 1.",
        Formula("tanh({})", math.tanh),
        Formula("1 − {}²", lambda a: 1 - a * a),
        steepest=1,
        onnx="Tanh",
    ),
}


def hidden_function(network: Network) -> Function | None:
    """The one that all of the network's hidden neurons use, if it has any."""
    used = (layer.sigma for layer in network.all_layers if isinstance(layer, Activation))
    return next((FUNCTIONS[sigma] for sigma in used), None)


def slopes_at(argument: Quantity) -> Quantity:
    return Quantity(Role(f"σ′({argument.role.symbol})", "slope"), argument.layer)


def write_activation(pen: Pen, function: Function, argument: Cell) -> Decimal:
    return pen.work(function.value, pen.given(argument, digits=7))


def write_slope(pen: Pen, function: Function, slope: Cell) -> Decimal:
    pen.operands.append(slope.region)
    name, a = pen.arrays.name(slope), rounded_near_one(pen.arrays.value(slope.of(ACTIVATIONS)))
    if not function.slope.form:
        name += f", as its sum is {'above' if a > 0 else 'not above'} 0"
    return pen.work(function.slope, a, name=name)


class ActivationKind(Kind[Activation]):
    describes, role = Activation, ACTIVATIONS

    @staticmethod
    def has_kinks(layer: Activation) -> bool:
        return FUNCTIONS[layer.sigma].has_kink

    @staticmethod
    def export(graph: Graph, node: Node, signal: str) -> str:
        function = FUNCTIONS[ActivationKind.layer_of(node).sigma]
        return graph.add(function.onnx, signal, **function.onnx_attributes)

    def name_arrays(self) -> None:
        super().name_arrays()
        self.function, self.factor = FUNCTIONS[self.layer.sigma], slopes_at(self.input)
        self.title = self.function.title
        self.arrays.add(
            self.factor, lambda: one_image(self.layer.sigma_prime(self.node.saved)), self.units
        )

    def forward_steps(self) -> Iterator[Step]:
        yield self.forward(
            f"Activations of layer {self.number}",
            (self.output, f"= {self.title}(", self.input, ")"),
            self.function.sentence,
            source_line(Activation.forward, "a = "),
            lambda pen, *at: write_activation(pen, self.function, self.input.at(*at)),
            curve=Curve(self.title, self.layer.sigma, self.input),
        )

    def backward_steps(self) -> Iterator[Step]:
        yield self.scaled_error(
            "Each error is multiplied by its neuron's slope. Where that is 0, none gets through.",
            source_line(Activation.backward, "# BP2"),
        )

    def write_factor(self, pen: Pen, *at: int) -> Decimal:
        return write_slope(pen, self.function, slopes_at(self.input).at(*at))

    def other_rules(self) -> dict[Quantity, Rule]:
        return {slopes_at(self.input): self.write_factor}
