"""One exercise: its text and example or, if the learner's piece fails, how it fails."""

from collections import Counter

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from cneural.workshop.checking import Outcome, wrong_cells
from cneural.workshop.exercises import Exercise, named_arrays

from ...widgets.basics import (
    STRETCH,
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
from .arrays import Arrays, Table

STATES = {
    "right": "✓ right",
    "wrong": "✗ not yet",
    "unwritten": "to do",
    "unchecked": "not checked",
}


class PieceView(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._shown: tuple[Exercise, Outcome | None] | None = None
        self._hints_given = Counter[tuple[str, str]]()  # by piece and slip
        self._title, self._state = label(role="title"), label(role="muted")
        self.text, self._note = label(wrap=True), label(role="muted", wrap=True)
        self.message, self.hints = label(role="remark", wrap=True), label(wrap=True)
        self.printed = label(role="code", wrap=True)
        describe(self.message, "What is wrong", "What the latest check found.")
        describe(self.hints, "Hints", "The hints that you have asked for.")
        describe(self.printed, "Printed", "What your function printed for these arguments.")
        for each in (self.message, self.printed):
            each.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
            each.setMinimumWidth(1)  # a long word must not widen the card
        self.given = Arrays("Given arrays", "The arguments that the function is given.")
        self.answers = Arrays("Answers", "What it should give. Your wrong cells are in orange.")
        tip = "Each hint says more than the last. None gives the code."
        self.hint = button("Hint", tip, self._give_hint)
        parts = (self.message, self.text, self.given, self.answers, self._note, self.hints)
        body = holder(column(*parts, row(self.hint, STRETCH), self.printed, STRETCH, spacing=10))
        heading = row(self._title, STRETCH, self._state)
        self.setLayout(column(card(heading, (scrolled(body), 1))))

    def show_piece(self, exercise: Exercise, outcome: Outcome | None) -> None:
        self._shown = exercise, outcome
        failure = outcome if outcome and outcome.status == "wrong" else None
        self._title.setText(f"{exercise.number}. {exercise.title}")
        self._state.setText(STATES[outcome.status] if outcome else "")
        show_text(self.text, "" if failure else "\n\n".join(exercise.paragraphs))
        show_text(
            self.message, outcome.message if outcome and outcome.status != "unwritten" else ""
        )
        printed = failure.printed.strip() if failure else ""
        show_text(self.printed, printed and f"It printed:\n{printed}")
        if failure:
            self._show_failure(exercise, failure)
        else:
            self._show_example(exercise)
        hints = outcome.hints(exercise) if outcome and outcome.status != "right" else []
        given = hints[: self._hints_given[self._key()]]
        show_text(
            self.hints, "\n\n".join(f"Hint {n}. {hint}" for n, hint in enumerate(given, start=1))
        )
        is_last = bool(failure and failure.slip) and len(given) == len(hints) - 1
        self.hint.setText("Name the slip" if is_last else "Another hint" if given else "Hint")
        self.hint.setVisible(len(given) < len(hints))

    def show_problem(self, title: str, problem: str) -> None:
        self._title.setText(title)
        self._state.clear()
        show_text(self.message, problem)
        for each in (self.text, self.given, self.answers, self._note, self.hints, self.printed):
            each.hide()
        self.hint.hide()

    def _show_example(self, exercise: Exercise) -> None:
        arguments = exercise.trials()[0]
        answers = exercise.answer(arguments).items()
        self.given.show_tables([Table(*each) for each in named_arrays(arguments).items()])
        self.answers.show_tables([Table(*each, is_answer=True) for each in answers])
        show_text(
            self._note, f"{_functions(exercise.functions(arguments))}By hand: {exercise.by_hand}."
        )

    def _show_failure(self, exercise: Exercise, outcome: Outcome) -> None:
        self.given.show_tables([Table(*each) for each in outcome.given.items()])
        tables = []
        if outcome.ours is not None:
            if outcome.theirs is not None:
                wrong = wrong_cells(outcome.theirs, outcome.ours)
                tables.append(Table(f"your {outcome.result}", outcome.theirs, wrong))
            tables.append(Table("ours", outcome.ours, is_answer=True))
        self.answers.show_tables(tables)
        show_text(self._note, _functions(outcome.functions).strip())

    def _key(self) -> tuple[str, str]:
        assert self._shown
        exercise, outcome = self._shown
        return exercise.name, outcome.slip if outcome else ""

    def _give_hint(self) -> None:
        if self._shown:
            self._hints_given[self._key()] += 1
            self.show_piece(*self._shown)


def _functions(text: str) -> str:
    return f"Also given: {text}.\n" if text else ""
