"""Whether an input is like anything that the network learned from.

Its outputs cannot say: they only share out the classes, and a Y gets "4" as surely as a 4 does. But
the last hidden layer's activations point in much the same direction for images that the network
finds alike, so an input is unfamiliar if no training image points its way.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ..arrays import Floats
from ..nn.network import Network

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


def directions_of(z: list[Floats], a: list[Floats]) -> Floats:
    """From a forward pass, a row of length 1 for each image.

    A network without hidden layers gives its output sums, for its last layer reads the pixels.
    """
    features = np.nan_to_num(a[-2] if len(z) > 1 else z[-1], posinf=0, neginf=0)
    if len(features) > MOST_FEATURES:
        features = np.pad(features, ((0, -len(features) % MOST_FEATURES), (0, 0)))
        features = features.reshape(-1, MOST_FEATURES, features.shape[1]).sum(axis=0)
    features = features - features.mean(axis=0)
    directions: Floats = (features / (np.linalg.norm(features, axis=0) + 1e-30)).T
    return directions


def count_features(network: Network) -> int:
    outputs, inputs = network.weights[-1].shape
    return min(MOST_FEATURES, inputs if len(network.weights) > 1 else outputs)


def in_bytes(directions: Floats) -> NDArray[np.int8]:
    largest = np.abs(directions).max(axis=1, keepdims=True) + 1e-30
    levels: NDArray[np.int8] = np.rint(directions / largest * LEVELS).astype(np.int8)
    return levels
