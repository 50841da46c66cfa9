"""What each loss says of itself: on screen, on paper and in ONNX."""

from dataclasses import dataclass

from ..explain.calculator import Formula
from ..nn import activations, losses
from ..nn.network import Network
from .activation import FUNCTIONS, Function


@dataclass(frozen=True)
class LossKind:
    """In an equation, the parts "a", "y" and "slope" stand for those arrays."""

    title: str
    squashing: Function | None  # what each output does alone; None for softmax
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
        FUNCTIONS[activations.sigmoid],
        ("= −Σ", "y", "ln", "a", "+ (1 − <i>y</i>) ln(1 − <i>a</i>)"),
        "Each output is a yes or no of its own, and costs more the further it leans the wrong way.",
        Formula(
            "−{1} × ln({0}) − (1 − {1}) × ln(1 − {0})",
            lambda a, y: -y * a.ln() - (1 - y) * (1 - a).ln(),
        ),
        ("=", "a", "−", "y"),
        "The logarithm cancels the sigmoid's slope, leaving each output minus its target.",
    ),
    losses.LinearSquaredError: LossKind(
        "squared error",
        Function(
            "",
            "The output is just the sum, since the number to fit can be any number.",
            Formula("{}", lambda z: z),
            Formula("", lambda a: 1),
            steepest=1,
            onnx="Identity",
        ),
        ("= ½ ‖", "a", "−", "y", "‖²"),
        "The loss is half the square of the miss.",
        Formula("0.5 × ({} − {})²", lambda a, y: (a - y) ** 2 / 2),
        ("=", "a", "−", "y"),
        "The output's error is how far it missed.",
    ),
    losses.SquaredError: LossKind(
        "squared error",
        FUNCTIONS[activations.sigmoid],
        ("= ½ ‖", "a", "−", "y", "‖²"),
        "The loss is half the squared distance from the outputs to the right answer.",
        Formula("0.5 × ({} − {})²", lambda a, y: (a - y) ** 2 / 2),
        ("= (", "a", "−", "y", ") ⊙", "slope"),
        "An output's error is how far it missed, times how steep its sigmoid is there.",
    ),
}


def loss_kind(network: Network) -> LossKind:
    return LOSS_KINDS[type(network.loss)]
