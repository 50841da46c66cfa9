"""How far the learner has come in each lesson, from one launch to the next."""

from urllib.parse import quote

from cneural.course.lesson import Lesson

from ..preferences import Preferences


class CourseProgress:
    def __init__(self, preferences: Preferences) -> None:
        self._preferences = preferences

    def step_of(self, lesson: Lesson) -> int:
        """Where to take it up: a lesson that was left at its end begins again."""
        number = self._preferences.number(_key("step", lesson))
        return int(number) if 0 < number < len(lesson.steps) - 1 else 0

    def is_done(self, lesson: Lesson) -> bool:
        return self._preferences.number(_key("done", lesson)) == 1

    def reach(self, lesson: Lesson, number: int) -> None:
        self._preferences.remember(_key("step", lesson), str(number))
        if number == len(lesson.steps) - 1:
            self._preferences.remember(_key("done", lesson), "1")


def _key(what: str, lesson: Lesson) -> str:
    return f"lessons/{what} {quote(lesson.name, safe='')}"  # a slash would begin a group
