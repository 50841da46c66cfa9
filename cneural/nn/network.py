"""A network is layers in a row. Backpropagation is BP1, and then one loop back through them."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from math import prod
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from .convolution import Convolution
from .layers import Dense, Floats, Layer
from .losses import Loss

Weighted = Dense | Convolution  # the layers that learn


@dataclass(slots=True)
class Trace:
    """What backprop worked out, in lists with one entry for each layer that has weights.

    `a[0]` is the input, so layer `i` reads `a[i]`, and `a[-1]` holds the outputs.
    """

    z: list[Floats]
    a: list[Floats]
    delta: list[Floats]
    nabla_b: list[Floats]
    nabla_w: list[Floats]


@dataclass(frozen=True, eq=False)
class Network:
    input_shape: tuple[int, ...]  # (pixels,) or, for a convolution, (1, height, width)
    layers: tuple[Layer, ...]  # they end at the last weighted sums; the loss makes those outputs
    loss: Loss
    smoothing: float = 0.0  # the share of each target that is spread evenly over all classes

    def forward(self, x: Floats) -> tuple[list[Floats], list[Floats]]:
        """The weighted sums z and the activations a, for images x: one in each column."""
        z, a, _ = self._forward(x, rng=None)
        return z, a

    def backprop(
        self, x: Floats, y: Floats, rng: Generator | None = None, mean_of: int = 1
    ) -> Trace:
        """How the loss on images x, whose targets are y, depends on each weight and bias.

        That loss is the images' sum divided by `mean_of`. Dropout works only if given an `rng`.
        """
        z, a, saved = self._forward(x, rng)
        y = as_columns(y, *z[-1].shape)
        trace = Trace(z, a, delta=[], nabla_b=[], nabla_w=[])

        delta: Floats = self.loss.output_error(a[-1], y) / mean_of  # BP1
        for layer in reversed(self.layers):
            needed = saved.pop()
            if isinstance(layer, Weighted):
                nabla_w, nabla_b = layer.gradients(needed, delta)  # BP3 and BP4
                trace.delta.insert(0, delta)
                trace.nabla_b.insert(0, nabla_b)
                trace.nabla_w.insert(0, nabla_w)
            if saved:  # before the first layer there are only pixels, which do not learn
                delta = layer.backward(needed, delta)  # BP2
        return trace

    def _forward(
        self, x: Floats, rng: Generator | None
    ) -> tuple[list[Floats], list[Floats], list[Any]]:
        signal = as_columns(x, prod(self.input_shape)).reshape(*self.input_shape, -1)
        z, a, saved = [], [], []
        for layer in self.layers:
            output, needed = layer.forward(signal, rng)
            saved.append(needed)
            if isinstance(layer, Weighted):
                a.append(signal)
                z.append(output)
            signal = output
        a.append(self.loss.output(signal))
        return z, a, saved

    def targets(self, labels: NDArray[np.intp]) -> Floats:
        """y, a column for each label. Without smoothing: 1 for the right class, 0 for the rest."""
        classes = len(self.biases[-1])
        one_hot = np.equal.outer(np.arange(classes), labels).astype(np.float32)
        return (1 - self.smoothing) * one_hot + self.smoothing / classes

    @cached_property
    def weighted(self) -> list[Weighted]:
        return [layer for layer in self.layers if isinstance(layer, Weighted)]

    @property
    def weights(self) -> list[Floats]:
        return [layer.w for layer in self.weighted]

    @property
    def biases(self) -> list[Floats]:
        return [layer.b for layer in self.weighted]

    def with_parameters(self, weights: Iterable[Floats], biases: Iterable[Floats]) -> "Network":
        """The same layers with other numbers in them."""
        given = zip(weights, biases, strict=True)
        layers = [
            type(layer)(*next(given)) if isinstance(layer, Weighted) else layer
            for layer in self.layers
        ]
        return replace(self, layers=tuple(layers))

    def copy(self, dtype: type[np.floating] = np.float32) -> "Network":
        weights = [np.array(w, dtype, order="C") for w in self.weights]
        return self.with_parameters(weights, [np.array(b, dtype) for b in self.biases])

    def __repr__(self) -> str:
        return f"<Network of {', '.join(type(layer).__name__ for layer in self.layers)}>"


def as_columns(given: Floats, rows: int, columns: int | None = None) -> Floats:
    """A flat vector is one column. Other shapes are refused: numpy would broadcast them wrongly."""
    array = np.asarray(given)
    if array.ndim == 1:
        array = array[:, None]
    if array.shape != (rows, columns or array.shape[-1]):
        raise ValueError(
            f"Expected a column of {rows} numbers for each image, not the shape {np.shape(given)}."
        )
    return array
