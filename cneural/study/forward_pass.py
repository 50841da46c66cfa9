"""One image on its way through a network, with every array that it lights."""

import html
import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.random import Generator

from ..arrays import Floats, Indices, Pixels, as_matrix
from ..kinds import ACTIVATION_KINDS, ActivationKind, hidden_activations, loss_kind
from ..nn.convolution import Convolution, MaxPool
from ..nn.layers import Dense, Dropout
from ..nn.network import Network
from .quantities import INPUT, Cell, Kind, Quantity, Region

QUICK = 1_000_000  # weights, or as much work in filters


@dataclass(frozen=True, eq=False)
class DrawnDropout(Dropout):
    """Dropout as it fell in one training step, held still so that it can be studied."""

    gain: Floats

    def forward(self, a: Floats, rng: Generator | None) -> tuple[Floats, Floats]:
        return a * self.gain, self.gain


def with_dropout_drawn(network: Network, rng: Generator) -> Network:
    layers = list(network.layers)
    for i, (layer, reader) in enumerate(zip(network.layers, network.layers[1:], strict=False)):
        if isinstance(layer, Dropout) and isinstance(reader, Dense):
            _, gain = layer.forward(np.ones((reader.w.shape[1], 1)), rng)
            layers[i] = DrawnDropout(layer.share, gain)
    return replace(network, layers=tuple(layers))


def is_quick_to_study(network: Network) -> bool:
    """Whether one image goes through it in a few milliseconds."""
    filters = sum(w.size for w in network.weights if w.ndim > 2)
    dense = sum(w.size for w in network.weights if w.ndim == 2)
    return dense + filters * math.prod(network.input_shape) / 20 < QUICK


class ForwardPass:
    """Arrays lose their batch axis here: a dense layer's is a vector, a convolution's is maps."""

    def __init__(self, network: Network, image: Pixels, class_names: tuple[str, ...]) -> None:
        self.network, self.image, self.class_names = network, image, class_names
        self.layers = len(network.weights)
        self.loss_kind = loss_kind(network)
        self.x: Floats = (image.reshape(-1, 1) / 255).astype(network.weights[0].dtype)
        with np.errstate(all="ignore"):
            self.z, self.a = network.forward(self.x)
        self._values: dict[Quantity, Floats] = {}

    def values(self, quantity: Quantity) -> Floats:
        if quantity not in self._values:
            with np.errstate(all="ignore"):
                self._values[quantity] = self._look_up(quantity.kind, quantity.layer)
        return self._values[quantity]

    def value(self, cell: Cell) -> float:
        return float(self.values(cell.quantity)[cell.at])

    def whole(self, quantity: Quantity) -> Region:
        return Region(quantity, tuple(map(range, self.values(quantity).shape)))

    def name(self, cell: Cell) -> str:
        """Its symbol, in which an output goes by its class's name."""
        index: list[int | str] = list(cell.at)
        for axis, layer in enumerate(cell.quantity.axis_layers):
            if layer == self.layers:
                index[axis] = html.escape(self.class_names[cell.at[axis]][:16])
        return cell.quantity.symbol(index)

    def is_convolutional(self, layer: int) -> bool:
        """Whether the layer is a convolution or, for the input, is read by one."""
        return isinstance(self.network.weighted[max(layer, 1) - 1], Convolution)

    def units(self, layer: int) -> int:
        """Its neurons or maps."""
        return len(self.network.biases[layer - 1]) if layer else self.network.input_shape[0]

    def activation_of(self, layer: int) -> ActivationKind | None:
        """None for softmax outputs."""
        if layer == self.layers:
            return self.loss_kind.squashing
        return ACTIVATION_KINDS[hidden_activations(self.network)[layer - 1].sigma]

    def argument_of(self, layer: int) -> Quantity:
        """What the layer's activation function is given."""
        return Quantity(Kind.POOLED if self.is_convolutional(layer) else Kind.SUMS, layer)

    def slopes_of(self, layer: int) -> Quantity:
        return Quantity(Kind.POOLED_SLOPES if self.is_convolutional(layer) else Kind.SLOPES, layer)

    def output_of(self, layer: int) -> Quantity:
        """What the next layer reads."""
        if not layer:
            return INPUT
        return Quantity(Kind.KEPT if layer in self.gains else Kind.ACTIVATIONS, layer)

    def most_active(self, layer: int, count: int) -> Indices:
        """At most so many of the layer's neurons or maps, in their own order."""
        if self.units(layer) <= count:
            return np.arange(self.units(layer))
        sizes = np.abs(as_matrix(self.values(Quantity(Kind.ACTIVATIONS, layer)))).sum(axis=1)
        return np.sort(np.argsort(-sizes, kind="stable")[:count])

    def strongest_cell(self, quantity: Quantity, unit: int) -> Cell:
        own = self.values(quantity)[unit]
        return Cell(quantity, (unit, *map(int, np.unravel_index(own.argmax(), own.shape))))

    @cached_property
    def gains(self) -> dict[int, Floats]:
        """Of each layer that dropout has been drawn for."""
        drawn = [each for each in self.network.layers if isinstance(each, DrawnDropout)]
        return {self.layers - back: each.gain for back, each in enumerate(drawn[::-1], start=1)}

    def _look_up(self, kind: Kind, layer: int) -> Floats:
        i = layer - 1
        match kind:
            case Kind.INPUT:
                return self.a[0][..., 0]
            case Kind.WEIGHTS:
                return self.network.weights[i]
            case Kind.BIASES:
                return self.network.biases[i][:, 0]
            case Kind.SUMS:
                return self.z[i][..., 0]
            case Kind.POOLED:
                return MaxPool().forward(self.z[i], None)[0][..., 0]
            case Kind.ACTIVATIONS if layer == self.layers:
                return self.a[-1][:, 0]
            case Kind.ACTIVATIONS:
                return hidden_activations(self.network)[i].sigma(
                    self.values(self.argument_of(layer))
                )
            case Kind.GAINS:
                return self.gains[layer].reshape(self.values(self.argument_of(layer)).shape)
            case Kind.KEPT:
                return self.a[layer].reshape(self.values(self.argument_of(layer)).shape)
        raise KeyError(kind)
