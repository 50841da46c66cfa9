"""The small networks on which a learner's backprop is tried."""

from functools import cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ..arrays import Floats

SQUARE = 4
WIDTHS = (7, 6, 8, 3, 9, 2)  # all unlike, so that no array fits where another belongs
BATCH = 5


class Trial(NamedTuple):
    weights: list[Floats]
    biases: list[Floats]
    x: Floats
    y: Floats

    @property
    def sizes(self) -> tuple[int, ...]:
        return len(self.x), *map(len, self.biases)

    @property
    def name(self) -> str:
        return "-".join(map(str, self.sizes))

    def labelled(self, label: int) -> "Trial":
        return self._replace(y=np.eye(len(self.y))[:, [label]])


class Trials(NamedTuple):
    for_mnist: bool = False  # some code has its 784 inputs and 10 outputs written in

    def square(self, layers: int, images: int = 1) -> Trial:
        """Here a missing transpose gives wrong numbers, which show the equation at fault, where
        other shapes would only make it crash."""
        sizes = (784, *[10] * layers) if self.for_mnist else (SQUARE,) * (layers + 1)
        return _trial(sizes, images)

    def uneven(self, layers: int, images: int = 1) -> Trial:
        sizes = (784, *WIDTHS[1:layers], 10) if self.for_mnist else WIDTHS[: layers + 1]
        return _trial(sizes, images)


@cache
def _trial(sizes: tuple[int, ...], images: int) -> Trial:
    """Every other neuron has a bias that all but decides its sign, so that each layer of ReLUs has
    some that fire and some that do not."""
    rng = np.random.default_rng(sizes)
    weights: list[Floats] = []
    biases: list[Floats] = []
    for inputs, outputs in pairwise(sizes):
        weights.append(rng.normal(0, 0.7 / inputs**0.5, (outputs, inputs)))
        leaning = np.resize([1.2, -1.2, 0.6, 0], (outputs, 1))
        biases.append(leaning + rng.normal(0, 0.2, (outputs, 1)))
    labels = np.arange(1, images + 1) % sizes[-1]
    return Trial(weights, biases, rng.random((sizes[0], images)), np.eye(sizes[-1])[:, labels])
