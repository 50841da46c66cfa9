"""Training on MNIST with a learner's pieces. Ours stand in for those that are not written."""

from collections.abc import Callable, Generator, Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from time import perf_counter

from ..datasets import Dataset, load_data
from ..runs.run import Run
from ..runs.settings import Settings
from ..runs.snapshot import Snapshot
from ..training.starting import new_run
from ..training.trainer import Trainer
from .assembly import AssembledDescent, pieces_for
from .checking import Outcome
from .exercises import load_exercises
from .networks import NETWORKS
from .process import in_child
from .program import Program
from .source import Source

REPORT_EVERY = 0.1  # seconds
STEP_SECONDS = 10.0  # loops in plain Python are slow, but not wrong


@dataclass(frozen=True, eq=False)
class Report:
    run: Run
    snapshots: list[Snapshot]  # passed since the last report
    standing_in: tuple[str, ...] = ()  # the pieces in use that are ours


def furthest_network(outcomes: dict[str, Outcome]) -> str:
    """That of the last part in which the learner has written anything."""
    names, part, furthest = iter(NETWORKS), "", next(iter(NETWORKS))
    for name, exercise in load_exercises().items():
        part = next(names) if exercise.part else part
        if outcomes[name].status in ("right", "wrong"):
            furthest = part
    return furthest


def whose_pieces(settings: Settings, standing_in: tuple[str, ...]) -> str:
    if not standing_in:
        return "Every piece is yours."
    if set(standing_in) == set(pieces_for(settings).values()):
        return "You have written none of this network's pieces yet, so all are ours."
    return f"Ours stand in for {', '.join(standing_in)}."


def train_with(
    source: Source, settings: Settings, waiting: Callable[[], object] = tuple
) -> Generator[Report, None, None]:
    """The run so far, several times a second. It starts where any run with these settings does."""
    return in_child(
        train_theirs, source, settings, source=source, seconds=STEP_SECONDS, waiting=waiting
    )


def train_theirs(
    source: Source, settings: Settings, data: Dataset | None = None
) -> Iterator[Report]:
    program, data, unwritten = Program(source), data or load_data(), []
    for name, exercise in load_exercises().items():
        if not program.has_written(name):
            program.replace(name, exercise.ours)
            unwritten += [name] if name in pieces_for(settings).values() else []
    pieces = {name: program.get(name) for name in pieces_for(settings).values()}
    descent = partial(AssembledDescent, pieces=pieces, guard=partial(program.running, "Training"))
    for report in reports(data, settings, "your code", descent):
        yield replace(report, standing_in=tuple(unwritten))


def reports(
    data: Dataset, settings: Settings, made_by: str, descent: Callable[..., AssembledDescent]
) -> Iterator[Report]:
    snapshots: list[Snapshot] = []
    start = replace(new_run(made_by, data, settings), made_by=made_by)
    with closing(Trainer(data, start, snapshots.append, descent)) as trainer:
        while True:
            yield Report(trainer.run(), snapshots.copy())
            if trainer.stopped:
                return
            snapshots.clear()
            trainer.advance(partial(_is_before, perf_counter() + REPORT_EVERY))


def _is_before(deadline: float) -> bool:
    return perf_counter() < deadline
