"""A question with its choices, or a box for a number, and the reason why an answer is wrong."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtWidgets import QLineEdit, QPushButton, QSizePolicy, QWidget

from cneural.course.answers import mark
from cneural.course.claims import Numbers, filled
from cneural.course.lesson import MOST_CHOICES, Step
from cneural.errors import CNeuralError

from ..widgets.basics import button, column, describe, holder, label, row, show_text
from .prose import TYPE, Note, Prose


class QuestionBox(QWidget):
    guessed = Signal(int)  # a prediction, among the choices from 1
    marked = Signal(bool)  # whether an answer was right

    def __init__(self, pixels: int = TYPE) -> None:
        super().__init__()
        self._step = Step("")
        self._numbers: Numbers = {}
        self._folder = Path()
        self.words = Prose("Question", pixels)
        self.choices = [ChoiceButton(partial(self._choose, n + 1)) for n in range(MOST_CHOICES)]
        self.entry = QLineEdit(placeholderText="Type a number", maxLength=40)
        describe(self.entry, "Your answer", "Type a number, and press Enter.")
        self.entry.returnPressed.connect(self._check_entry)
        check = button("Check", "See whether this number is right.", self._check_entry)
        self._typing = holder(row((self.entry, 1), check, spacing=6))
        self.reason, self.praise = Note("Why not", is_warning=True), label("", "task", wrap=True)
        answering = column(*self.choices, self._typing, self.reason, self.praise, spacing=5)
        self.setLayout(column(self.words, answering))

    def begin(self, step: Step, folder: Path) -> None:
        """Put the step's question afresh."""
        self._step, self._folder = step, folder
        for choice, text in zip(self.choices, step.choices + ("",) * MOST_CHOICES, strict=False):
            choice.offer(text)
        self.entry.clear()
        self._typing.setVisible(step.asks == "number")
        self.reason.hide()
        self.praise.hide()
        self.fill_in({})

    def fill_in(self, numbers: Numbers) -> None:
        self._numbers = numbers
        self.words.say(filled(self._step.question, numbers), self._folder)

    def _choose(self, number: int) -> None:
        text = self._step.choices[number - 1]
        if self._step.is_prediction:
            self.guessed.emit(number)
        elif not self._check(str(number), text):
            self.choices[number - 1].offer(f"✗  {text}")

    def _check_entry(self) -> None:
        try:
            self._check(self.entry.text(), self.entry.text().strip())
        except CNeuralError as error:
            self.reason.say(str(error))
        self.entry.selectAll()

    def _check(self, given: str, words: str) -> bool:
        outcome = mark(self._step, given, self._numbers)
        self.reason.say(outcome.reason, self._folder)
        self.marked.emit(outcome.is_right)
        if outcome.is_right:
            for each in (*self.choices, self._typing):
                each.hide()
            self.praise.setText(f"✓  Right: {words}")
            self.praise.show()
        return outcome.is_right


class ChoiceButton(QPushButton):
    """A button whose words can take several lines."""

    def __init__(self, choose: Callable[[], object]) -> None:
        super().__init__(autoDefault=False)
        self.setToolTip("<p>Make this your answer.</p>")
        self.clicked.connect(lambda: choose())
        self._words = label("", "sentence", wrap=True)
        self._detail, self._remark = label("", "muted", wrap=True), label("", "muted")
        for each in (self._words, self._detail, self._remark):
            each.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self._lines = row((column(self._words, self._detail, spacing=1), 1), self._remark)
        self._lines.setContentsMargins(10, 6, 8, 6)
        self.setLayout(self._lines)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Preferred)

    def sizeHint(self) -> QSize:
        return self._lines.minimumSize()

    def offer(self, text: str, detail: str = "", remark: str = "") -> None:
        """`detail` goes under the text, and `remark` to its right."""
        self._words.setText(text)
        show_text(self._detail, detail)
        show_text(self._remark, remark)
        self.setAccessibleName(text)
        if self.parent():  # or it would open as a window
            self.setVisible(bool(text))
