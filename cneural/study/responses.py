"""What a network does at every place in the plane, and how a layer of two neurons folds it."""

from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Floats
from ..datasets.point_space import REACH
from ..kinds import layer_numbers, nodes_by_layer
from ..nn.network import Network
from ..runs.prediction import outputs, trace_in_pieces

MULTIPLICATIONS = 200_000_000  # for one picture of the plane
COARSEST = 12
LINES, ALONG_A_LINE = 13, 49  # of the grid that is folded


def side_for(network: Network, wanted: int) -> int:
    """The places along one side of the plane. A large network gets fewer."""
    cost = sum(w.size for w in network.weights)
    return max(COARSEST, min(wanted, int((MULTIPLICATIONS / cost) ** (1 / network.input_shape[0]))))


def places(inputs: int, side: int, low: float = -REACH, high: float = REACH) -> Floats:
    """The middle of each cell of a grid, a row each: in reading order, from the top left."""
    along = (low + (high - low) * (np.arange(side) + 0.5) / side).astype(np.float32)
    if inputs == 1:
        return along[:, None]
    return np.stack(np.meshgrid(along, along[::-1]), axis=-1).reshape(-1, 2)


def responses(network: Network, points: Floats, layers: list[int], most: int) -> list[Floats]:
    """For each of these hidden layers, its first neurons' outputs: a column for each point."""
    pieces = [
        [by_layer[layer][-1].output[:most] for layer in layers]
        for by_layer in (nodes_by_layer(network, t) for t in trace_in_pieces(network, points))
    ]
    return [np.nan_to_num(np.hstack(own), posinf=0, neginf=0) for own in zip(*pieces, strict=True)]


@dataclass(frozen=True, eq=False)
class Folding:
    """The plane as a layer of two neurons sees it: their outputs are the new coordinates."""

    layer: int
    lines: Floats  # lines x places x 2: where the lines of a square grid end up
    points: Floats
    low: float  # of both axes
    high: float
    answers: Floats | None  # the outputs at `places`, if this layer is the last before them


def folding_layer(network: Network) -> int | None:
    """The last hidden layer that has just two neurons."""
    sizes = [len(b) for b in network.biases[:-1]]
    return max((number for number, size in enumerate(sizes, start=1) if size == 2), default=None)


def fold(network: Network, layer: int, points: Floats, side: int) -> Folding:
    line = np.linspace(-REACH, REACH, ALONG_A_LINE, dtype=np.float32)
    grid = line[None, :, None]
    if network.input_shape[0] == 2:
        level = np.stack(np.meshgrid(line, line[:: ALONG_A_LINE // (LINES - 1)]), axis=-1)
        grid = np.concatenate([level, level[..., ::-1]])
    flat = grid.reshape(-1, grid.shape[-1])
    moved = responses(network, np.concatenate([flat, points]), [layer], most=2)[0].T
    # Tanh's own square stays put, and so does any other that fits in it.
    low, high = min(-1.0, float(moved.min())), max(1.0, float(moved.max()))
    low = 0.0 if moved.min() >= 0 else low
    low, high = low - 0.05 * (high - low), high + 0.05 * (high - low)
    answers = None
    if layer == layer_numbers(network)[-1] - 1:
        last = replace(network, input_shape=(2,), layers=network.layers[-1:])
        answers = outputs(last, places(2, side, low, high))
    lines = moved[: len(flat)].reshape(*grid.shape[:2], 2)
    return Folding(layer, lines, moved[len(flat) :], low, high, answers)
