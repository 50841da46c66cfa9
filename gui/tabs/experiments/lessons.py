"""One-click comparisons, each with what to look for."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMenu, QWidget

from cneural.course.lessons import Lesson, load_lessons
from cneural.datasets import Dataset

from ...state import State
from ...widgets.basics import button, card, column, label, row, scrolled


class LessonsPanel(QWidget):
    def __init__(self, state: State) -> None:
        super().__init__()
        self._state = state
        self.menu = QMenu(self)
        for lesson in load_lessons():
            self.menu.addAction(lesson.title, partial(self._give, lesson))
        self._choose = button("Choose a lesson", "Train a ready-made comparison.", None, "menu")
        self._choose.setMenu(self.menu)
        text = "A lesson trains a few small networks side by side, to show one idea in seconds."
        self.text = label(text, "muted", wrap=True)
        self.text.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.setLayout(column(card(row((self._choose, 1)), (scrolled(self.text), 1))))

    def _give(self, lesson: Lesson) -> None:
        def begin(mnist: Dataset) -> None:
            self._choose.setText(lesson.title)
            self.text.setText(lesson.look_for)
            self._state.lab.give_lesson(lesson, mnist)

        self._state.library.load_data("mnist", begin)
