"""Backprop against an independent answer: nudge one parameter, and see what the loss does."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from ..arrays import Floats, as_matrix
from ..kinds import hidden_kinds
from ..nn.convolution import Convolution
from ..nn.network import Network

NUDGE = 1e-5


class Parameter(NamedTuple):
    layer: int
    row: int
    column: int | None  # None for the row's bias; a filter's weights count in reading order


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

    def steepest(self) -> Parameter:
        """The last layer's weight that matters most for this image."""
        row, column = (int(abs(v).argmax()) for v in (self._trace.delta[-1], self._trace.a[-2]))
        return Parameter(len(self._trace.delta) - 1, row, column)

    def nearest(self, wanted: Parameter) -> Parameter:
        """The parameter itself or, if this network is too small to have it, the closest."""
        layer = min(wanted.layer, len(self._trace.delta) - 1)
        rows, columns = as_matrix(self._network.weights[layer]).shape
        column = None if wanted.column is None else min(wanted.column, columns - 1)
        return Parameter(layer, min(wanted.row, rows - 1), column)

    def compare(self, parameter: Parameter) -> Comparison:
        layer, row, column = parameter
        if column is None:
            analytic = float(self._trace.nabla_b[layer][row, 0])
        else:
            analytic = float(as_matrix(self._trace.nabla_w[layer])[row, column])
        below, here, above = (self._nudged(parameter, offset) for offset in (-NUDGE, 0, NUDGE))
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
        layer, _, column = parameter
        reach = 2 / max(1, 0 if column is None else self._input_sizes(layer)[column])
        offsets = np.linspace(-reach, reach, 61)
        return offsets, np.array([self._nudged(parameter, offset) for offset in offsets])

    def sample(self, layer: int, rng: np.random.Generator, count: int = 12) -> list[Comparison]:
        """Random weights and biases. Most are of live neurons and lit inputs, since the gradient
        of the others is 0 and proves little."""
        trace, comparisons = self._trace, []
        for turn in range(count):
            row, column = (
                int(rng.choice(np.flatnonzero(v) if turn % 6 and v.any() else np.arange(len(v))))
                for v in (abs(as_matrix(trace.delta[layer])).max(axis=1), self._input_sizes(layer))
            )
            comparisons.append(
                self.compare(Parameter(layer, row, None if turn % 4 == 3 else column))
            )
        return comparisons

    def _has_kinks(self) -> bool:
        """Pooling has one too, wherever two cells tie."""
        pools = isinstance(self._network.layers[0], Convolution)
        return pools or any(kind.has_kink for kind in hidden_kinds(self._network))

    def _input_sizes(self, layer: int) -> Floats:
        """For each weight of a row, the largest input that it is multiplied by."""
        largest: Floats = np.abs(as_matrix(self._trace.a[layer])).max(axis=1)
        return largest.repeat(self._network.weights[layer][0].size // len(largest))

    @np.errstate(all="ignore")
    def _nudged(self, parameter: Parameter, offset: float) -> float:
        """The loss with the parameter moved by `offset`."""
        array, place = self._locate(parameter)
        original = array[place]
        array[place] = original + offset
        z, _ = self._network.forward(self._x)
        array[place] = original
        return float(self._network.loss.value(z[-1], self._y).sum())

    def _locate(self, parameter: Parameter) -> tuple[Floats, tuple[int, int]]:
        layer, row, column = parameter
        arrays = self._network.biases if column is None else self._network.weights
        return as_matrix(arrays[layer]), (row, column or 0)
