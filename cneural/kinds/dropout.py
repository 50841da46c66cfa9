"""Dropout, and two ways to hold it still: one random draw, and neurons that a user switches off."""

from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from math import prod
from typing import ClassVar

import numpy as np
from numpy.random import Generator

from ..arrays import Floats
from ..explain.pen import Pen
from ..explain.quantities import Role, letter
from ..explain.source import source_line
from ..explain.step import Step
from ..nn.dropout import Dropout
from ..nn.layer import Layer, Node
from ..nn.network import Network
from .kind import Graph, Kind

GAINS = Role("<i>d</i>{l}{i}", "gain", "Drawn at random for this step.")
KEPT = Role("<i>ã</i>{l}{i}", "kept activation")


@dataclass(frozen=True, eq=False)
class DrawnDropout(Dropout):
    """Dropout as it fell in one training step, held still so that it can be studied."""

    gain: Floats

    def forward(self, a: Floats, rng: Generator | None) -> tuple[Floats, Floats]:
        return a * self.gain, self.gain


@dataclass(frozen=True, eq=False)
class SwitchedOff(DrawnDropout):
    """Its gains are 0 for the neurons or maps that the user has chosen, and 1 for the rest."""

    def forward(self, a: Floats, rng: Generator | None) -> tuple[Floats, Floats]:
        gain = np.broadcast_to(self.gain.reshape(-1, *[1] * (a.ndim - 1)), a.shape)
        return a * gain, gain


def with_dropout_drawn(network: Network, rng: Generator) -> Network:
    """For one image at a time."""
    with np.errstate(all="ignore"):
        nodes = iter(network.trace(np.zeros(prod(network.input_shape), np.float32), rng).all_nodes)

    def drawn(node: Node) -> DrawnDropout | None:
        return DrawnDropout(node.layer.share, node.saved) if type(node.layer) is Dropout else None

    return network.with_layers(lambda layer: drawn(next(nodes)) or layer)


def without_dropout(network: Network) -> Network:
    """To measure a network as it is in training, but with nothing left to chance."""
    return network.with_layers(lambda layer: Dropout(0) if type(layer) is Dropout else layer)


class DropoutKind(Kind[Dropout]):
    describes: ClassVar[type[Layer]] = Dropout
    role, title = KEPT, "dropout"
    differs_in_training, is_drawn = True, False
    gain_role = GAINS

    @staticmethod
    def is_idle(layer: Dropout) -> bool:
        return not isinstance(layer, DrawnDropout)

    @staticmethod
    def export(graph: Graph, node: Node, signal: str) -> str:
        return signal

    def name_arrays(self) -> None:
        super().name_arrays()
        self.factor = self.gains = self.own(self.gain_role)
        self.arrays.add(self.gains, lambda: self.shaped(self.node.saved), self.units)

    def shaped(self, signal: Floats) -> Floats:
        """Maps that were flattened on their way here are still shown as maps."""
        return signal.reshape(self.arrays.shape(self.input))

    def forward_steps(self) -> Iterator[Step]:
        def rule(pen: Pen, *at: int) -> Decimal:
            return pen.product(pen.given(self.input.at(*at)), self.write_factor(pen, *at))

        yield self.forward(
            f"Dropout after layer {self.number}",
            (self.output, "=", self.input, "⊙", self.gains),
            "For this one step, some neurons are silenced at random and the rest made louder.",
            source_line(Dropout.forward),
            rule,
        )

    def backward_steps(self) -> Iterator[Step]:
        sentence = "A silenced neuron had no part in the loss, so it gets no error."
        yield self.scaled_error(sentence, source_line(Dropout.backward))

    def write_factor(self, pen: Pen, *at: int) -> Decimal:
        gain = self.gains.at(*at)
        return pen.given(gain, "" if self.arrays.value(gain) else f", as {self.title} silenced it")


class SwitchedOffKind(DropoutKind):
    describes, title = SwitchedOff, "your switch"
    role = Role(letter("ā", "the activations, less those that you switched off."), "activation")
    gain_role = Role(letter("g", "0 for a neuron that you switched off, and else 1."), "switch")
