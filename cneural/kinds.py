"""What each kind of activation and loss says of itself: on screen, on paper and in ONNX.

The maths is in `nn/`. A new kind there needs one entry here, and is never taken for another.
"""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from decimal import Decimal

from .arrays import Floats
from .nn import activations, losses
from .nn.layers import Activation
from .nn.network import Network

LEAK = Decimal(str(activations.LEAK))


@dataclass(frozen=True)
class Formula:
    """Arithmetic with blanks for its numbers, and the same again for a calculator."""

    form: str
    work_out: Callable[..., Decimal | float]


@dataclass(frozen=True)
class ActivationKind:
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


ACTIVATION_KINDS: dict[Callable[[Floats], Floats], ActivationKind] = {
    activations.relu: ActivationKind(
        "ReLU",
        "Each neuron passes its sum on if it is positive, and stays silent otherwise.",
        Formula("max(0, {})", lambda z: max(0, z)),
        Formula("", lambda a: Decimal(a > 0)),
        steepest=1,
        onnx="Relu",
        has_kink=True,
    ),
    activations.leaky_relu: ActivationKind(
        "leaky ReLU",
        "Each neuron passes its sum on if it is positive, and a hundredth of it otherwise.",
        Formula(f"max({LEAK} × {{0}}, {{0}})", lambda z: max(LEAK * z, z)),
        Formula("", lambda a: Decimal(1) if a > 0 else LEAK),
        steepest=1,
        onnx="LeakyRelu",
        onnx_attributes={"alpha": activations.LEAK},
        has_kink=True,
    ),
    activations.sigmoid: ActivationKind(
        "sigmoid",
        "Each neuron squashes its sum to between 0 and 1.",
        Formula("1 / (1 + exp(−{}))", lambda z: 1 / (1 + min(-z, Decimal(700)).exp())),
        Formula("{0} × (1 − {0})", lambda a: a * (1 - a)),
        steepest=0.25,
        onnx="Sigmoid",
    ),
    activations.tanh: ActivationKind(
        "tanh",
        "Each neuron squashes its sum to between −1 and 1.",
        Formula("tanh({})", math.tanh),
        Formula("1 − {}²", lambda a: 1 - a * a),
        steepest=1,
        onnx="Tanh",
    ),
}


@dataclass(frozen=True)
class LossKind:
    """In an equation, the parts "a", "y" and "slope" stand for those arrays."""

    title: str
    squashing: ActivationKind | None  # what each output does alone; None for softmax
    cost: tuple[str, ...]
    cost_sentence: str
    term: Formula  # one output's part of the cost, from a and y
    error: tuple[str, ...]
    error_sentence: str

    @property
    def gives_probabilities(self) -> bool:
        return self.squashing is None

    @property
    def onnx(self) -> str:
        return self.squashing.onnx if self.squashing else "Softmax"

    def show(self, output: float, decimals: int = 1) -> str:
        """Only outputs that add up to 1 may be worded as percentages."""
        if self.gives_probabilities:
            return f"{output:.{decimals}%}"
        return f"{output:.{decimals + 2}f}"


LOSS_KINDS: dict[type, LossKind] = {
    losses.CrossEntropy: LossKind(
        "cross-entropy",
        None,
        ("= −Σ", "y", "ln", "a"),
        "The less probability the right class got, the larger the loss.",
        Formula("−{1} × ln({0})", lambda a, y: -y * a.ln()),
        ("=", "a", "−", "y"),
        "With softmax and cross-entropy, the error is simply each output minus its target.",
    ),
    losses.SigmoidCrossEntropy: LossKind(
        "sigmoid cross-entropy",
        ACTIVATION_KINDS[activations.sigmoid],
        ("= −Σ", "y", "ln", "a", "+ (1 − <i>y</i>) ln(1 − <i>a</i>)"),
        "Each output is a yes or no of its own, and costs more the further it leans the wrong way.",
        Formula(
            "−{1} × ln({0}) − (1 − {1}) × ln(1 − {0})",
            lambda a, y: -y * a.ln() - (1 - y) * (1 - a).ln(),
        ),
        ("=", "a", "−", "y"),
        "The logarithm cancels the sigmoid's slope, leaving each output minus its target.",
    ),
    losses.SquaredError: LossKind(
        "squared error",
        ACTIVATION_KINDS[activations.sigmoid],
        ("= ½ ‖", "a", "−", "y", "‖²"),
        "The loss is half the squared distance from the outputs to the right answer.",
        Formula("0.5 × ({} − {})²", lambda a, y: (a - y) ** 2 / 2),
        ("= (", "a", "−", "y", ") ⊙", "slope"),
        "An output's error is how far it missed, times how steep its sigmoid is there.",
    ),
}


def loss_kind(network: Network) -> LossKind:
    return LOSS_KINDS[type(network.loss)]


def hidden_activations(network: Network) -> list[Activation]:
    """One for each layer with weights but the last."""
    return [layer for layer in network.layers if isinstance(layer, Activation)]


def hidden_kinds(network: Network) -> list[ActivationKind]:
    return [ACTIVATION_KINDS[each.sigma] for each in hidden_activations(network)]
