"""What one neuron or filter responds to, what feeds it, and what the network does without it."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Indices, Pixels
from ..nn.network import Network
from ..runs.prediction import forward_in_pieces
from .forward_pass import ForwardPass
from .quantities import Cell, Kind, Quantity
from .wiring import receptive_field

MOST_TARGETS = 24  # of links


class Neuron(NamedTuple):
    layer: int  # 0 is the first layer with weights
    position: int


@dataclass(frozen=True, eq=False)
class NeuronProfile:
    top_images: Indices  # the images that excite it most, the strongest first
    patches: Pixels  # what it sees of each: all of it, unless it is a filter
    votes: Floats  # what it adds to each class's weighted sum on those images


def ablate(network: Network, neurons: Collection[Neuron]) -> Network:
    """A copy in which nothing listens to these hidden neurons."""
    weights = network.weights
    for layer in {neuron.layer for neuron in neurons}:
        listening = weights[layer + 1] = weights[layer + 1].copy()
        by_source = listening.reshape(len(listening), len(weights[layer]), -1)
        by_source[:, [n.position for n in neurons if n.layer == layer]] = 0
    return network.with_parameters(weights, network.biases)


def profile_neuron(
    network: Network, neuron: Neuron, images: Pixels, count: int = 8
) -> NeuronProfile:
    layer, position = neuron
    sums = np.concatenate([z[layer][position] for z, _ in forward_in_pieces(network, images)], -1)
    by_place = sums.reshape(-1, len(images))
    top_images = np.argsort(-by_place.max(axis=0), kind="stable")[:count]
    patches = images[top_images]
    if sums.ndim > 1:
        rows, columns = np.unravel_index(by_place[:, top_images].argmax(axis=0), sums.shape[:2])
        first, own = ForwardPass(network, images[0], ()), Quantity(Kind.SUMS, layer + 1)
        fields = (
            receptive_field(first, Cell(own, (position, *place)))[-1].mesh
            for place in zip(rows, columns, strict=True)
        )
        patches = np.stack([image[None][at][0] for image, at in zip(patches, fields, strict=True)])
    if layer == len(network.weights) - 1:
        is_it = np.arange(len(network.biases[-1])) == position
        return NeuronProfile(top_images, patches, np.where(is_it, sums[top_images].mean(), 0))
    with_it, without_it = (
        np.hstack([z[-1] for z, _ in forward_in_pieces(each, images[top_images])])
        for each in (network, ablate(network, [neuron]))
    )
    return NeuronProfile(top_images, patches, (with_it - without_it).mean(axis=1))


class Link(NamedTuple):
    source: int
    target: int
    share: float  # of the largest that is listed with it


def strongest_links(
    image: ForwardPass, layer: int, sources: Indices, targets: Indices, backwards: bool, count: int
) -> list[Link]:
    """Among these neurons of a dense layer and these units before it, what carries most.

    Forwards that is weight times input, into the most active neurons; a map's cells count together.
    Backwards it is the size of weight times error.
    """
    drives = image.values(Quantity(Kind.ERRORS if backwards else Kind.ACTIVATIONS, layer))
    drives = np.nan_to_num(np.abs(drives[targets]))
    chosen = np.argsort(-drives, kind="stable")[:MOST_TARGETS]
    w = image.network.weights[layer - 1][targets[chosen]]
    terms = np.abs(w) if backwards else w * image.values(image.output_of(layer - 1)).ravel()
    terms = terms.reshape(len(chosen), image.units(layer - 1), -1).sum(axis=2)[:, sources]
    if len(chosen) > 1:
        terms = terms * drives[chosen, None]
    sizes = np.abs(terms := np.nan_to_num(terms)).ravel()
    largest = np.flatnonzero(sizes)
    if len(largest) > count:
        largest = np.argpartition(-sizes, count)[:count]
    rows, columns = np.divmod(largest, len(sources))
    shares = terms.flat[largest] / (sizes.max() or 1)
    return list(
        map(Link, sources[columns].tolist(), targets[chosen][rows].tolist(), shares.tolist())
    )
