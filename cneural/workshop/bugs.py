"""Find the bug: networks that each train with one classic slip, and the evidence against them."""

import inspect
from collections.abc import Callable, Generator, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from ..arrays import Floats, as_inputs
from ..datasets import Split, load_data
from ..nn.network import Network
from ..runs.run import Run
from ..study.gradient_check import GradientCheck, Parameter
from ..training.division import divide
from .assembly import AssembledDescent, Assembly, Pieces
from .exercises import load_exercises
from .networks import BOOK
from .ours import Function, sigmoid, sigmoid_prime
from .process import in_child
from .training import STEP_SECONDS, Report, reports

SETTINGS = replace(
    BOOK, hidden=(32, 24), batch_size=16, learning_rate=4, epochs=2, train_images=15_000
)
MADE_BY = "code with a planted bug"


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


class Checked(NamedTuple):
    layer: int
    is_bias: bool
    code: float
    nudge: float

    @property
    def agrees(self) -> bool:
        return abs(self.code - self.nudge) <= 1e-4 * abs(self.nudge)


@dataclass(frozen=True, eq=False, kw_only=True)
class Evidence(Report):
    """All of it comes from the code with the bug, except for `sound` and the nudges."""

    sound: Run  # from the same start, without the bug
    sizes: Floats  # a row for each snapshot: its epoch, and the mean length of each layer's δ
    sound_sizes: Floats
    checks: list[Checked]


def investigate(
    number: int, waiting: Callable[[], object] = tuple
) -> Generator[Evidence, None, None]:
    """The evidence so far, as bug `number` trains. A process of its own leaves the window free."""
    return in_child(_gather, number, seconds=STEP_SECONDS, waiting=waiting)


def _gather(number: int) -> Iterator[Evidence]:
    data, bug = load_data(), BUGS[number]
    probe = divide(data, SETTINGS).spread("training", 128)
    ours = {name: exercise.ours for name, exercise in load_exercises().items()}
    buggy = ours | {bug.piece: bug.function}
    if bug.piece == "sigmoid_prime":  # BP1 uses it too
        buggy["bp1"] = lambda a, y, z: (a - y) * bug.function(z)

    def train(pieces: Pieces) -> Iterator[tuple[Report, Floats]]:
        sizes: list[list[float]] = []
        for report in reports(data, SETTINGS, MADE_BY, partial(AssembledDescent, pieces=pieces)):
            for each in report.snapshots if sizes else [report.run.start]:
                sizes.append([each.epoch, *_error_sizes(pieces, each.network, probe)])
            yield report, np.array(sizes)

    *_, (last, sound_sizes) = train(ours)
    sound = last.run
    checks = _check(buggy, sound.start.network, probe.take(slice(SETTINGS.batch_size)))
    for report, sizes in train(buggy):
        yield Evidence(
            **vars(report), sound=sound, sizes=sizes, sound_sizes=sound_sizes, checks=checks
        )


@np.errstate(all="ignore")
def _error_sizes(pieces: Pieces, network: Network, probe: Split) -> list[float]:
    x, y = as_inputs(probe.images), network.targets(probe.labels)
    deltas = Assembly(pieces, SETTINGS).backprop(network, x, y).delta
    return [float(np.linalg.norm(delta, axis=0).mean()) for delta in deltas]


def _check(pieces: Pieces, network: Network, batch: Split) -> list[Checked]:
    """In each layer, the weight and the bias that matter most to the batch's mean loss."""
    x, y = as_inputs(batch.images).astype(float), network.targets(batch.labels).astype(float)
    theirs = Assembly(pieces, SETTINGS).backprop(network.copy(np.float64), x, y)
    true, nudger, checks = network.backprop(x, y), GradientCheck(network, x, y), []
    for layer in range(len(network.weights)):
        for is_bias, found, guide in (
            (False, theirs.nabla_w, true.nabla_w),
            (True, theirs.nabla_b, true.nabla_b),
        ):
            row, column = divmod(int(abs(guide[layer]).argmax()), guide[layer].shape[1])
            nudge = nudger.compare(Parameter(layer, row, None if is_bias else column)).numeric
            code = float(found[layer][row, column])
            checks.append(Checked(layer, is_bias, code, nudge / len(batch)))
    return checks
