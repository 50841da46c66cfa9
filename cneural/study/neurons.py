"""What one neuron responds to, and what the network does without it."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Indices, Pixels
from ..network import Network
from ..scoring import forward_in_pieces


class Neuron(NamedTuple):
    layer: int  # 0 is the first hidden layer
    position: int


@dataclass(frozen=True, eq=False)
class Portrait:
    favourites: Indices  # the images that excite it most, the strongest first
    votes: Floats  # what it adds to each class's weighted sum on those images


def switch_off(network: Network, neurons: Collection[Neuron]) -> Network:
    """A copy in which nothing listens to these hidden neurons."""
    weights = list(network.weights)
    for layer in {neuron.layer for neuron in neurons}:
        weights[layer + 1] = weights[layer + 1].copy()
        weights[layer + 1][:, [n.position for n in neurons if n.layer == layer]] = 0
    return replace(network, weights=weights)


def portray(network: Network, neuron: Neuron, images: Pixels, count: int = 8) -> Portrait:
    sums = np.hstack(
        [z[neuron.layer][neuron.position] for z, _ in forward_in_pieces(network, images)]
    )
    favourites = np.argsort(-sums, kind="stable")[:count]
    if neuron.layer == len(network.weights) - 1:
        votes = np.where(
            np.arange(network.sizes[-1]) == neuron.position, sums[favourites].mean(), 0
        )
        return Portrait(favourites, votes)
    with_it, without_it = (
        next(forward_in_pieces(each, images[favourites]))[0][-1]
        for each in (network, switch_off(network, [neuron]))
    )
    return Portrait(favourites, (with_it - without_it).mean(axis=1))


class Link(NamedTuple):
    layer: int  # whose weight it is
    source: int
    target: int
    share: float  # its weight times its input, against the largest of that layer


def strongest_links(network: Network, a: list[Floats], count: int = 10) -> list[Link]:
    """Traced back from the winning output: what adds or takes most, then what feeds those."""
    links, targets = [], [int(a[-1].argmax())]
    for layer in reversed(range(len(network.weights))):
        terms = np.nan_to_num(network.weights[layer][targets] * a[layer])
        sizes = np.abs(terms).ravel()
        largest = np.argsort(-sizes)[:count]
        found = [
            Link(
                layer, i % terms.shape[1], targets[i // terms.shape[1]], terms.flat[i] / sizes.max()
            )
            for i in largest[sizes[largest] > 0].tolist()
        ]
        links += found
        targets = list(dict.fromkeys(link.source for link in found))[:5] or [0]
    return links
