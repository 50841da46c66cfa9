"""The numbers that a lesson may quote or make claims about, each taken from a run."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Floats, Pixels, as_matrix
from ..datasets import Split
from ..datasets.points import PAINTED
from ..errors import CNeuralError
from ..nn.network import Network
from ..runs.architecture import count_parameters, plan_layers
from ..runs.prediction import outputs
from ..runs.run import Run
from ..runs.settings import SPECS
from ..runs.snapshot import Score
from ..study.fooling import fool
from ..study.worked_example import WorkedExample
from ..training.diagnosis import PROBE, measure
from ..training.scoring import score
from ..training.splits import DataSplits

PATTERN = (
    r"(?:(?P<run>\w+)\.)?(?P<name>[a-z_]*[a-z])(?P<numbers>(?:_[0-9]{1,4})*)"
    r"(?:@(?P<epoch>[0-9]{1,5}))?"
)
SCORED = 2000  # the most training images that `loss` and `accuracy` are taken on


class Unavailable(CNeuralError):
    """The run has no such number."""


@dataclass(frozen=True, eq=False)
class Drawing:
    """What the learner has on the pad."""

    image: Pixels
    label: int | None  # the class that they say it is


@dataclass(frozen=True)
class Subject:
    """A run at one moment, and what a measure may need beside it."""

    run: Run
    splits: DataSplits
    image: int  # the training image that the step is about
    epoch: int | None  # None for the end
    numbers: tuple[int, ...]  # of a layer, a neuron or a class, for measures that take any
    drawing: Drawing | None = None

    @property
    def number(self) -> int:
        return self.numbers[0]

    @cached_property
    def network(self) -> Network:
        return self.run.start.network if self.epoch == 0 else self.run.network

    @cached_property
    def sample(self) -> Split:
        return self.splits.take("training", slice(self.image, self.image + 1))

    @cached_property
    def example(self) -> WorkedExample:
        image, label, run = self.sample.images[0], self.sample.labels[0].item(), self.run
        return WorkedExample(self.network, image, run.data.class_names, label, run.start.rate)

    def as_it_stands(self) -> Score:
        return score(self.network, self.splits.spread("training", SCORED))

    def drawn_outputs(self) -> Floats:
        if not self.drawing or self.drawing.image.shape != self.run.preparation.shape:
            raise Unavailable("nothing is drawn")
        return outputs(self.network, self.drawing.image[None]).ravel()

    def training(self) -> Score:
        return self.run.epochs[(self.epoch or 0) - 1].training

    def validation(self) -> Score:
        if self.epoch == 0 and self.splits.count("validation"):
            return score(self.network, self.splits.take("validation"))
        return self.validations()[(self.epoch or 0) - 1]

    def validations(self) -> list[Score]:
        if not self.splits.count("validation"):
            raise Unavailable("it holds back no validation images")
        if not self.run.epochs:
            raise Unavailable("it has not finished an epoch")
        return [each.validation for each in self.run.epochs if each.validation]

    def test(self) -> Score:
        if not self.run.test:
            raise Unavailable("it has no test score")
        return self.run.test


@dataclass(frozen=True)
class Measure:
    take: Callable[[Subject], float]
    form: Callable[[float, int], str]  # writes it with so many digits
    moments: str = "end"  # when it can be taken: any of "start", "epochs" and "end"
    takes_number: int = 0  # how many numbers follow its name


def as_size(value: float, digits: int) -> str:
    return np.format_float_positional(value, digits, fractional=False, trim="-")


def as_count(value: float, digits: int) -> str:
    return f"{value:,.0f}"


def as_setting(value: float, digits: int) -> str:
    return f"{value:g}"


def as_share(value: float, digits: int) -> str:
    """A share that is short of the whole never rounds up to 100%."""
    decimals = max(0, digits - 2)
    while value < 1 and round(100 * value, decimals) >= 100:
        decimals += 1
    return f"{value:.{decimals}%}"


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
    shape = subject.run.preparation.size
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


def _shifted(subject: Subject) -> float:
    """The accuracy once the images are moved to the right, with black coming in at the left."""
    split = subject.splits.spread("training", SCORED)
    if subject.run.data.space:
        raise Unavailable("its data is not images")
    moved = np.roll(split.images, subject.number, axis=2)
    moved[:, :, : subject.number] = 0
    return score(subject.network, Split(moved, split.labels)).accuracy


def _parameter(arrays: list[Floats], layer: int, neuron: int, source: int = 0) -> float:
    if not layer:
        raise Unavailable("layers count from 1")
    return float(as_matrix(arrays[layer - 1])[neuron, source])


def _misread(subject: Subject) -> float:
    answer = subject.drawn_outputs().argmax()
    if not subject.drawing or subject.drawing.label is None:
        raise Unavailable("the learner has not said what the drawing is")
    return float(answer != subject.drawing.label)


def _setting(name: str) -> Measure:
    return Measure(lambda s: getattr(s.run.settings, name), as_setting, "always")


SHARE, SIZE, COUNT = as_share, as_size, as_count
MEASURES = {
    "loss": Measure(lambda s: s.as_it_stands().loss, SIZE, "start end"),
    "accuracy": Measure(lambda s: s.as_it_stands().accuracy, SHARE, "start end"),
    "shifted": Measure(_shifted, SHARE, "start end", takes_number=1),
    "training_loss": Measure(lambda s: s.training().loss, SIZE, "epochs end"),
    "training_accuracy": Measure(lambda s: s.training().accuracy, SHARE, "epochs end"),
    "validation_loss": Measure(lambda s: s.validation().loss, SIZE, "start epochs end"),
    "validation_accuracy": Measure(lambda s: s.validation().accuracy, SHARE, "start epochs end"),
    "test_accuracy": Measure(lambda s: s.test().accuracy, SHARE),
    "lowest_validation_loss": Measure(lambda s: min(v.loss for v in s.validations()), SIZE),
    "best_validation_accuracy": Measure(lambda s: max(v.accuracy for v in s.validations()), SHARE),
    "best_epoch": Measure(lambda s: 1 + int(np.argmin([v.loss for v in s.validations()])), COUNT),
    "epochs": Measure(lambda s: s.run.latest.epoch, SIZE),
    "steps": Measure(lambda s: s.run.latest.steps, COUNT),
    "rate": Measure(lambda s: s.run.start.settings.learning_rate, as_setting, "always"),
    "images": Measure(lambda s: s.run.start.epoch_size, COUNT, "always"),
    "painted": Measure(lambda s: s.run.data.source == PAINTED, COUNT),
    "parameters": Measure(
        lambda s: count_parameters(plan_layers(s.run.settings, s.run.data)), COUNT, "always"
    ),
    "neurons": Measure(lambda s: sum(map(len, s.network.biases[:-1])), COUNT, "always"),
    "hidden_layers": Measure(lambda s: len(s.network.biases) - 1, COUNT, "always"),
    "weight": Measure(lambda s: _parameter(s.network.weights, *s.numbers), SIZE, "start end", 3),
    "bias": Measure(lambda s: _parameter(s.network.biases, *s.numbers), SIZE, "start end", 2),
    "slope": Measure(
        lambda s: _parameter(s.example.trace.nabla_w, *s.numbers), SIZE, "start end", 3
    ),
    "distance": Measure(_distance, SIZE),
    "middle": Measure(lambda s: _template(s, 0, 0.1), SIZE, "start end", takes_number=1),
    "ring": Measure(lambda s: _template(s, 0.2, 0.32), SIZE, "start end", takes_number=1),
    "weight_size": Measure(lambda s: float(s.network.weights[0].std()), SIZE, "start end"),
    "likeness": Measure(_likeness, SIZE, "start end"),
    "gradient": Measure(_gradient, SIZE, "start end", takes_number=1),
    "output": Measure(lambda s: float(s.example.trace.outputs[s.number, 0]), SIZE, "start end", 1),
    "error": Measure(lambda s: float(s.example.trace.delta[-1][s.number, 0]), SIZE, "start end", 1),
    "worst_miss": Measure(lambda s: _worst(s)[0], SIZE, "start end"),
    "worst_error": Measure(lambda s: _worst(s)[1], SIZE, "start end"),
    "saturated": Measure(
        lambda s: float(np.mean(np.abs(s.example.trace.z[0]) > 3)), SHARE, "start end"
    ),
    "image_loss": Measure(lambda s: s.example.loss, SIZE, "start end"),
    "loss_after_step": Measure(lambda s: s.example.after_step()[0], SIZE, "start end"),
    "fooling": Measure(_fooling, COUNT, "start end"),
    "drawn": Measure(lambda s: float(s.drawn_outputs()[s.number]), SHARE, takes_number=1),
    "misread": Measure(_misread, COUNT),
}
SETTINGS = {
    name: _setting(name)
    for name, spec in SPECS.items()
    if spec.kind in (int, float) and name not in MEASURES
}


@dataclass(frozen=True)
class Reference:
    """Such as low.validation_loss, deep.gradient_1@0 or classic.training_accuracy@2."""

    text: str
    run: str  # empty for the learner's own
    name: str
    numbers: tuple[int, ...]
    epoch: int | None

    @classmethod
    def parse(cls, text: str) -> "Reference":
        if not (match := re.fullmatch(PATTERN, text)):
            raise CNeuralError(
                f"“{text[:60]}” should be a run and a measure, as in a.test_accuracy"
            )
        run, name, epoch = match["run"] or "", match["name"], match["epoch"]
        numbers = tuple(map(int, match["numbers"].split("_")[1:]))
        if not (found := (MEASURES | SETTINGS).get(name)):
            raise CNeuralError(f"there is no measure “{name}”; there are {', '.join(MEASURES)}")
        if found.takes_number != len(numbers):
            raise CNeuralError(f"“{text}” should be written like {name}{'_1' * found.takes_number}")
        if found.moments == "always":
            return cls(text, run, name, (), 0)
        if epoch and ("epochs" if int(epoch) else "start") not in found.moments:
            raise CNeuralError(f"{name} cannot be taken at epoch {epoch}")
        return cls(text, run, name, numbers, int(epoch) if epoch else None)

    @property
    def measure(self) -> Measure:
        return MEASURES.get(self.name) or SETTINGS[self.name]

    def is_ready(self, run: Run) -> bool:
        has_ended = run.latest.finished or run.diverged
        return has_ended or (self.epoch is not None and len(run.epochs) >= self.epoch)

    @np.errstate(all="ignore")
    def take(
        self, run: Run, splits: DataSplits, image: int, drawing: Drawing | None = None
    ) -> float:
        try:
            if run.diverged and (self.epoch is None or self.epoch > len(run.epochs)):
                raise Unavailable("it diverged")
            value = self.measure.take(
                Subject(run, splits, image, self.epoch, self.numbers, drawing)
            )
            if not math.isfinite(value):
                raise Unavailable("it is not defined for this run")
            return value
        except (Unavailable, IndexError) as error:
            why = (
                error if isinstance(error, Unavailable) else "it has no such epoch, layer or class"
            )
            raise Unavailable(f"{self.text}, but {why}") from None
