"""How wrong an answer is. A loss chooses the output layer's function, and so it owns BP1.

Each column of z, a and y is one image; y is 1 for the right class and 0 for the rest.
"""

from typing import Protocol

import numpy as np

from .activations import sigmoid, sigmoid_prime, softmax
from .arrays import Floats


class Loss(Protocol):
    title: str

    def output(self, z: Floats) -> Floats:
        """The output layer's activations."""

    def value(self, z: Floats, y: Floats) -> Floats:
        """C for each image, from the output layer's weighted sums."""

    def output_error(self, a: Floats, y: Floats) -> Floats:
        """BP1: δ = ∂C/∂z at the output layer."""


class SquaredError:
    """C = ½‖a − y‖², on sigmoid outputs."""

    title = "squared error"
    output = staticmethod(sigmoid)

    def value(self, z: Floats, y: Floats) -> Floats:
        costs: Floats = 0.5 * np.square(sigmoid(z) - y).sum(axis=0)
        return costs

    def output_error(self, a: Floats, y: Floats) -> Floats:
        return (a - y) * sigmoid_prime(a)


class CrossEntropy:
    """C = −ln(a of the right class), on softmax outputs."""

    title = "cross-entropy"
    output = staticmethod(softmax)

    def value(self, z: Floats, y: Floats) -> Floats:
        # −ln softmax(z), rearranged so that a probability too small for float32 still counts.
        shifted = z - z.max(axis=0)
        costs: Floats = np.log(np.exp(shifted).sum(axis=0)) - (y * shifted).sum(axis=0)
        return costs

    def output_error(self, a: Floats, y: Floats) -> Floats:
        return a - y  # the logarithm's derivative cancels softmax's


LOSSES: dict[str, Loss] = {"cross-entropy": CrossEntropy(), "squared-error": SquaredError()}
