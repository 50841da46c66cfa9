"""A network of dense layers, and backpropagation through it.

The notation is that of Michael Nielsen's "Neural Networks and Deep Learning": an image is a
column, a batch is columns side by side, and a layer's weights are shaped outputs x inputs.
"""

from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from .activations import Activation
from .arrays import Floats, Indices, Pixels
from .losses import Loss
from .outer import Outer


@dataclass(slots=True)
class Trace:
    """Every value that backprop worked out. Gradients are of the loss summed over the batch.

    `a[0]` is the input, so layer `i` reads `a[i]` and gives `a[i + 1]`.
    """

    z: list[Floats]
    a: list[Floats]
    delta: list[Floats]
    nabla_b: list[Floats]
    nabla_w: list[Outer]


@dataclass(frozen=True, eq=False)
class Network:
    weights: list[Floats]
    biases: list[Floats]
    activation: Activation  # of the hidden layers; the loss chooses that of the output layer
    loss: Loss

    def forward(self, x: Floats) -> tuple[list[Floats], list[Floats]]:
        """The weighted sums z and the activations a of every layer."""
        w, b, last = self.weights, self.biases, len(self.weights) - 1
        z, a = [], [x]
        for i in range(last + 1):
            sigma = self.loss.output if i == last else self.activation.function
            z.append(w[i].dot(a[i]) + b[i])  # weighted sum
            a.append(sigma(z[i]))  # activation
        return z, a

    def backprop(self, x: Floats, y: Floats) -> Trace:
        """How the loss on inputs x, whose right answers are y, depends on each weight and bias."""
        w, sigma_prime = self.weights, self.activation.prime
        z, a = self.forward(x)

        delta = [self.loss.output_error(a[-1], y)]  # BP1
        for i in range(len(w) - 1, 0, -1):
            delta.insert(0, w[i].T.dot(delta[0]) * sigma_prime(a[i]))  # BP2

        nabla_b, nabla_w = [], []
        for i in range(len(w)):
            nabla_b.append(sum_of_columns(delta[i]))  # BP3
            nabla_w.append(Outer(delta[i], a[i]))  # BP4
        return Trace(z, a, delta, nabla_b, nabla_w)

    @property
    def sizes(self) -> tuple[int, ...]:
        """The number of inputs, then of neurons in each layer."""
        return (self.weights[0].shape[1], *(len(b) for b in self.biases))

    def copy(self, dtype: type[np.floating] = np.float32) -> "Network":
        return replace(
            self,
            weights=[np.array(w, dtype, order="C") for w in self.weights],
            biases=[np.array(b, dtype) for b in self.biases],
        )


def sum_of_columns(matrix: Floats) -> Floats:
    """As a product with ones, which numpy does several times faster than `sum`."""
    columns = matrix.shape[1]
    return matrix if columns == 1 else matrix.dot(_ones(columns))


@lru_cache(maxsize=8)
def _ones(rows: int) -> Floats:
    return np.ones((rows, 1), np.float32)


def as_inputs(images: Pixels) -> Floats:
    """A stack of images as x: a column each, with pixels from 0 to 1."""
    return from_0_to_1(images.reshape(len(images), -1)).T


def from_0_to_1(pixels: Pixels) -> Floats:
    values = pixels.astype(np.float32)
    values /= 255
    return values


def as_targets(labels: Indices, classes: int) -> Floats:
    """Labels as y: a column each, with 1 for the right class."""
    return np.equal.outer(np.arange(classes), labels).astype(np.float32)
