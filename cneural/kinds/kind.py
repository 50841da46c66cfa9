"""What the app must know of a kind of layer, beyond its maths."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from decimal import Decimal
from functools import partial
from typing import Any, ClassVar, Generic, NamedTuple, Protocol, TypeVar, cast

from ..arrays import Floats
from ..explain.named_arrays import NamedArrays, Units, one_image
from ..explain.pen import Pen
from ..explain.quantities import SUMS, Cell, Quantity, Region, Role
from ..explain.source import SourceLine
from ..explain.step import Parts, Rule, Step
from ..nn.layer import Layer, Node
from .stack import Stack

Maths = TypeVar("Maths", bound=Layer)


class Option(NamedTuple):
    """A whole number that a user can give a layer. A default of 0 leaves it to the kind."""

    default: int
    lowest: int
    highest: int


class Graph(Protocol):
    """An ONNX graph in the making. It puts the images first, and a patch's features last."""

    def add(self, operator: str, *inputs: Any, **attributes: Any) -> str:
        """Return the name of its output. An input is such a name, or numbers."""

    def through(self, nodes: Sequence[Node], signal: str) -> str:
        """Add these layers in turn."""


class Inlet(NamedTuple):
    """What a layer reads, and the name of the error that it sends back."""

    signal: Quantity
    error: Quantity


class Kind(Generic[Maths]):
    """The class builds and exports its kind of layer. An instance explains one node of a trace.

    Every number that it shows is read from that node, or asked of the layer itself.
    """

    describes: ClassVar[type[Layer]]
    role: ClassVar[Role]  # of its output
    parameter_roles: ClassVar[dict[str, Role]] = {}  # by the names in `Layer.learns`
    word: ClassVar[str] = ""  # in a list of layers; none if it is put in by itself
    options: ClassVar[dict[str, Option]] = {}
    is_block: ClassVar[bool] = False  # then its word is followed by layers, and not by options
    differs_in_training: ClassVar[bool] = False
    smallest_batch: ClassVar[int] = 1
    is_drawn: ClassVar[bool] = True  # in the diagram
    mixes_maps: ClassVar[bool] = False  # each map of its output draws on all of its input's
    names_layer: ClassVar[bool] = False  # its title is that of the whole layer on screen
    title = ""  # in a sentence
    factor: Quantity | None = None  # if its way back only multiplies each error by a number
    takes_factors = False  # those of the layers before it, into its own step back

    # Building and exporting.

    @staticmethod
    def plan(stack: Stack, *options: Any) -> None:
        """Add the layer to the stack, or raise `CNeuralError` with the reason why it cannot be."""
        raise NotImplementedError

    @staticmethod
    def export(graph: Graph, node: Node, signal: str) -> str:
        """Add the layer to the graph, and return the name of its output."""
        raise NotImplementedError

    @staticmethod
    def has_kinks(layer: Maths) -> bool:
        """Whether its output can bend suddenly, so that the loss has no one slope there."""
        return False

    @staticmethod
    def is_idle(layer: Maths) -> bool:
        """Whether it changes no number, and so has nothing to explain."""
        return False

    @classmethod
    def layer_of(cls, node: Node) -> Maths:
        return cast(Maths, node.layer)

    # Explaining.

    def __init__(
        self,
        node: Node,
        number: int,
        arrays: NamedArrays,
        inlet: Inlet,
        inner: Sequence["Kind[Any]"] = (),
    ) -> None:
        """`number` is that of the layer on screen to which the node belongs."""
        self.node, self.layer, self.number = node, self.layer_of(node), number
        self.arrays, self.inner = arrays, inner
        self.input, self.input_error = inlet
        self.output = self.own(self.role)
        self.parameters = {name: self.own(role) for name, role in self.parameter_roles.items()}
        self.input_units = arrays.axes(self.input)[0]
        self.units = self.output_units()
        if self.is_drawn and self.units.activity.layer == number:
            self.units.activity = self.output
        self.name_arrays()

    def own(self, role: Role) -> Quantity:
        return Quantity(role, self.number)

    def output_units(self) -> Units:
        """The neurons or maps of its output. Most layers keep those of their input."""
        return self.input_units

    def new_units(self) -> Units:
        return Units(len(self.node.output), self.output)

    def name_arrays(self) -> None:
        """Tell `arrays` where each array that its steps show is to be found."""
        node, arrays = self.node, self.arrays
        arrays.add(self.output, lambda: self.shaped(node.output), self.units)
        arrays.add(self.output.error, lambda: self.shaped(node.delta))
        for name, parameter in self.parameters.items():
            axes = (self.units, self.input_units) if name == "w" else (self.units,)
            arrays.add(parameter, partial(self.parameter_of, self.layer, name), *axes)
            arrays.add(parameter.gradient, partial(self._gradient, name))

    def shaped(self, signal: Floats) -> Floats:
        """Its output, or the error of that, as it is shown."""
        return one_image(signal)

    def parameter_of(self, layer: Layer, name: str) -> Floats:
        array: Floats = getattr(layer, name)
        return array if name == "w" else one_image(array)

    def forward_steps(self) -> Iterable[Step]:
        raise NotImplementedError

    def backward_steps(self) -> Iterable[Step]:
        """From the error of its output to `input_error`."""
        raise NotImplementedError

    def gradient_steps(self) -> Iterable[Step]:
        """One for each parameter."""
        return ()

    def other_rules(self) -> dict[Quantity, Rule]:
        """For arrays that its steps show, but that have no step of their own."""
        return {}

    def write_factor(self, pen: Pen, *at: int) -> Decimal:
        assert self.factor
        return pen.given(self.factor.at(*at))

    def side_columns(self) -> list[Quantity]:
        """Arrays on the way to its output that the diagram should show too."""
        return []

    def captions(self, quantity: Quantity) -> list[str]:
        """Words for a column of its layer, the longest first; none if it has nothing to add."""
        return []

    def place_name(self, cell: Cell) -> str:
        """Where a cell of its output, or of a side column, lies."""
        unit, *place = cell.at
        if len(place) == 2:
            return f"map {unit}, row {place[0]}, column {place[1]}"
        return f"neuron {unit}" + (f", patch {place[0]}" if place else "")

    def window(self, rows: range, columns: range) -> tuple[range, range] | None:
        """The part of its input's maps that these cells look at, if that is not just their own."""
        return None

    def part(self, quantity: Quantity, *axes: int | range | None) -> Region:
        return self.arrays.part(quantity, *axes)

    # Shorter ways to make its steps.

    def forward(
        self, title: str, parts: Parts, sentence: str, line: SourceLine, rule: Rule, **more: Any
    ) -> Step:
        more = {"flows_from": self.input} | more
        return Step("Forward", title, parts, sentence, (line,), rule, self.number, **more)

    def backward(
        self, title: str, parts: Parts, sentence: str, line: SourceLine, rule: Rule, **more: Any
    ) -> Step:
        """Without a title, it is named after its result."""
        result = cast(Quantity, parts[0])
        title, more = title or error_title(result), {"flows_from": self.output.error} | more
        return Step("BP2", title, parts, sentence, (line,), rule, result.layer, **more)

    def gradient(
        self, phase: str, name: str, parts: Parts, sentence: str, line: SourceLine, rule: Rule
    ) -> Step:
        """`parts` are the right side of the equation."""
        parameter = self.parameters[name]
        title = f"{parameter.role.noun.capitalize()} gradient of layer {self.number}"
        parts = (parameter.gradient, *parts)
        return Step(phase, title, parts, sentence, (line,), rule, self.number)

    def scaled_error(self, sentence: str, line: SourceLine) -> Step:
        """The step back of a layer that has a `factor`."""
        assert self.factor

        def rule(pen: Pen, *at: int) -> Decimal:
            return pen.product(pen.given(self.output.error.at(*at)), self.write_factor(pen, *at))

        parts = (self.input_error, "=", self.output.error, "⊙", self.factor)
        return self.backward("", parts, sentence, line, rule)

    def _gradient(self, name: str) -> Floats:
        return self.node.gradients[name].reshape(self.arrays.shape(self.parameters[name]))


def error_title(error: Quantity) -> str:
    if error.role == SUMS:
        return f"Error of layer {error.layer}"
    return f"Error of each {error.role.noun} of layer {error.layer}"


def steps_back(stages: Sequence[Kind[Any]]) -> Iterator[Step]:
    """From the last layer to the first. As in BP2, slopes join the product that comes before."""
    waiting = list(stages)
    while waiting:
        stage, scalers = waiting.pop(), []
        *earlier, last = stage.backward_steps()
        while stage.takes_factors and waiting and waiting[-1].factor:
            scalers.append(waiting.pop())
        yield from earlier
        yield _with_factors(last, scalers) if scalers else last


def _with_factors(step: Step, scalers: list[Kind[Any]]) -> Step:
    def rule(pen: Pen, *at: int) -> Decimal:
        subject, pen.subject = pen.subject, "error flowing back"
        flowing_back = step.rule(pen, *at)
        pen.subject = subject
        return pen.product(flowing_back, *(each.write_factor(pen, *at) for each in scalers))

    result = scalers[-1].input_error
    parts: Parts = (result, *step.parts[1:])
    for each in scalers:
        parts += ("⊙", cast(Quantity, each.factor))
    (last,) = scalers[-1].backward_steps()
    sentence = f"{step.sentence.rstrip('.')}, times its {cast(Quantity, parts[-1]).role.noun}."
    source = step.source + last.source
    return replace(step, title=last.title, parts=parts, sentence=sentence, source=source, rule=rule)
