"""The residual block (He and others, 2015), which lets a network be very deep."""

from dataclasses import dataclass

from numpy.random import Generator

from .layer import Floats, Layer, Node, backward_through, forward_through


@dataclass(frozen=True, eq=False)
class Residual(Layer):
    """Some layers, whose output is added to their own input. They need only learn a change.

    The input also skips straight to the sum, and the error comes back the same way. So however
    little of it gets through the layers, all of it reaches whatever lies before the block.
    """

    layers: tuple[Layer, ...]

    def forward(self, a: Floats, rng: Generator | None) -> tuple[Floats, list[Node]]:
        nodes = forward_through(self.layers, a, rng)
        return a + nodes[-1].output, nodes

    def gradients(self, nodes: list[Node], delta: Floats) -> dict[str, Floats]:
        """Backprop through the layers inside, which `backward` then builds on.

        Their gradients go into their own nodes. The block itself has no parameters.
        """
        backward_through(nodes, delta)  # a sum passes its whole error to each of its terms
        return {}

    def backward(self, nodes: list[Node], delta: Floats) -> Floats:
        return delta + nodes[0].input_error()  # BP2: along the skip, and through the layers
