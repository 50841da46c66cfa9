"""How well a network does on labelled images."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from .arrays import Floats, Pixels
from .datasets import Split
from .losses import Loss
from .network import Network, as_inputs, as_targets

PIECE = 500  # images at a time: enough for fast products, few enough to need little memory


@dataclass(frozen=True)
class Score:
    images: int = 0
    correct: int = 0
    summed_loss: float = 0.0

    @property
    def loss(self) -> float:
        """The mean for one image."""
        return self.summed_loss / self.images

    @property
    def accuracy(self) -> float:
        return self.correct / self.images

    def __add__(self, other: "Score") -> "Score":
        return Score(
            self.images + other.images,
            self.correct + other.correct,
            self.summed_loss + other.summed_loss,
        )


@np.errstate(all="ignore")  # a sigmoid's exp may overflow, and the result is still right
def score_outputs(loss: Loss, z: Floats, y: Floats) -> Score:
    """The score of the output layer's weighted sums z, where the right answers are y."""
    correct = np.count_nonzero(y[z.argmax(axis=0), np.arange(y.shape[1])])
    return Score(z.shape[1], int(correct), float(loss.value(z, y).sum(dtype=np.float64)))


def forward_in_pieces(
    network: Network, images: Pixels
) -> Iterator[tuple[list[Floats], list[Floats]]]:
    for start in range(0, len(images), PIECE):
        with np.errstate(all="ignore"):
            z, a = network.forward(as_inputs(images[start : start + PIECE]))
        yield z, a


def outputs(network: Network, images: Pixels) -> Floats:
    """The output layer's activations, a row for each image."""
    return np.concatenate([a[-1].T for _, a in forward_in_pieces(network, images)])


def score(network: Network, split: Split) -> Score:
    total = Score()
    for z, _ in forward_in_pieces(network, split.images):
        labels = split.labels[total.images : total.images + PIECE]
        total += score_outputs(network.loss, z[-1], as_targets(labels, network.sizes[-1]))
    return total
