"""A lesson as its file declares it. docs/lessons.md describes each key."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from ..datasets import Dataset
from ..errors import CNeuralError
from ..runs.architecture import MAX_PARAMETERS, count_parameters, plan_layers
from ..runs.presets import DEFAULT_PRESET, choose_settings
from ..runs.run import Run
from ..runs.settings import PREPARATION, Settings
from ..training.starting import new_run
from .claims import Claim, references_in
from .measures import Reference

# No recipe's tricks blur what a lesson shows.
PLAIN = Settings(init="xavier", schedule="constant", epochs=2, validation=0.05)

MOST_CHOICES = 5

View = Literal[
    "Training",
    "Backprop",
    "Network/Layers",
    "Network/Health",
    "Results/Mistakes",
    "Results/Map",
    "Results/Valley",
    "Results/Why?",
    "Experiments",
]
Switch = Literal["Log scale", "Seconds", "Change", "Dropout"]  # they change only what is shown
Target = Literal[  # as the window names them to a screen reader
    "Layers",
    "Learning rate slider",
    "Step batch",
    "Train",
    "Drawing pad",
    "Outputs",
    "Views",
    "Timeline",
    "Loss",
    "Accuracy",
    "Weight images",
    "Network diagram",
    "Unfolded map",
    "Weights times input",
    "Favourites",
    "Map of the steps",
    "Backprop step",
    "Arithmetic",
    "Trial rate",
    "Gradient size",
    "Stuck neurons",
    "Confusion matrix",
    "Mapped layer",
    "Loss valley",
    "Saliency",
    "Fool it",
    "List of runs",
    "Selected run",
]
Text = Annotated[str, Meta(max_length=2000)]
Count = Annotated[int, Meta(ge=0, le=10**9)]


class Step(Struct, forbid_unknown_fields=True, frozen=True, dict=True):
    text: Text
    result: Text = ""  # shown once the runs bear it out
    claims: Annotated[tuple[Text, ...], Meta(max_length=50)] = ()

    # The scene. These three stay as they were in the step before, unless given.
    runs: tuple[str, ...] | None = None
    view: View | None = None
    columns: tuple[Literal["settings", "pad"], ...] | None = None

    train: bool = True
    epoch: Annotated[float, Meta(ge=0)] | None = None  # to rewind the selected run to
    image: Count = 0
    neuron: tuple[Annotated[int, Meta(ge=1)], Count] | None = None
    backprop_step: Annotated[int, Meta(ge=1)] = 1
    switches: tuple[Switch, ...] = ()
    point: Target | None = None

    task: Text = ""  # done once the learner has used what the step points at
    question: Text = ""
    choices: Annotated[tuple[Text, ...], Meta(max_length=MOST_CHOICES)] = ()
    answer: Count = 0  # among the choices, from 1; the next step reveals it

    @cached_property
    def comparisons(self) -> list[Claim]:
        return list(map(Claim.parse, self.claims))

    @cached_property
    def references(self) -> list[Reference]:
        claimed = [each for claim in self.comparisons for each in claim.references]
        return [*references_in(self.text), *references_in(self.result), *claimed]


@dataclass(frozen=True)
class Plan:
    """One of a lesson's runs."""

    name: str
    data: str
    preset: str | None
    changes: dict[str, Any]

    def settings(self, data: Dataset) -> Settings:
        if self.preset:
            return choose_settings(self.preset, data.info, **self.changes)
        suited = choose_settings(DEFAULT_PRESET, data.info)
        return PLAIN.changing(**{n: getattr(suited, n) for n in PREPARATION} | self.changes)

    def begin(self, data: Dataset, seed: int = 0) -> Run:
        """`seed` is added to the run's own, so that runs that differ in theirs still do."""
        with self._named_in_refusals():
            settings = self.settings(data)
            return new_run(self.name, data, replace(settings, seed=(settings.seed + seed) % 2**32))

    def parameters(self, data: Dataset) -> int:
        with self._named_in_refusals():
            return count_parameters(plan_layers(self.settings(data), data.info))

    @contextmanager
    def _named_in_refusals(self) -> Iterator[None]:
        try:
            yield
        except CNeuralError as error:
            raise CNeuralError(f"The lesson's run “{self.name}” cannot be made. {error}") from None


@dataclass(frozen=True, eq=False)
class Lesson:
    name: str  # on the command line, or the file's path
    title: str
    plans: dict[str, Plan]
    steps: list[Step]

    def load_data(self, load: Callable[[str], Dataset]) -> dict[str, Dataset]:
        """For each of its runs. They are all in memory at once, so they share one limit."""
        sets = {source: load(source) for source in {plan.data for plan in self.plans.values()}}
        total = sum(plan.parameters(sets[plan.data]) for plan in self.plans.values())
        if total > MAX_PARAMETERS:
            raise CNeuralError(
                f"The lesson's runs have {total:,} weights and biases between them; "
                f"the limit is {MAX_PARAMETERS:,}."
            )
        return {key: sets[plan.data] for key, plan in self.plans.items()}
