"""How wrong an answer is. A loss chooses the output layer's function, and so it owns BP1.

Each column is one image: z holds the last weighted sums, a the outputs, and y the targets.
"""

from typing import Protocol

import numpy as np

from .activations import sigmoid, softmax
from .layer import Floats


class Loss(Protocol):
    def output(self, z: Floats) -> Floats:
        """The output layer's activations, a."""

    def value(self, z: Floats, y: Floats) -> Floats:
        """C for each image."""

    def output_error(self, a: Floats, y: Floats) -> Floats:
        """BP1: δ = ∂C/∂z at the output layer."""


class SquaredError:
    """C = ½‖a − y‖², on sigmoid outputs."""

    output = staticmethod(sigmoid)

    def value(self, z: Floats, y: Floats) -> Floats:
        costs: Floats = 0.5 * np.square(sigmoid(z) - y).sum(axis=0)
        return costs

    def output_error(self, a: Floats, y: Floats) -> Floats:
        return (a - y) * a * (1 - a)  # the sigmoid's slope σ′(z) is a (1 − a)


class LinearSquaredError:
    """C = ½‖a − y‖², on outputs that are just their sums. A curve's height can be any number."""

    def output(self, z: Floats) -> Floats:
        return z

    def value(self, z: Floats, y: Floats) -> Floats:
        costs: Floats = 0.5 * np.square(z - y).sum(axis=0)
        return costs

    def output_error(self, a: Floats, y: Floats) -> Floats:
        return a - y  # the slope of a is 1


class SigmoidCrossEntropy:
    """C = −Σ [y ln a + (1 − y) ln(1 − a)], on sigmoid outputs: a yes or no for each class."""

    output = staticmethod(sigmoid)

    def value(self, z: Floats, y: Floats) -> Floats:
        # The same as ln(1 + eᶻ) − y z, which holds up where a would round to 0 or 1.
        costs: Floats = (np.logaddexp(0, z) - y * z).sum(axis=0)
        return costs

    def output_error(self, a: Floats, y: Floats) -> Floats:
        return a - y  # the logarithm's derivative cancels σ′


class CrossEntropy:
    """C = −Σ y ln a, on softmax outputs."""

    output = staticmethod(softmax)

    def value(self, z: Floats, y: Floats) -> Floats:
        # ln softmax(z), rearranged so that a probability too small for float32 still counts.
        shifted = z - z.max(axis=0)
        ln_a = shifted - np.log(np.exp(shifted).sum(axis=0))
        costs: Floats = (-y * ln_a).sum(axis=0)
        return costs

    def output_error(self, a: Floats, y: Floats) -> Floats:
        return a - y  # the logarithm's derivative cancels softmax's


LOSSES: dict[str, Loss] = {
    "cross-entropy": CrossEntropy(),
    "sigmoid-cross-entropy": SigmoidCrossEntropy(),
    "squared-error": SquaredError(),
}
