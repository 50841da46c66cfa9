"""What one neuron responds to, and what the network does without it.

A filter counts as one neuron, whose sum and activation are the largest of its map.
"""

from collections.abc import Collection
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Indices, Pixels
from ..nn.network import Network
from ..runs.prediction import forward_in_pieces


class Neuron(NamedTuple):
    layer: int  # 0 is the first layer with weights
    position: int


@dataclass(frozen=True, eq=False)
class Portrait:
    favourites: Indices  # the images that excite it most, the strongest first
    votes: Floats  # what it adds to each class's weighted sum on those images


def strongest(values: Floats, neurons: int) -> Floats:
    """A row for each neuron and a column for each image, from maps or from their flat form."""
    largest: Floats = values.reshape(neurons, -1, values.shape[-1]).max(axis=1)
    return largest


def ablate(network: Network, neurons: Collection[Neuron]) -> Network:
    """A copy in which nothing listens to these hidden neurons."""
    weights = network.weights
    for layer in {neuron.layer for neuron in neurons}:
        listening = weights[layer + 1] = weights[layer + 1].copy()
        by_source = listening.reshape(len(listening), len(weights[layer]), -1)
        by_source[:, [n.position for n in neurons if n.layer == layer]] = 0
    return network.with_parameters(weights, network.biases)


def portray(network: Network, neuron: Neuron, images: Pixels, count: int = 8) -> Portrait:
    layer, position = neuron
    sums = np.hstack(
        [strongest(z[layer][position], 1)[0] for z, _ in forward_in_pieces(network, images)]
    )
    favourites = np.argsort(-sums, kind="stable")[:count]
    if layer == len(network.weights) - 1:
        is_it = np.arange(len(network.biases[-1])) == position
        return Portrait(favourites, np.where(is_it, sums[favourites].mean(), 0))
    with_it, without_it = (
        np.hstack([z[-1] for z, _ in forward_in_pieces(each, images[favourites])])
        for each in (network, ablate(network, [neuron]))
    )
    return Portrait(favourites, (with_it - without_it).mean(axis=1))


class Link(NamedTuple):
    layer: int  # whose weight it is
    source: int
    target: int
    share: float  # its weight times its input, against the largest of that layer


def strongest_links(network: Network, a: list[Floats], count: int = 10) -> list[Link]:
    """Traced back from the winning output: what adds or takes most, then what feeds those.

    They end at the last filters, since a filter has no one input for a weight.
    """
    links, targets = [], [int(a[-1].argmax())]
    for layer, w in reversed(list(enumerate(network.weights))):
        if w.ndim > 2:
            break
        sources = len(network.weights[layer - 1]) if layer else w.shape[1]
        products = np.nan_to_num(w[targets] * a[layer].ravel())
        terms = products.reshape(len(targets), sources, -1).sum(axis=2)
        sizes = np.abs(terms).ravel()
        largest = np.argsort(-sizes)[:count]
        found = [
            Link(layer, i % sources, targets[i // sources], terms.flat[i] / sizes.max())
            for i in largest[sizes[largest] > 0].tolist()
        ]
        links += found
        targets = list(dict.fromkeys(link.source for link in found))[:5] or [0]
    return links
