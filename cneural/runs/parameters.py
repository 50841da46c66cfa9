"""One weight or bias of a network: its address, and reading or changing it."""

from collections.abc import Mapping
from typing import NamedTuple

from ..arrays import Floats, as_matrix
from ..errors import CNeuralError
from ..kinds import layer_numbers
from ..nn.network import Network


class Parameter(NamedTuple):
    """One number that the network learns."""

    layer: int  # as on screen, from 1
    name: str  # of its array, such as "w"
    row: int
    column: int = 0  # a filter's weights count in reading order


def array_number(network: Network, parameter: Parameter) -> int | None:
    """Which of `network.parameters` holds it, or None if the network has no such parameter."""
    layers = zip(layer_numbers(network), network.all_layers, strict=True)
    names = [(number, name) for number, layer in layers for name in layer.learns]
    if (parameter.layer, parameter.name) not in names:
        return None
    found = names.index((parameter.layer, parameter.name))
    rows, columns = as_matrix(network.parameters[found]).shape
    return found if 0 <= parameter.row < rows and 0 <= parameter.column < columns else None


def value_of(network: Network, parameter: Parameter, among: list[Floats] | None = None) -> float:
    """Its value or, given arrays like the network's own such as gradients, its cell of those."""
    array = (among or network.parameters)[_holder(network, parameter)]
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
    if (number := array_number(network, parameter)) is None:
        layer, name, row, column = parameter
        raise CNeuralError(
            f"This network has no “{name}” in layer {layer}, row {row}, column {column}."
        )
    return number
