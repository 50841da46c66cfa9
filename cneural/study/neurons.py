"""What one neuron or filter responds to, what feeds it, and what the network does without it."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from itertools import count
from math import prod
from typing import Any, NamedTuple, cast

import numpy as np

from ..arrays import Floats, Indices, Pixels, per_image
from ..kinds import kind_of, layer_numbers
from ..kinds.dropout import SwitchedOff
from ..nn.activations import Activation
from ..nn.layer import Layer
from ..nn.network import Network
from ..runs.prediction import trace_in_pieces
from .forward_pass import ForwardPass

MOST_TARGETS = 24  # of links


class Neuron(NamedTuple):
    layer: int  # as on screen, from 1
    position: int


@dataclass(frozen=True, eq=False)
class NeuronProfile:
    top_images: Indices  # the images that excite it most, the strongest first
    patches: Pixels  # what it sees of each: all of it, unless it is a filter
    votes: Floats  # what it adds to each class's weighted sum on those images


def ablate(network: Network, neurons: Collection[Neuron]) -> Network:
    """A copy in which these hidden neurons pass on nothing."""
    if not neurons:
        return network
    drawn = [
        kind_of(each).is_drawn and not kind_of(each).is_idle(each) for each in network.all_layers
    ]
    # Each switch comes after the last thing that its layer does.
    ends = {number: place for place, number in enumerate(layer_numbers(network)) if drawn[place]}
    with np.errstate(all="ignore"):
        nodes = network.trace(np.zeros(prod(network.input_shape), np.float32)).all_nodes
    switches: dict[int, SwitchedOff] = {}
    for layer, position in neurons:
        gain = np.ones(len(nodes[ends[layer]].output), np.float32)
        switches.setdefault(ends[layer], SwitchedOff(0, gain)).gain[position] = 0
    places = count()

    def with_switches(layers: tuple[Layer, ...]) -> tuple[Layer, ...]:
        changed: list[Layer] = []
        for layer in layers:
            inner = with_switches(layer.layers)
            changed.append(replace(cast(Any, layer), layers=inner) if inner else layer)
            if switch := switches.get(next(places)):
                changed.append(switch)
        return tuple(changed)

    return replace(network, layers=with_switches(network.layers))


def profile_neuron(
    network: Network, neuron: Neuron, images: Pixels, most: int = 8
) -> NeuronProfile:
    (layer, position), first = neuron, ForwardPass(network, images[0], ())
    # Its sums, or what they are once normalised or added to. An activation would hide their order.
    shape = first.shape(first.weighted(layer).output)
    stages = [each for each in first.stages_of(layer) if first.shape(each.output) == shape]
    stage = next(each for each in stages[::-1] if not isinstance(each.layer, Activation))
    place = first.trace.all_nodes.index(stage.node)
    pieces = (
        per_image(trace.all_nodes[place].output, trace.outputs.shape[1])[position]
        for trace in trace_in_pieces(network, images)
    )
    by_place = np.concatenate(list(pieces), axis=-1).reshape(-1, len(images))
    top_images = np.argsort(-by_place.max(axis=0), kind="stable")[:most]
    patches = images[top_images]
    if first.is_convolutional(layer):
        cells = map(first.part(stage.output, position).cell, by_place[:, top_images].argmax(axis=0))
        patches = _crops(patches, [first.receptive_field(cell)[-1].ranges[1:] for cell in cells])
    if layer == first.layers:
        is_it = np.arange(network.task.outputs) == position
        return NeuronProfile(
            top_images, patches, np.where(is_it, by_place[0, top_images].mean(), 0)
        )
    with_it, without_it = (
        np.hstack([trace.z[-1] for trace in trace_in_pieces(each, images[top_images])])
        for each in (network, ablate(network, [neuron]))
    )
    return NeuronProfile(top_images, patches, (with_it - without_it).mean(axis=1))


def _crops(images: Pixels, windows: list[tuple[range, ...]]) -> Pixels:
    """All of one size. A window that an image's edge cut short gets black in place of the rest."""
    height, width = (max(map(len, spans)) for spans in zip(*windows, strict=True))
    crops = np.zeros((len(images), height, width, *images.shape[3:]), np.uint8)
    for crop, image, (rows, columns) in zip(crops, images, windows, strict=True):
        top = 0 if rows.start else height - len(rows)
        left = 0 if columns.start else width - len(columns)
        crop[top : top + len(rows), left : left + len(columns)] = image[np.ix_(rows, columns)]
    return crops


class Link(NamedTuple):
    source: int
    target: int
    share: float  # of the largest that is listed with it


def strongest_links(
    image: ForwardPass, layer: int, sources: Indices, targets: Indices, backwards: bool, most: int
) -> list[Link]:
    """Among these neurons of a dense layer and these units before it, what carries most.

    Forwards that is weight times input, into the most active neurons; a map's cells count together.
    Backwards it is the size of weight times error.
    """
    stage = image.weighted(layer)
    drives = image.values(stage.output.error if backwards else stage.units.activity)
    drives = np.nan_to_num(np.abs(drives[targets]))
    chosen = np.argsort(-drives, kind="stable")[:MOST_TARGETS]
    w = image.values(stage.parameters["w"])[targets[chosen]]
    terms = np.abs(w) if backwards else w * image.values(stage.input).ravel()
    terms = terms.reshape(len(chosen), stage.input_units.count, -1).sum(axis=2)[:, sources]
    if len(chosen) > 1:
        terms = terms * drives[chosen, None]
    sizes = np.abs(terms := np.nan_to_num(terms)).ravel()
    largest = np.flatnonzero(sizes)
    if len(largest) > most:
        largest = np.argpartition(-sizes, most)[:most]
    rows, columns = np.divmod(largest, len(sources))
    shares = terms.flat[largest] / (sizes.max() or 1)
    return list(
        map(Link, sources[columns].tolist(), targets[chosen][rows].tolist(), shares.tolist())
    )
