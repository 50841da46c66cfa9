"""A flat map of images as one layer sees them, by t-SNE. It never sees the labels.

Each image is tied to its nearest neighbours in the layer. On the map those ties pull, all dots
push each other apart, and gradient descent moves the dots until the two balance.
"""

import math
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Indices, Pixels, per_image
from ..kinds import kind_of, layer_numbers, nodes_by_layer
from ..nn.network import Network
from ..nn.trace import Trace
from ..runs.prediction import trace_in_pieces

IMAGES = 1000  # the work grows with their square
NEIGHBOURS, PERPLEXITY = 60, 20  # the images that one is tied to; and how many of them count
STEPS, STEPS_TO_FOLLOW = 240, 36  # for a map of its own; to keep up with a network in training
MOST_FEATURES = 4096


@dataclass(frozen=True, eq=False)
class Embedding:
    network: Network
    layer: int  # 0 is the pixels
    features: Floats  # a row for each image
    neighbours: Indices  # of each image, its nearest in the layer
    points: Floats  # images x 2

    def nearest(self, image: Pixels) -> int:
        """The mapped image that the layer finds most like this one."""
        gaps = self.features - features_of(self.network, self.layer, image[None])
        return int(np.vecdot(gaps, gaps).argmin())

    def agreement(self, labels: Indices) -> tuple[float, float]:
        """The share of images whose nearest is of their own class: in the layer, and on the map."""
        on_map = _distances_to_others(self.points).argmin(axis=1)
        agrees = labels[np.stack([self.neighbours, on_map])] == labels
        return float(agrees[0].mean()), float(agrees[1].mean())


def layer_names(network: Network) -> list[str]:
    """Numbered as in the diagram."""
    pairs = zip(layer_numbers(network), network.all_layers, strict=True)
    titles = {number: kind_of(layer).title for number, layer in pairs if kind_of(layer).names_layer}
    hidden = [f"Layer {number}: {title}" for number, title in titles.items()][:-1]
    return ["Pixels" if math.prod(network.input_shape) > 2 else "Inputs", *hidden, "Outputs"]


def embed(
    network: Network, layer: int, images: Pixels, start: Floats | None = None, steps: int = STEPS
) -> Embedding:
    """From the points of an earlier map as `start`, the clusters stay about where they were."""
    rng = np.random.default_rng(0)
    features = features_of(network, layer, images)
    distances = _distances_to_others(features - features.mean(axis=0))
    # Ties are broken by chance, or images that a layer cannot tell apart would keep their places.
    distances += 1e-12 * rng.random(distances.shape, np.float32)
    points = rng.normal(0, 0.01, (len(images), 2)).astype(np.float32)
    if len(images) > 1:
        points = _descend(
            _affinities(distances), points if start is None else start + points, steps
        )
    return Embedding(network, layer, features, distances.argmin(axis=1), points)


def features_of(network: Network, layer: int, images: Pixels) -> Floats:
    """The layer's activations, a row for each image."""

    def activations(trace: Trace) -> Floats:
        layers = nodes_by_layer(network, trace)
        if layer in (0, len(layers) - 1):
            return trace.outputs if layer else trace.nodes[0].input
        return per_image(layers[layer][-1].output, trace.outputs.shape[1])

    pieces = map(activations, trace_in_pieces(network, images))
    rows = np.concatenate([_folded(a.reshape(-1, a.shape[-1])).T for a in pieces])
    tame: Floats = np.nan_to_num(rows).clip(-1e12, 1e12)  # so that their squares are numbers too
    return tame


def _folded(a: Floats) -> Floats:
    """Adding rows together with random signs keeps distances nearly as they were."""
    if len(a) <= MOST_FEATURES:
        return a
    signs = np.random.default_rng(0).choice(np.array([-1, 1], np.float32), (len(a), 1))
    padded = np.pad(a * signs, ((0, -len(a) % MOST_FEATURES), (0, 0)))
    folded: Floats = padded.reshape(-1, MOST_FEATURES, a.shape[1]).sum(axis=0)
    return folded


def _distances_to_others(rows: Floats) -> Floats:
    """Squared: ‖a − b‖² = ‖a‖² + ‖b‖² − 2 a·b, for every two rows a and b."""
    squares = np.vecdot(rows, rows)
    distances: Floats = squares[:, None] + squares - 2 * (rows @ rows.T)
    np.fill_diagonal(distances, np.inf)
    return distances


def _affinities(distances: Floats) -> Floats:
    """How strongly each pair of images is tied; all ties add up to 1.

    A tie fades with distance, as quickly as leaves each image `PERPLEXITY` ties that count.
    """
    count = min(NEIGHBOURS, len(distances) - 1)
    nearest = np.argpartition(distances, count - 1)[:, :count]
    gaps = np.take_along_axis(distances, nearest, axis=1)
    gaps -= gaps.min(axis=1, keepdims=True)
    gaps /= gaps.mean(axis=1, keepdims=True) + 1e-30
    beta, wanted = np.ones_like(gaps[:, :1]), np.log(max(1, count * PERPLEXITY / NEIGHBOURS))
    for halving in range(10):  # a binary search, on a scale of powers
        shares = np.exp(-np.minimum(beta * gaps, 40))
        shares /= shares.sum(axis=1, keepdims=True)
        entropy = -np.vecdot(shares, np.log(shares))[:, None]
        beta *= 2.0 ** (np.where(entropy > wanted, 8, -8) / 2**halving)
    affinities = np.zeros_like(distances)
    np.put_along_axis(affinities, nearest, shares, axis=1)
    return (affinities + affinities.T) / (2 * len(affinities))


def _descend(affinities: Floats, points: Floats, steps: int) -> Floats:
    """Gradient descent with momentum. At first the dots push less, which gathers the clusters."""
    velocity, ones = np.zeros_like(points), np.ones_like(points[:, :1])
    closeness, force = np.empty_like(affinities), np.empty_like(affinities)
    for step in range(steps):
        squares = np.vecdot(points, points)[:, None]
        left, right = (
            np.hstack([points, squares, ones]),
            np.hstack([-2 * points, ones, squares + 1]),
        )
        np.reciprocal(np.matmul(left, right.T, out=closeness), out=closeness)  # 1 / (1 + distance²)
        np.fill_diagonal(closeness, 0)
        push = 0.15 if step < steps // 3 else 0.7
        np.multiply(closeness, -push / (closeness @ ones).sum(), out=force)
        force += affinities
        force *= closeness
        velocity = 0.85 * velocity + len(points) * (force @ points - force @ ones * points)
        points = points + velocity
    centred: Floats = points - points.mean(axis=0)
    return centred
