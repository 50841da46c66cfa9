"""The residual block."""

from collections.abc import Iterator

from ..errors import CNeuralError
from ..explain.named_arrays import Units
from ..explain.quantities import Role, letter
from ..explain.source import source_line
from ..explain.step import Step
from ..nn.layer import Node
from ..nn.residual import Residual
from .item import Item
from .kind import Graph, Kind, steps_back
from .stack import Stack

RESULT = Role(
    letter("r", "a residual block's result: its input, plus what its layers made."), "block result"
)


class ResidualKind(Kind[Residual]):
    describes, role, word, title = Residual, RESULT, "residual", "the skip"
    is_block = True

    @staticmethod
    def plan(stack: Stack, *items: Item) -> None:
        stack.need_neurons()
        given, layers_before = stack.shape, stack.number
        with stack.inside_block() as layers:
            for item in items:
                item.add_to(stack)
        if stack.number == layers_before:
            raise CNeuralError("a block needs a dense, conv or attention layer inside it.")
        if stack.shape != given:
            sizes = (" x ".join(map(str, shape)) for shape in (given, stack.shape))
            raise CNeuralError(
                "it gets {} numbers and makes {}, which cannot be added.".format(*sizes)
            )
        # Each block starts by adding only a little, so that all of them together add about as
        # much as their input holds.
        last = next(plan for plan in reversed(stack.plans) if plan.layer.learns)
        last.gain = (2 * stack.blocks) ** -0.5
        stack.add(Residual(tuple(layers)))

    @staticmethod
    def export(graph: Graph, node: Node, signal: str) -> str:
        return graph.add("Add", signal, graph.through(node.saved, signal))

    def output_units(self) -> Units:
        return self.inner[-1].units

    def forward_steps(self) -> Iterator[Step]:
        change = self.inner[-1].output
        for stage in self.inner:
            yield from stage.forward_steps()
        yield self.forward(
            f"The skip joins layer {self.number}",
            (self.output, "=", self.input, "+", change),
            "The block's input skips its layers and is added to what they made, which is a change.",
            source_line(Residual.forward),
            lambda pen, *at: pen.add(self.input.at(*at), change.at(*at)),
            takes_skip=True,
        )

    def backward_steps(self) -> Iterator[Step]:
        error, through_layers = self.output.error, self.inner[0].input_error
        yield self.backward(
            f"Into the block, at layer {self.number}",
            (self.inner[-1].output.error, "=", error),
            "A sum passes its whole error to both its terms: the block's layers, and the skip.",
            source_line(Residual.gradients, "backward_through"),
            lambda pen, *at: pen.copied(error.at(*at)),
        )
        yield from steps_back(self.inner)
        yield self.backward(
            f"Back along the skip, to layer {self.input.layer}",
            (self.input_error, "=", error, "+", through_layers),
            "The skip brings the error back whole, however little came back through the layers.",
            source_line(Residual.backward, "# BP2"),
            lambda pen, *at: pen.add(error.at(*at), through_layers.at(*at)),
            takes_skip=True,
        )
