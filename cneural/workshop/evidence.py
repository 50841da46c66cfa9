"""Training a network with a planted bug, and gathering the evidence against it."""

from collections.abc import Callable, Generator, Iterator
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, as_inputs
from ..datasets import Split, load_data
from ..nn.network import Network
from ..runs.run import Run
from ..study.gradient_check import GradientCheck, Parameter
from ..training.splits import divide
from .assembly import AssembledDescent, Assembly, Pieces
from .bugs import BUGS, Bug
from .exercises import load_exercises
from .networks import BOOK
from .process import in_child
from .training import STEP_SECONDS, Report, reports

SETTINGS = BOOK.changing(
    hidden=(32, 24), batch_size=16, learning_rate=4, epochs=2, train_images=15_000
)
MADE_BY = "code with a planted bug"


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


def pieces_with(bug: Bug | None) -> Pieces:
    pieces = {name: exercise.ours for name, exercise in load_exercises().items()}
    if bug:
        pieces[bug.piece] = bug.function
        if bug.piece == "sigmoid_prime":  # BP1 uses it too
            pieces["bp1"] = lambda a, y, z: (a - y) * bug.function(z)
    return pieces


def _gather(number: int) -> Iterator[Evidence]:
    data, bug = load_data(), BUGS[number]
    probe = divide(data, SETTINGS).spread("training", 128)
    ours, buggy = pieces_with(None), pieces_with(bug)

    def train(pieces: Pieces) -> Iterator[tuple[Report, Floats]]:
        sizes: list[list[float]] = []
        for report in reports(data, SETTINGS, MADE_BY, partial(AssembledDescent, pieces=pieces)):
            for each in report.snapshots if sizes else [report.run.start]:
                sizes.append([each.epoch, *_error_sizes(pieces, each.network, probe)])
            yield report, np.array(sizes)

    *_, (last, sound_sizes) = train(ours)
    sound = last.run
    checks = gradient_check(buggy, sound.start.network, probe.take(slice(SETTINGS.batch_size)))
    for report, sizes in train(buggy):
        yield Evidence(
            **vars(report), sound=sound, sizes=sizes, sound_sizes=sound_sizes, checks=checks
        )


@np.errstate(all="ignore")
def _error_sizes(pieces: Pieces, network: Network, probe: Split) -> list[float]:
    x, y = as_inputs(probe.images), network.targets(probe.labels)
    deltas = Assembly(pieces, SETTINGS).backprop(network, x, y).delta
    return [float(np.linalg.norm(delta, axis=0).mean()) for delta in deltas]


def gradient_check(pieces: Pieces, network: Network, batch: Split) -> list[Checked]:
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
            nudge = nudger.compare(
                Parameter(layer + 1, "b" if is_bias else "w", row, column)
            ).numeric
            code = float(found[layer][row, column])
            checks.append(Checked(layer, is_bias, code, nudge / len(batch)))
    return checks
