"""The dense layer. Among patches it reads each by itself, so a cell is a neuron and a patch."""

from collections.abc import Iterator
from decimal import Decimal
from math import prod

import numpy as np

from ..explain.named_arrays import ALL, Units
from ..explain.pen import Pen
from ..explain.quantities import BIASES, SUMS, WEIGHTS
from ..explain.source import source_line
from ..explain.step import Step
from ..nn.dense import Dense
from ..nn.layer import Node
from .kind import Graph, Kind, Option
from .stack import Stack


class DenseKind(Kind[Dense]):
    describes, role, word, title = Dense, SUMS, "dense", "dense"
    parameter_roles = {"w": WEIGHTS, "b": BIASES}
    options = {"neurons": Option(0, 1, 4096)}
    names_layer = takes_factors = True

    @staticmethod
    def plan(stack: Stack, neurons: int) -> None:
        """Unless told, it has a neuron for each of its inputs."""
        stack.prepare_for_dense()
        inputs, *patches = stack.shape
        neurons, pixels = neurons or inputs, 0 if stack.plans else prod(stack.shape)
        stack.add_weighted(Dense, (neurons, inputs), (neurons, *patches), held=pixels)

    @staticmethod
    def export(graph: Graph, node: Node, signal: str) -> str:
        layer = DenseKind.layer_of(node)
        return graph.add("Add", graph.add("MatMul", signal, layer.w.T), layer.b[:, 0])

    def output_units(self) -> Units:
        return self.new_units()

    @property
    def reads_patches(self) -> bool:
        return len(self.arrays.shape(self.output)) > 1

    def forward_steps(self) -> Iterator[Step]:
        w, b = self.parameters.values()
        each = f"{self.input.role.noun} of layer {self.input.layer}" if self.number > 1 else "input"
        sentence = (
            f"Each neuron multiplies every {each} by a weight, adds them up, and adds its bias."
        )
        if self.reads_patches:
            sentence = "Each patch is a column, and every column goes through the same weights."

        def rule(pen: Pen, neuron: int, *patch: int) -> Decimal:
            inputs = self.part(self.input, ALL, *patch)
            return pen.sum_of_products(self.part(w, neuron), inputs, plus=b.at(neuron))

        yield self.forward(
            f"Weighted sums of layer {self.number}",
            (self.output, "=", w, "·", self.input, "+", b),
            sentence,
            source_line(Dense.forward, "z = "),
            rule,
        )

    def backward_steps(self) -> Iterator[Step]:
        w, delta = self.parameters["w"].transposed, self.output.error

        def rule(pen: Pen, *at: int) -> Decimal:
            source, *patch = at
            if not self.reads_patches:  # maps were laid end to end
                source, patch = int(np.ravel_multi_index(at, self.arrays.shape(self.input))), []
            return pen.sum_of_products(self.part(w, source), self.part(delta, ALL, *patch))

        yield self.backward(
            "",
            (self.input_error, "=", w, "·", delta),
            "Errors flow back along the weights; each neuron takes its share.",
            source_line(Dense.backward, "# BP2"),
            rule,
        )

    def gradient_steps(self) -> Iterator[Step]:
        delta = self.output.error

        def bias_rule(pen: Pen, neuron: int) -> Decimal:
            if self.reads_patches:
                return pen.sum(self.part(delta, neuron))
            return pen.copied(delta.at(neuron))

        def weight_rule(pen: Pen, neuron: int, source: int) -> Decimal:
            if self.reads_patches:
                return pen.sum_of_products(self.part(delta, neuron), self.part(self.input, source))
            a = self.part(self.input).cell(source)
            return pen.product(pen.given(delta.at(neuron)), pen.given(a))

        of_bias = (
            "A bias goes straight into its neuron's sum, so its gradient is that neuron's error."
        )
        of_weight = (
            "A weight's gradient is the activation going into it times the error it leads to."
        )
        if self.reads_patches:
            of_bias = "A bias goes into its neuron's sum for every patch, so their errors add up."
            of_weight = "Every patch uses the same weight, so error times input adds up over them."
        elif self.number == 1 and self.input_units.count > 2:
            of_weight = (
                "Each neuron's gradient is a copy of the input image, times that neuron's error."
            )
        sign, line = "= Σ" if self.reads_patches else "=", source_line(Dense.gradients, "# BP3")
        yield self.gradient("BP3", "b", (sign, delta), of_bias, line, bias_rule)
        parts = ("=", delta, "· (", self.input, ")<sup>T</sup>")
        line = source_line(Dense.gradients, "# BP4")
        yield self.gradient("BP4", "w", parts, of_weight, line, weight_rule)
