"""What the network makes of the pad: its answer, and the way to correct it."""

from dataclasses import replace

import numpy as np
from PySide6.QtCore import Qt, Signal

from cneural.handwriting.characters.digits import MINUS, OTHER_SIGN, POINT
from cneural.kinds import LossKind, loss_kind
from cneural.nn.network import Network
from cneural.runs.prediction import Prediction, ceiling, is_smoothed, predict
from cneural.runs.reading import numerals, read_number

from ..panels.panel import Panel
from ..state import Entry, State
from ..theme import theme
from ..widgets.bars import Bars
from ..widgets.basics import Caption, button, column, holder, label, row
from ..widgets.choosers import Choice
from ..widgets.figure import CENTRE
from .canvas import Mark
from .drawings_dialog import DrawingsDialog
from .examples import ExamplesPanel, has_examples
from .input_view import InputView
from .likeness import LikenessPanel

TYPE_SIZES = {3: 56, 5: 36, 9: 22, 25: 16}  # pixels, for answers shorter than so many characters
SMALLEST_TYPE = 10
SIGN_VERDICTS = {
    MINUS: "minus, by its shape",
    POINT: "point, by its shape",
    OTHER_SIGN: "?: not a digit's shape",
}


class ReadingPanel(Panel):
    interval = 0.25
    marked = Signal(object, int)  # a mark for each of several digits, and the one in focus

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.input = InputView()
        self.prediction = label()
        self.prediction.setObjectName("prediction")
        self.prediction.setAccessibleName("Prediction")
        self.prediction.setAlignment(CENTRE)
        self.prediction.setWordWrap(True)
        self.prediction.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.prediction.setFixedHeight(66)
        self.prediction.setMinimumWidth(100)
        self.verdict, self._size = Caption(align=CENTRE), Caption()
        tip = (
            "How strongly the network votes for each class. With label smoothing, choose what "
            "this was, and a tick marks the output that it is trained to give that class."
        )
        self.outputs = Bars("Outputs", tip)
        self.likeness = LikenessPanel(state)
        self.likeness.judged.connect(self._follow_pen)
        tip = "See which pixels speak for this answer, and try to fool the network."
        self.why = button("Why?", tip, self._ask_why)
        self.why.setAccessibleName("Why this answer?")
        self.truth = Choice("What it was", "The right answer for what is on the pad.")
        self.truth.setPlaceholderText("?")
        self.truth.currentIndexChanged.connect(self._follow_truth)
        tip = "Keep this drawing, and make a copy of the run that has learned it."
        self.teach = button("Teach", tip, self._teach)
        kept = button(
            "Kept…", "See and delete the drawings you have taught.", self.show_kept, "quiet"
        )
        self._taught = Caption("text")
        tip = "Delete that drawing, and the copy of the run that learned it."
        undo = button("Undo teaching", tip, state.fine_tuner.undo)
        self._undoing = holder(row((self._taught, 1), undo, spacing=4))
        self._undoing.hide()
        answer = column(self.prediction, self.verdict, spacing=0)
        self._answer = holder(
            column(
                row(self.input, (answer, 1), spacing=6),
                row((self._size, 1), self.why),
                (self.outputs, 1),
                self.likeness,
                spacing=4,
            )
        )
        self._teaching = holder(row(label("This was"), (self.truth, 1), self.teach, spacing=4))
        self.examples = ExamplesPanel(state)
        self._invitation = Caption()
        self._invitation.setText("Click one to look closer.")
        foot = row((self._teaching, 1), (self._invitation, 1), kept, spacing=4)
        parts = (self._answer, 1), (self.examples, 1), foot, self._undoing
        self.setLayout(column(*parts, spacing=4))
        self._make_way(for_examples=True)
        self._answer_shown: Prediction | None = None
        state.focus.changed.connect(self._follow_pen)

    def refresh(self, entry: Entry) -> None:
        if entry.run.data.space:
            return  # the plane has taken the pad's place
        data, focus, shape = entry.run.data, self.state.focus, entry.run.preparation.shape
        network, image, answer = self.state.runs.snapshot.network, focus.drawing, None
        if image is not None and image.shape != shape:
            image = None  # the pad has yet to catch up with a change of data
        self._make_way(for_examples=image is None and has_examples(entry))
        answers = self._read_all(network, data.class_names) if image is not None else []
        if image is None:
            self.likeness.look_at(None, 0)
        elif not focus.digits[focus.chosen].sign:  # the network has no say about a sign
            answer = answers[focus.chosen]
        self.input.show_input(image)
        self.why.setEnabled(answer is not None)
        kind = loss_kind(network)
        caption = " × ".join(map(str, (shape[1], shape[0], *shape[2:]))) + " input"
        if answer and is_smoothed(network):
            caption = f"smoothed target: {kind.show(ceiling(network))}"
        self.outputs.wording = kind.show
        self._answer_shown = answer
        self._show_answers(answers, data.class_names, kind)
        self._size.setText(caption)
        # What one drawing was says nothing of the next, so each needs a choice of its own.
        if self.is_new((image is not None and image.tobytes(), data.class_names)):
            self.truth.offer(data.class_names, current=-1)
        self.truth.setEnabled(answer is not None)
        self._follow_truth()
        taught = self.state.fine_tuner.undoable
        self._undoing.setVisible(taught is not None)
        self._taught.setText(f"Taught as {data.class_names[taught.label]}" if taught else "")

    def show_kept(self) -> None:
        if entry := self.state.runs.selected:
            DrawingsDialog(self, self.state, entry.run.data).open()

    def _make_way(self, for_examples: bool) -> None:
        """One set is hidden before the other is shown, or the window would grow to hold both."""
        answer, examples = (self._answer, self._teaching), (self.examples, self._invitation)
        for widget in answer if for_examples else examples:
            widget.hide()
        for widget in examples if for_examples else answer:
            widget.show()

    def _ask_why(self) -> None:
        self.state.focus.pick("pad")
        self.state.focus.tab_wanted.emit("Results/Why?")

    def _follow_pen(self) -> None:
        if entry := self.state.runs.selected:
            self.refresh(entry)

    def _read_all(self, network: Network, class_names: tuple[str, ...]) -> list[Prediction]:
        focus = self.state.focus
        images = np.stack([digit.image for digit in focus.digits])
        judged = zip(
            predict(network, images, class_names),
            self.likeness.look_at(images, focus.chosen),
            strict=True,
        )
        return [replace(answer, unfamiliar=is_far) for answer, is_far in judged]

    def _show_answers(
        self, answers: list[Prediction], class_names: tuple[str, ...], kind: LossKind
    ) -> None:
        focus, marks = self.state.focus, []
        if len(answers) > 1:
            numeral = numerals(class_names)
            marks = [
                Mark(digit.box, digit.sign, digit.sign == OTHER_SIGN)
                if digit.sign
                else Mark(
                    digit.box,
                    numeral.get(answer.label, answer.label),
                    answer.unsure or answer.unfamiliar,
                )
                for digit, answer in zip(focus.digits, answers, strict=True)
            ]
        self.marked.emit(marks, focus.chosen)
        text = read_number(focus.rows, answers, class_names).label if answers else ""
        size = next((px for most, px in TYPE_SIZES.items() if len(text) < most), SMALLEST_TYPE)
        style = f"font-size: {size}px"
        if not marks and answers and answers[0].unfamiliar:
            style += f"; color: {theme().faint}"
        self.prediction.setText(text)
        if style != self.prediction.styleSheet():
            self.prediction.setStyleSheet(style)
        if not answers:
            verdict = "nothing to read yet"
        elif sign := focus.digits[focus.chosen].sign:
            verdict = SIGN_VERDICTS[sign]
        else:
            verdict = _verdict(answers[focus.chosen], kind)
            verdict = f"{marks[focus.chosen].answer}: {verdict}" if marks else verdict
        self.verdict.setText(verdict)

    def _follow_truth(self) -> None:
        """Offer teaching, and mark the smoothed target, once the user has named the right class."""
        if not (entry := self.state.runs.selected):
            return
        names, network = entry.run.data.class_names, self.state.runs.snapshot.network
        answer, truth, ticks = self._answer_shown, self.truth.currentIndex(), None
        self.teach.setEnabled(answer is not None and truth >= 0)
        if answer and len(answer.outputs) != len(names):
            return  # the panel has yet to catch up with a change of data
        if answer and is_smoothed(network):
            ticks = np.where(np.arange(len(names)) == truth, ceiling(network), np.nan)
        self.outputs.show_values(names, answer.outputs if answer else None, ticks)

    def _teach(self) -> None:
        if (image := self.state.focus.drawing) is not None:
            label = self.truth.currentIndex()
            self.truth.setCurrentIndex(-1)
            self.state.fine_tuner.teach(image, label)


def _verdict(answer: Prediction, kind: LossKind) -> str:
    if answer.unfamiliar:
        return "like nothing it learned"
    if answer.unsure:
        return f"unsure: maybe {answer.runner_up}"
    if kind.gives_probabilities:
        return f"{kind.show(answer.confidence)} sure"
    return f"output {kind.show(answer.confidence)}"
