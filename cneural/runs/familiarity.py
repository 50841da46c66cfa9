"""Whether an input is like anything that the network learned from.

Its outputs cannot say: they only share out the classes, and a Y gets "4" as surely as a 4 does. But
the last layers' activations point in much the same direction for images that the network
finds alike, so an input is unfamiliar if no training image points its way.
"""

from dataclasses import dataclass
from functools import cached_property
from math import prod

import numpy as np
from numpy.typing import NDArray

from ..arrays import Floats, per_image
from ..nn.network import Network
from ..nn.trace import Trace

LAYERS = 2  # hidden layers that are compared, counting from the last
OUTPUT_WEIGHT = 0.7  # of the output sums, against one of those
MOST_FEATURES = 256  # a wider layer is folded onto so many
LEVELS = 127  # a direction is kept in one byte for each feature


@dataclass(frozen=True, eq=False)
class References:
    """Training images as one network sees them. No pixel is kept."""

    directions: NDArray[np.int8]  # a row for each image
    limit: float  # the cosine distance past which an input is unfamiliar

    def distances(self, directions: Floats) -> Floats:
        """A row for each input, with its cosine distance to each training image."""
        cosines: Floats = directions @ self._unit_length.T
        return 1 - cosines

    @cached_property
    def _unit_length(self) -> Floats:
        known: Floats = self.directions.astype(np.float32)
        known /= np.linalg.norm(known, axis=1, keepdims=True) + 1e-9
        return known

    def are_unfamiliar(self, directions: Floats) -> NDArray[np.bool]:
        is_far: NDArray[np.bool] = self.distances(directions).min(axis=1) > self.limit
        return is_far


@np.errstate(all="ignore")
def directions_of(trace: Trace) -> Floats:
    """From a forward pass, a row of length 1 for each image. The pixels never take part."""
    z = trace.z[-1]
    hidden = [_direction(per_image(a, z.shape[1])) for a in trace.a[1:-1][-LAYERS:]]
    output = OUTPUT_WEIGHT * _direction(z - z.mean(axis=0))
    return _of_length_1(np.vstack([*hidden, output])).T


@np.errstate(all="ignore")
def count_features(network: Network) -> int:
    blank = np.zeros(prod(network.input_shape), np.float32)
    return int(directions_of(network.trace(blank)).shape[1])


def _direction(layer: Floats) -> Floats:
    features = np.nan_to_num(layer.reshape(-1, layer.shape[-1]), posinf=0, neginf=0)
    if len(features) > MOST_FEATURES:
        features = np.pad(features, ((0, -len(features) % MOST_FEATURES), (0, 0)))
        features = features.reshape(-1, MOST_FEATURES, features.shape[1]).sum(axis=0)
    return _of_length_1(features)


def _of_length_1(columns: Floats) -> Floats:
    scaled: Floats = columns / (np.linalg.norm(columns, axis=0) + 1e-30)
    return scaled


def in_bytes(directions: Floats) -> NDArray[np.int8]:
    largest = np.abs(directions).max(axis=1, keepdims=True) + 1e-30
    levels: NDArray[np.int8] = np.rint(directions / largest * LEVELS).astype(np.int8)
    return levels
