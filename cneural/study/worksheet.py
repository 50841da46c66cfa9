"""One step of learning on the tiny network, as an exercise with its answers.

Each answer is rounded, and later ones are worked from the rounded ones, so a student with a pocket
calculator gets exactly the numbers that are printed.
"""

from dataclasses import dataclass
from decimal import ROUND_HALF_UP, Decimal
from random import Random
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..datasets.tiny import tiny_data
from ..explain.calculator import as_operand
from ..runs.presets import PRESETS

Numbers = NDArray[Any]  # a matrix of Decimals, which round as people do

PLACES = 4
RATE = Decimal(2)
TENTHS = [Decimal(n) / 10 for n in range(-9, 10) if n]  # for weights and biases
SMALLEST_ERROR = Decimal("0.005")  # a smaller δ would leave its gradients hardly a digit


@dataclass(frozen=True, eq=False)
class Step:
    title: str
    formula: str  # for whole matrices
    first: str  # the same for the first number only
    working: str  # and that with its numbers put in
    answers: dict[str, Numbers]  # by their symbols


@dataclass(frozen=True, eq=False)
class Worksheet:
    seed: int
    class_names: tuple[str, ...]
    label: int
    given: dict[str, Numbers]  # by their symbols
    steps: tuple[Step, ...]

    @property
    def answers(self) -> dict[str, Numbers]:
        return {symbol: each for step in self.steps for symbol, each in step.answers.items()}


def worksheet(seed: int) -> Worksheet:
    """The same seed gives the same sheet on every machine."""
    rng, data = Random(seed), tiny_data()
    (hidden,), classes = PRESETS["tiny"].settings.hidden, len(data.class_names)
    chosen = rng.randrange(len(data.train))
    label, pixels = int(data.train.labels[chosen]), data.train.images[chosen].ravel().tolist()
    x = np.array([[Decimal(pixel) / 255] for pixel in pixels])
    y = np.array([[Decimal(each == label)] for each in range(classes)])

    def tenths(rows: int, columns: int) -> Numbers:
        return np.array([rng.choices(TENTHS, k=columns) for _ in range(rows)])

    while True:
        w1, b1 = tenths(hidden, len(x)), tenths(hidden, 1)
        w2, b2 = tenths(classes, hidden), tenths(classes, 1)
        given = {"x": x, "y": y, "w⁽¹⁾": w1, "b⁽¹⁾": b1, "w⁽²⁾": w2, "b⁽²⁾": b2}
        sheet = Worksheet(seed, data.class_names, label, given, _steps(*given.values()))
        if abs(sheet.answers["δ⁽¹⁾"]).min() >= SMALLEST_ERROR:
            return sheet


def _steps(
    x: Numbers, y: Numbers, w1: Numbers, b1: Numbers, w2: Numbers, b2: Numbers
) -> tuple[Step, ...]:
    z1 = _rounded(w1 @ x + b1)
    a1 = _rounded(1 / (1 + np.exp(-z1)))
    z2 = _rounded(w2 @ a1 + b2)
    a2 = _rounded(1 / (1 + np.exp(-z2)))
    loss = _rounded(((a2 - y) ** 2).sum(keepdims=True) / 2)
    delta2 = _rounded((a2 - y) * a2 * (1 - a2))
    delta1 = _rounded(w2.T @ delta2 * a1 * (1 - a1))
    nabla_w1, nabla_w2 = _rounded(delta1 @ x.T), _rounded(delta2 @ a1.T)
    return (
        Step(
            "Forwards to the hidden layer",
            "z⁽¹⁾ = w⁽¹⁾ x + b⁽¹⁾   and   a⁽¹⁾ = σ(z⁽¹⁾)",
            "z₁⁽¹⁾ = w₁₁⁽¹⁾ x₁ + w₁₂⁽¹⁾ x₂ + w₁₃⁽¹⁾ x₃ + w₁₄⁽¹⁾ x₄ + b₁⁽¹⁾",
            _filled("z₁⁽¹⁾ = {} + {}", _products(w1[0], x), b1),
            {"z⁽¹⁾": z1, "a⁽¹⁾": a1},
        ),
        Step(
            "Forwards to the outputs",
            "z⁽²⁾ = w⁽²⁾ a⁽¹⁾ + b⁽²⁾   and   a⁽²⁾ = σ(z⁽²⁾)",
            "z₁⁽²⁾ = w₁₁⁽²⁾ a₁⁽¹⁾ + w₁₂⁽²⁾ a₂⁽¹⁾ + w₁₃⁽²⁾ a₃⁽¹⁾ + b₁⁽²⁾",
            _filled("z₁⁽²⁾ = {} + {}", _products(w2[0], a1), b2),
            {"z⁽²⁾": z2, "a⁽²⁾": a2},
        ),
        Step(
            "The loss: how wrong the outputs are",
            "C = ½ ‖a⁽²⁾ − y‖²",
            "C = ½ [(a₁⁽²⁾ − y₁)² + (a₂⁽²⁾ − y₂)²]",
            _filled("C = ½ [({} − {})² + ({} − {})²]", a2[0], y[0], a2[1], y[1]),
            {"C": loss},
        ),
        Step(
            "BP1: the error at the outputs",
            "δ⁽²⁾ = (a⁽²⁾ − y) ⊙ σ′(z⁽²⁾)",
            "δ₁⁽²⁾ = (a₁⁽²⁾ − y₁) × a₁⁽²⁾ × (1 − a₁⁽²⁾)",
            _filled("δ₁⁽²⁾ = ({0} − {1}) × {0} × (1 − {0})", a2, y),
            {"δ⁽²⁾": delta2},
        ),
        Step(
            "BP2: the error one layer back",
            "δ⁽¹⁾ = ((w⁽²⁾)ᵀ δ⁽²⁾) ⊙ σ′(z⁽¹⁾)",
            "δ₁⁽¹⁾ = (w₁₁⁽²⁾ δ₁⁽²⁾ + w₂₁⁽²⁾ δ₂⁽²⁾) × a₁⁽¹⁾ × (1 − a₁⁽¹⁾)",
            _filled("δ₁⁽¹⁾ = ({0}) × {1} × (1 − {1})", _products(w2[:, 0], delta2), a1),
            {"δ⁽¹⁾": delta1},
        ),
        Step(
            "BP3: the biases' gradients",
            "∂C/∂b⁽¹⁾ = δ⁽¹⁾   and   ∂C/∂b⁽²⁾ = δ⁽²⁾",
            "∂C/∂b₁⁽¹⁾ = δ₁⁽¹⁾",
            _filled("∂C/∂b₁⁽¹⁾ = {}", delta1),
            {"∂C/∂b⁽¹⁾": delta1, "∂C/∂b⁽²⁾": delta2},
        ),
        Step(
            "BP4: the weights' gradients",
            "∂C/∂w⁽¹⁾ = δ⁽¹⁾ xᵀ   and   ∂C/∂w⁽²⁾ = δ⁽²⁾ (a⁽¹⁾)ᵀ",
            "∂C/∂w₁₂⁽¹⁾ = δ₁⁽¹⁾ × x₂: the error where the weight ends, times what goes into it",
            _filled("∂C/∂w₁₂⁽¹⁾ = {} × {}", delta1, x[1]),
            {"∂C/∂w⁽¹⁾": nabla_w1, "∂C/∂w⁽²⁾": nabla_w2},
        ),
        Step(
            "The update: a step downhill",
            "new w = w − η ∂C/∂w   and   new b = b − η ∂C/∂b",
            f"new w₁₁⁽¹⁾ = w₁₁⁽¹⁾ − {RATE} × ∂C/∂w₁₁⁽¹⁾",
            _filled("new w₁₁⁽¹⁾ = {} − {} × {}", w1, str(RATE), nabla_w1),
            {
                "new w⁽¹⁾": w1 - RATE * nabla_w1,
                "new b⁽¹⁾": b1 - RATE * delta1,
                "new w⁽²⁾": w2 - RATE * nabla_w2,
                "new b⁽²⁾": b2 - RATE * delta2,
            },
        ),
    )


def _rounded(exact: Numbers) -> Numbers:
    place = Decimal(1).scaleb(-PLACES)
    return np.array([[each.quantize(place, ROUND_HALF_UP) for each in row] for row in exact])


def _products(left: Numbers, right: Numbers) -> str:
    pairs = zip(left.flat, right.flat, strict=True)
    return " + ".join(f"{as_operand(a)} × {as_operand(b)}" for a, b in pairs)


def _filled(form: str, *parts: Numbers | str) -> str:
    """A matrix stands for its first number."""
    return form.format(*(p if isinstance(p, str) else as_operand(p.flat[0]) for p in parts))
