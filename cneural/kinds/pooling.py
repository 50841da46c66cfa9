"""Max pooling."""

from collections.abc import Iterator
from decimal import Decimal

from ..errors import CNeuralError
from ..explain.pen import Pen
from ..explain.quantities import Cell, Quantity, Region, Role
from ..explain.source import source_line
from ..explain.step import Step
from ..nn import pooling
from ..nn.layer import Node
from ..nn.pooling import MaxPool
from .kind import Graph, Kind
from .stack import Stack

POOLED = Role("<i>p</i>{l}{i}", "pooled sum")


class PoolingKind(Kind[MaxPool]):
    describes, role, word, title = MaxPool, POOLED, "pool", "pooling"

    @staticmethod
    def plan(stack: Stack) -> None:
        """Our activations keep numbers in order, so pooling first gives the same for less work."""
        stack.need_neurons()
        maps, height, width = stack.need_maps()
        if min(height, width) < 2:
            raise CNeuralError(
                f"it gets maps of {width} x {height}, and needs 2 x 2. Use fewer layers, smaller "
                "filters or padding."
            )
        stack.add(MaxPool(), (maps, height // 2, width // 2))

    @staticmethod
    def export(graph: Graph, node: Node, signal: str) -> str:
        return graph.add("MaxPool", signal, kernel_shape=(2, 2), strides=(2, 2))

    @staticmethod
    def has_kinks(layer: MaxPool) -> bool:
        return True  # wherever two cells tie

    def captions(self, quantity: Quantity) -> list[str]:
        if quantity != self.output:
            return []
        size = "{2}×{1}".format(*self.arrays.shape(quantity))
        return [f"pooled to {size}", "pooled", size]

    def window(self, rows: range, columns: range) -> tuple[range, range]:
        return range(2 * rows.start, 2 * rows.stop), range(2 * columns.start, 2 * columns.stop)

    def square(self, own: int, row: int, column: int) -> Region:
        """The four cells that compete for a pooled one."""
        return self.part(
            self.input, own, *self.window(range(row, row + 1), range(column, column + 1))
        )

    def winner(self, *at: int) -> Cell:
        """As `MaxPool` breaks ties: the left column first, and in it the upper cell."""
        square = self.square(*at)
        column, row = divmod(int(self.arrays.values(self.input)[square.mesh][0].T.argmax()), 2)
        return square.cell(2 * row + column)

    def forward_steps(self) -> Iterator[Step]:
        def rule(pen: Pen, *at: int) -> Decimal:
            self._contest(pen, *at)
            return pen.result()

        yield self.forward(
            f"Pooling in layer {self.number}",
            (self.output, "= pool(", self.input, ")"),
            f"Of each 2 × 2 square of {self.input.role.noun}s, only the largest goes on.",
            source_line(pooling.winners),
            rule,
        )

    def backward_steps(self) -> Iterator[Step]:
        _, down, across = self.arrays.shape(self.output)

        def rule(pen: Pen, own: int, row: int, column: int) -> Decimal:
            if row // 2 >= down or column // 2 >= across:
                return pen.result(", as pooling leaves out an odd last row or column")
            pooled = (own, row // 2, column // 2)
            has_won = self._contest(pen, *pooled).at == (own, row, column)
            pen.given(self.output.error.at(*pooled))
            return pen.result(", as it won" if has_won else ", as it lost")

        yield self.backward(
            f"Back through layer {self.number}'s pooling",
            (self.input_error, "= unpool(", self.output.error, ",", self.input, ")"),
            "Only the winner of each square affected the loss, so it gets all of the error.",
            source_line(pooling.to_winners, "np.multiply"),
            rule,
        )

    def _contest(self, pen: Pen, *at: int) -> Cell:
        winner = self.winner(*at)
        for rival in map(self.square(*at).cell, range(4)):
            pen.given(rival, " wins" if rival == winner else "")
        return winner
