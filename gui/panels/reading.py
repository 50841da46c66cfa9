"""What the network makes of the pad: its answer, its reasons, and the way to correct it."""

import numpy as np

from cneural.prediction import Prediction, evidence, predict

from ..state import Entry, State
from ..widgets.bars import Bars
from ..widgets.basics import Caption, Choice, button, column, label, row, toggle
from ..widgets.drawings_dialog import DrawingsDialog
from ..widgets.figure import CENTRE
from ..widgets.input_view import InputView
from ..widgets.panel import Panel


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
        self.outputs = Bars("Outputs", "How strongly the network votes for each class.")
        tip = "Colour the pixels whose ink would speak for (blue) or against (orange) the answer."
        self.why = toggle("Why?", tip, self.refresh_soon)
        self.truth = Choice("What it was", "The right answer for what is on the pad.")
        tip = "Keep this drawing, and make a copy of the run that has learned it."
        self.teach = button("Teach", tip, self._teach)
        kept = button(
            "Kept…", "See and delete the drawings you have taught.", self.show_kept, "quiet"
        )
        answer = column(self.prediction, self.verdict, spacing=0)
        self.setLayout(
            column(
                row(self.input, (answer, 1), spacing=6),
                row((self._size, 1), self.why),
                (self.outputs, 1),
                row(label("This was"), (self.truth, 1), self.teach, kept, spacing=4),
                spacing=4,
            )
        )
        state.focus.changed.connect(self._follow_pen)

    def refresh(self, entry: Entry) -> None:
        data, image = entry.run.data, self.state.focus.drawing
        network, answer, reasons = self.state.runs.moment.network, None, None
        if image is not None and image.shape != (data.height, data.width):
            image = None  # the pad has yet to catch up with a change of data
        if image is not None:
            answer = predict(network, image[None], data.class_names)[0]
            if self.why.isChecked():
                reasons = np.nan_to_num(evidence(network, image, int(answer.outputs.argmax())))
        self.input.show_input(image, reasons)
        self.outputs.show_values(data.class_names, answer.outputs if answer else None)
        self._show_answer(answer)
        explained = answer and reasons is not None
        self._size.setText(
            "blue: for · orange: against" if explained else f"{data.width} × {data.height} input"
        )
        self.truth.offer(data.class_names)
        self.teach.setEnabled(answer is not None)

    def show_kept(self) -> None:
        if entry := self.state.runs.selected:
            DrawingsDialog(self, self.state, entry.run.data).open()

    def _follow_pen(self) -> None:
        if entry := self.state.runs.selected:
            self.refresh(entry)

    def _show_answer(self, answer: Prediction | None) -> None:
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
        else:
            self.verdict.setText(f"{answer.confidence:.1%} sure")

    def _teach(self) -> None:
        if (image := self.state.focus.drawing) is not None:
            self.state.lab.teach(image, self.truth.currentIndex())
