"""A learner's progress in the course, as a table for a teacher."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from ..runs.export import as_text, write_table
from .lesson import Lesson

COLUMNS = ("chapter", "lesson", "title", "done", "asked", "solved", "first_try", "steps_left")


@dataclass(frozen=True)
class Standing:
    """How a learner stands in one lesson. Its steps count from 0."""

    lesson: Lesson
    is_done: bool
    solved: set[int]
    missed: set[int]  # whose question got a wrong answer before the right one


def export_progress(standings: Iterable[Standing], path: Path) -> None:
    write_table(COLUMNS, map(_row, standings), path)


def _row(standing: Standing) -> tuple[object, ...]:
    lesson, solved = standing.lesson, standing.solved
    first_try = [number for number in solved - standing.missed if lesson.steps[number].question]
    left = " ".join(str(number + 1) for number in lesson.exercises if number not in solved)
    names = map(as_text, (lesson.chapter, lesson.name, lesson.title))
    done = "yes" if standing.is_done else "no"
    return *names, done, len(lesson.exercises), len(solved), len(first_try), left
