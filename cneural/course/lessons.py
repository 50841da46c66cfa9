"""Ready-made comparisons, read from resources/lessons.toml."""

import tomllib
from dataclasses import dataclass, replace

from ..folders import RESOURCES
from ..runs.settings import Settings

PLAIN = Settings(init="xavier", fit_and_centre=True)  # no recipe's tricks blur what a lesson shows


@dataclass(frozen=True)
class Lesson:
    title: str
    look_for: str
    runs: dict[str, Settings]  # by name; all of them train on MNIST


def load_lessons() -> list[Lesson]:
    lessons = tomllib.loads((RESOURCES / "lessons.toml").read_text("utf-8"))["lesson"]
    return [
        Lesson(
            lesson["title"],
            lesson["look_for"],
            {
                name: replace(PLAIN, **lesson["shared"] | own)
                for name, own in lesson["runs"].items()
            },
        )
        for lesson in lessons
    ]
