"""Which cells go into which: a sum's factors, a cell's operands, and its receptive field."""

import numpy as np

from .forward_pass import ForwardPass
from .quantities import Cell, Kind, Quantity, Region

Factors = tuple[Region, Region]  # multiplied cell by cell, and added up


def sum_factors(image: ForwardPass, cell: Cell) -> Factors:
    """Of a weighted sum: its weights, and the inputs under them."""
    layer, (neuron, *place) = cell.quantity.layer, cell.at
    weights, inputs = Quantity(Kind.WEIGHTS, layer), image.output_of(layer - 1)
    own = Region.of(weights, neuron, *image.whole(weights).ranges[1:])
    if not place:
        return own, image.whole(inputs)
    _, maps, side, _ = own.ranges
    return own, Region.of(inputs, maps, *(range(at, at + len(side)) for at in place))


def back_factors(image: ForwardPass, cell: Cell) -> Factors:
    """Of the error that flows back to a cell: the weights that read it, and their errors."""
    layer = cell.quantity.layer + 1
    weights, errors = Quantity(Kind.TRANSPOSED, layer), Quantity(Kind.ERRORS, layer)
    readers = range(image.units(layer))
    if not image.is_convolutional(layer):
        flat = int(np.ravel_multi_index(cell.at, image.values(cell.quantity).shape))
        return Region.of(weights, flat, readers), Region.of(errors, readers)
    # A weight u places into a filter meets this cell when the filter lies u places before it.
    (source, *place), size = cell.at, image.network.weights[layer - 1].shape[-1]
    _, *sides = image.values(errors).shape
    within = [
        range(max(0, at - side + 1), min(size, at + 1))
        for at, side in zip(place, sides, strict=True)
    ]
    laid_at = [range(at - u.start, at - u.stop, -1) for at, u in zip(place, within, strict=True)]
    return Region.of(weights, source, readers, *within), Region.of(errors, readers, *laid_at)


def gradient_factors(image: ForwardPass, cell: Cell) -> Factors:
    """Of a weight's gradient: an error and an input, for every place where the weight is used."""
    layer, (neuron, source, *offsets) = cell.quantity.layer, cell.at
    errors, inputs = Quantity(Kind.ERRORS, layer), image.output_of(layer - 1)
    if not offsets:
        return Region.of(errors, neuron), as_region(image.whole(inputs).cell(source))
    _, *sides = image.whole(errors).ranges
    met = (range(u, u + len(side)) for u, side in zip(offsets, sides, strict=True))
    return Region.of(errors, neuron, *sides), Region.of(inputs, source, *met)


def pooled_square(cell: Cell) -> Region:
    """The four sums that compete for a pooled cell."""
    own, row, column = cell.at
    sums = Quantity(Kind.SUMS, cell.quantity.layer)
    return Region.of(sums, own, range(2 * row, 2 * row + 2), range(2 * column, 2 * column + 2))


def winner(image: ForwardPass, cell: Cell) -> Cell:
    """As `MaxPool` breaks ties: the left column first, and in it the upper cell."""
    square = pooled_square(cell)
    column, row = divmod(int(image.values(square.quantity)[square.mesh][0].T.argmax()), 2)
    return square.cell(2 * row + column)


def pooled_cell(image: ForwardPass, cell: Cell) -> Cell | None:
    """The one that a sum competes for. An odd last row or column has none."""
    own, row, column = cell.at
    pooled = Cell(Quantity(Kind.POOLED, cell.quantity.layer), (own, row // 2, column // 2))
    _, down, across = image.values(pooled.quantity).shape
    return pooled if row // 2 < down and column // 2 < across else None


def as_region(cell: Cell) -> Region:
    return Region.of(cell.quantity, *cell.at)


def operands(image: ForwardPass, cell: Cell) -> list[Region]:
    """The cells that this one is worked out from. Those that are given have none."""
    kind, layer = cell.quantity
    is_output = layer == image.layers

    def beside(*kinds: Kind) -> list[Region]:
        return [as_region(cell.of(each)) for each in kinds]

    match kind:
        case Kind.SUMS:
            return [
                *sum_factors(image, cell),
                Region.of(Quantity(Kind.BIASES, layer), cell.at[0]),
            ]
        case Kind.POOLED:
            return [pooled_square(cell)]
        case Kind.ACTIVATIONS if not image.activation_of(layer):
            return [image.whole(Quantity(Kind.SUMS, layer))]
        case Kind.ACTIVATIONS:
            return beside(image.argument_of(layer).kind)
        case Kind.KEPT:
            return beside(Kind.ACTIVATIONS, Kind.GAINS)
        case Kind.LOSS:
            return [image.whole(Quantity(k, image.layers)) for k in (Kind.ACTIVATIONS, Kind.TARGET)]
        case Kind.ERRORS if is_output:
            return beside(Kind.ACTIVATIONS, Kind.TARGET, Kind.SLOPES)
        case Kind.ERRORS if image.is_convolutional(layer):
            if not (pooled := pooled_cell(image, cell)):
                return []
            return [as_region(pooled.of(Kind.POOLED_ERRORS)), pooled_square(pooled)]
        case Kind.ERRORS | Kind.POOLED_ERRORS:
            return [*back_factors(image, cell), *beside(Kind.GAINS, image.slopes_of(layer).kind)]
        case Kind.BIAS_GRADIENT:
            errors = Quantity(Kind.ERRORS, layer)
            return [Region.of(errors, cell.at[0], *image.whole(errors).ranges[1:])]
        case Kind.WEIGHT_GRADIENT:
            return list(gradient_factors(image, cell))
        case Kind.NEW_WEIGHTS:
            return beside(Kind.WEIGHTS, Kind.WEIGHT_GRADIENT)
        case Kind.NEW_BIASES:
            return beside(Kind.BIASES, Kind.BIAS_GRADIENT)
    return []


def receptive_field(image: ForwardPass, cell: Cell) -> list[Region]:
    """All that can affect a cell of a map, in each map before it, back to the input."""
    (kind, last), (own, row, column) = cell.quantity, cell.at
    maps, spans = range(own, own + 1), [range(row, row + 1), range(column, column + 1)]
    field = []
    for layer in range(last, 0, -1):
        if layer < last or kind is not Kind.SUMS:
            spans = [range(2 * span.start, 2 * span.stop) for span in spans]
            field.append(Region.of(Quantity(Kind.SUMS, layer), maps, *spans))
        reach = image.network.weights[layer - 1].shape[-1] - 1
        maps = range(image.units(layer - 1))
        spans = [range(span.start, span.stop + reach) for span in spans]
        field.append(Region.of(image.output_of(layer - 1), maps, *spans))
    return field
