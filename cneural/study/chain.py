"""The chain rule without symbols: a nudge to one weight, multiplied link by link to the loss.

The change goes along one trunk until it reaches several neurons at once. Each of those begins a
branch, and the loss changes by the sum of what the branches bring.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..arrays import Floats
from ..explain.quantities import Cell
from ..nn.dense import Dense
from ..nn.losses import CrossEntropy
from ..runs.parameters import Parameter, with_values
from .forward_pass import Stage
from .worked_example import WorkedExample

NUDGE = 0.1
DIGITS = 3
MOST_BRANCHES = 4  # of more, the three largest are followed, and the rest are given as one
ROUNDING = 1e-9  # a factor below this cannot be told from 0


class Link(NamedTuple):
    factor: float  # by which it multiplies the change
    reason: str  # what that number is
    reaches: str
    change: float  # in what it reaches
    cells: tuple[Cell, ...] = ()  # through which it passes


@dataclass(frozen=True)
class Chain:
    """Each change is worked out from the rounded numbers before it, to check on a calculator."""

    trunk: list[Link]  # the first is the nudge itself
    branches: list[list[Link]]  # none if the trunk reaches the loss
    others: int  # branches that are not followed
    from_others: float
    measured: float  # the change in the loss when the weight is really nudged

    @property
    def total(self) -> float:
        """The change in the loss, as the links predict it."""
        ends = (links[-1].change for links in self.branches or [self.trunk])
        return rounded(sum(ends) + self.from_others)


def rounded(value: float) -> float:
    return float(f"{value:.{DIGITS}g}")


@np.errstate(all="ignore")
def chain_of(example: WorkedExample, parameter: Parameter) -> Chain:
    stage, cell = example.holder_of(parameter), example.cell_of(parameter)
    network = with_values(example.network, {parameter: example.value(cell) + NUDGE})
    nudged = network.trace(example.x)
    measured = rounded(network.loss.value(nudged.z[-1], example.y)[0] - example.loss)
    trunk = [Link(1, "", f"this {cell.quantity.role.noun}", NUDGE, (cell,))]

    # A layer's output is linear in each of its parameters, so the nudge shows the factors exactly.
    moved = nudged.all_nodes[example.trace.all_nodes.index(stage.node)].output
    factors = stage.shaped(moved - stage.node.output) / NUDGE
    reason = "its input" if parameter.name in ("w", "gamma") else "just added"
    stages = _onward_from(stage, example.stages)
    if factors.ndim > 1:  # it is shared by many places, so the change fans out at once
        reached = np.flatnonzero(abs(factors) > ROUNDING).tolist() or [0]
        return _fanned_out(example, trunk, stages, factors, reached, reason, measured)

    at = (parameter.row,)
    links, stages = _through_neuron(example, stages, at, _link(trunk[-1], factors[at], reason))
    trunk += links
    if len(stages) > 1 and isinstance(dense := stages[1].layer, Dense):
        weights, reached = dense.w[:, parameter.row], list(range(len(dense.w)))
        return _fanned_out(example, trunk, stages[1:], weights, reached, "weight", measured)
    return Chain(trunk + _to_loss(example, stages[0], at, trunk[-1]), [], 0, 0, measured)


def _fanned_out(
    example: WorkedExample,
    trunk: list[Link],
    stages: Sequence[Stage],
    factors: Floats,
    reached: list[int],
    reason: str,
    measured: float,
) -> Chain:
    """The change at the trunk's end reaches these cells of the first stage, each by its factor."""
    shares = trunk[-1].change * (factors * example.values(stages[0].output.error)).ravel()
    by_size = sorted(reached, key=lambda number: -abs(shares[number]))
    count = MOST_BRANCHES - (len(reached) > MOST_BRANCHES)
    branches = []
    for number in sorted(by_size[:count]):
        at = tuple(map(int, np.unravel_index(number, factors.shape)))
        first = _link(trunk[-1], factors[at], reason)
        if len(trunk) > 1:  # it comes from a neuron, along one of the stage's weights
            source = trunk[-1].cells[-1].at
            first = first._replace(cells=(stages[0].parameters["w"].at(*at, *source),))
        links, later = _through_neuron(example, stages, at, first)
        branches.append(links + _to_loss(example, later[0], at, links[-1]))
    if len(branches) == 1:
        trunk = trunk + branches.pop()
    others = by_size[count:]
    return Chain(trunk, branches, len(others), rounded(shares[others].sum()), measured)


def _through_neuron(
    example: WorkedExample, stages: Sequence[Stage], at: tuple[int, ...], first: Link
) -> tuple[list[Link], Sequence[Stage]]:
    """Into a cell of the first stage, and on through those that only multiply it by a number.

    Gives the links, and the stages from the last one reached.
    """
    links = [_arriving(example, first, stages[0].output.at(*at))]
    while len(stages) > 1 and (factor := stages[1].factor):
        stages = stages[1:]
        link = _link(links[-1], example.value(factor.at(*at)), factor.role.noun)
        links.append(_arriving(example, link, stages[0].output.at(*at)))
    return links, stages


def _to_loss(example: WorkedExample, stage: Stage, at: tuple[int, ...], last: Link) -> list[Link]:
    """Backprop's error for a cell is the product of all the links that are left, over all ways."""
    error = example.value(stage.output.error.at(*at))
    if stage is example.stages[-1] and (way := _only_output(example, at[0])):
        output, slope = way
        link = _arriving(example, _link(last, slope, "slope"), example.outputs.at(output))
        return [link, _link(link, error / slope, "slope", "loss")]
    return [_link(last, error, "the rest", "loss")]


def _only_output(example: WorkedExample, neuron: int) -> tuple[int, float] | None:
    """The one output through which an output neuron's sum moves the loss, and its slope."""
    z, loss, output = example.trace.z[-1], example.network.loss, neuron
    if isinstance(loss, CrossEntropy):  # softmax moves them all, but the loss reads the right one
        if np.count_nonzero(example.y) > 1:
            return None
        output = int(example.y.argmax())
    step = 1e-4 * (np.arange(len(z)) == neuron)[:, None]
    slope = float((loss.output(z + step) - loss.output(z - step))[output, 0]) / 2e-4
    return (output, slope) if abs(slope) > 100 * ROUNDING else None


def _link(before: Link, factor: float, reason: str, reaches: str = "") -> Link:
    factor = rounded(factor)
    return Link(factor, reason, reaches, rounded(before.change * factor))


def _arriving(example: WorkedExample, link: Link, cell: Cell) -> Link:
    noun = "output" if cell.quantity == example.outputs else cell.quantity.role.noun
    names = example.axes(cell.quantity)[0].names
    which = names[cell.at[0]] if names else f"#{','.join(map(str, cell.at))}"
    reaches = f"{noun} {which}"
    if len(names) == 1:
        reaches = noun if noun == "output" else f"output's {noun}"
    return link._replace(reaches=reaches, cells=(*link.cells, cell))


def _onward_from(stage: Stage, stages: Sequence[Stage]) -> Sequence[Stage]:
    """The stage and those that follow it, as far as the end of its block if it is in one."""
    if stage not in stages:
        stages = next(each.inner for each in stages if stage in each.inner)
    return stages[stages.index(stage) :]
