"""Ready-made comparisons, read from resources/lessons.toml."""

import tomllib
from dataclasses import dataclass

from .folders import RESOURCES
from .presets import choose_settings
from .settings import Settings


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
                name: choose_settings("quick", **lesson["shared"] | own)
                for name, own in lesson["runs"].items()
            },
        )
        for lesson in lessons
    ]
