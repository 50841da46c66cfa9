"""The many right ways to write backprop: which maths it does, and how it lays out its arrays."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass
from itertools import product
from types import SimpleNamespace
from typing import Any

from ..arrays import Floats
from ..nn.activations import ACTIVATIONS, softmax
from ..nn.dense import Dense
from ..nn.layer import Layer
from ..nn.network import Network
from ..nn.tasks import Classification
from .source import Mistake, Source

LOSS_NAMES = {
    "halved": "the loss ½ Σ (a − y)²",
    "summed": "the loss Σ (a − y)²",
    "mean": "the loss mean (a − y)²",
    "halved-mean": "the loss ½ mean (a − y)²",
    "cross-entropy": "cross-entropy",
    "mean-cross-entropy": "cross-entropy averaged over the outputs",
}
# What may be declared: its meaning, and its values with the book's first.
CHOICES = {
    "activation": ("the hidden layers' function", ("sigmoid", "tanh", "relu", "leaky-relu")),
    "output": ("the last layer's", ("sigmoid", "softmax", "tanh", "relu", "leaky-relu", "linear")),
    "loss": ("squared error (halved, summed or mean), or cross-entropy", tuple(LOSS_NAMES)),
    "images": ("how an image lies in x", ("columns", "rows", "flat")),
    "weights": ("the shape of a weight matrix", ("out-in", "in-out")),
    "first": ("which gradients are returned first", ("biases", "weights")),
    "batch": ("what becomes of a batch's gradients", ("none", "summed", "mean")),
    "layers": ("the one number of layers with weights that it takes", ("1", "2", "3", "4", "5")),
}
Declared = Mapping[str, str]


def declared_in(source: Source) -> dict[str, str]:
    """From lines such as `# cneural: activation=relu loss=cross-entropy`."""
    declared = {}
    for line in re.findall(r"(?im)^[ \t]*#[ \t]*cneural[ \t]*:([^#\n]*)", "\n".join(source.cells)):
        for word in re.sub(r"\s*=\s*", "=", line.lower()).replace(",", " ").split():
            key, _, value = word.partition("=")
            if key not in CHOICES or value not in CHOICES[key][1]:
                allowed = CHOICES[key][1] if key in CHOICES else [f"{k}=…" for k in CHOICES]
                raise Mistake(
                    f"The line “# cneural:” has “{word[:40]}”. It takes {', '.join(allowed)}."
                )
            declared[key] = value
    return declared


def _allows(declared: Declared, candidate: Any) -> bool:
    return all(declared.get(key, value) == value for key, value in asdict(candidate).items())


@dataclass(frozen=True)
class Maths:
    activation: str
    output: str
    loss: str

    def __str__(self) -> str:
        ending = "" if self.output == self.activation else f" with {self.output} outputs"
        return f"{self.activation}{ending}, {LOSS_NAMES[self.loss]}"

    def network(self, weights: list[Floats], biases: list[Floats]) -> Network:
        layers: list[Layer] = []
        for w, b in zip(weights, biases, strict=True):
            layers += [Dense(w, b), ACTIVATIONS[self.activation]]
        # Backprop needs only these two parts of a loss, and never its value.
        loss: Any = SimpleNamespace(output=self.outputs, output_error=self.output_error)
        return Network(
            weights[0].shape[1:], tuple(layers[:-1]), loss, Classification(len(biases[-1]))
        )

    def outputs(self, z: Floats) -> Floats:
        if self.output in ACTIVATIONS:
            return ACTIVATIONS[self.output].sigma(z)
        return softmax(z) if self.output == "softmax" else z

    def output_error(self, a: Floats, y: Floats) -> Floats:
        """BP1, from the outputs alone."""
        error = (a - y) * (2 if self.loss in ("summed", "mean") else 1)
        error = error / (len(a) if "mean" in self.loss else 1)
        if "cross-entropy" in self.loss or self.output == "linear":
            return error
        if self.output == "softmax":  # each output depends on every z
            mixed: Floats = a * (error - (a * error).sum(axis=0))
            return mixed
        if self.output in ("sigmoid", "tanh"):
            return error * (a * (1 - a) if self.output == "sigmoid" else 1 - a * a)
        return error * ACTIVATIONS[self.output].sigma_prime(a)  # a has the sign of z


def possible_maths(declared: Declared) -> list[Maths]:
    found = []
    for names in product(*(CHOICES[key][1] for key in ("activation", "output", "loss"))):
        activation, output, loss = names
        outputs = {"cross-entropy": ["sigmoid", "softmax"], "mean-cross-entropy": ["sigmoid"]}
        usual = ["sigmoid", "softmax", "linear", activation, declared.get("output")]
        if output in outputs.get(loss, usual) and _allows(declared, Maths(*names)):
            found.append(Maths(*names))
    if not found:
        raise Mistake(f"The loss {declared['loss']} does not go with {declared['output']} outputs.")
    return found


@dataclass(frozen=True)
class Layout:
    images: str
    weights: str
    flat_biases: bool = False
    numbered: bool = False  # y is the class's number, and not a target for each output

    def __str__(self) -> str:
        words = ["images as flat vectors" if self.images == "flat" else f"images as {self.images}"]
        if (self.images, self.weights) != ("columns", "out-in"):
            shape = "outputs x inputs" if self.weights == "out-in" else "inputs x outputs"
            words.append(f"weights {shape}")
        return ", ".join(words + (["labels as numbers"] if self.numbered else []))

    def arguments(
        self, weights: list[Floats], biases: list[Floats], x: Floats, y: Floats
    ) -> tuple[list[Floats], list[Floats], Floats, Any]:
        """Copies of the book's arrays, laid out this way."""
        target: Any = self._vectors(y)
        if self.numbered:
            target = int(y.argmax()) if self.images == "flat" else y.argmax(axis=0)
        return (
            [self.turned(w).copy() for w in weights],
            [b.flatten() if self.flat_biases else self._vectors(b) for b in biases],
            self._vectors(x),
            target,
        )

    def turned(self, w: Floats) -> Floats:
        """From the book's layout to this one, or back."""
        return w.T if self.weights == "in-out" else w

    def as_column(self, nabla_b: Floats) -> Floats:
        """A flat gradient suits any bias but a column, where it would broadcast in the update."""
        if nabla_b.ndim == 1 and (self.images != "columns" or self.flat_biases):
            return nabla_b[:, None]
        return nabla_b.T if self.images == "rows" else nabla_b

    def _vectors(self, columns: Floats) -> Floats:
        if self.images == "flat":
            return columns.flatten()
        return (columns.T if self.images == "rows" else columns).copy()


def possible_layouts(declared: Declared) -> Iterator[Layout]:
    """The most usual first."""
    for numbered in (False, True):
        for images, weights, flat_biases in (
            ("columns", "out-in", False),
            ("rows", "in-out", False),
            ("rows", "out-in", False),
            ("columns", "in-out", False),
            ("flat", "out-in", True),
            ("flat", "in-out", True),
            ("columns", "out-in", True),
        ):
            layout = Layout(images, weights, flat_biases, numbered)
            wants_column_biases = declared.get("images") == "columns"
            if _allows(declared, layout) and not (flat_biases and wants_column_biases):
                yield layout


def same(found: Floats, expected: Floats, tolerance: float = 1e-5) -> bool:
    if found.shape != expected.shape:
        return False
    return bool(abs(found - expected).max() <= tolerance * abs(expected).max() + 1e-13)
