"""A flat map of the last hidden layer, by principal component analysis."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Pixels
from ..nn.network import Network
from ..runs.prediction import forward_in_pieces


@dataclass(frozen=True, eq=False)
class Embedding:
    points: Floats  # images x 2, scaled to a root-mean-square radius of 1
    centre: Floats
    axes: Floats  # neurons x 2, with that scale folded in

    def place(self, network: Network, image: Pixels) -> Floats:
        point: Floats = (_last_hidden(network, image[None])[0] - self.centre) @ self.axes
        return point


def embed(network: Network, images: Pixels, previous: Embedding | None = None) -> Embedding:
    """Project onto the plane in which the activations vary most.

    Power iteration from the previous plane finds it cheaply. PCA does not say which way up the
    plane is, so we turn it to match the previous map, which then holds steady.
    """
    activations = np.nan_to_num(_last_hidden(network, images), posinf=0, neginf=0)
    centre = activations.mean(axis=0)
    spread = activations - centre
    spread /= (size := np.abs(spread).max() or 1)
    if previous and (len(previous.axes), len(previous.points)) != (len(centre), len(images)):
        previous = None
    noise = np.random.default_rng(0).standard_normal((len(centre), 2), dtype=np.float32)
    axes = spread.T @ previous.points + 1e-6 * noise if previous else noise
    for _ in range(6 if previous else 40):
        axes = _orthonormal(spread.T @ (spread @ _orthonormal(axes)))
    points = spread @ axes
    if previous:
        u, _, v = np.linalg.svd(points.T @ previous.points)
        axes, points = axes @ u @ v, points @ u @ v
    radius = np.sqrt(np.square(points).sum(axis=1).mean()) or 1
    return Embedding(points / radius, centre, axes / (radius * size))


def _orthonormal(axes: Floats) -> Floats:
    q = np.linalg.qr(axes).Q
    return np.pad(q, ((0, 0), (0, 2 - q.shape[1])))  # a single neuron has no second axis


def _last_hidden(network: Network, images: Pixels) -> Floats:
    """What the output layer reads: without hidden layers, that is the pixels."""
    return np.concatenate([a[-2].T for _, a in forward_in_pieces(network, images)])
