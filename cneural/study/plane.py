"""A flat slice through the space of all weights and biases, chosen to show training's path.

A network is one point in that space, and training moves it. The plane goes through the start. Its
first direction is the one in which the paths travel furthest. Its second, at right angles, follows
the bend of a smooth path or, if its steps go further to and fro, the zigzag of a bouncing one.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats
from ..nn.network import Network

AT_A_TIME = 2_000_000  # numbers; the paths are never copied whole
BEND = 4  # how much a path's mean distance off the first direction counts, against all its steps
STRAIGHT = 1e-5  # with a smaller share of its steps off the first direction, a path has no second


@dataclass(frozen=True, eq=False)
class Plane:
    """The point (x, y) is the network whose parameters are start + x across + y up."""

    start: Network
    across: Network
    up: Network

    def network_at(self, x: float, y: float) -> Network:
        def mixed(start: Floats, across: Floats, up: Floats) -> Floats:
            array = x * across
            array += y * up
            array += start
            return array

        arrays = map(mixed, self.start.parameters, self.across.parameters, self.up.parameters)
        return self.start.with_parameters(arrays)

    def shadow_of(self, path: Sequence[Network]) -> "Shadow":
        """Where a path from the plane's start falls on it."""
        points, length = np.zeros((len(path) + 1, 2)), 0.0
        for index, piece, offsets in _offsets([self.start, *path]):
            directions = [each.parameters[index].ravel()[piece] for each in (self.across, self.up)]
            points += offsets @ np.transpose(directions)
            length += float(np.square(offsets, dtype=float).sum())
        return Shadow(points[1:], min(1, float(np.square(points).sum()) / length) if length else 1)


@dataclass(frozen=True, eq=False)
class Shadow:
    """A path as it falls on the plane."""

    points: Floats  # a row of x and y for each network
    share_held: float  # of their squared distances from the start


def fit_plane(paths: Sequence[Sequence[Network]]) -> tuple[Plane, list[Shadow]] | None:
    """For paths with one start; None until they have left a straight line.

    Any direction worth having is a mix of the networks' offsets from the start. So we work with
    such mixes, for which the offsets' dot products with each other are all that is needed.
    """
    networks = [network for path in paths for network in path]
    dots = np.zeros((len(networks), len(networks)))
    for _, _, offsets in _offsets(networks):
        dots += offsets @ offsets.T
    ends = np.cumsum([len(path) for path in paths])[:-1]
    each_path = np.split(np.eye(len(networks)), ends)
    lengths = [float(each.sum()) for each in np.split(dots.diagonal(), ends)]
    if not 0 < sum(lengths) < np.inf:
        return None

    # Each path counts alike, or one that flew off would decide the direction alone.
    places = np.vstack([p / (np.sqrt(n) or 1) for p, n in zip(each_path, lengths, strict=True)])
    across, _ = _main_direction(places, dots)
    steps = np.vstack([np.diff(path, axis=0) for path in each_path])
    moves = np.vstack([steps, *(path * np.sqrt(BEND / len(path)) for path in each_path)])
    up, reach = _main_direction(moves - np.outer(moves @ dots @ across, across), dots)
    if reach <= STRAIGHT * np.vdot(steps @ dots, steps):
        return None

    mixes = np.stack([across, up])
    mixes *= np.where((mixes @ dots).sum(axis=1, keepdims=True) < 0, -1, 1)  # head right, and up
    shadows = [
        Shadow(points, min(1, float(np.square(points).sum()) / length) if length else 1)
        for points, length in zip(np.split(dots @ mixes.T, ends), lengths, strict=True)
    ]
    return Plane(networks[0], *_directions(mixes, networks)), shadows


def _main_direction(rows: Floats, dots: Floats) -> tuple[Floats, float]:
    """The first principal component of some mixes, and their summed squares along it."""
    values, vectors = np.linalg.eigh(rows @ dots @ rows.T)
    return vectors[:, -1] @ rows / np.sqrt(max(values[-1], 1e-300)), float(values[-1])


def _directions(mixes: Floats, networks: list[Network]) -> list[Network]:
    start = networks[0]
    arrays = [np.empty((len(mixes), *each.shape), each.dtype) for each in start.parameters]
    for index, piece, offsets in _offsets(networks):
        arrays[index].reshape(len(mixes), -1)[:, piece] = mixes.astype(offsets.dtype) @ offsets
    return [start.with_parameters(own) for own in zip(*arrays, strict=True)]


def _offsets(networks: list[Network]) -> Iterator[tuple[int, slice, Floats]]:
    """A piece of one array of parameters at a time, with a row for each network, less the first."""
    size = AT_A_TIME // len(networks)
    for index, arrays in enumerate(zip(*(each.parameters for each in networks), strict=True)):
        flat = [array.ravel() for array in arrays]
        for first in range(0, len(flat[0]), size):
            piece = slice(first, first + size)
            offsets = np.stack([each[piece] for each in flat])
            offsets -= flat[0][piece]
            yield index, piece, offsets
