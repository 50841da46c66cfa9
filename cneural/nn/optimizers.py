"""Rules that turn a gradient into a step. Each changes one array of weights or biases in place.

g is the gradient, averaged over the batch; `rate` is η; t counts the steps, from 1. What a rule
must remember between steps is its state: arrays shaped like w, which start at 0.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from .layer import Floats

MU = 0.9
BETA1, BETA2, EPSILON = 0.9, 0.999, 1e-8


def sgd(w: Floats, g: Floats, rate: float, t: int) -> None:
    """Stochastic gradient descent: a step straight downhill."""
    w -= rate * g


def momentum(w: Floats, g: Floats, rate: float, t: int, v: Floats, mu: float = MU) -> None:
    """Polyak, 1964. Steps that agree add up, and steps that zigzag cancel."""
    v *= mu
    v -= rate * g
    w += v


def adam(w: Floats, g: Floats, rate: float, t: int, m: Floats, v: Floats) -> None:
    """Kingma and Ba, 2015. Each weight's step is measured against its own usual gradient."""
    m *= BETA1
    m += (1 - BETA1) * g  # a fading mean of the gradient
    v *= BETA2
    v += (1 - BETA2) * g**2  # and of its square
    m_hat = m / (1 - BETA1**t)  # both began at 0, so at first they are too small
    v_hat = v / (1 - BETA2**t)
    w -= rate * m_hat / (np.sqrt(v_hat) + EPSILON)


def decay(w: Floats, rate: float, strength: float) -> None:
    """Weight decay: every weight shrinks a little, so only those that the gradient renews last."""
    w *= max(0.0, 1 - rate * strength)


@dataclass(frozen=True)
class Optimizer:
    update: Callable[..., None]
    state: tuple[str, ...]  # names for the arrays that `update` takes last
    usual_rate: float


OPTIMIZERS = {
    "sgd": Optimizer(sgd, (), usual_rate=0.2),
    "momentum": Optimizer(momentum, ("velocity",), usual_rate=0.05),
    "adam": Optimizer(adam, ("mean", "mean_square"), usual_rate=0.002),
}
