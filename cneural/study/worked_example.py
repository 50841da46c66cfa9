"""One image's whole journey through backprop: forwards, back, and one step downhill."""

from collections.abc import Iterator
from decimal import Decimal
from functools import cached_property, partial
from weakref import WeakKeyDictionary

import numpy as np

from ..arrays import Floats, Pixels
from ..explain.calculator import DIGITS, Formula, digits_to_show, rounded
from ..explain.pen import Pen
from ..explain.quantities import LOSS, SUMS, TARGET, Quantity
from ..explain.source import source_line
from ..explain.step import Rule, Step
from ..kinds.activation import slopes_at, write_slope
from ..kinds.kind import steps_back
from ..nn.activations import sigmoid_prime
from ..nn.network import Network
from ..nn.optimizers import sgd
from ..nn.trace import Trace
from .forward_pass import ForwardPass, Stage
from .output_steps import loss_steps

LEARNED = 0.01  # with every output this near its target, an image has next to nothing to teach

_precise: WeakKeyDictionary[Network, Network] = WeakKeyDictionary()


def in_float64(network: Network) -> Network:
    """In float32, 1 minus a confident output has hardly a right digit. The last copy is kept."""
    if (precise := _precise.get(network)) is None:
        _precise.clear()
        precise = _precise[network] = network.copy(np.float64)
    return precise


class WorkedExample(ForwardPass):
    """Its errors and gradients are those of `Network.backprop`."""

    @np.errstate(all="ignore")
    def __init__(
        self,
        network: Network,
        image: Pixels,
        class_names: tuple[str, ...],
        label: float,
        rate: float,
    ) -> None:
        self.label, self.rate = label, rate
        self.y = network.targets(np.array([label])).astype(np.float64)
        super().__init__(in_float64(network), image, class_names)
        z, outputs = Quantity(SUMS, self.layers), self.units(self.layers)
        self.loss = float(network.loss.value(self.trace.z[-1], self.y)[0])
        self.add(Quantity(TARGET, self.layers), lambda: self.y[:, 0], outputs)
        self.add(LOSS, lambda: np.array(self.loss))
        self.add(slopes_at(z), lambda: sigmoid_prime(self.values(z)), outputs)
        for stage in self.all_stages:
            for name, parameter in stage.parameters.items():
                self.add(parameter.new, partial(self._new_values, stage, name))

    @cached_property
    def has_overflowed(self) -> bool:
        arrays = (array for node in self.trace.all_nodes for array in (node.output, node.delta))
        return not all(np.isfinite(array).all() for array in arrays)

    @property
    def is_learned(self) -> bool:
        return bool(np.abs(self.trace.outputs - self.y).max() < LEARNED)

    @property
    def is_updated(self) -> bool:
        """Whether `updated` has been worked out yet."""
        return "updated" in vars(self)

    @cached_property
    def updated(self) -> Network:
        return self.stepped(self.rate)

    @np.errstate(all="ignore")
    def stepped(self, rate: float, dtype: type[np.floating] = np.float64) -> Network:
        """A copy of the network after one plain gradient step on this image."""
        copy = self.network.copy(dtype)
        for parameter, gradient in zip(copy.parameters, self.trace.gradients, strict=True):
            sgd(parameter, gradient, rate, t=1)
        return copy

    @np.errstate(all="ignore")
    def after_step(self) -> tuple[float, Floats]:
        """The updated network's loss and outputs."""
        z, a = self.updated.forward(self.x)
        return float(self.network.loss.value(z[-1], self.y)[0]), a[-1][:, 0]

    def _make_trace(self) -> Trace:
        return self.network.backprop(self.x, self.y)

    def _make_steps(self) -> Iterator[Step]:
        yield from super()._make_steps()
        yield from loss_steps(self.network, self.layers, int(self.y.argmax()))
        yield from steps_back(self.stages[self.stages.index(self.weighted(1)) + 1 :])
        gradients = [step for stage in self.all_stages[::-1] for step in stage.gradient_steps()]
        yield from sorted(gradients, key=lambda step: step.phase)
        for stage in self.all_stages:
            yield from map(self._update_step, stage.parameters.values())

    def _other_rules(self) -> dict[Quantity, Rule]:
        rules, slopes = super()._other_rules(), slopes_at(Quantity(SUMS, self.layers))
        if function := self.loss_kind.squashing:
            rules[slopes] = lambda pen, output: write_slope(pen, function, slopes.at(output))
        return rules

    def _update_step(self, parameter: Quantity) -> Step:
        def rule(pen: Pen, *at: int) -> Decimal:
            old, slope = parameter.at(*at), parameter.gradient.at(*at)
            # Both a tiny step and a step that all but cancels the weight must show.
            smallest = min(self.rate * self.value(slope), self.value(pen.cell), key=abs)
            digits = max(DIGITS, digits_to_show(self.value(old), smallest) - 1)
            shown = pen.read(old, digits), rounded(self.rate), pen.read(slope, digits)
            return pen.work(
                Formula("{} − {} × {}", lambda w, r, g: w - r * g), *shown, digits=digits
            )

        return Step(
            "Update",
            f"New {parameter.role.plural} of layer {parameter.layer}",
            (parameter.new, "=", parameter, "− <i>η</i>", parameter.gradient),
            "On a copy of the network, every weight and bias steps against its gradient.",
            (source_line(sgd, "w -="),),
            rule,
            parameter.layer,
        )

    def _new_values(self, stage: Stage, name: str) -> Floats:
        place = self.trace.all_nodes.index(stage.node)
        return stage.parameter_of(self.updated.all_layers[place], name)
