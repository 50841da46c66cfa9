"""`cneural lesson`: runs lessons without the window, and checks what they claim."""

import json
import textwrap
from argparse import Namespace
from contextlib import closing
from functools import cache
from typing import TYPE_CHECKING

from ..datasets import Dataset, load_data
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
        print(json.dumps(about | {"steps": list(map(_as_json, steps))}))
    return holds


def _as_text(lesson: "Lesson", number: int, findings: "Findings") -> str:
    prose = f"{findings.text}\n\n{findings.result}".replace("**", "").split("\n\n")
    lines = [
        f"{lesson.title}, step {number} of {len(lesson.steps)}",
        *(textwrap.fill(each, 100, initial_indent="  ", subsequent_indent="  ") for each in prose),
        *(f"  {'holds' if holds else 'FAILS'}: {claim}" for claim, holds in findings.verdicts),
    ]
    return "\n".join(filter(None, lines)) + "\n"


def _as_json(findings: "Findings") -> dict[str, object]:
    claims = [{"claim": claim, "holds": holds} for claim, holds in findings.verdicts]
    return {"text": findings.text, "result": findings.result, "claims": claims}
