"""The chosen weight's value, to type or to slide."""

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QLineEdit

from cneural.runs.parameters import value_of
from cneural.study.loss_curve import reach_for
from cneural.training.editing import LARGEST

from ...panels.panel import Panel
from ...state import Entry, State
from ...widgets.basics import describe, row
from ...widgets.choosers import Slider
from .chain_view import plain

NOTCHES = 100  # of the slider, for a change of 1


class ValueField(Panel):
    interval = 0.25

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._is_sliding = self._awaits_typing = False
        self.box = QLineEdit(alignment=Qt.AlignmentFlag.AlignRight)
        self.box.setFixedWidth(76)
        describe(self.box, "Weight value", "Type a value, and press Enter.")
        self.box.editingFinished.connect(self._read)
        self.slider = Slider("Weight slider", "Drag this weight, and watch the loss follow.", 2)
        self.slider.setSingleStep(NOTCHES // 10)
        self.slider.setPageStep(NOTCHES)
        self.slider.valueChanged.connect(self._slide)
        self.slider.sliderReleased.connect(self._let_go)
        self.setLayout(row(self.box, (self.slider, 1)))
        state.focus.changed.connect(self.refresh_soon)

    def refresh(self, entry: Entry) -> None:
        if not (parameter := self.state.focus.parameter):
            return
        value = value_of(self.state.runs.snapshot.network, parameter)
        if self.is_new(parameter) or not (self.box.isModified() or self.box.text() == plain(value)):
            self.box.setText(plain(value))
        if self._awaits_typing:
            self._awaits_typing = False
            self.box.setFocus()
            self.box.selectAll()
        if not self.slider.isSliderDown():
            with QSignalBlocker(self.slider):
                reach = NOTCHES * min(reach_for([value]), LARGEST)
                self.slider.setRange(-reach, reach)
                self.slider.setValue(min(max(round(value * NOTCHES), -reach), reach))

    def begin_typing(self) -> None:
        """The box takes the keyboard as soon as it shows the value."""
        self._awaits_typing = True
        self.refresh_soon()

    def _read(self) -> None:
        if not (self.box.isModified() and (parameter := self.state.focus.parameter)):
            return
        self.box.setModified(False)
        try:
            value = float(self.box.text().replace("−", "-"))
        except ValueError:
            self.state.notices.problem.emit("Type a number for the weight, such as -0.5.")
        else:
            self.state.editor.set(parameter, value)
        self.refresh_soon()

    def _slide(self, notches: int) -> None:
        if parameter := self.state.focus.parameter:
            self.state.editor.set(parameter, notches / NOTCHES, continues=self._is_sliding)
            self._is_sliding = self.slider.isSliderDown()

    def _let_go(self) -> None:
        self._is_sliding = False
        self.refresh_soon()
