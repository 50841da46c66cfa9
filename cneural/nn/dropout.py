"""Dropout, which makes it harder to learn the training images by heart."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from .layer import Floats, Layer


@dataclass(frozen=True)
class Dropout(Layer):
    """In training, silences a random share of the neurons, so that none can be relied on.

    The rest are made louder to match. Outside training the layer can then do nothing at all.
    """

    share: float

    def forward(self, a: Floats, rng: Generator | None) -> tuple[Floats, Floats]:
        gain = np.ones_like(a)
        if rng is not None:
            is_heard = rng.random(a.shape, np.float32) >= self.share
            gain = gain * is_heard / (1 - self.share)
        return a * gain, gain

    def backward(self, gain: Floats, delta: Floats) -> Floats:
        return delta * gain  # a silenced neuron had no part in the loss
