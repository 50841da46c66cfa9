"""Reads a lesson's file. Whatever is wrong with it is named with its place."""

import re
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, get_args

import msgspec
from msgspec import Meta, Struct

from ..datasets import NAMED_SETS, TINY
from ..datasets.points import PointSource
from ..errors import CNeuralError
from ..runs.describing import listing
from ..runs.presets import DEFAULT_PRESET, choose_settings
from ..runs.settings import SPECS, differences
from .lesson import Lesson, Step, Switch, Target, Text, View
from .markup import PICTURE
from .plan import PLAIN, Plan, merged

SUFFIX = ".toml"
MOST_BYTES, MOST_RUNS, MOST_STEPS = 2**20, 20, 100
LONGEST_MESSAGE = 1000  # since it may quote the file
# A key of n parts costs tomllib n² in time and memory. A lesson's have three at most.
DEEP_KEY = re.compile(r"""(?:\.[ \t]*+(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+){12}""")
CARRIED_OVER = ("runs", "view", "columns", "controls", "hide")
ALLOWED = {"view": View, "point": Target, "hide": Target, "switches": Switch}
CONTROLS = ("Data", "Preset", "Layers", "Train", "Step batch", "Step epoch", "Restart", "Speed")
PICTURE_SUFFIXES = (".png", ".jpg", ".jpeg", ".svg")


class Declared(Struct, forbid_unknown_fields=True):
    title: Annotated[str, Meta(min_length=1, max_length=200)]
    steps: Annotated[list[Step], Meta(min_length=1, max_length=MOST_STEPS)]
    chapter: Annotated[str, Meta(max_length=200)] = ""
    goal: Text = ""
    recap: Text = ""
    workshop: Annotated[tuple[Text, ...], Meta(max_length=30)] = ()
    shared: dict[str, Any] = {}
    runs: Annotated[dict[str, dict[str, Any]], Meta(max_length=MOST_RUNS)] = {}


def read_lesson(path: Path, name: str = "") -> Lesson:
    try:
        with path.open("rb") as file:
            contents = file.read(MOST_BYTES + 1)
        if len(contents) > MOST_BYTES:
            raise CNeuralError("a lesson may be 1 MB at most")
        return make_lesson(_parse(contents.decode("utf-8-sig")), name or str(path), path.parent)
    except OSError as error:
        raise CNeuralError(f"Cannot read {path}: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise CNeuralError(f"{path.name} is not UTF-8 text. Save it as UTF-8.") from None
    except (ValueError, CNeuralError) as error:
        raise CNeuralError(f"{path.name}: {str(error)[:LONGEST_MESSAGE].rstrip('.')}.") from None


def _parse(text: str) -> dict[str, Any]:
    try:
        if not DEEP_KEY.search(text):
            return tomllib.loads(text)
    except tomllib.TOMLDecodeError:
        raise
    except ValueError:
        raise CNeuralError("a number is far too long") from None
    except RecursionError:
        pass
    raise CNeuralError("its keys or lists are nested too deeply")


def make_lesson(tables: dict[str, Any], name: str, folder: Path) -> Lesson:
    try:
        declared = msgspec.convert(tables, Declared)
    except msgspec.ValidationError as error:
        raise CNeuralError(_reworded(str(error))) from None
    with _at("[shared]"):
        _plan("", declared.shared, folder)
    plans, steps = {}, [Step("", runs=(), view="Training", columns=())]
    for key, own in declared.runs.items():
        with _at(f"[runs.{key}]"):
            plans[key] = _plan(key, merged(declared.shared, own), folder)
    if declared.goal and "name" not in declared.shared:
        unnamed = {key: plans[key] for key, own in declared.runs.items() if "name" not in own}
        plans |= {key: _named(plan, unnamed) for key, plan in unnamed.items()}
    with _at("the recap"):
        _check_pictures(declared.recap, folder)
    for number, step in enumerate(declared.steps, start=1):
        kept = {key: getattr(steps[-1], key) for key in CARRIED_OVER if getattr(step, key) is None}
        steps.append(msgspec.structs.replace(step, **kept))
        with _at(f"step {number}"):
            _check_scene(steps[-1], plans)
            _check_question(steps[-1], is_last=number == len(declared.steps))
            _check_goal(steps[-1], plans)
            for text in (step.text, step.result, step.question, step.hint, *step.wrong.values()):
                _check_pictures(text, folder)
    about = declared.chapter, declared.goal, declared.recap, declared.workshop
    return Lesson(name, declared.title, plans, steps[1:], folder, *about)


def _plan(key: str, given: dict[str, Any], folder: Path) -> Plan:
    changes = dict(given)
    name, data, preset = (
        changes.pop("name", key),
        changes.pop("data", "mnist"),
        changes.pop("preset", None),
    )
    try:
        msgspec.convert((name, data, preset), tuple[Text, Text, Text | None])
    except msgspec.ValidationError:
        raise CNeuralError("name, data and preset must be text, in quotes") from None
    if not isinstance(weights := changes.pop("weights", {}), dict):
        raise CNeuralError("weights must be a table, such as { w1 = [[1, -1]], b1 = [0] }")
    choose_settings(preset or DEFAULT_PRESET, **changes)  # refuses what is not allowed
    is_built_in = data.lower() in (TINY, *NAMED_SETS) or PointSource.parse(data)
    if not (is_built_in or data.startswith("~")):
        data = str(folder / data)
    return Plan(" ".join(name.split())[:200] or key, data, preset, changes, weights)


def _named(plan: Plan, plans: dict[str, Plan]) -> Plan:
    """Named by the settings that set it apart, since a key such as "best" would tell too much."""
    settings = [PLAIN.changing(**each.changes) for each in (plan, *plans.values())]
    own = [name for name in differences(*settings) if name in plan.changes]
    return replace(plan, name=listing(settings[0], own) or "the network")


def _check_scene(step: Step, plans: dict[str, Plan]) -> None:
    shown = step.runs or ()
    if unknown := set(shown) - plans.keys():
        raise CNeuralError(
            f"there is no run “{min(unknown)}”; the lesson has {', '.join(plans) or 'none'}"
        )
    if len(set(shown)) < len(shown):
        raise CNeuralError("it lists a run twice")
    if plans and not shown:
        raise CNeuralError("it needs runs = [...], to say which runs it shows")
    for reference in step.references:
        if reference.run not in shown:
            raise CNeuralError(f"{reference.text} is of a run that the step does not show")
        if reference.epoch != 0 and step.train is False and (step.goal or not step.task):
            raise CNeuralError(f"{reference.text} needs training, but the step has train = false")
    if unknown := set(step.controls or ()) - {*CONTROLS, *SPECS, "all"}:
        raise CNeuralError(
            f"there is no control “{min(unknown)}”; there are {', '.join(CONTROLS)} and settings"
        )
    if step.point in (step.hide or ()):
        raise CNeuralError(f"it points at {step.point}, which is hidden; give hide = [...] anew")


def _check_question(step: Step, is_last: bool) -> None:
    if not step.question:
        if step.choices or step.answer or step.wrong or step.tolerance or step.review:
            raise CNeuralError("choices, answer, tolerance, wrong and review need a question")
        return
    if not step.expected:
        raise CNeuralError("a question needs an answer")
    answers = [step.expected, *(side for side, _ in step.mistakes)]
    numbers = range(1, len(step.choices) + 1)
    if step.choices and any(side.reference or side.constant not in numbers for side in answers):
        raise CNeuralError("answer, and each key of wrong, must be the number of a choice, from 1")
    if step.choices and step.tolerance:
        raise CNeuralError("a tolerance is for a typed number, not for choices")
    if step.expected in answers[1:]:
        raise CNeuralError("wrong gives a reason for the right answer")
    measured = step.expected.reference
    if measured and measured.measure.moments != "always" and not step.tolerance:
        raise CNeuralError("an answer that is measured needs a tolerance")
    if step.review and (
        step.is_prediction or msgspec.structs.replace(step, text="").asking_references
    ):
        raise CNeuralError("a question for review can be no prediction, and can quote no run")
    if step.is_prediction and is_last:
        raise CNeuralError("its choices need a step after it, to reveal the answer")


def _check_goal(step: Step, plans: dict[str, Plan]) -> None:
    claimed = [each for claim in step.comparisons for each in claim.references]
    for each in step.asking_references + claimed if step.goal else step.own_references:
        if not each.run:
            raise CNeuralError(
                f"“{each.text}” needs a run, as in a.{each.text}; "
                "only a goal and its result speak of the learner's own"
            )
    if not (step.goal or step.solution):
        if step.task and not step.point:
            raise CNeuralError("a task needs point = ... or goal = [...], to say when it is done")
        return
    if not (step.goal and step.solution and step.task and step.runs):
        raise CNeuralError("a goal, its task, its solution and a run to start from go together")
    if step.question:
        raise CNeuralError("it may have a goal or a question, but not both")
    choose_settings(plans[step.runs[-1]].preset or DEFAULT_PRESET, **step.solution.settings)
    if step.controls is not None and "all" not in step.controls:
        reachable = {*step.controls, *(("layers", "hidden", "conv") * ("Layers" in step.controls))}
        if missing := step.solution.settings.keys() - reachable:
            raise CNeuralError(f"its solution changes {min(missing)}, which its controls leave out")


def _check_pictures(text: str, folder: Path) -> None:
    for _, name in PICTURE.findall(text):
        path = Path(name)
        is_inside = not path.anchor and ".." not in path.parts
        if not (
            is_inside and path.suffix.lower() in PICTURE_SUFFIXES and (folder / path).is_file()
        ):
            raise CNeuralError(f"“{name}” is not a PNG, JPEG or SVG file in the lesson's folder")


@contextmanager
def _at(place: str) -> Iterator[None]:
    try:
        yield
    except CNeuralError as error:
        raise CNeuralError(f"in {place}, {error}") from None


def _reworded(complaint: str) -> str:
    """msgspec writes "Expected `str`, got `int` - at `$.steps[0].text`"."""
    problem, _, path = complaint.replace("`", "").partition(" - at $.")
    problem = problem.replace("Object contains unknown field", "there is no such key as")
    problem = problem.replace("Object missing required field", "it lacks the key")
    key = re.sub(r"\[.*?\]", "", path).rpartition(".")[2]
    if problem.startswith("Invalid enum value") and key in ALLOWED:
        problem = f"{problem[19:80]} is not one of {', '.join(get_args(ALLOWED[key]))}"
    place = re.sub(r"steps\[(\d+)\]\.?", lambda found: f"step {int(found[1]) + 1} ", path).strip()
    return f"in {place}, {problem[0].lower()}{problem[1:]}" if place else problem
