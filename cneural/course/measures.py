"""The numbers that a lesson may quote or make claims about, each taken from a run."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import as_matrix
from ..datasets import Split
from ..errors import CNeuralError
from ..nn.network import Network
from ..runs.architecture import count_parameters, plan_layers
from ..runs.run import Run
from ..runs.snapshot import Score
from ..study.fooling import fool
from ..study.worked_example import WorkedExample
from ..training.diagnosis import PROBE, measure
from ..training.scoring import score
from ..training.splits import DataSplits

PATTERN = (
    r"(?P<run>\w+)\.(?P<name>[a-z_]*[a-z])(?:_(?P<number>[0-9]{1,4}))?(?:@(?P<epoch>[0-9]{1,5}))?"
)


class Unavailable(CNeuralError):
    """The run has no such number."""


@dataclass(frozen=True)
class Subject:
    """A run at one moment, and what a measure may need beside it."""

    run: Run
    splits: DataSplits
    image: int  # the training image that the step is about
    epoch: int | None  # None for the end
    number: int  # of a layer or a class, for measures that take one

    @cached_property
    def network(self) -> Network:
        return self.run.start.network if self.epoch == 0 else self.run.network

    @cached_property
    def sample(self) -> Split:
        return self.splits.take("training", slice(self.image, self.image + 1))

    @cached_property
    def example(self) -> WorkedExample:
        image, label, run = self.sample.images[0], int(self.sample.labels[0]), self.run
        return WorkedExample(self.network, image, run.data.class_names, label, run.start.rate)

    def training(self) -> Score:
        return self.run.epochs[(self.epoch or 0) - 1].training

    def validation(self) -> Score:
        if self.epoch == 0 and self.splits.count("validation"):
            return score(self.network, self.splits.take("validation"))
        return self.validations()[(self.epoch or 0) - 1]

    def validations(self) -> list[Score]:
        if not self.splits.count("validation"):
            raise Unavailable("it holds back no validation images")
        return [each.validation for each in self.run.epochs if each.validation]

    def test(self) -> Score:
        if not self.run.test:
            raise Unavailable("it has no test score")
        return self.run.test


@dataclass(frozen=True)
class Measure:
    take: Callable[[Subject], float]
    form: str
    moments: str = "end"  # when it can be taken: any of "start", "epochs" and "end"
    takes_number: bool = False


def _likeness(subject: Subject) -> float:
    """The mean cosine between the weights of two neurons of the first layer: 1 for copies."""
    w = as_matrix(subject.network.weights[0]).astype(float)
    directions = w / np.linalg.norm(w, axis=1, keepdims=True)
    return float((np.square(directions.sum(axis=0)).sum() - len(w)) / (len(w) * (len(w) - 1)))


def _distance(subject: Subject) -> float:
    """How far all the weights together have come from their start."""
    pairs = zip(subject.network.weights, subject.run.start.network.weights, strict=True)
    return math.hypot(*(float(np.linalg.norm(now - at_first)) for now, at_first in pairs))


def _template(subject: Subject, nearest: float, furthest: float) -> float:
    """The mean of a neuron's weights, between two distances from the middle, in image widths."""
    shape = subject.run.preparation.shape
    rows, columns = np.indices(shape) - (np.array(shape)[:, None, None] - 1) / 2
    out = np.hypot(rows, columns) / shape[1]
    w = subject.network.weights[0][subject.number]
    if w.size != out.size:
        raise Unavailable("its first layer does not read the whole image")
    if not (between := (nearest <= out) & (out < furthest)).any():
        raise Unavailable("its images have no pixel there")
    return float(w.reshape(shape)[between].mean())


def _worst(subject: Subject) -> tuple[float, float]:
    """The sizes of the largest miss among the outputs, and of that output's error."""
    example = subject.example
    misses = np.abs(example.trace.outputs - example.y)[:, 0]
    return float(misses.max()), abs(float(example.trace.delta[-1][misses.argmax(), 0]))


def _gradient(subject: Subject) -> float:
    layers = measure(subject.network, subject.splits.spread("training", PROBE))
    return layers.gradient_sizes[subject.number - 1]


def _fooling(subject: Subject) -> float:
    runner_up = int(np.argsort(-subject.example.trace.outputs[:, 0], kind="stable")[1])
    last = fool(subject.network, subject.sample.images[0], runner_up)[-1]
    if not last.has_fooled:
        raise Unavailable("it could not be fooled")
    return last.largest_change


SHARE, SIZE, COUNT = "{:.2%}", "{:.3g}", "{:,.0f}"
MEASURES = {
    "training_loss": Measure(lambda s: s.training().loss, SIZE, "epochs end"),
    "training_accuracy": Measure(lambda s: s.training().accuracy, SHARE, "epochs end"),
    "validation_loss": Measure(lambda s: s.validation().loss, SIZE, "start epochs end"),
    "validation_accuracy": Measure(lambda s: s.validation().accuracy, SHARE, "start epochs end"),
    "test_accuracy": Measure(lambda s: s.test().accuracy, SHARE),
    "lowest_validation_loss": Measure(lambda s: min(v.loss for v in s.validations()), SIZE),
    "best_validation_accuracy": Measure(lambda s: max(v.accuracy for v in s.validations()), SHARE),
    "best_epoch": Measure(lambda s: 1 + int(np.argmin([v.loss for v in s.validations()])), COUNT),
    "epochs": Measure(lambda s: s.run.latest.epoch, COUNT),
    "steps": Measure(lambda s: s.run.latest.steps, COUNT),
    "rate": Measure(lambda s: s.run.start.settings.learning_rate, "{:g}", "always"),
    "images": Measure(lambda s: s.run.start.epoch_size, COUNT, "always"),
    "parameters": Measure(
        lambda s: count_parameters(plan_layers(s.run.settings, s.run.data)), COUNT, "always"
    ),
    "distance": Measure(_distance, SIZE),
    "middle": Measure(lambda s: _template(s, 0, 0.1), SIZE, "start end", takes_number=True),
    "ring": Measure(lambda s: _template(s, 0.2, 0.32), SIZE, "start end", takes_number=True),
    "weight_size": Measure(lambda s: float(s.network.weights[0].std()), "{:.2g}", "start end"),
    "likeness": Measure(_likeness, "{:.2f}", "start end"),
    "gradient": Measure(_gradient, "{:.2g}", "start end", takes_number=True),
    "output": Measure(
        lambda s: float(s.example.trace.outputs[s.number, 0]), SIZE, "start end", True
    ),
    "error": Measure(
        lambda s: float(s.example.trace.delta[-1][s.number, 0]), SIZE, "start end", True
    ),
    "worst_miss": Measure(lambda s: _worst(s)[0], "{:.3f}", "start end"),
    "worst_error": Measure(lambda s: _worst(s)[1], "{:.3f}", "start end"),
    "saturated": Measure(
        lambda s: float(np.mean(np.abs(s.example.trace.z[0]) > 3)), "{:.0%}", "start end"
    ),
    "image_loss": Measure(lambda s: s.example.loss, "{:.4g}", "start end"),
    "loss_after_step": Measure(lambda s: s.example.after_step()[0], "{:.4g}", "start end"),
    "fooling": Measure(_fooling, COUNT, "start end"),
}


@dataclass(frozen=True)
class Reference:
    """Such as low.validation_loss, deep.gradient_1@0 or classic.training_accuracy@2."""

    text: str
    run: str
    measure: Measure
    number: int
    epoch: int | None

    @classmethod
    def parse(cls, text: str) -> "Reference":
        if not (match := re.fullmatch(PATTERN, text)):
            raise CNeuralError(
                f"“{text[:60]}” should be a run and a measure, as in a.test_accuracy"
            )
        name, number, epoch = match["name"], match["number"], match["epoch"]
        if not (found := MEASURES.get(name)):
            raise CNeuralError(f"there is no measure “{name}”; there are {', '.join(MEASURES)}")
        if found.takes_number != bool(number):
            form = f"{name}_1, with a number" if found.takes_number else f"{name}, with no number"
            raise CNeuralError(f"“{text}” should have {form}")
        if found.moments == "always":
            return cls(text, match["run"], found, 0, 0)
        if epoch and ("epochs" if int(epoch) else "start") not in found.moments:
            raise CNeuralError(f"{name} cannot be taken at epoch {epoch}")
        return cls(text, match["run"], found, int(number or 0), int(epoch) if epoch else None)

    def is_ready(self, run: Run) -> bool:
        has_ended = run.latest.finished or run.diverged
        return has_ended or (self.epoch is not None and len(run.epochs) >= self.epoch)

    @np.errstate(all="ignore")
    def take(self, run: Run, splits: DataSplits, image: int) -> float:
        try:
            if run.diverged and (self.epoch is None or self.epoch > len(run.epochs)):
                raise Unavailable("it diverged")
            value = self.measure.take(Subject(run, splits, image, self.epoch, self.number))
            if not math.isfinite(value):
                raise Unavailable("it is not defined for this run")
            return value
        except (Unavailable, IndexError) as error:
            why = (
                error if isinstance(error, Unavailable) else "it has no such epoch, layer or class"
            )
            raise Unavailable(f"{self.text}, but {why}") from None
