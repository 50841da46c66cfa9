"""Whether each layer is in a state to learn and, when a run only guesses, what stopped it."""

import math
from collections import defaultdict
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..arrays import as_inputs, as_matrix, per_image
from ..datasets import Split
from ..kinds import nodes_by_layer
from ..kinds.activation import hidden_function
from ..kinds.dropout import without_dropout
from ..nn.activations import Activation
from ..nn.network import Network
from ..runs.prediction import pieces_of
from ..runs.record import Record

PROBE = 128  # of a run's training images, on which its layers are measured
MOSTLY_STUCK = 0.85
VANISHED = 1 / 100  # the first layer's error against the last's
BARELY_MOVED = 0.05  # a layer's change against its starting weights


@dataclass(frozen=True)
class LayerHealth:
    """Each list runs from layer 1 on. Only the first has the output layer too."""

    gradient_sizes: list[float]  # the mean length of an image's δ
    stuck_shares: list[float]  # of its neurons, dead or saturated; NaN if it has no activation
    spreads: list[float]  # the standard deviation of a typical output, from image to image


@np.errstate(all="ignore")
def measure(network: Network, probe: Split) -> LayerHealth:
    """Measure each layer's health, as it is in training but without dropout.

    A neuron is dead if it never fires, and saturated if its slope is under 10% of the maximum for
    90% of the images. A filter counts as one neuron, with all the places that pooling keeps.
    """
    network, function = without_dropout(network), hidden_function(network)
    lengths = np.zeros(len(network.weights))
    lively: dict[int, Any] = defaultdict(float)  # for each neuron, on how many images
    moments: dict[int, Any] = defaultdict(float)  # for each output, its sum and that of squares
    for piece in pieces_of(network, len(probe)):
        batch = probe.take(piece)
        x, y = as_inputs(batch.images), network.targets(batch.labels)
        trace = network.backprop(x, y, np.random.default_rng(0))
        for i, delta in enumerate(trace.delta):
            columns = per_image(delta, len(batch)).astype(float).reshape(-1, len(batch))
            lengths[i] += np.linalg.norm(columns, axis=0).sum()
        for i, nodes in enumerate(nodes_by_layer(network, trace)[1:-1]):
            outputs = per_image(nodes[-1].output, len(batch)).astype(float)
            moments[i] += np.array([outputs.sum(axis=-1), np.square(outputs).sum(axis=-1)])
            for node in nodes:
                if function and isinstance(node.layer, Activation):
                    is_steep = node.layer.sigma_prime(node.input) >= 0.1 * function.steepest
                    lively[i] += as_matrix(is_steep).mean(axis=1) * len(batch)
    fewest = 0 if function and function.has_kink else 0.1 * len(probe)
    stuck = [float(np.mean(lively[i] <= fewest)) if i in lively else math.nan for i in moments]
    means = (each / len(probe) for each in moments.values())
    spreads = [math.sqrt(max(0, np.mean(squares - mean**2))) for mean, squares in means]
    return LayerHealth((lengths / len(probe)).tolist(), stuck, spreads)


def why_it_guesses(run: Record, probe: Split) -> str:
    now, at_first = measure(run.network, probe), measure(run.start.network, probe)
    function = hidden_function(run.network)
    for i, share in enumerate(now.stuck_shares):
        if function and share >= MOSTLY_STUCK:
            state = f"{share:.0%} of layer {i + 1} is {function.stuck}"
            if at_first.stuck_shares[i] >= MOSTLY_STUCK:
                return f"{state}, as it was from the start. Try other initial weights."
            return f"{state}, though it began alive. The learning rate may be too high."
    first, last = now.gradient_sizes[0], now.gradient_sizes[-1]
    was_vanishing = at_first.gradient_sizes[0] < VANISHED * at_first.gradient_sizes[-1]
    if was_vanishing and first < VANISHED * last:
        gets = f"1/{last / first:,.0f}" if first > 1e-9 * last else "next to none"
        return (
            f"Its gradients vanish: layer 1 gets {gets} of the output's error. Try fewer layers, "
            "ReLU with He's initial weights, or batch normalisation."
        )
    pairs = list(zip(run.network.weights, run.start.network.weights, strict=True))
    if all(np.linalg.norm(w - was) <= BARELY_MOVED * np.linalg.norm(was) for w, was in pairs):
        return "Its neurons are alive, but its weights have barely moved. The rate may be too low."
    losses = run.curve["loss"]
    if losses[-1] > 1.2 * losses[0] or last < VANISHED * at_first.gradient_sizes[-1]:
        return "Its steps have overshot and left the outputs stuck. The rate may be too high."
    return (
        "Its gradients reach every layer and its neurons are alive. It may need longer, or the "
        "images may not show their classes."
    )
