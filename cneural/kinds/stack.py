"""Lays out a list of layers for inputs of one shape, without making any weights yet."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from math import prod
from typing import Any

import numpy as np
from numpy.random import Generator

from ..arrays import Floats
from ..errors import CNeuralError
from ..nn.activations import Activation
from ..nn.convolution import Flatten
from ..nn.dropout import Dropout
from ..nn.initialisers import Parameters, Shape
from ..nn.layer import Layer

Initialiser = Callable[[Generator, Shape], Parameters]
Start = Callable[[Generator, Initialiser], dict[str, Floats]]


@dataclass
class Plan:
    """A layer whose arrays are blank and take no memory, and what it will cost for one image."""

    layer: Layer
    shape: Shape  # of its output: neurons; features x patches; or maps x height x width
    item: int  # the place of the entry that it came from; the outputs come after them all
    multiplications: int = 0
    values: int = 0  # that backprop holds
    start: Start | None = None  # draws the arrays that do not begin as their blanks
    gain: float = 1.0  # by which its first parameter then shrinks
    inputs: int = 0  # that each of its neurons weighs


def blank(shape: Shape, value: float = 0) -> Floats:
    return np.broadcast_to(np.float32(value), shape)


@dataclass
class Stack:
    """A layer with weights is owed an activation. That is added as late as it can be, so that
    pooling and normalisation come before it."""

    shape: Shape  # of what the next layer reads
    activation: Activation
    kernel: int  # the size of filters that name none
    dropout: float
    blocks: int  # how many the whole list has
    layers: list[Layer] = field(default_factory=list)  # of the network, or of the open block
    plans: list[Plan] = field(default_factory=list)  # one for each of `Network.all_layers`
    item: int = 0
    owes_activation: bool = False

    @property
    def number(self) -> int:
        """That of the latest layer with weights."""
        return sum("w" in plan.layer.learns for plan in self.plans)

    def add(self, layer: Layer, shape: Shape = (), **costs: Any) -> None:
        """Without a shape, its output is shaped like its input."""
        self.shape = shape or self.shape
        self.layers.append(layer)
        self.plans.append(Plan(layer, self.shape, self.item, **costs))

    def add_weighted(
        self, make: Callable[[Floats, Floats], Layer], weights: Shape, shape: Shape, held: int = 0
    ) -> None:
        """`make` is given w and b. `held` counts what backprop keeps besides the sums."""

        def start(rng: Generator, initialise: Initialiser) -> dict[str, Floats]:
            return dict(zip("wb", initialise(rng, weights), strict=True))

        self.add(
            make(blank(weights), blank((weights[0], 1))),
            shape,
            multiplications=prod(weights) * prod(shape[1:]),
            values=prod(shape) + held,
            inputs=prod(weights[1:]),
            start=start,
        )
        self.owes_activation = True

    def activate(self) -> None:
        if self.owes_activation:
            self.add(self.activation)
        self.owes_activation = False

    def prepare_for_dense(self) -> None:
        self.activate()
        if len(self.shape) == 3 and self.plans:
            self.add(Flatten(), (prod(self.shape),))
        elif len(self.shape) == 3:  # the image comes as a column anyway
            self.shape = (prod(self.shape),)
        # Neurons are dropped, but never pixels, nor what a block has only just been given.
        if self.dropout and any("w" in layer.learns for layer in self.layers):
            self.add(Dropout(self.dropout))

    @contextmanager
    def inside_block(self) -> Iterator[list[Layer]]:
        """Gathers the layers that are added meanwhile. No activation follows the last of them."""
        self.activate()
        outside, self.layers = self.layers, []
        yield self.layers
        self.layers, self.owes_activation = outside, False

    def need_neurons(self) -> None:
        if not self.number:
            raise CNeuralError("it needs a dense or conv layer before it.")

    def need_maps(self) -> tuple[int, int, int]:
        if len(self.shape) != 3:
            raise CNeuralError("it reads the maps of an image, and gets none here.")
        maps, height, width = self.shape
        return maps, height, width

    def need_patches(self) -> tuple[int, int]:
        if len(self.shape) != 2 or not self.number:
            raise CNeuralError("it reads patches. Begin with patches and a dense layer.")
        features, patches = self.shape
        return features, patches
