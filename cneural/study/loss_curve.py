"""The training loss as one weight moves and all the others stay. Its slope is the gradient."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Floats, as_inputs
from ..datasets import Split
from ..nn.network import Network
from ..runs.architecture import count_multiplications, plan_layers
from ..runs.parameters import Parameter, value_of, with_values
from ..runs.run import Run
from ..training.splits import DataSplits
from .gradient_check import GradientCheck

REACH, POINTS = 5, 101  # of a curve: how far it runs to each side of 0, and in what detail
FEW_POINTS = 41  # where each one is slow
MOST_WORK, QUICK_WORK = 10_000_000, 3_000_000  # multiplications, for one point
FEWEST_EXAMPLES, MOST_EXAMPLES = 16, 10_000


@dataclass(frozen=True, eq=False)
class TrainingLoss:
    """The mean over all the training examples or, where that would be slow, over a sample."""

    splits: DataSplits
    work_for_one: int

    @classmethod
    def of(cls, run: Run, splits: DataSplits) -> "TrainingLoss":
        return cls(splits, count_multiplications(plan_layers(run.settings, run.data)))

    @cached_property
    def examples(self) -> Split:
        affordable = min(max(MOST_WORK // self.work_for_one, FEWEST_EXAMPLES), MOST_EXAMPLES)
        return self.splits.spread("training", affordable)

    @property
    def is_quick(self) -> bool:
        """Whether one point takes no more than a few milliseconds."""
        return self.splits.count("training") * self.work_for_one < QUICK_WORK

    @property
    def description(self) -> str:
        used, total = len(self.examples), self.splits.count("training")
        which = f"all {total:,}" if used == total else f"{used:,} of the {total:,}"
        return f"mean over {which} training examples"


@dataclass(frozen=True, eq=False)
class LossCurve:
    network: Network
    parameter: Parameter
    values: Floats  # of the parameter
    losses: Floats

    def serves(self, network: Network, parameter: Parameter) -> bool:
        """Moving a weight moves along its curve, and does not change it."""
        if parameter != self.parameter:
            return False
        moved_back = with_values(network, {parameter: value_of(self.network, parameter)})
        return all(map(np.array_equal, moved_back.arrays, self.network.arrays))


@dataclass(frozen=True)
class Place:
    """Where a parameter stands on its curve."""

    curve: LossCurve
    value: float
    loss: float
    slope: float

    def after_step(self, rate: float) -> float:
        """Its value after one step of gradient descent."""
        return self.value - rate * self.slope


def reach_for(values: Sequence[float]) -> int:
    """How far a curve must run to each side of 0 to pass these values. It grows in large steps."""
    return REACH * (int(max(map(abs, values)) // REACH) + 1)


def place_on_curve(
    network: Network,
    parameter: Parameter,
    training: TrainingLoss,
    earlier: Sequence[float] = (),
    known: LossCurve | None = None,
) -> Place:
    """The curve spans any `earlier` values too. It is `known` itself, if that will serve."""
    examples, value = training.examples, value_of(network, parameter)
    check = GradientCheck(network, as_inputs(examples.images), network.targets(examples.labels))
    reach, count = reach_for([value, *earlier]), len(examples)
    if not (known and known.values[-1] == reach and known.serves(network, parameter)):
        values = np.linspace(-reach, reach, POINTS if training.is_quick else FEW_POINTS)
        losses = np.array([check.loss_at(parameter, each - value) for each in values]) / count
        known = LossCurve(network, parameter, values, losses)
    return Place(known, value, check.loss_at(parameter, 0) / count, check.slope(parameter) / count)
