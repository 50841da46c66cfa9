"""How the app builds, explains and exports each kind of layer. The maths is in `nn/`.

A new kind is a file there, a file here, and a line in `KINDS`. `kind.py` says what it must do.
"""

from typing import Any

from ..nn.layer import Layer, Node
from ..nn.network import Network
from ..nn.trace import Trace
from . import (
    activation,
    attention,
    convolution,
    dense,
    dropout,
    normalisation,
    patches,
    pooling,
    residual,
)
from .kind import Kind
from .losses import LossKind, loss_kind

__all__ = ["KINDS", "Kind", "LossKind", "kind_of", "layer_numbers", "loss_kind", "nodes_by_layer"]

KINDS: list[type[Kind[Any]]] = [
    dense.DenseKind,
    activation.ActivationKind,
    dropout.DropoutKind,
    dropout.SwitchedOffKind,
    convolution.ConvolutionKind,
    convolution.FlattenKind,
    pooling.PoolingKind,
    normalisation.BatchNormKind,
    normalisation.LayerNormKind,
    residual.ResidualKind,
    patches.PatchesKind,
    patches.PositionsKind,
    patches.MeanKind,
    attention.AttentionKind,
]
_BY_LAYER: dict[type, type[Kind[Any]]] = {kind.describes: kind for kind in KINDS}


def kind_of(layer: Layer) -> type[Kind[Any]]:
    return next(_BY_LAYER[each] for each in type(layer).__mro__ if each in _BY_LAYER)


def layer_numbers(network: Network) -> list[int]:
    """For each of `all_layers`, the number of the layer on screen to which it belongs.

    The input is layer 0. Each layer with weights begins the next, and takes in all that follows
    it: pooling, the activation and so on. What opens a block belongs to the block's first layer.
    """
    numbers, number = [], 0
    for outer in network.layers:
        before = number
        for layer in (*outer.layers, outer):
            number += "w" in layer.learns
            numbers.append(max(number, before + 1) if outer.layers else number)
    return numbers


def nodes_by_layer(network: Network, trace: Trace) -> list[list[Node]]:
    """For each layer on screen, from 0, the nodes that change its numbers."""
    numbers = layer_numbers(network)
    layers: list[list[Node]] = [[] for _ in range(numbers[-1] + 1)]
    for number, node in zip(numbers, trace.all_nodes, strict=True):
        if not kind_of(node.layer).is_idle(node.layer):
            layers[number].append(node)
    return layers
