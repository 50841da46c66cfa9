"""One weight or bias of a network: its address, and reading or changing it."""

from collections.abc import Mapping
from typing import NamedTuple

from ..arrays import as_matrix
from ..errors import CNeuralError
from ..kinds import layer_numbers
from ..nn.network import Network


class Parameter(NamedTuple):
    """One number that the network learns."""

    layer: int  # as on screen, from 1
    name: str  # of its array, such as "w"
    row: int
    column: int = 0  # a filter's weights count in reading order


def nearest(network: Network, wanted: Parameter) -> Parameter:
    """The parameter itself or, if this network does not have it, the closest."""
    arrays = dict(zip(_addresses(network), network.parameters, strict=True))
    layer = min(max(wanted.layer, 1), max(arrays)[0])
    name = wanted.name if (layer, wanted.name) in arrays else "w"
    rows, columns = as_matrix(arrays[layer, name]).shape
    row, column = min(max(wanted.row, 0), rows - 1), min(max(wanted.column, 0), columns - 1)
    return Parameter(layer, name, row, column)


def value_of(network: Network, parameter: Parameter) -> float:
    array = network.parameters[_holder(network, parameter)]
    return float(as_matrix(array)[parameter.row, parameter.column])


def with_values(network: Network, changes: Mapping[Parameter, float]) -> Network:
    """A copy of the network, which shares every array that is not changed."""
    originals, arrays = network.parameters, network.parameters
    for parameter, value in changes.items():
        number = _holder(network, parameter)
        if arrays[number] is originals[number]:
            arrays[number] = originals[number].copy()
        as_matrix(arrays[number])[parameter.row, parameter.column] = value
    return network.with_parameters(arrays)


def _holder(network: Network, parameter: Parameter) -> int:
    """Which of `network.parameters` holds it."""
    if nearest(network, parameter) != parameter:
        layer, name, row, column = parameter
        raise CNeuralError(
            f"This network has no “{name}” in layer {layer}, row {row}, column {column}."
        )
    return _addresses(network).index((parameter.layer, parameter.name))


def _addresses(network: Network) -> list[tuple[int, str]]:
    """The layer and name of each of `network.parameters`."""
    layers = zip(layer_numbers(network), network.all_layers, strict=True)
    return [(number, name) for number, layer in layers for name in layer.learns]
