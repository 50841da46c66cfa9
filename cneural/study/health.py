"""What the Health view shows of one snapshot."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats
from ..datasets import Split
from ..nn.network import Network
from ..training.diagnosis import LayerHealth, measure

HISTOGRAM_SAMPLE = 20_000


@dataclass(frozen=True, eq=False)
class Health:
    layers: LayerHealth
    histograms: list[tuple[Floats, Floats]]  # for each layer: weight, and share of the tallest bin


@np.errstate(all="ignore")
def check_health(network: Network, probe: Split) -> Health:
    return Health(measure(network, probe), [_histogram(w) for w in network.weights])


def _histogram(weights: Floats) -> tuple[Floats, Floats]:
    sample = weights[:: max(1, weights.size // HISTOGRAM_SAMPLE)]
    reach = float(np.percentile(np.abs(sample), 99.7)) * 1.1 or 0.01
    counts, edges = np.histogram(sample, bins=41, range=(-reach, reach))
    return (edges[:-1] + edges[1:]) / 2, counts / counts.max()
