"""One image's journey through backprop, with a name for every array on the way."""

from dataclasses import dataclass
from enum import Enum
from functools import cached_property

import numpy as np

from ..arrays import Floats, Pixels, as_inputs
from ..kinds import ACTIVATION_KINDS, ActivationKind, hidden_activations, loss_kind
from ..nn.activations import sigmoid_prime
from ..nn.network import Network
from ..nn.optimizers import sgd


class Kind(Enum):
    """The value is the symbol, in HTML: {l} is the layer and {i} the cell, if there is one."""

    INPUT = "<i>x</i>{i}"
    TARGET = "<i>y</i>{i}"
    WEIGHTS = "<i>w</i><sup>{l}</sup>{i}"
    TRANSPOSED = "(<i>w</i><sup>{l}</sup>)<sup>T</sup>{i}"
    BIASES = "<i>b</i><sup>{l}</sup>{i}"
    SUMS = "<i>z</i><sup>{l}</sup>{i}"
    ACTIVATIONS = "<i>a</i><sup>{l}</sup>{i}"
    SLOPES = "σ′(<i>z</i><sup>{l}</sup>{i})"
    LOSS = "<i>C</i>"
    ERRORS = "<i>δ</i><sup>{l}</sup>{i}"
    BIAS_GRADIENT = "∂<i>C</i>/∂<i>b</i><sup>{l}</sup>{i}"
    WEIGHT_GRADIENT = "∂<i>C</i>/∂<i>w</i><sup>{l}</sup>{i}"
    NEW_WEIGHTS = "new <i>w</i><sup>{l}</sup>{i}"
    NEW_BIASES = "new <i>b</i><sup>{l}</sup>{i}"


@dataclass(frozen=True)
class Quantity:
    kind: Kind
    layer: int = 0  # as on screen: the input is layer 0, the first hidden layer is 1

    def symbol(self, *cell: int) -> str:
        index = f"<sub>[{','.join(map(str, cell))}]</sub>" if cell else ""
        return self.kind.value.format(l=self.layer, i=index)


def activations(layer: int) -> Quantity:
    return Quantity(Kind.ACTIVATIONS, layer) if layer else Quantity(Kind.INPUT)


class WorkedExample:
    """Nothing is worked out again here: the values are those of `Network.backprop`."""

    @np.errstate(all="ignore")
    def __init__(self, network: Network, image: Pixels, label: int, rate: float) -> None:
        self.network, self.label, self.rate = network, label, rate
        self.layers = len(network.weights)
        self.x = as_inputs(image[None])
        self.y = network.targets(np.array([label]))
        self.trace = network.backprop(self.x, self.y)
        self.loss = float(network.loss.value(self.trace.z[-1], self.y)[0])
        self.loss_kind = loss_kind(network)
        self._values: dict[Quantity, Floats] = {}

    @cached_property
    def updated(self) -> Network:
        return self.stepped(self.rate)

    @np.errstate(all="ignore")
    def stepped(self, rate: float) -> Network:
        """A copy of the network after one plain gradient step on this image."""
        copy = self.network.copy()
        gradients = self.trace.nabla_w + self.trace.nabla_b
        for parameter, gradient in zip(copy.weights + copy.biases, gradients, strict=True):
            sgd(parameter, gradient, rate, t=1)
        return copy

    def activation_of(self, layer: int) -> ActivationKind | None:
        """None for softmax outputs."""
        if layer == self.layers:
            return self.loss_kind.squashing
        return ACTIVATION_KINDS[hidden_activations(self.network)[layer - 1].sigma]

    def values(self, quantity: Quantity) -> Floats:
        if quantity not in self._values:
            self._values[quantity] = self._look_up(quantity)
        return self._values[quantity]

    def _look_up(self, quantity: Quantity) -> Floats:
        network, trace, i = self.network, self.trace, quantity.layer - 1
        primes = [*(each.sigma_prime for each in hidden_activations(network)), sigmoid_prime]
        values: Floats = {
            Kind.INPUT: lambda: self.x,
            Kind.TARGET: lambda: self.y,
            Kind.WEIGHTS: lambda: network.weights[i],
            Kind.TRANSPOSED: lambda: network.weights[i].T,
            Kind.BIASES: lambda: network.biases[i],
            Kind.SUMS: lambda: trace.z[i],
            Kind.ACTIVATIONS: lambda: trace.a[i + 1],
            Kind.SLOPES: lambda: primes[i](trace.z[i]),
            Kind.LOSS: lambda: np.array([[self.loss]]),
            Kind.ERRORS: lambda: trace.delta[i],
            Kind.BIAS_GRADIENT: lambda: trace.nabla_b[i],
            Kind.WEIGHT_GRADIENT: lambda: trace.nabla_w[i],
            Kind.NEW_WEIGHTS: lambda: self.updated.weights[i],
            Kind.NEW_BIASES: lambda: self.updated.biases[i],
        }[quantity.kind]()  # type: ignore[no-untyped-call]
        return values
