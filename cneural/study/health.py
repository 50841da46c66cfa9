"""Whether each layer is in a state to learn."""

from dataclasses import dataclass

import numpy as np

from ..activations import relu
from ..arrays import Floats
from ..datasets import Split
from ..network import Network, as_inputs, as_targets

HISTOGRAM_SAMPLE = 20_000


@dataclass(frozen=True, eq=False)
class Health:
    gradient_sizes: list[float]  # for each layer, the mean length of an image's δ
    stuck_shares: list[float]  # for each hidden layer, the share of dead or saturated neurons
    histograms: list[tuple[Floats, Floats]]  # for each layer: weight, and share of the tallest bin


@np.errstate(all="ignore")
def check_health(network: Network, probe: Split) -> Health:
    trace = network.backprop(as_inputs(probe.images), as_targets(probe.labels, network.sizes[-1]))
    return Health(
        [float(np.linalg.norm(delta.astype(float), axis=0).mean()) for delta in trace.delta],
        [_stuck_share(network, a) for a in trace.a[1:-1]],
        [_histogram(w) for w in network.weights],
    )


def _stuck_share(network: Network, a: Floats) -> float:
    """Dead is never firing; saturated is under a tenth of the full slope on nine images in ten."""
    activation = network.activation
    flat_share = (activation.prime(a) < 0.1 * activation.steepest).mean(axis=1)
    return float(np.mean(flat_share >= (1 if activation.function is relu else 0.9)))


def _histogram(weights: Floats) -> tuple[Floats, Floats]:
    sample = weights[:: max(1, weights.size // HISTOGRAM_SAMPLE)]
    reach = float(np.percentile(np.abs(sample), 99.7)) * 1.1 or 0.01
    counts, edges = np.histogram(sample, bins=41, range=(-reach, reach))
    return (edges[:-1] + edges[1:]) / 2, counts / counts.max()
