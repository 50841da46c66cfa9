"""What the network makes of the pad: its answer, its reasons, and the way to correct it."""

import numpy as np

from cneural.kinds import LossKind, loss_kind
from cneural.runs.prediction import Prediction, ceiling, predict, saliency

from ..panels.panel import Panel
from ..state import Entry, State
from ..widgets.bars import Bars
from ..widgets.basics import Caption, Choice, button, column, holder, label, row, toggle
from ..widgets.figure import CENTRE
from .drawings_dialog import DrawingsDialog
from .input_view import InputView


class ReadingPanel(Panel):
    interval = 0.1

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.input = InputView()
        self.prediction = label()
        self.prediction.setObjectName("prediction")
        self.prediction.setAccessibleName("Prediction")
        self.prediction.setAlignment(CENTRE)
        self.prediction.setWordWrap(True)
        self.prediction.setFixedHeight(66)
        self.prediction.setMinimumWidth(100)
        self.verdict, self._size = Caption(align=CENTRE), Caption()
        tip = (
            "How strongly the network votes for each class. With label smoothing, a tick marks "
            "the output that it is trained to give the right one."
        )
        self.outputs = Bars("Outputs", tip)
        tip = "Colour the pixels whose ink would speak for (blue) or against (orange) the answer."
        self.why = toggle("Why?", tip, self.refresh_soon)
        self.truth = Choice("What it was", "The right answer for what is on the pad.")
        self.truth.setPlaceholderText("?")
        self.truth.currentIndexChanged.connect(self._offer_teaching)
        tip = "Keep this drawing, and make a copy of the run that has learned it."
        self.teach = button("Teach", tip, self._teach)
        kept = button(
            "Kept…", "See and delete the drawings you have taught.", self.show_kept, "quiet"
        )
        self._taught = Caption("text")
        tip = "Delete that drawing, and the copy of the run that learned it."
        undo = button("Undo teaching", tip, state.teacher.undo)
        self._undoing = holder(row((self._taught, 1), undo, spacing=4))
        self._undoing.hide()
        answer = column(self.prediction, self.verdict, spacing=0)
        self.setLayout(
            column(
                row(self.input, (answer, 1), spacing=6),
                row((self._size, 1), self.why),
                (self.outputs, 1),
                row(label("This was"), (self.truth, 1), self.teach, kept, spacing=4),
                self._undoing,
                spacing=4,
            )
        )
        state.focus.changed.connect(self._follow_pen)

    def refresh(self, entry: Entry) -> None:
        data, image = entry.run.data, self.state.focus.drawing
        network, answer, reasons = self.state.runs.snapshot.network, None, None
        if image is not None and image.shape != (data.height, data.width):
            image = None  # the pad has yet to catch up with a change of data
        if image is not None:
            answer = predict(network, image[None], data.class_names)[0]
            if self.why.isChecked():
                reasons = np.nan_to_num(saliency(network, image, int(answer.outputs.argmax())))
        self.input.show_input(image, reasons)
        kind, ticks = loss_kind(network), None
        caption = f"{data.width} × {data.height} input"
        if answer and network.smoothing:
            ticks = np.where(answer.outputs == answer.outputs.max(), ceiling(network), np.nan)
            caption = f"smoothed target: {kind.show(ceiling(network))}"
        self.outputs.wording = kind.show
        self.outputs.show_values(data.class_names, answer.outputs if answer else None, ticks)
        self._show_answer(answer, kind)
        self._size.setText(caption if reasons is None else "blue: for · orange: against")
        # What one drawing was says nothing of the next, so each needs a choice of its own.
        if self.is_new((image is not None and image.tobytes(), data.class_names)):
            self.truth.offer(data.class_names, current=-1)
        self.truth.setEnabled(answer is not None)
        self._offer_teaching()
        taught = self.state.teacher.undoable
        self._undoing.setVisible(taught is not None)
        self._taught.setText(f"Taught as {data.class_names[taught.label]}" if taught else "")

    def show_kept(self) -> None:
        if entry := self.state.runs.selected:
            DrawingsDialog(self, self.state, entry.run.data).open()

    def _follow_pen(self) -> None:
        if entry := self.state.runs.selected:
            self.refresh(entry)

    def _show_answer(self, answer: Prediction | None, kind: LossKind) -> None:
        text = answer.label if answer else ""
        if text != self.prediction.text():
            self.prediction.setText(text)
            size = f"font-size: {56 if len(text) < 3 else 22 if len(text) < 9 else 16}px"
            if size != self.prediction.styleSheet():
                self.prediction.setStyleSheet(size)
        if not answer:
            self.verdict.setText("nothing to read yet")
        elif answer.unsure:
            self.verdict.setText(f"unsure: maybe {answer.runner_up}")
        elif kind.gives_probabilities:
            self.verdict.setText(f"{kind.show(answer.confidence)} sure")
        else:
            self.verdict.setText(f"output {kind.show(answer.confidence)}")

    def _offer_teaching(self) -> None:
        self.teach.setEnabled(self.truth.isEnabled() and self.truth.currentIndex() >= 0)

    def _teach(self) -> None:
        if (image := self.state.focus.drawing) is not None:
            label = self.truth.currentIndex()
            self.truth.setCurrentIndex(-1)
            self.state.teacher.teach(image, label)
