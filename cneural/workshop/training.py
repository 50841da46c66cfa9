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


def furthest_network(outcomes: dict[str, Outcome]) -> str:
    """That of the last part in which the learner has written anything."""
    names, part, furthest = iter(NETWORKS), "", next(iter(NETWORKS))
    for name, exercise in load_exercises().items():
        part = next(names) if exercise.part else part
        if outcomes[name].status in ("right", "wrong"):
            furthest = part
    return furthest


def what_will_train(settings: Settings, outcomes: dict[str, Outcome]) -> str:
    """Whose pieces they are, and anything else that would explain a poor score."""
    used = {n: each.status for n, each in outcomes.items() if n in pieces_for(settings).values()}
    unwritten, wrong = ([n for n in used if used[n] == s] for s in ("unwritten", "wrong"))
    if not used or "unchecked" in used.values():
        told = "Ours stand in for unwritten pieces."
    elif len(unwritten) == len(used):
        told = "You have written none of this network's pieces yet, so all are ours."
    elif unwritten:
        told = f"Ours stand in for {', '.join(unwritten)}."
    else:
        told = "Every piece is yours."
    if wrong:
        told += f" Not yet right, but used as written: {', '.join(wrong)}."
    if settings.train_images:
        told += f" Loops are slow, so it gets only {settings.train_images:,} images to learn from."
    return told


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
    program = Program(source)
    for name, exercise in load_exercises().items():
        if not program.has_written(name):
            program.replace(name, exercise.ours)
    pieces = {name: program.get(name) for name in pieces_for(settings).values()}
    descent = partial(AssembledDescent, pieces=pieces, guard=partial(program.running, "Training"))
    yield from reports(data or load_data(), settings, "your code", descent)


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
