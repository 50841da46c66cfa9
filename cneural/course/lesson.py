"""A lesson as its file declares it. docs/lessons.md describes each key."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from ..datasets import Dataset
from ..errors import CNeuralError
from ..runs.architecture import MAX_PARAMETERS
from .claims import Claim, Side, references_in
from .measures import Reference
from .plan import Plan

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
Switch = Literal["Log scale", "Seconds", "Change", "Dropout", "Nudge"]  # of what is shown
Target = Literal[  # as the window names them to a screen reader
    "Layers",
    "Learning rate slider",
    "Hidden size slider",
    "Step batch",
    "Step epoch",
    "Restart",
    "Speed",
    "Train",
    "Drawing pad",
    "Outputs",
    "Views",
    "Timeline",
    "Loss",
    "Accuracy",
    "Weight images",
    "Network diagram",
    "Weight card",
    "Weight value",
    "Loss along this weight",
    "Loss now",
    "Slope now",
    "Stepping",
    "Step rate",
    "Nudge",
    "Chain of changes",
    "Attention",
    "Unfolded map",
    "Plane",
    "Painting tools",
    "Noise and count",
    "Neuron responses",
    "Folded plane",
    "Weights times input",
    "Favourites",
    "Map of the steps",
    "Backprop step",
    "Equation",
    "Arithmetic",
    "Source",
    "Trial rate",
    "Gradient size",
    "Stuck neurons",
    "Weight histogram",
    "Spread of activations",
    "Confusion matrix",
    "Mapped layer",
    "Loss valley",
    "Loss along the path",
    "Saliency",
    "Fool it",
    "List of runs",
    "Selected run",
]
Text = Annotated[str, Meta(max_length=2000)]
Count = Annotated[int, Meta(ge=0, le=10**9)]
Share = Annotated[float, Meta(ge=0, le=1)]


class Solution(Struct, forbid_unknown_fields=True, frozen=True):
    """One way to meet a goal, from the step's selected run."""

    settings: dict[str, Any] = {}
    weights: dict[str, Any] = {}
    train: bool | Count = False  # to the end, or so many steps from the start
    strokes: tuple[Annotated[tuple[tuple[Share, Share], ...], Meta(min_length=1)], ...] = ()
    label: Count | None = None  # the class that the strokes were meant as
    points: tuple[tuple[float, ...], ...] = ()  # to paint: the inputs, then the class or height


class Step(Struct, forbid_unknown_fields=True, frozen=True, dict=True):
    text: Text
    result: Text = ""  # shown once the runs bear it out
    claims: Annotated[tuple[Text, ...], Meta(max_length=50)] = ()

    # The scene. These five stay as they were in the step before, unless given.
    runs: tuple[str, ...] | None = None
    view: View | None = None
    columns: tuple[Literal["settings", "pad"], ...] | None = None
    controls: tuple[str, ...] | None = None  # all that the settings column shows
    hide: tuple[Target, ...] | None = None

    train: bool | None = None  # unless given, see `Lesson.untrained`
    epoch: Annotated[float, Meta(ge=0)] | None = None  # to rewind the selected run to
    image: Count = 0
    neuron: tuple[Annotated[int, Meta(ge=1)], Count] | None = None
    parameter: tuple[Annotated[int, Meta(ge=1)], Literal["w", "b"], Count, Count] | None = None
    backprop_step: Annotated[int, Meta(ge=1)] = 1
    switches: tuple[Switch, ...] = ()
    point: Target | None = None

    task: Text = ""  # without a goal, done once the learner has used what the step points at
    goal: Annotated[tuple[Text, ...], Meta(max_length=10)] = ()
    solution: Solution | None = None

    question: Text = ""
    choices: Annotated[tuple[Text, ...], Meta(max_length=MOST_CHOICES)] = ()
    answer: Annotated[float, Meta(ge=-1e15, le=1e15)] | Text | None = None
    tolerance: Annotated[float, Meta(ge=0, le=1e15)] = 0
    wrong: Annotated[dict[Text, Text], Meta(max_length=20)] = {}  # a reason for each such answer
    hint: Text = ""
    review: bool = False  # its question can stand alone, on the home page

    @property
    def asks(self) -> Literal["choice", "number", "goal"] | None:
        if self.goal:
            return "goal"
        return "choice" if self.choices else "number" if self.question else None

    @property
    def is_prediction(self) -> bool:
        """Whether its choice is a guess that the next step reveals, and is not marked at once."""
        return bool(self.choices) and not (self.wrong or self.hint)

    @cached_property
    def comparisons(self) -> list[Claim]:
        return list(map(Claim.parse, self.claims))

    @cached_property
    def conditions(self) -> list[Claim]:
        return list(map(Claim.parse, self.goal))

    @cached_property
    def expected(self) -> Side | None:
        if self.answer is None or not self.question:
            return None
        return Side.parse(self.answer) if isinstance(self.answer, str) else Side(self.answer)

    @cached_property
    def mistakes(self) -> list[tuple[Side, str]]:
        return [(Side.parse(answer), reason) for answer, reason in self.wrong.items()]

    @cached_property
    def asking_references(self) -> list[Reference]:
        """The numbers that it takes to put the question and to mark an answer."""
        texts = (self.text, self.task, self.question, self.hint, *self.wrong.values())
        sides = (self.expected, *(side for side, _ in self.mistakes))
        quoted = [each for text in texts for each in references_in(text)]
        return quoted + [side.reference for side in sides if side and side.reference]

    @cached_property
    def references(self) -> list[Reference]:
        """Those of the lesson's runs."""
        return [each for each in self._all_references if each.run]

    @cached_property
    def own_references(self) -> list[Reference]:
        """Those of the learner's own run, which name none."""
        return [each for each in self._all_references if not each.run]

    @property
    def _all_references(self) -> list[Reference]:
        claimed = [
            each for claim in self.comparisons + self.conditions for each in claim.references
        ]
        return [*self.asking_references, *references_in(self.result), *claimed]


@dataclass(frozen=True, eq=False)
class Lesson:
    name: str  # on the command line, or the file's path
    title: str
    plans: dict[str, Plan]
    steps: list[Step]
    folder: Path  # which has its pictures
    chapter: str = ""
    goal: str = ""
    recap: str = ""
    workshop: tuple[str, ...] = ()  # the names of exercises

    @property
    def exercises(self) -> list[int]:
        """The numbers, from 0, of the steps that can be solved. A prediction is only a guess."""
        return [n for n, step in enumerate(self.steps) if step.asks and not step.is_prediction]

    def untrained(self, number: int, is_answered: bool) -> set[str]:
        """The runs that a step shows untrained. `number` counts from 0.

        A curve must not give an answer away. So while a question is open, a run waits unless
        an earlier step has trained it or the question needs its figures.
        """
        trained: set[str] = set()
        for index, step in enumerate(self.steps[: number + 1]):
            waiting = set(step.runs or ())
            is_open = step.question and index == number and not is_answered
            if step.train is None and (self.goal if step.is_prediction else is_open):
                needed = step.references if step.is_prediction else step.asking_references
                waiting -= trained | {each.run for each in needed if each.epoch != 0}
            elif step.train is not False:
                waiting = set()
            trained |= set(step.runs or ()) - waiting
        return waiting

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
