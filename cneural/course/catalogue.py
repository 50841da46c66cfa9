"""The lessons that come with CNeural: the tour, the course, and the book's experiments."""

import tomllib
from functools import cache
from itertools import groupby
from pathlib import Path
from typing import Any

from ..errors import CNeuralError
from ..folders import RESOURCES
from .lesson import Lesson
from .reading import SUFFIX, make_lesson, read_lesson

FOLDER = RESOURCES / "lessons"
CHAPTERS = (
    "One neuron on points",
    "Loss and slope",
    "Hidden layers",
    "Backpropagation",
    "Digits",
    "Training well",
    "Convolution",
    "Depth and attention",
)


@cache
def tour() -> Lesson:
    return read_lesson(FOLDER / f"tour{SUFFIX}", "tour")


@cache
def course() -> list[Lesson]:
    """By chapter, then by file. A file's name is a number, a hyphen, and the lesson's name."""
    files = sorted(FOLDER.glob(f"[0-9]*{SUFFIX}"))
    lessons = [read_lesson(file, file.stem.partition("-")[2]) for file in files]
    return sorted(lessons, key=lambda lesson: CHAPTERS.index(lesson.chapter))


def chapters() -> dict[str, list[Lesson]]:
    return {title: list(lessons) for title, lessons in groupby(course(), lambda each: each.chapter)}


@cache
def book() -> dict[str, list[Lesson]]:
    """By chapter."""
    contents = tomllib.loads((FOLDER / f"book{SUFFIX}").read_text("utf-8"))
    return {
        chapter["title"]: [
            _experiment(
                contents["shared"] | chapter["shared"], **{"tries": chapter["tries"]} | each
            )
            for each in chapter["experiments"]
        ]
        for chapter in contents["chapters"]
    }


def built_in() -> dict[str, Lesson]:
    experiments = [lesson for chapter in book().values() for lesson in chapter]
    return {lesson.name: lesson for lesson in (tour(), *course(), *experiments)}


def find_lesson(wanted: str) -> Lesson:
    if lesson := built_in().get(wanted):
        return lesson
    if not Path(wanted).suffix and not Path(wanted).is_file():
        raise CNeuralError(f"There is no lesson or file “{wanted}”. For the list: cneural lesson")
    return read_lesson(Path(wanted))


def _experiment(
    shared: dict[str, Any],
    tries: int,
    name: str,
    title: str,
    his: str,
    settings: dict[str, Any],
    ours: str = "{RUN.test_accuracy:4}",
    of: str = "Test accuracy",
    note: str = "",
    view: str = "Experiments",
) -> Lesson:
    """Nielsen often reports the best of three runs, so most experiments train three."""
    runs = {f"seed{seed}": {"name": f"seed {seed}", "seed": seed} for seed in range(tries)}
    figures = "; ".join(ours.replace("RUN", key) for key in runs)
    step = {
        "text": f"An experiment from Michael Nielsen's “Neural Networks and Deep Learning”. {note}"
        f"\n\n{of}, in the book: **{his}**.",
        "result": f"Ours{f', from {tries} seeds' if tries > 1 else ''}: **{figures}**.",
        "runs": list(runs),
        "view": view,
    }
    tables = {"title": title, "shared": shared | settings, "runs": runs, "steps": [step]}
    return make_lesson(tables, f"book-{name}", FOLDER)
