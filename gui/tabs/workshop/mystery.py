"""Find the bug: choose a mystery, weigh the evidence, and name the slip."""

from functools import partial

from PySide6.QtCore import QEvent, Qt
from PySide6.QtWidgets import QStackedLayout, QWidget

from cneural.runs.accuracy import accuracy_text
from cneural.workshop.bugs import BUGS

from ...state import State
from ...widgets.basics import (
    STRETCH,
    Caption,
    button,
    card,
    column,
    describe,
    holder,
    label,
    row,
    scrolled,
    show_text,
)
from ...widgets.choosers import Choice
from .evidence import EvidencePlots, check_table, checks_as_html

INVITATION = (
    f"Each of these {len(BUGS)} networks learns digits with one classic slip in its code. Some "
    "fail outright, and some hide it well.\n\nYou get its loss, the size of each layer's error, "
    "and a gradient check, beside the same network without the bug. Which line is wrong?"
)
ADVICE = (
    "The output layer's gradients come from BP1, and the others' through BP2. A wrong δ spoils a "
    "layer's weights and biases alike."
)


class MysteryPanel(QWidget):
    def __init__(self, state: State) -> None:
        super().__init__()
        self._mysteries = state.mysteries
        self._numbers = []
        for i in range(len(BUGS)):
            self._numbers.append(each := button(str(i + 1), "", partial(self._open, i)))
            describe(each, f"Mystery {i + 1}", "Train this network, and see the evidence.")
            each.setCheckable(True)
        self._score = Caption(align=Qt.AlignmentFlag.AlignRight)

        self._invitation = label(INVITATION, "sentence", wrap=True)
        self._invitation.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._first = button("Train mystery 1", "It takes a few seconds.", self._begin, "primary")
        opening = card(
            STRETCH, self._invitation, row(STRETCH, self._first, STRETCH), STRETCH, spacing=20
        )
        opening.setContentsMargins(40, 0, 40, 0)

        self.plots, self.checks = EvidencePlots(), check_table()
        suspects = sorted(bug.name for bug in BUGS)
        self.guess = Choice("Diagnosis", "The slip that you think this network has.", suspects)
        self.guess.setPlaceholderText("The slip is…")
        self.guess.activated.connect(self._judge)
        self._reveal = button(
            "Reveal", "Give up, and see the line.", self._mysteries.reveal, "quiet"
        )
        self.answer, self.line = label(wrap=True), label(role="code", wrap=True)
        describe(self.answer, "Verdict on the diagnosis", "Whether you are right, and why.")
        describe(self.line, "The faulty line", "The line of code that this network trained with.")
        diagnosis = card(
            row(label("Diagnosis", "title"), STRETCH, self._reveal),
            self.guess,
            (scrolled(holder(column(self.line, self.answer, STRETCH))), 1),
        )
        check = card(label("Gradient check", "title"), self.checks, STRETCH, spacing=4)
        self._pages = QStackedLayout()
        self._pages.addWidget(opening)
        self._pages.addWidget(holder(column((self.plots, 4), (row((check, 1), (diagnosis, 1)), 3))))
        chooser = row(label("Mystery", "title"), *self._numbers, (self._score, 1), spacing=6)
        self.setLayout(column(card(chooser), (self._pages, 1)))
        self._mysteries.changed.connect(self._refresh)
        self._refresh()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.StyleChange and self.layout():
            self._refresh()

    def showEvent(self, event: QEvent) -> None:
        self._refresh()

    def _begin(self) -> None:
        self._open(self._mysteries.number or 0)

    def _open(self, number: int) -> None:
        self.guess.setCurrentIndex(-1)
        self._mysteries.open(number)

    def _judge(self) -> None:
        number = self._mysteries.number
        if number is not None and self.guess.currentText() == BUGS[number].name:
            self._mysteries.reveal()
        self._refresh()

    def _refresh(self) -> None:
        if not self.isVisible():
            return
        number = self._mysteries.number
        for i, each in enumerate(self._numbers):
            each.setChecked(i == number)
        self._first.setText(f"Train mystery {(number or 0) + 1}")
        evidence = None if number is None else self._mysteries.evidence.get(number)
        self._pages.setCurrentIndex(bool(evidence))
        self._score.setText("")
        if number is None or not evidence:
            return
        self.plots.show_evidence(evidence)
        self.checks.setText(checks_as_html(evidence.checks))
        if (ours := evidence.sound.test) and (its := evidence.run.test):
            self._score.setText(
                f"test accuracy {accuracy_text(its)}; {accuracy_text(ours)} without"
            )

        bug, guess = BUGS[number], self.guess.currentText()
        is_revealed = number in self._mysteries.revealed
        for control in (self.guess, self._reveal):
            control.setEnabled(not is_revealed)
        show_text(self.line, bug.line if is_revealed else "")
        if is_revealed:
            self.answer.setText(f"{'Right: ' if guess == bug.name else ''}{bug.name}. {bug.tell}")
        else:
            self.answer.setText(f"Not that one. {ADVICE}" if guess else ADVICE)
