"""How far the learner has come in each lesson, from one launch to the next."""

from urllib.parse import quote

from cneural.course.lesson import Lesson
from cneural.course.report import Standing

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
        self._tick_if_earned(lesson, number)

    def note(self, lesson: Lesson, number: int, is_right: bool) -> None:
        """An answer to a step's question or goal. Once it is solved, no later try counts."""
        if number not in self._steps("solved", lesson):
            what = "solved" if is_right else "missed"
            self._preferences.remember(_key(f"{what}{number}", lesson), "1")
        self._tick_if_earned(lesson, number)

    def standing(self, lesson: Lesson) -> Standing:
        solved, missed = self._steps("solved", lesson), self._steps("missed", lesson)
        return Standing(lesson, self.is_done(lesson), solved, missed)

    def _tick_if_earned(self, lesson: Lesson, number: int) -> None:
        """Skipping to the last step is not enough: half of what the lesson asks must be solved."""
        has_enough = 2 * len(self._steps("solved", lesson)) >= len(lesson.exercises)
        if number == len(lesson.steps) - 1 and has_enough:
            self._preferences.remember(_key("done", lesson), "1")

    def _steps(self, what: str, lesson: Lesson) -> set[int]:
        return {n for n in lesson.exercises if self._preferences.number(_key(f"{what}{n}", lesson))}


def _key(what: str, lesson: Lesson) -> str:
    return f"lessons/{what} {quote(lesson.name, safe='')}"  # a slash would begin a group
