"""Find the bug: the classic slips, each as the one line that a network then trains with."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..arrays import Floats
from .ours import Function, sigmoid, sigmoid_prime


def flipped(a: Floats, y: Floats, z: Floats) -> Any:
    return (y - a) * sigmoid_prime(z)


def no_slope(w: Floats, delta: Floats, z: Floats, slope: Function) -> Any:
    return w.T @ delta


def reshaped(w: Floats, delta: Floats, z: Floats, slope: Function) -> Any:
    return w.reshape(len(z), -1) @ delta * slope(z)


def slope_of_a(z: Floats) -> Any:
    return sigmoid_prime(sigmoid(z))


def one_bias(delta: Floats) -> Any:
    return np.full((len(delta), 1), delta.mean())


def not_averaged(delta: Floats, a: Floats) -> Any:
    return delta @ a.T


def uphill(w: Floats, gradient: Floats, rate: float) -> Any:
    return w + rate * gradient


@dataclass(frozen=True)
class Bug:
    name: str
    piece: str
    function: Callable[..., Any]
    tell: str  # how the evidence gives it away

    @property
    def line(self) -> str:
        return inspect.getsource(self.function).splitlines()[-1].strip()


BUGS = (
    Bug(
        "BP2 leaves out σ′(z)",
        "bp2",
        no_slope,
        "The output layer passes the check, so BP1, BP3 and BP4 work. The hidden layers' gradients "
        "are far too large, the more so further back, because each σ′ should have shrunk them.",
    ),
    Bug(
        "The update steps uphill",
        "update",
        uphill,
        "Every gradient passes the check, and yet the loss rises. So the fault lies in what is "
        "done with them.",
    ),
    Bug(
        "BP3 averages over the neurons too",
        "batch_bp3",
        one_bias,
        "The curves hardly show it, since weights can make up for biases. Only the check does: "
        "every weight agrees, and no bias.",
    ),
    Bug(
        "BP2 reshapes w, and does not transpose it",
        "bp2",
        reshaped,
        "The output layer passes the check. The hidden layers' errors begin at a normal size, but "
        "go to the wrong neurons, so their gradients bear no relation to the nudge.",
    ),
    Bug(
        "BP4 sums over the batch, and does not average",
        "batch_bp4",
        not_averaged,
        "Every bias agrees, so δ is right. Every weight's gradient is too large by just the size "
        "of the batch, which acts like a rate that is much too high.",
    ),
    Bug(
        "BP1 has the wrong sign",
        "bp1",
        flipped,
        "Every gradient has the right size and the wrong sign, from the output layer back. So "
        "each step climbs the loss.",
    ),
    Bug(
        "σ′ is given a, not z",
        "sigmoid_prime",
        slope_of_a,
        "Every gradient is a little off, even at the output. σ′ of a number from 0 to 1 is always "
        "0.2 to 0.25, so it no longer tells a saturated neuron from a lively one. It still learns.",
    ),
)
