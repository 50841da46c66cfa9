"""The dense layer, with three of backpropagation's four equations."""

from dataclasses import dataclass

from numpy.random import Generator

from .layer import Floats, Layer


@dataclass(frozen=True, eq=False)
class Dense(Layer):
    """Every neuron weighs every input, and adds its bias."""

    w: Floats  # neurons x inputs
    b: Floats  # neurons x 1

    learns = ("w", "b")

    def forward(self, a: Floats, rng: Generator | None) -> tuple[Floats, Floats]:
        z = self.w.dot(a) + self.b
        return z, a

    def backward(self, a: Floats, delta: Floats) -> Floats:
        error: Floats = self.w.T.dot(delta)  # BP2; the activation then multiplies by σ′(z)
        return error

    def gradients(self, a: Floats, delta: Floats) -> dict[str, Floats]:
        nabla_b = delta.sum(axis=1, keepdims=True)  # BP3
        nabla_w = delta.dot(a.T)  # BP4
        return {"w": nabla_w, "b": nabla_b}
