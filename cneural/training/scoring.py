"""How well a network does on labelled images."""

import numpy as np

from ..arrays import Floats, Indices, as_inputs
from ..datasets import Split
from ..nn.network import Network
from ..runs.prediction import pieces_of
from ..runs.snapshot import Score
from .threads import WorkerPool


@np.errstate(all="ignore")
def score_outputs(network: Network, z: Floats, y: Floats) -> Score:
    """The score of the output layer's weighted sums z, where the targets are y."""
    summed_loss = float(network.loss.value(z, y).sum(dtype=np.float64))
    return Score(z.shape[1], network.task.count_correct(z, y), summed_loss)


def examine(
    network: Network, split: Split, workers: WorkerPool | None = None
) -> tuple[Score, Indices]:
    """The score, and the class that the network answered for each image."""

    @np.errstate(all="ignore")
    def examine_piece(piece: slice) -> tuple[Score, Indices]:
        trace = network.trace(as_inputs(split.images[piece]))
        z, y = trace.nodes[-1].output, network.targets(split.labels[piece])
        # Several outputs may all be rounded to 0 or 1, but their sums still have an order.
        votes = z if len(z) > 1 else network.task.votes(trace.outputs)
        return score_outputs(network, z, y), votes.argmax(axis=0)

    pieces = pieces_of(network, len(split))
    results = workers.map(examine_piece, pieces) if workers else list(map(examine_piece, pieces))
    scores, answers = zip(*results, strict=True)
    return sum(scores, Score()), np.concatenate(answers)


def score(network: Network, split: Split, workers: WorkerPool | None = None) -> Score:
    return examine(network, split, workers)[0]
