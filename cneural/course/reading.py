"""Reads a lesson's file. Whatever is wrong with it is named with its place."""

import re
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any, get_args

import msgspec
from msgspec import Meta, Struct

from ..datasets import NAMED_SETS, TINY
from ..errors import CNeuralError
from ..runs.presets import DEFAULT_PRESET, choose_settings
from .lesson import Lesson, Plan, Step, Switch, Target, Text, View

SUFFIX = ".toml"
MOST_BYTES, MOST_RUNS, MOST_STEPS = 2**20, 20, 100
LONGEST_MESSAGE = 1000  # since it may quote the file
# A key of n parts costs tomllib n² in time and memory. A lesson's have three at most.
DEEP_KEY = re.compile(r"""(?:\.[ \t]*+(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+){12}""")
CARRIED_OVER = ("runs", "view", "columns")
ALLOWED = {"view": View, "point": Target, "switches": Switch}


class Declared(Struct, forbid_unknown_fields=True):
    title: Annotated[str, Meta(min_length=1, max_length=200)]
    steps: Annotated[list[Step], Meta(min_length=1, max_length=MOST_STEPS)]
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
            plans[key] = _plan(key, declared.shared | own, folder)
    for number, step in enumerate(declared.steps, start=1):
        kept = {key: getattr(steps[-1], key) for key in CARRIED_OVER if getattr(step, key) is None}
        steps.append(msgspec.structs.replace(step, **kept))
        with _at(f"step {number}"):
            _check(steps[-1], plans, is_last=number == len(declared.steps))
    return Lesson(name, declared.title, plans, steps[1:])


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
    choose_settings(preset or DEFAULT_PRESET, **changes)  # refuses what is not allowed
    if data.lower() not in (*NAMED_SETS, TINY) and not data.startswith("~"):
        data = str(folder / data)
    return Plan(" ".join(name.split())[:200] or key, data, preset, changes)


def _check(step: Step, plans: dict[str, Plan], is_last: bool) -> None:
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
        if reference.epoch != 0 and not (step.train or step.task):
            raise CNeuralError(f"{reference.text} needs training, but the step has train = false")
    if step.task and not step.point:
        raise CNeuralError("a task needs point = ..., to say what the learner is to use")
    if bool(step.question) != bool(step.choices):
        raise CNeuralError("a question and its choices go together")
    if (step.choices or step.answer) and not 1 <= step.answer <= len(step.choices):
        raise CNeuralError("answer must be the number of one of its choices, from 1")
    if step.choices and is_last:
        raise CNeuralError("its choices need a step after it, to reveal the answer")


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
