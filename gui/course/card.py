"""The card that a lesson speaks from. It stands beside the tabs, so it stays in view on all."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QEvent, Qt
from PySide6.QtWidgets import QFrame, QProgressBar, QPushButton

from cneural.course.catalogue import course, tour
from cneural.course.claims import filled
from cneural.course.lesson import MOST_CHOICES, Lesson

from ..widgets.basics import STRETCH, button, column, holder, label, row, scrolled, show_text
from .guide import Guide
from .prose import Prose

WIDTH = 300


class LessonCard(QFrame):
    def __init__(self, guide: Guide) -> None:
        super().__init__()
        self.setObjectName("lesson")
        self.setFixedWidth(WIDTH)
        self._guide = guide
        self.place, self.title = label("", "muted"), label("", "heading", wrap=True)
        self._bar = QProgressBar(textVisible=False)
        self._bar.setAccessibleName("Progress in the lesson")
        self.text, self.result = Prose("Lesson text"), Prose("What the runs show")
        self.question = Prose("Question")
        self.task, self.verdict = label("", "task", wrap=True), label("", "task", wrap=True)
        self.waiting, self.failure = label("", "muted", wrap=True), label("", "remark", wrap=True)
        tip = "Put this step's runs and view back as the lesson has them."
        self._again = button("Set this step up again", tip, lambda: guide.go_to(guide.number))
        tip = "Return to the view, the image and the step of Backprop that the text talks about."
        self._strayed = holder(
            column(
                label("The text is about another view or image.", "remark", wrap=True),
                button("Show it again", tip, guide.entered.emit),
                spacing=4,
            )
        )
        self.choices = [ChoiceButton(partial(self._guess, n + 1)) for n in range(MOST_CHOICES)]
        body = column(
            self.text,
            self.task,
            self.waiting,
            self.failure,
            self._again,
            self.verdict,
            self.result,
            self.question,
            column(*self.choices, spacing=5),
            STRETCH,
            spacing=11,
        )
        self._scroll = scrolled(holder(body))
        leave = button(
            "Leave", "Go back to your own runs. Your place is kept.", guide.leave, "quiet"
        )
        self.back = button("Back", "The step before.", lambda: guide.go_to(guide.number - 1))
        self.next = button("Next", "The next step.", self._go_on, "onward")
        layout = column(
            column(row((self.place, 1), leave), self.title, self._bar, spacing=3),
            (self._scroll, 1),
            self._strayed,
            row(self.back, STRETCH, self.next),
            spacing=12,
        )
        layout.setContentsMargins(14, 10, 12, 10)
        self.setLayout(layout)
        self.hide()
        guide.changed.connect(self._show)
        guide.entered.connect(self._enter)
        guide.left.connect(self.hide)

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.StyleChange:
            self._show()

    def _enter(self) -> None:
        self.show()
        self._scroll.verticalScrollBar().setValue(0)

    def _show(self) -> None:
        guide = self._guide
        if not (lesson := guide.lesson):
            return
        step, findings, count = guide.step, guide.findings, len(lesson.steps)
        number = (
            f"Lesson {course().index(lesson) + 1} of {len(course())}" if lesson in course() else ""
        )
        steps = f"step {guide.number + 1} of {count}" if count > 1 else ""
        show_text(self.place, "  ·  ".join(filter(None, (number, steps))).capitalize())
        self.title.setText(lesson.title)
        self._bar.setValue(round(100 * (guide.number + 1) / count))
        self.text.say(findings.text if findings else filled(step.text, {}))
        show_text(self.task, step.task and f"{'✓' if guide.is_task_done else '→'}  {step.task}")

        failures = findings.failures if findings else []
        is_known = bool(findings and findings.is_complete and not guide.is_spoiled)
        is_settled = is_known and not failures and (guide.is_task_done or not step.task)
        self.result.say(findings.result if findings and is_settled else "")
        show_text(self.verdict, self._verdict(lesson) if is_settled else "")
        is_training = findings and not is_known and step.train and not guide.is_spoiled
        show_text(self.waiting, "Training…" if is_training else "")
        problem = "These runs do not bear the lesson out, so it leaves its result unsaid. It needs "
        show_text(self.failure, problem + "; ".join(failures) + "." if failures else "")
        self._again.setVisible(guide.is_spoiled or bool(failures))
        self._strayed.setVisible(guide.has_strayed)

        self.question.say(step.question if is_settled or step.task else "")
        for choice, text in zip(self.choices, step.choices + ("",) * MOST_CHOICES, strict=False):
            choice.offer(text if self.question.isVisibleTo(self) else "")
        self.back.setEnabled(guide.number > 0)
        last_word = "Next lesson" if lesson in course()[:-1] else "Finish"
        last_word = "Start the course" if lesson is tour() else last_word
        self.next.setText("Next" if guide.number < count - 1 else last_word)

    def _verdict(self, lesson: Lesson) -> str:
        """On the question of the step before."""
        asked = lesson.steps[self._guide.number - 1]
        if not (self._guide.number and asked.choices):
            return ""
        answer, guess = (
            asked.choices[int(asked.answer or 0) - 1],
            self._guide.guesses.get(self._guide.number - 1),
        )
        if guess == asked.answer:
            return f"✓  You were right: “{answer}”."
        yours = f"You guessed “{asked.choices[guess - 1]}”. " if guess else ""
        return f"{yours}The answer is “{answer}”."

    def _guess(self, choice: int) -> None:
        self.next.setFocus()  # or it would pass to Leave when the choices go
        self._guide.guess(choice)

    def _go_on(self) -> None:
        guide, in_order = self._guide, [tour(), *course()]
        if guide.lesson and guide.number < len(guide.lesson.steps) - 1:
            guide.go_to(guide.number + 1)
        elif guide.lesson in in_order[:-1]:
            guide.open(in_order[in_order.index(guide.lesson) + 1])
        else:
            guide.leave()


class ChoiceButton(QPushButton):
    """A button whose words can take several lines."""

    def __init__(self, choose: Callable[[], object]) -> None:
        super().__init__()
        self.setToolTip("<p>Make this your guess, and find out.</p>")
        self.clicked.connect(lambda: choose())
        self._words = label("", "sentence", wrap=True)
        self._words.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        layout = row(self._words)
        layout.setContentsMargins(10, 6, 8, 6)
        self.setLayout(layout)

    def offer(self, text: str) -> None:
        self._words.setText(text)
        self.setAccessibleName(text)
        self.setMinimumHeight(self._words.heightForWidth(WIDTH - 56) + 12)
        self.setVisible(bool(text))
