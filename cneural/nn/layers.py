"""The layers of a dense network, each with its forward and backward pass side by side.

The notation is that of Michael Nielsen's "Neural Networks and Deep Learning": an image is a
column, a batch is columns side by side, and weights are shaped outputs x inputs. The error δ of
any array is ∂C/∂(that array): how much the loss C would rise if each of its numbers did.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]  # float32, except where a gradient is being checked


class Layer(Protocol):
    """A layer remembers nothing between calls: `forward` hands out what `backward` will need."""

    def forward(self, a: Floats, rng: Generator | None, /) -> tuple[Floats, Any]:
        """The output, and what to save for the way back. `rng` is None outside training."""

    def backward(self, saved: Any, delta: Floats, /) -> Floats:
        """The error of the layer's input, from the error of its output."""


@dataclass(frozen=True, eq=False)
class Dense:
    """Every neuron weighs every input, and adds its bias."""

    w: Floats  # neurons x inputs
    b: Floats  # neurons x 1

    def forward(self, a: Floats, rng: Generator | None) -> tuple[Floats, Floats]:
        z = self.w.dot(a) + self.b
        return z, a

    def backward(self, a: Floats, delta: Floats) -> Floats:
        error: Floats = self.w.T.dot(delta)  # BP2; the activation then multiplies by σ′(z)
        return error

    def gradients(self, a: Floats, delta: Floats) -> tuple[Floats, Floats]:
        nabla_b = delta.sum(axis=1, keepdims=True)  # BP3
        nabla_w = delta.dot(a.T)  # BP4
        return nabla_w, nabla_b


@dataclass(frozen=True)
class Activation:
    """Each neuron passes its weighted sum z through one function, σ."""

    sigma: Callable[[Floats], Floats]
    sigma_prime: Callable[[Floats], Floats]

    def forward(self, z: Floats, rng: Generator | None) -> tuple[Floats, Floats]:
        a = self.sigma(z)
        return a, z

    def backward(self, z: Floats, delta: Floats) -> Floats:
        return delta * self.sigma_prime(z)  # BP2


@dataclass(frozen=True)
class Dropout:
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
