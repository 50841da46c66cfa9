"""Backprop against an independent answer: nudge one parameter, and see what the loss does."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from ..arrays import Floats, as_matrix
from ..kinds import kind_of, layer_numbers
from ..nn.layer import Node
from ..nn.network import Network
from ..runs.parameters import Parameter

__all__ = ["Comparison", "GradientCheck", "Parameter"]

NUDGE = 1e-5


@dataclass(frozen=True)
class Comparison:
    parameter: Parameter
    value: float
    analytic: float
    numeric: float
    verdict: Literal["agrees", "kink", "differs"]


class GradientCheck:
    """Works in float64: float32 has too few digits to hold the difference of two close losses."""

    @np.errstate(all="ignore")
    def __init__(self, network: Network, x: Floats, y: Floats) -> None:
        self._network = network.copy(np.float64)
        self._x, self._y = x.astype(np.float64), y.astype(np.float64)
        self._trace = self._network.backprop(self._x, self._y)
        nodes = zip(layer_numbers(network), self._trace.all_nodes, strict=True)
        self._nodes: dict[tuple[int, str], Node] = {
            (number, name): node for number, node in nodes for name in node.layer.learns
        }
        self.layers = max(number for number, _ in self._nodes)

    def names(self, layer: int) -> list[str]:
        """Those of the layer's arrays of parameters."""
        return [name for number, name in self._nodes if number == layer]

    def steepest(self) -> Parameter:
        """The last layer's weight that matters most for this image."""
        row, column = (int(abs(v).argmax()) for v in (self._trace.delta[-1], self._trace.a[-2]))
        return Parameter(self.layers, "w", row, column)

    def slope(self, parameter: Parameter) -> float:
        """The gradient, as backprop has it."""
        layer, name, row, column = parameter
        return float(self._gradients(layer, name)[row, column])

    def compare(self, parameter: Parameter) -> Comparison:
        analytic = self.slope(parameter)
        below, here, above = (self.loss_at(parameter, offset) for offset in (-NUDGE, 0, NUDGE))
        numeric = (above - below) / (2 * NUDGE)
        rounding = 1e-9 * max(1, abs(above))
        verdict: Literal["agrees", "kink", "differs"] = "agrees"
        if not abs(analytic - numeric) <= 1e-5 * abs(analytic) + rounding:
            # At a kink the loss has two slopes, and backprop's value is one of them or between.
            left, right = (here - below) / NUDGE, (above - here) / NUDGE
            is_bent = abs(left - right) >= abs(analytic - numeric)
            verdict = "kink" if is_bent and self._has_kinks() else "differs"
        array, place = self._locate(parameter)
        return Comparison(parameter, float(array[place]), analytic, numeric, verdict)

    def losses_along(self, parameter: Parameter) -> tuple[Floats, Floats]:
        """Offsets on either side, as far as moves the neuron's sum by about 2; and the losses."""
        layer, name, _, column = parameter
        reach = 2 / max(1, self._input_sizes(layer)[column] if name == "w" else 0)
        offsets = np.linspace(-reach, reach, 61)
        return offsets, np.array([self.loss_at(parameter, offset) for offset in offsets])

    def sample(self, layer: int, rng: np.random.Generator, count: int = 12) -> list[Comparison]:
        """Random parameters of each array in turn. Most have a slope, as a 0 proves little."""
        comparisons, names = [], self.names(layer)
        for turn in range(count):
            name = names[turn % len(names)]
            gradients = self._gradients(layer, name)
            wants_slope = turn >= len(names) and gradients.any()
            number = rng.choice(np.flatnonzero(gradients) if wants_slope else gradients.size)
            place = divmod(int(number), gradients.shape[1])
            comparisons.append(self.compare(Parameter(layer, name, *place)))
        return comparisons

    def _has_kinks(self) -> bool:
        return any(kind_of(layer).has_kinks(layer) for layer in self._network.all_layers)

    def _gradients(self, layer: int, name: str) -> Floats:
        return as_matrix(self._nodes[layer, name].gradients[name])

    def _input_sizes(self, layer: int) -> Floats:
        """For each weight of a row, the largest input that it is multiplied by."""
        largest: Floats = np.abs(as_matrix(self._nodes[layer, "w"].input)).max(axis=1)
        return largest.repeat(self._gradients(layer, "w").shape[1] // len(largest))

    @np.errstate(all="ignore")
    def loss_at(self, parameter: Parameter, offset: float) -> float:
        """The loss with the parameter moved by `offset`."""
        array, place = self._locate(parameter)
        original = array[place]
        array[place] = original + offset
        z, _ = self._network.forward(self._x)
        array[place] = original
        return float(self._network.loss.value(z[-1], self._y).sum())

    def _locate(self, parameter: Parameter) -> tuple[Floats, tuple[int, int]]:
        layer, name, row, column = parameter
        return as_matrix(getattr(self._nodes[layer, name].layer, name)), (row, column)
