"""One image on its way through a network, with every array that it lights."""

import math
from collections.abc import Iterator, Sequence
from decimal import Decimal
from functools import cached_property, partial
from typing import Any

import numpy as np

from ..arrays import Examples, Floats, as_inputs
from ..explain.calculator import Formula
from ..explain.named_arrays import NamedArrays, Units, one_image
from ..explain.pen import Pen
from ..explain.quantities import ACTIVATIONS, INPUT, Cell, Quantity, Region, Role, letter
from ..explain.step import Rule, Step
from ..kinds import Kind, kind_of, layer_numbers, loss_kind
from ..kinds.kind import Inlet
from ..nn.layer import Node
from ..nn.network import Network
from ..nn.trace import Trace
from ..runs.parameters import Parameter
from .output_steps import output_step

QUICK = 1_000_000  # weights, or as much work in filters
WORK_FOR_A_LAYER = 10_000  # however small it is
THROUGH_BLOCK = Role(
    letter("e", "the error that comes back through a block's layers, not along its skip."), "input"
)

Stage = Kind[Any]  # one node of the trace, explained


def is_quick_to_study(network: Network) -> bool:
    """Whether one image goes through it in a few milliseconds."""
    filters = sum(w.size for w in network.weights if w.ndim > 2)
    dense = sum(w.size for w in network.weights if w.ndim == 2)
    upkeep = WORK_FOR_A_LAYER * len(network.all_layers)
    return dense + filters * math.prod(network.input_shape) / 20 + upkeep < QUICK


def output_names(network: Network, class_names: tuple[str, ...]) -> tuple[str, ...]:
    """One output for two classes says yes to the second. A fitted curve's has no class."""
    return class_names[-network.task.outputs :] or ("answer",)


class ForwardPass(NamedArrays):
    """The network's own trace of one image, with a name and an explanation for each part."""

    @np.errstate(all="ignore")
    def __init__(self, network: Network, image: Examples, class_names: tuple[str, ...]) -> None:
        super().__init__()
        self.network, self.image, self.is_point = network, image, image.ndim == 1
        self.class_names = output_names(network, class_names)
        self.loss_kind = loss_kind(network)
        self.x: Floats = as_inputs(image[None], network.weights[0].dtype)
        self.trace = self._make_trace()
        self._numbers = dict(zip(self.trace.all_nodes, layer_numbers(network), strict=True))
        self.layers = self._numbers[self.trace.nodes[-1]]  # the number of the output layer

        pixels = one_image(self.trace.nodes[0].input)
        self.add(INPUT, lambda: pixels, Units(len(pixels), INPUT))
        self._by_layer: list[list[Stage]] = [[] for _ in range(self.layers + 1)]
        self.stages = self._explain(self.trace.nodes, Inlet(INPUT, INPUT.error))
        self.outputs, units = Quantity(ACTIVATIONS, self.layers), self.stages[-1].units
        self.add(self.outputs, lambda: one_image(self.trace.outputs), units)
        units.activity, units.names = self.outputs, self.class_names

    def stages_of(self, layer: int) -> list[Stage]:
        return self._by_layer[layer]

    @property
    def all_stages(self) -> list[Stage]:
        return [stage for stages in self._by_layer for stage in stages]

    def weighted(self, layer: int) -> Stage:
        """The stage that makes the layer's sums."""
        return next(stage for stage in self._by_layer[layer] if "w" in stage.parameters)

    def holder_of(self, parameter: Parameter) -> Stage:
        return next(s for s in self._by_layer[parameter.layer] if parameter.name in s.parameters)

    def cell_of(self, parameter: Parameter) -> Cell:
        quantity = self.holder_of(parameter).parameters[parameter.name]
        place = np.unravel_index(parameter.column, self.shape(quantity)[1:])
        return quantity.at(parameter.row, *map(int, place))

    def parameter_at(self, cell: Cell) -> Parameter | None:
        """The parameter whose value, gradient or new value this cell is, if it is one's."""
        layer, (row, *place) = cell.quantity.layer, cell.at or (0,)
        for stage in self._by_layer[layer]:
            for name, own in stage.parameters.items():
                if cell.quantity in (own, own.gradient, own.new):
                    column = np.ravel_multi_index((0, *place), self.shape(own))
                    return Parameter(layer, name, row, int(column))
        return None

    def maker_of(self, quantity: Quantity) -> Stage | None:
        """The stage that shows this array, or its error, in the diagram."""
        own = self._by_layer[quantity.layer]
        return next((s for s in own if quantity.plain in (s.output, *s.side_columns())), None)

    def title(self, layer: int) -> str:
        """Such as "dense"."""
        return [stage.title for stage in self._by_layer[layer] if stage.names_layer][-1]

    def units(self, layer: int) -> Units:
        """The neurons or maps that the layer passes on."""
        return self._by_layer[layer][-1].units if layer else self.axes(INPUT)[0]

    def is_convolutional(self, layer: int) -> bool:
        """Whether the layer is a convolution or, for the input, is read by one."""
        return len(self.shape(self.weighted(max(layer, 1)).output)) == 3

    def has_neurons(self, layer: int) -> bool:
        """Whether each thing that it passes on comes from one row of its weights."""
        return self.weighted(layer).units is self.units(layer)

    def receptive_field(self, cell: Cell) -> list[Region]:
        """All that can affect a cell of a map, in each map before it, back to the input."""
        stages, (own, row, column) = self.all_stages, cell.at
        last = next(i for i, stage in enumerate(stages) if stage.output == cell.quantity.plain)
        maps: int | None = own
        spans, field = (range(row, row + 1), range(column, column + 1)), []
        for stage in reversed(stages[: last + 1]):
            maps = None if stage.mixes_maps else maps
            if window := stage.window(*spans):
                spans = window
                field.append(self.part(stage.input, maps, *spans))
        return field

    @cached_property
    def has_overflowed(self) -> bool:
        return not all(np.isfinite(node.output).all() for node in self.trace.all_nodes)

    @cached_property
    def steps(self) -> list[Step]:
        return list(self._make_steps())

    def work_out(self, cell: Cell) -> Pen:
        """How a cell came about. Its last line is the cell; after an overflow there are none."""
        pen = Pen(self, cell)
        if self.has_overflowed:
            return pen
        if rule := self.rules.get(cell.quantity):
            rule(pen, *cell.at)
        else:
            pen.result()
        return pen

    @cached_property
    def rules(self) -> dict[Quantity, Rule]:
        """For each array that is worked out from others."""
        rules = self._other_rules()
        for stage in self.all_stages:
            rules |= stage.other_rules()
        return rules | {step.result: step.rule for step in self.steps}

    def _make_trace(self) -> Trace:
        return self.network.trace(self.x)

    def _make_steps(self) -> Iterator[Step]:
        for stage in self.stages:
            yield from stage.forward_steps()
        yield output_step(self.network, self.layers)

    def _other_rules(self) -> dict[Quantity, Rule]:
        def from_level(pen: Pen, *at: int) -> Decimal:
            level = Decimal(round(self.value(INPUT.at(*at)) * 255))
            return pen.work(Formula("{} / 255", lambda level: level / 255), level)

        return {} if self.is_point else {INPUT: from_level}

    def _explain(self, nodes: Sequence[Node], inlet: Inlet) -> list[Stage]:
        stages = []
        for node in nodes:
            if (kind := kind_of(node.layer)).is_idle(node.layer):
                continue
            inner = self._explain_block(node.saved, inlet.signal) if node.layer.layers else []
            stages.append(stage := kind(node, self._numbers[node], self, inlet, inner))
            self._by_layer[stage.number].append(stage)
            inlet = Inlet(stage.output, stage.output.error)
        return stages

    def _explain_block(self, nodes: Sequence[Node], given: Quantity) -> list[Stage]:
        """What a block's layers send back is only one part of its input's error."""
        error = Quantity(THROUGH_BLOCK, self._numbers[nodes[0]])
        self.add(error, partial(_input_error, nodes[0]), *self.axes(given))
        return self._explain(nodes, Inlet(given, error))


def _input_error(node: Node) -> Floats:
    return one_image(node.input_error())
