"""Everything that one pass through a network worked out, under the book's names."""

from dataclasses import dataclass

from .layer import Floats, Node


@dataclass(slots=True, eq=False)
class Trace:
    """The lists z, delta, nabla_b and nabla_w have an entry for each layer that has weights.

    `a[0]` is the input, so layer `i` reads `a[i]`, and `a[-1]` holds the outputs.
    """

    nodes: list[Node]  # one for each of the network's layers
    outputs: Floats

    @property
    def z(self) -> list[Floats]:
        return [node.output for node in self.weighted]

    @property
    def a(self) -> list[Floats]:
        return [*(node.input for node in self.weighted), self.outputs]

    @property
    def delta(self) -> list[Floats]:
        return [node.delta for node in self.weighted]

    @property
    def nabla_b(self) -> list[Floats]:
        return [node.gradients["b"] for node in self.weighted]

    @property
    def nabla_w(self) -> list[Floats]:
        return [node.gradients["w"] for node in self.weighted]

    @property
    def gradients(self) -> list[Floats]:
        """One for each of `Network.parameters`."""
        return [node.gradients[name] for node in self.all_nodes for name in node.layer.learns]

    @property
    def all_nodes(self) -> list[Node]:
        """One for each of `Network.all_layers`. A block saves the nodes of the layers inside it."""
        nodes: list[Node] = []
        for node in self.nodes:
            nodes += [*node.saved, node] if node.layer.layers else [node]
        return nodes

    @property
    def weighted(self) -> list[Node]:
        return [node for node in self.all_nodes if "w" in node.layer.learns]
