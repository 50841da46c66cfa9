"""The course's home page: its chapters, what is done, and a few questions to keep it fresh."""

import random
from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QProgressBar, QWidget

from cneural.course.catalogue import chapters, course
from cneural.course.lesson import Lesson

from ..widgets.basics import STRETCH, Dialog, button, card, column, holder, label, row, scrolled
from .progress import CourseProgress
from .prose import SMALL_TYPE
from .question import ChoiceButton, QuestionBox

REVIEWED = 3  # questions


class CourseHome(Dialog):
    def __init__(
        self,
        parent: QWidget,
        progress: CourseProgress,
        open_lesson: Callable[[Lesson], object],
        export: Callable[[], object],
    ) -> None:
        super().__init__(parent, "The course")
        self._progress, self._open_lesson = progress, open_lesson
        done = list(filter(progress.is_done, course()))
        bar = QProgressBar(textVisible=False, maximum=len(course()))
        bar.setValue(len(done))
        bar.setAccessibleName("Progress in the course")
        count = label(f"{len(done)} of {len(course())} lessons done", "muted")
        heading = row(label("How a neural network learns", "stage"), STRETCH, count)

        listed = [self._chapter(n, *each) for n, each in enumerate(chapters().items(), start=1)]
        self.questions: list[QuestionBox] = []
        review = scrolled(self._review(done))
        review.setFixedWidth(300)

        tip = "Save what you have done as a spreadsheet, to hand to a teacher."
        foot = row(button("Export progress…", tip, export), STRETCH)
        if following := next((each for each in course() if each not in done), None):
            words = "Continue" if done or progress.step_of(following) else "Start the course"
            tip = "Open the first lesson that you have not finished."
            foot.addWidget(onward := button(words, tip, partial(self._open, following), "onward"))
            onward.setFocus()
        body = row((scrolled(holder(column(*listed, STRETCH))), 1), review, spacing=12)
        self.setLayout(column(column(heading, bar, spacing=6), (body, 1), foot, spacing=12))
        self.resize(940, 640)

    def _chapter(self, number: int, title: str, lessons: list[Lesson]) -> QWidget:
        return card(label(f"{number}.  {title}", "title"), *map(self._lesson, lessons), spacing=5)

    def _lesson(self, lesson: Lesson) -> QWidget:
        standing, remark = self._progress.standing(lesson), ""
        if step := self._progress.step_of(lesson):
            remark = f"step {step + 1} of {len(lesson.steps)}"
        elif standing.is_done and lesson.exercises:
            remark = f"{len(standing.solved)} of {len(lesson.exercises)} solved"
        choice = ChoiceButton(partial(self._open, lesson))
        choice.offer(f"{'✓' if standing.is_done else '○'}  {lesson.title}", lesson.goal, remark)
        choice.setToolTip("<p>Open this lesson.</p>")
        return choice

    def _review(self, done: list[Lesson]) -> QWidget:
        known = [(lesson, step) for lesson in done for step in lesson.steps if step.review]
        cards = []
        for lesson, step in random.sample(known, min(REVIEWED, len(known))):
            self.questions.append(box := QuestionBox(SMALL_TYPE))
            cards.append(card(label(f"From “{lesson.title}”", "muted", wrap=True), box, spacing=5))
            box.begin(step, lesson.folder)
        empty = "As you finish lessons, a few of their questions come back here."
        cards = cards or [card(label(empty, "muted", wrap=True))]
        return holder(column(label("Do you remember?", "title"), *cards, STRETCH))

    def _open(self, lesson: Lesson) -> None:
        self._open_lesson(lesson)
        self.close()
