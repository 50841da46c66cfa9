"""What a step finds in its runs, and rehearsing a lesson without the window."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass, replace

import numpy as np

from ..datasets import Dataset
from ..datasets.points import with_points
from ..errors import CNeuralError
from ..handwriting.finding import find_on_pad
from ..runs.parameters import Parameter, value_of
from ..runs.run import Run
from ..training.painting import repainted
from ..training.splits import DataSplits, splits_of
from ..training.trainer import Trainer
from .claims import Numbers, filled
from .lesson import Lesson, Step
from .measures import Drawing, Reference, Unavailable
from .plan import Plan, with_weights

SEEDS = 5  # on which each goal is tried
Watch = Callable[[Run], None]
Verdict = tuple[str, bool]  # a claim with its evidence, and whether it holds


@dataclass(frozen=True)
class Findings:
    step: Step
    numbers: Numbers
    verdicts: list[Verdict]
    is_complete: bool  # or some run has yet to get far enough

    @property
    def failures(self) -> list[str]:
        return [evidence for evidence, holds in self.verdicts if not holds]

    @property
    def text(self) -> str:
        return filled(self.step.text, self.numbers)

    @property
    def result(self) -> str:
        """Empty unless the runs bear it out."""
        is_borne_out = self.is_complete and not self.failures
        return filled(self.step.result, self.numbers) if is_borne_out else ""


@dataclass(frozen=True)
class Attempt:
    """The learner's run, measured against a goal."""

    numbers: Numbers  # its own, and those of the lesson's runs
    is_met: bool


def find(step: Step, runs: Mapping[str, Run], splits: Mapping[str, DataSplits]) -> Findings:
    """As much as the lesson's runs can tell so far."""
    numbers, verdicts = {}, []
    ready = {each.text: each for each in step.references if each.is_ready(runs[each.run])}
    for each in ready.values():
        try:
            numbers[each.text] = each.take(runs[each.run], splits[each.run], step.image)
        except Unavailable as error:
            verdicts.append((str(error), False))
    for claim in step.comparisons:
        if all(each.text in numbers for each in claim.references):
            verdicts.append((claim.evidence(numbers), claim.holds(numbers)))
    return Findings(step, numbers, verdicts, all(each.text in ready for each in step.references))


def attempt(
    findings: Findings, run: Run, splits: DataSplits, drawing: Drawing | None = None
) -> Attempt:
    """Judge the step's goal on `run` as it stands, finished or not."""
    step = findings.step

    def measured(references: Iterable[Reference]) -> Iterable[tuple[str, float]]:
        for each in references:
            try:
                yield each.text, each.take(run, splits, step.image, drawing)
            except Unavailable:
                continue  # a condition that needs this number does not hold yet

    numbers = {**findings.numbers, **dict(measured(set(step.own_references)))}
    return Attempt(numbers, all(claim.holds(numbers) for claim in step.conditions))


def rehearse(
    lesson: Lesson, data: Mapping[str, Dataset], seed: int, watch: Watch
) -> Iterator[Findings]:
    """Step by step. A goal's result quotes its solution on the first seed."""
    count = SEEDS if any(step.goal for step in lesson.steps) else 1
    rehearsals = [Rehearsal(lesson, data, seed + offset, watch) for offset in range(count)]
    rehearsals[0].check_scenes()
    for step in lesson.steps:
        findings = rehearsals[0].find(step)
        if step.goal:
            before, after = zip(*(each.try_goal(step) for each in rehearsals), strict=True)
            verdicts = [
                _on_every_seed("the goal fails at the start", step, before, False, seed),
                _on_every_seed("the solution meets the goal", step, after, True, seed),
            ]
            findings = replace(
                findings, numbers=after[0].numbers, verdicts=findings.verdicts + verdicts
            )
        yield findings


class Rehearsal:
    """A lesson's runs on one seed. Each trains only as far as the lesson speaks of it."""

    def __init__(self, lesson: Lesson, data: Mapping[str, Dataset], seed: int, watch: Watch):
        self._lesson, self._data, self._seed, self._watch = lesson, data, seed, watch
        self._untrained = {key: plan.begin(data[key], seed) for key, plan in lesson.plans.items()}
        self._runs = dict(self._untrained)
        self._splits = {key: splits_of(run, data[key]) for key, run in self._runs.items()}

    def check_scenes(self) -> None:
        """Refuse an image, a neuron or a parameter that a step's selected run does not have."""
        for number, step in enumerate(self._lesson.steps, start=1):
            if not step.runs:
                continue
            run, place = self._runs[step.runs[-1]], f"In step {number}, there is no"
            if step.image >= (images := run.start.epoch_size):
                raise CNeuralError(f"{place} image {step.image}; they are 0 to {images - 1}.")
            try:
                if step.parameter:
                    value_of(run.network, Parameter(*step.parameter))
            except CNeuralError:
                raise CNeuralError(f"{place} parameter {step.parameter}.") from None
            sizes = [len(biases) for biases in run.network.biases]
            layer, neuron = step.neuron or (1, 0)
            if layer > len(sizes) or neuron >= sizes[layer - 1]:
                raise CNeuralError(
                    f"{place} neuron {neuron} in layer {layer}; the layers have "
                    f"{', '.join(map(str, sizes))} neurons, which count from 0."
                )

    def find(self, step: Step) -> Findings:
        for each in step.references:
            if not each.is_ready(self._runs[each.run]):
                self._train(each.run, each.epoch)
        return find(step, self._runs, self._splits)

    def try_goal(self, step: Step) -> tuple[Attempt, Attempt]:
        """The attempts of a learner who does nothing, and of one who follows the solution."""
        assert step.runs
        findings, key = self.find(step), step.runs[-1]
        run = self._untrained[key] if step.train is False else self._train(key)
        plan, data = self._lesson.plans[key], self._data[key]
        solved, data, drawing = solve(step, plan, run, data, self._seed, self._watch)
        return (
            attempt(findings, run, self._splits[key]),
            attempt(findings, solved, splits_of(solved, data), drawing),
        )

    def _train(self, key: str, epochs: int | None = None) -> Run:
        self._runs[key] = trained(self._runs[key], self._data[key], self._watch, epochs=epochs)
        return self._runs[key]


def solve(
    step: Step, plan: Plan, run: Run, data: Dataset, seed: int, watch: Watch
) -> tuple[Run, Dataset, Drawing | None]:
    """What a learner has who begins with `run` and follows the step's solution."""
    assert step.solution
    solution, drawing = step.solution, None
    steps = None if isinstance(solution.train, bool) else solution.train
    if solution.settings or steps is not None:
        run = plan.changing(solution.settings).begin(data, seed)
    run = with_weights(run, solution.weights)
    if solution.points:
        data = _painted(data, solution.points)
        run = repainted(run, data)
    if solution.train:
        run = trained(run, data, watch, steps=steps)
    if solution.strokes and (rows := find_on_pad(solution.strokes, run.preparation, False)):
        drawing = Drawing(rows[0][0].image, solution.label)
    return run, data, drawing


def trained(
    run: Run, data: Dataset, watch: Watch, epochs: int | None = None, steps: int | None = None
) -> Run:
    """The run at its end, or after so many epochs or steps in all."""
    if run.latest.finished or run.diverged:
        return run
    with closing(Trainer(data, run)) as trainer:
        while not trainer.stopped:
            trainer.advance(lambda: not steps and trainer.seen % trainer.epoch_size > 0)
            watch(run := trainer.run())
            if (epochs and run.latest.epoch >= epochs) or run.latest.steps == steps:
                break
        return run


def _painted(data: Dataset, points: tuple[tuple[float, ...], ...]) -> Dataset:
    classes = range(len(data.class_names))
    fits = data.info.space and all(len(point) == data.info.width + 1 for point in points)
    if not fits or (classes and any(point[-1] not in classes for point in points)):
        raise CNeuralError(
            "A solution paints only on data of points, each as its inputs and then its answer."
        )
    table = np.array(points)
    return with_points(data, table[:, :-1], table[:, -1])


def _on_every_seed(
    claim: str, step: Step, attempts: tuple[Attempt, ...], should_meet: bool, first_seed: int
) -> Verdict:
    """Its evidence is from the first seed on which it is untrue, or else from the first."""
    untrue = [index for index, each in enumerate(attempts) if each.is_met != should_meet]
    index = untrue[0] if untrue else 0
    evidence = "; ".join(each.evidence(attempts[index].numbers) for each in step.conditions)
    seeds = f"on {len(attempts) - len(untrue)} of {len(attempts)} seeds"
    return f"{claim} {seeds} (seed {first_seed + index}: {evidence})", not untrue
