"""What every layer does, and the two loops that take a signal through a row of them.

The notation is that of Michael Nielsen's "Neural Networks and Deep Learning": an image is a
column, a batch is columns side by side, and weights are shaped outputs x inputs. The error δ of
any array is ∂C/∂(that array): how much the loss C would rise if each of its numbers did.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]  # float32, except where a gradient is being checked


class Layer:
    """A layer keeps nothing between calls: `forward` hands out what the way back will need."""

    learns: ClassVar[tuple[str, ...]] = ()  # the names of its parameters, which descent changes
    tracks: ClassVar[tuple[str, ...]] = ()  # and of any statistics that it keeps on its input
    layers: tuple["Layer", ...] = ()  # those inside it, if it is a block

    def forward(self, a: Floats, rng: Generator | None, /) -> tuple[Floats, Any]:
        """Return the output, and what to save for the way back. `rng` is None outside training."""
        raise NotImplementedError

    def backward(self, saved: Any, delta: Floats, /) -> Floats:
        """Return the error of the layer's input, given the error of its output."""
        raise NotImplementedError

    def gradients(self, saved: Any, delta: Floats, /) -> dict[str, Floats]:
        """Return the gradient of each parameter, given the error of the layer's output."""
        return {}

    def new_statistics(self, saved: Any, /) -> dict[str, Floats]:
        """Return what each of its statistics becomes, now that it has trained on this batch."""
        return {}


@dataclass(slots=True, eq=False)
class Node:
    """All that happened in one layer. Backprop fills in the last two."""

    layer: Layer
    input: Floats
    output: Floats
    saved: Any
    delta: Floats = field(init=False)  # the error of the output
    gradients: dict[str, Floats] = field(init=False)

    def input_error(self) -> Floats:
        return self.layer.backward(self.saved, self.delta)


def forward_through(layers: Sequence[Layer], a: Floats, rng: Generator | None) -> list[Node]:
    nodes = []
    for layer in layers:
        output, saved = layer.forward(a, rng)
        nodes.append(Node(layer, a, output, saved))
        a = output
    return nodes


def backward_through(nodes: Sequence[Node], delta: Floats) -> None:
    """Give every node its error and its gradients, starting from the last one's error."""
    for node in reversed(nodes):
        node.delta = delta
        node.gradients = node.layer.gradients(node.saved, delta)  # BP3 and BP4
        if node is not nodes[0]:  # before the first layer there are only pixels, which do not learn
            delta = node.input_error()  # BP2
