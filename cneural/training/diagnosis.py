"""Whether each layer is in a state to learn and, when a run only guesses, what stopped it."""

from dataclasses import dataclass

import numpy as np

from ..arrays import as_inputs
from ..datasets import Split
from ..kinds import hidden_activations, hidden_kinds
from ..nn.network import Network
from ..runs.prediction import pieces_of
from ..runs.record import Record

PROBE = 128  # of a run's training images, on which its layers are measured
MOSTLY_STUCK = 0.85
VANISHED = 1 / 100  # the first layer's error against the last's
BARELY_MOVED = 0.05  # a layer's change against its starting weights


@dataclass(frozen=True)
class LayerHealth:
    gradient_sizes: list[float]  # for each layer, the mean length of an image's δ
    stuck_shares: list[float]  # for each hidden layer, the share of dead or saturated neurons


@np.errstate(all="ignore")
def measure(network: Network, probe: Split) -> LayerHealth:
    """Dead is never firing; saturated is under a tenth of the full slope nine times in ten.

    A filter counts as one neuron, with all its positions.
    """
    activations, kinds = hidden_activations(network), hidden_kinds(network)
    lengths = np.zeros(len(network.weighted))
    lively = [np.zeros(len(b)) for b in network.biases[:-1]]  # for each neuron, how often
    for piece in pieces_of(network, len(probe)):
        batch = probe.take(piece)
        trace = network.backprop(as_inputs(batch.images), network.targets(batch.labels))
        for i, delta in enumerate(trace.delta):
            lengths[i] += np.linalg.norm(delta.astype(float).reshape(-1, len(batch)), axis=0).sum()
        for counts, activation, kind, z in zip(lively, activations, kinds, trace.z, strict=False):
            is_steep = activation.sigma_prime(z) >= 0.1 * kind.steepest
            counts += is_steep.reshape(len(z), -1).mean(axis=1) * len(batch)
    stuck = [
        float(np.mean(counts <= (0 if kind.has_kink else 0.1 * len(probe))))
        for counts, kind in zip(lively, kinds, strict=True)
    ]
    return LayerHealth((lengths / len(probe)).tolist(), stuck)


def why_it_guesses(run: Record, probe: Split) -> str:
    now, at_first = measure(run.network, probe), measure(run.start.network, probe)
    for i, kind in enumerate(hidden_kinds(run.network)):
        if (share := now.stuck_shares[i]) >= MOSTLY_STUCK:
            state = f"{share:.0%} of layer {i + 1} is {kind.stuck}"
            if at_first.stuck_shares[i] >= MOSTLY_STUCK:
                return f"{state}, as it was from the start. Try other initial weights."
            return f"{state}, though it began alive. The learning rate may be too high."
    first, last = now.gradient_sizes[0], now.gradient_sizes[-1]
    was_vanishing = at_first.gradient_sizes[0] < VANISHED * at_first.gradient_sizes[-1]
    if was_vanishing and first < VANISHED * last:
        gets = f"1/{last / first:,.0f}" if first > 1e-9 * last else "next to none"
        return (
            f"Its gradients vanish: layer 1 gets {gets} of the output's error. Try fewer layers, "
            "or ReLU with He's initial weights."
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
