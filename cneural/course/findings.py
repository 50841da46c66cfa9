"""What a step finds in its runs, and running a whole lesson without the window."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass

from ..datasets import Dataset
from ..runs.run import Run
from ..training.splits import DataSplits, splits_of
from ..training.trainer import Trainer
from .claims import filled
from .lesson import Lesson, Step
from .measures import Unavailable


@dataclass(frozen=True)
class Findings:
    text: str
    result: str  # empty unless the runs bear it out
    verdicts: list[tuple[str, bool]]  # each claim with its evidence, and whether it holds
    is_complete: bool  # or some run has yet to get far enough

    @property
    def failures(self) -> list[str]:
        return [evidence for evidence, holds in self.verdicts if not holds]


def find(step: Step, runs: Mapping[str, Run], divisions: Mapping[str, DataSplits]) -> Findings:
    """As much as the runs can tell so far."""
    numbers, verdicts = {}, []
    ready = {each.text: each for each in step.references if each.is_ready(runs[each.run])}
    for each in ready.values():
        try:
            numbers[each.text] = each.take(runs[each.run], divisions[each.run], step.image)
        except Unavailable as error:
            verdicts.append((str(error), False))
    for claim in step.comparisons:
        if all(each.text in numbers for each in claim.references):
            verdicts.append((claim.evidence(numbers), claim.holds(numbers)))
    is_complete = all(each.text in ready for each in step.references)
    is_borne_out = is_complete and all(holds for _, holds in verdicts)
    result = filled(step.result, numbers) if is_borne_out else ""
    return Findings(filled(step.text, numbers), result, verdicts, is_complete)


def rehearse(
    lesson: Lesson, data: Mapping[str, Dataset], seed: int, watch: Callable[[Run], None]
) -> Iterator[Findings]:
    """Step by step. A run trains only as far as the lesson speaks of it."""
    runs = {key: plan.begin(data[key], seed) for key, plan in lesson.plans.items()}
    divisions = {key: splits_of(run, data[key]) for key, run in runs.items()}
    for step in lesson.steps:
        for each in step.references:
            if not each.is_ready(runs[each.run]):
                runs[each.run] = _trained(runs[each.run], data[each.run], each.epoch, watch)
        yield find(step, runs, divisions)


def _trained(run: Run, data: Dataset, epochs: int | None, watch: Callable[[Run], None]) -> Run:
    with closing(Trainer(data, run)) as trainer:
        while not (trainer.stopped or (epochs and trainer.seen >= epochs * trainer.epoch_size)):
            trainer.advance(lambda: trainer.seen % trainer.epoch_size > 0)  # to the epoch's end
            watch(trainer.run())
        return trainer.run()
