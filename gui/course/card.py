"""The card that a lesson speaks from. It stands beside the tabs, so it stays in view on all."""

from collections.abc import Callable

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QFrame, QProgressBar, QWidget

from cneural.course.answers import right_answer
from cneural.course.catalogue import course, tour
from cneural.course.claims import filled, standing
from cneural.course.lesson import Lesson, Step

from ..widgets.basics import STRETCH, button, column, holder, label, row, scrolled, show_text
from .guide import Guide
from .prose import Note, Prose
from .question import QuestionBox

WIDTH = 300
WHICH_ACCURACY = "This card scores the training examples. The plot's ◆ scores unseen ones."
NOT_BORNE_OUT = "These runs do not bear the lesson out, so it leaves its result unsaid. It needs "


class LessonCard(QFrame):
    def __init__(
        self, guide: Guide, show_home: Callable[[], object], practise: Callable[[str], object]
    ) -> None:
        """`practise` opens one of the workshop's exercises."""
        super().__init__()
        self.setObjectName("lesson")
        self.setFixedWidth(WIDTH)
        self._guide, self._practise = guide, practise
        self.place, self.title = label("", "muted"), label("", "heading", wrap=True)
        self._bar = QProgressBar(textVisible=False)
        self._bar.setAccessibleName("Progress in the lesson")
        self.aim = label("", "muted", wrap=True)
        self.text, self.result = Prose("Lesson text"), Prose("What the runs show")
        self.task, self.verdict = label("", "task", wrap=True), label("", "task", wrap=True)
        self.waiting, self.failure = label("", "muted", wrap=True), label("", "remark", wrap=True)
        self.so_far, self._footnote = label("", "muted", wrap=True), label("", "muted", wrap=True)
        self.question = QuestionBox()
        self.question.guessed.connect(self._guess)
        self.question.marked.connect(self._take_mark)
        self.hint = Note("Hint")
        self._ask_for_hint = button("Hint", "Get a nudge in the right direction.", self._give_hint)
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
        self._body = column(
            self.aim,
            self.verdict,
            self.text,
            self.task,
            self.so_far,
            self.waiting,
            self.failure,
            row(self._ask_for_hint, (self._again, 1), spacing=6),
            self.hint,
            self.question,
            self.result,
            self._footnote,
            spacing=11,
        )
        self._step_page = holder(self._body)
        self.recap, self._exercises = Prose("Recap"), label("", "muted", wrap=True)
        tip = "Leave the lesson, and open its first exercise in the Workshop tab."
        self._workshop = button("Open the workshop", tip, self._open_workshop)
        self._recap_page = holder(column(self.recap, self._exercises, self._workshop, spacing=11))
        self._scroll = scrolled(holder(column(self._step_page, self._recap_page, STRETCH)))
        home = button("Course", "See all the chapters, and what you have done.", show_home, "quiet")
        leave = button(
            "Leave", "Go back to your own runs. Your place is kept.", guide.leave, "quiet"
        )
        self.back = button("Back", "The step before.", self._go_back)
        self.next = button("Next", "The next step.", self._go_on, "onward")
        layout = column(
            column(row((self.place, 1), home, leave, spacing=4), self.title, self._bar, spacing=3),
            (self._scroll, 1),
            self._strayed,
            row(self.back, STRETCH, self.next),
            spacing=12,
        )
        layout.setContentsMargins(14, 10, 12, 10)
        self.setLayout(layout)
        self.hide()
        guide.changed.connect(self._show)
        guide.began.connect(self._begin)
        guide.left.connect(self.hide)

    def _begin(self) -> None:
        assert self._guide.lesson
        step = self._guide.step
        self.question.begin(step, self._guide.lesson.folder)
        self.hint.hide()
        # The result leads up to a prediction, but follows any other question.
        self._body.removeWidget(self.question)
        self._body.insertWidget(self._body.indexOf(self.result) + step.is_prediction, self.question)
        self.show()
        self._scroll.verticalScrollBar().setValue(0)

    def _show(self) -> None:
        guide = self._guide
        if not (lesson := guide.lesson):
            return
        count = len(lesson.steps)
        place = f"Step {guide.number + 1} of {count}" if count > 1 else ""
        self.place.setText("Recap" if guide.is_recapping else place)
        self.title.setText(lesson.title)
        pages = count + _has_recap(lesson)
        self._bar.setValue(round(100 * (guide.number + 1 + guide.is_recapping) / pages))
        self._step_page.setVisible(not guide.is_recapping)
        self._recap_page.setVisible(guide.is_recapping)
        self._strayed.setVisible(guide.has_strayed)
        self.back.setEnabled(guide.number > 0 or guide.is_recapping)
        self._name_next(lesson)
        if guide.is_recapping:
            self._show_recap(lesson)
        else:
            self._show_step(lesson)

    def _show_step(self, lesson: Lesson) -> None:
        guide, step, findings = self._guide, self._guide.step, self._guide.findings
        numbers = found.numbers if (found := guide.attempt or findings) else {}
        failures = findings.failures if findings else []
        is_settled = bool(
            findings and findings.is_complete and not guide.is_spoiled and not failures
        )
        show_text(self.aim, f"Goal: {lesson.goal}" if lesson.goal and not guide.number else "")
        self.text.say(filled(step.text, numbers), lesson.folder)
        task = f"{'✓' if guide.is_task_done else '→'}  {filled(step.task, numbers)}"
        show_text(self.task, step.task and task)
        is_trying = bool(step.goal) and not guide.is_task_done
        has_seen = is_settled and (guide.is_task_done or not step.task)
        show_text(self.verdict, self._verdict(lesson) if has_seen else "")
        show_text(self._footnote, WHICH_ACCURACY if _quotes_another_accuracy(step) else "")
        figures = standing(step.conditions, numbers) if is_trying and guide.has_tried else ""
        show_text(self.so_far, figures and f"Your run: {figures}")

        if step.is_prediction:
            can_ask = is_settled or bool(step.task)
        else:
            can_ask = all(each.text in numbers for each in step.asking_references)
        self.question.fill_in(numbers)
        self.question.setVisible(bool(step.question and can_ask))
        result = filled(step.result, numbers) if is_settled and guide.is_solved else ""
        if result and self.result.isHidden():
            self._bring_into_view(self.result)
        self.result.say(result, lesson.folder)

        show_text(self.waiting, "Training…" if guide.is_waiting else "")
        show_text(self.failure, f"{NOT_BORNE_OUT}{'; '.join(failures)}." if failures else "")
        self._ask_for_hint.setVisible(is_trying and bool(step.hint) and self.hint.isHidden())
        if guide.is_task_done:
            self.hint.hide()
        has_moved = is_trying and guide.has_tried
        self._again.setVisible(guide.is_spoiled or bool(failures) or has_moved)

    def _show_recap(self, lesson: Lesson) -> None:
        self.recap.say(lesson.recap, lesson.folder)
        names = ", ".join(lesson.workshop)
        offer = f"If you know some Python, the workshop has exercises on this: {names}."
        show_text(self._exercises, names and offer)
        self._workshop.setVisible(bool(names))

    def _name_next(self, lesson: Lesson) -> None:
        """It stands out only when nothing is left to do in the step."""
        guide = self._guide
        is_done = guide.is_solved and not (guide.step.is_prediction or guide.is_waiting)
        is_open = not (guide.is_recapping or is_done)
        if guide.number < len(lesson.steps) - 1 or (_has_recap(lesson) and not guide.is_recapping):
            words = "Skip" if is_open else "Next"
        elif lesson is tour():
            words = "Start the course"
        else:
            words = "Next lesson" if lesson in course()[:-1] else "Finish"
        self.next.setText(words)
        self.next.setAccessibleName(words)
        if self.next.property("role") != (role := "" if is_open else "onward"):
            self.next.setProperty("role", role)
            self.next.style().polish(self.next)

    def _verdict(self, lesson: Lesson) -> str:
        """On the prediction of the step before."""
        asked = lesson.steps[self._guide.number - 1]
        if not (self._guide.number and asked.is_prediction):
            return ""
        answer, guess = right_answer(asked, {}), self._guide.guesses.get(self._guide.number - 1)
        if guess == asked.answer:
            return f"✓  You were right: “{answer}”."
        yours = f"You guessed “{asked.choices[guess - 1]}”. " if guess else ""
        return f"{yours}The answer is “{answer}”."

    def _bring_into_view(self, widget: QWidget) -> None:
        QTimer.singleShot(50, self, lambda: self._scroll.ensureWidgetVisible(widget, 0, 8))

    def _give_hint(self) -> None:
        if (lesson := self._guide.lesson) and (findings := self._guide.findings):
            self.next.setFocus()
            self.hint.say(filled(self._guide.step.hint, findings.numbers), lesson.folder)
            self._bring_into_view(self.hint)
            self._show()

    def _guess(self, choice: int) -> None:
        self.next.setFocus()  # or it would pass to Leave when the choices go
        self._guide.guess(choice)

    def _take_mark(self, is_right: bool) -> None:
        if is_right:
            self.next.setFocus()
        else:
            self._bring_into_view(self.question.reason)
        self._guide.note_answer(is_right)

    def _open_workshop(self) -> None:
        if lesson := self._guide.lesson:
            self._practise(lesson.workshop[0])

    def _go_back(self) -> None:
        self._guide.go_to(self._guide.number - (not self._guide.is_recapping))

    def _go_on(self) -> None:
        guide, in_order = self._guide, [tour(), *course()]
        if guide.lesson and guide.number < len(guide.lesson.steps) - 1:
            guide.go_to(guide.number + 1)
        elif guide.lesson and _has_recap(guide.lesson) and not guide.is_recapping:
            guide.recap()
        elif guide.lesson in in_order[:-1]:
            guide.open(in_order[in_order.index(guide.lesson) + 1])
        else:
            guide.leave()


def _quotes_another_accuracy(step: Step) -> bool:
    """Whether its figure differs from the test score that is plotted beside it."""
    is_plotted = step.view == "Training" and "Accuracy" not in (step.hide or ())
    quoted = {each.name for each in (*step.references, *step.own_references)}
    return is_plotted and "accuracy" in quoted


def _has_recap(lesson: Lesson) -> bool:
    return bool(lesson.recap or lesson.workshop)
