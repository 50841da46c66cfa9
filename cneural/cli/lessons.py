"""`cneural lesson`: runs lessons without the window, and checks what they claim."""

import json
import textwrap
from argparse import Namespace
from contextlib import closing
from functools import cache
from typing import TYPE_CHECKING

from ..datasets import Dataset, load_data
from ..errors import CNeuralError
from ..runs.run import Run
from ..runs.settings import SPECS
from .options import AddCommand
from .progress import Bar

if TYPE_CHECKING:
    from ..course.findings import Findings
    from ..course.lesson import Lesson


def add_commands(add: AddCommand) -> None:
    parser = add("lesson", help="run a lesson and check its claims, or list the lessons")
    parser.set_defaults(command=run_lessons)
    which = parser.add_mutually_exclusive_group()
    which.add_argument("lesson", nargs="?", metavar="NAME|FILE")
    which.add_argument("--all", action="store_true", help="every lesson of the course")
    parser.add_argument(
        "--seed", type=SPECS["seed"].parse, default=0, metavar="N", help="add this to every seed"
    )
    parser.add_argument("--json", action="store_true", help="print a JSON object a lesson")


def run_lessons(options: Namespace) -> int:
    from ..course.catalogue import built_in, course, find_lesson  # other commands start sooner

    if not (options.lesson or options.all):
        for name, lesson in built_in().items():
            about = {"lesson": name, "title": lesson.title}
            print(json.dumps(about) if options.json else f"{name:<22}{lesson.title}")
        return 0
    lessons = course() if options.all else [find_lesson(options.lesson)]
    load = cache(lambda source: load_data(source, download=False))
    outcomes = [_run(lesson, lesson.load_data(load), options) for lesson in lessons]
    return 0 if all(outcomes) else 1


def _run(lesson: "Lesson", data: dict[str, Dataset], options: Namespace) -> bool:
    from ..course.findings import rehearse
    from ..workshop.exercises import load_exercises

    if unknown := set(lesson.workshop) - load_exercises().keys():
        raise CNeuralError(
            f"The workshop has no exercise “{min(unknown)}”; it has {', '.join(load_exercises())}."
        )

    steps = []
    with closing(Bar(lesson.name)) as bar:

        def watch(run: Run) -> None:
            bar.show(run.latest.epoch / run.settings.epochs)

        for findings in rehearse(lesson, data, options.seed, watch):
            steps.append(findings)
            if not options.json:
                bar.print(_as_text(lesson, len(steps), findings))
    holds = not any(each.failures for each in steps)
    if options.json:
        about = {"lesson": lesson.name, "title": lesson.title, "seed": options.seed, "holds": holds}
        about |= {"chapter": lesson.chapter, "goal": lesson.goal, "recap": lesson.recap}
        print(json.dumps(about | {"steps": list(map(_as_json, steps))}))
    elif lesson.recap:
        print(f"{lesson.title}, recap\n{_wrapped(lesson.recap)}\n")
    return holds


def _as_text(lesson: "Lesson", number: int, findings: "Findings") -> str:
    step, asked = findings.step, _asked(findings)
    choices = (f"{index}. {choice}" for index, choice in enumerate(step.choices, start=1))
    lines = [
        f"Goal: {lesson.goal}" if lesson.goal and number == 1 else "",
        findings.text,
        asked["task"] and f"task: {asked['task']}",
        step.question and f"question: {asked['question']}",
        *choices,
        step.question
        and f"answer: {asked['answer']}" + bool(step.tolerance) * f" ± {step.tolerance:g}",
        findings.result,
    ]
    heading = f"{lesson.title}, step {number} of {len(lesson.steps)}"
    verdicts = (f"  {'holds' if holds else 'FAILS'}: {claim}" for claim, holds in findings.verdicts)
    return "\n".join([heading, *(_wrapped(line) for line in lines if line), *verdicts]) + "\n"


def _as_json(findings: "Findings") -> dict[str, object]:
    step = findings.step
    claims = [{"claim": claim, "holds": holds} for claim, holds in findings.verdicts]
    said = {"text": findings.text, "result": findings.result, "claims": claims}
    return {**said, "asks": step.asks, **_asked(findings), "choices": step.choices}


def _asked(findings: "Findings") -> dict[str, str]:
    from ..course.answers import right_answer
    from ..course.claims import filled

    step, numbers = findings.step, findings.numbers
    return {
        "task": filled(step.task, numbers),
        "question": filled(step.question, numbers),
        "answer": right_answer(step, numbers) if step.question else "",
    }


def _wrapped(text: str) -> str:
    from ..course.markup import as_plain

    lines = filter(None, as_plain(text).splitlines())
    return "\n".join(
        textwrap.fill(line, 100, initial_indent="  ", subsequent_indent="  ") for line in lines
    )
