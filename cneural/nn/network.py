"""A network is layers in a row. Backpropagation is BP1, and then one loop back through them."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from math import prod
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from .layer import Floats, Layer, backward_through, forward_through
from .losses import Loss
from .tasks import Task
from .trace import Trace


@dataclass(frozen=True, eq=False)
class Network:
    input_shape: tuple[int, ...]  # (pixels,) or, for a convolution, (1, height, width)
    layers: tuple[Layer, ...]  # they end at the last weighted sums; the loss makes those outputs
    loss: Loss
    task: Task

    def trace(self, x: Floats, rng: Generator | None = None) -> Trace:
        """The forward pass of images x, one in each column. With an `rng` it is as in training."""
        a = as_columns(x, prod(self.input_shape)).reshape(*self.input_shape, -1)
        nodes = forward_through(self.layers, a, rng)
        return Trace(nodes, outputs=self.loss.output(nodes[-1].output))

    def backprop(
        self, x: Floats, y: Floats, rng: Generator | None = None, mean_of: int = 1
    ) -> Trace:
        """How the loss on images x, whose targets are y, depends on each weight and bias.

        That loss is the images' sum divided by `mean_of`.
        """
        trace = self.trace(x, rng)
        y = as_columns(y, *trace.outputs.shape)
        delta: Floats = self.loss.output_error(trace.outputs, y) / mean_of  # BP1
        backward_through(trace.nodes, delta)
        return trace

    def forward(self, x: Floats) -> tuple[list[Floats], list[Floats]]:
        """Just the weighted sums z and the activations a."""
        trace = self.trace(x)
        return trace.z, trace.a

    def targets(self, labels: NDArray[Any]) -> Floats:
        return self.task.targets(labels)

    # The rest is bookkeeping: ways to list the network's arrays, and to copy it with others.

    @property
    def weights(self) -> list[Floats]:
        return self.arrays_named("w")

    @property
    def biases(self) -> list[Floats]:
        return self.arrays_named("b")

    @property
    def parameters(self) -> list[Floats]:
        """Every array that is learned, layer by layer."""
        return [getattr(layer, name) for layer in self.all_layers for name in layer.learns]

    @property
    def arrays(self) -> list[Floats]:
        """The parameters and any statistics: all that training changes."""
        return [
            getattr(each, name) for each in self.all_layers for name in each.learns + each.tracks
        ]

    @cached_property
    def all_layers(self) -> list[Layer]:
        """The layers inside a block are listed too, before the block itself."""
        return [each for layer in self.layers for each in (*layer.layers, layer)]

    def arrays_named(self, name: str) -> list[Floats]:
        return [getattr(layer, name) for layer in self.all_layers if name in layer.learns]

    def with_layers(self, change: Callable[[Any], Layer]) -> "Network":
        """A copy in which each of `all_layers`, in that order, is what `change` makes of it."""

        def changed(layer: Any) -> Layer:
            if layer.layers:
                layer = replace(layer, layers=tuple(map(change, layer.layers)))
            return change(layer)

        return replace(self, layers=tuple(map(changed, self.layers)))

    def with_parameters(self, parameters: Iterable[Floats]) -> "Network":
        given = iter(parameters)
        return self.with_layers(
            lambda layer: with_arrays(layer, {name: next(given) for name in layer.learns})
        )

    def with_each_array(self, change: Callable[[Floats], Floats]) -> "Network":
        """A copy in which each of `arrays`, in that order, is what `change` makes of it."""
        return self.with_layers(
            lambda layer: with_arrays(
                layer, {name: change(getattr(layer, name)) for name in layer.learns + layer.tracks}
            )
        )

    def copy(self, dtype: type[np.floating] = np.float32) -> "Network":
        return self.with_each_array(lambda array: np.array(array, dtype, order="C"))

    def __repr__(self) -> str:
        return f"<Network of {', '.join(type(layer).__name__ for layer in self.layers)}>"


def with_arrays(layer: Any, arrays: dict[str, Floats]) -> Layer:
    """The same layer with other numbers in it."""
    changed: Layer = replace(layer, **arrays) if arrays else layer
    return changed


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
