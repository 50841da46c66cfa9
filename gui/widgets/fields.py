"""Controls for settings, made from their declarations in `cneural.runs.settings`."""

import math
from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import QRectF, Qt, QTimer, Signal
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QCheckBox, QLineEdit, QWidget

from cneural.errors import CNeuralError
from cneural.runs.settings import SPECS, show

from ..theme import theme
from .basics import STRETCH, column, describe, label, row
from .choosers import Choice, Slider

RATES = [
    float(f"{step}e{power}")
    for power in range(-4, 1)
    for step in (1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 7, 8)
] + [10.0]
SIZES = [1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64, 96, 128, 192, 256, 384, 512, 1024, 2048, 4096]
INSET = 5  # pixels at each side of a control, for the mark of a pending edit
SETTLE_MS = 500  # after the last key press on a slider, until its value counts as meant


class Editable(QWidget):
    """Tinted while it shows an edit that the run does not have."""

    def __init__(self) -> None:
        super().__init__()
        self.is_pending = False
        self.setContentsMargins(INSET, 3, INSET, 3)

    def mark_pending(self, is_pending: bool) -> None:
        if is_pending != self.is_pending:
            self.is_pending = is_pending
            self.setAccessibleDescription("For the next run" if is_pending else "")
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.is_pending:
            with QPainter(self) as painter:
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                painter.setPen(QPen(QColor(theme().accent), 1, Qt.PenStyle.DashLine))
                painter.setBrush(QColor(theme().tint))
                painter.drawRoundedRect(QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5), 6, 6)


class Field(Editable):
    committed = Signal(str, object)
    refused = Signal(object)

    def __init__(self, name: str) -> None:
        super().__init__()
        self.name, self.spec = name, SPECS[name]
        self.value: Any = None
        self.editor = self._make_editor()
        self.editor.setObjectName(name)
        describe(self.editor, self.spec.label, self.spec.help)
        self.setToolTip(self.editor.toolTip())
        title = [] if self.spec.kind is bool else [label(self.spec.label), STRETCH]
        is_long = self.spec.kind is list  # the list of layers needs a line of its own
        lines = (
            [row(*title), row(self.editor)] if is_long else [row(*title, self.editor, spacing=2)]
        )
        self._lines = column(*lines, spacing=3)
        self.setLayout(self._lines)

    def show_value(self, value: Any) -> None:
        self.value = value
        if isinstance(self.editor, Choice):
            self.editor.place(value)
        elif isinstance(self.editor, QCheckBox):
            self.editor.setChecked(value)
        elif not self.editor.isModified() and self.editor.text() != show(value):
            self.editor.setText(show(value))
            self.editor.setCursorPosition(0)

    def _make_editor(self) -> Choice | QCheckBox | QLineEdit:
        if self.spec.choices:
            choice = Choice("", "", self.spec.choices)
            choice.setFixedWidth(170 if self.name == "loss" else 116)
            choice.textActivated.connect(self._commit)
            return choice
        if self.spec.kind is bool:
            box = QCheckBox(self.spec.label)
            box.clicked.connect(lambda: self._commit(box.isChecked()))
            return box
        line = QLineEdit(alignment=Qt.AlignmentFlag.AlignRight)
        if self.spec.kind is list:
            line.setAlignment(Qt.AlignmentFlag.AlignLeft)
        else:
            line.setFixedWidth(116 if self.spec.kind is tuple else 84)
        line.editingFinished.connect(lambda: self._read(line))
        return line

    def _read(self, line: QLineEdit) -> None:
        line.setModified(False)
        if line.text() == show(self.value):
            return
        try:
            self._commit(self.spec.parse(line.text()))
        except CNeuralError as error:
            self.show_value(self.value)
            self.refused.emit(error)

    def _commit(self, value: Any) -> None:
        if value != self.value:
            self.show_value(value)
            self.committed.emit(self.name, value)


class SliderField(Field):
    """A typed value with a slider under it. Unless `live`, a drag commits only when it ends."""

    dragged = Signal(str, object)

    def __init__(self, name: str, stops: Sequence[float], live: bool = False) -> None:
        super().__init__(name)
        self._stops, self._live = stops, live
        self.slider = Slider(f"{self.spec.label} slider", self.spec.help, len(stops))
        self._lines.addWidget(self.slider)
        self._settle = QTimer(self, singleShot=True, interval=SETTLE_MS)
        self._settle.timeout.connect(self._release)
        self.slider.valueChanged.connect(self._drag)
        self.slider.sliderReleased.connect(self._release)
        self._dragged_to: Any = None

    def show_value(self, value: Any) -> None:
        if self._dragged_to is None:
            super().show_value(value)
            number = (*value, 0)[0] if isinstance(value, tuple) else value
            gaps = [abs(math.log((stop + 1e-9) / (number + 1e-9))) for stop in self._stops]
            self.slider.place(gaps.index(min(gaps)))

    def _drag(self, position: int) -> None:
        stop = self._stops[position]
        value = (stop, *self.value[1:]) if isinstance(self.value, tuple) else stop
        if self._live:
            self._commit(value)
            return
        assert isinstance(self.editor, QLineEdit)
        self._dragged_to = value
        self.editor.setText(show(value))
        self.dragged.emit(self.name, value)
        self._settle.start()

    def _release(self) -> None:
        if self._dragged_to is not None and not self.slider.isSliderDown():
            value, self._dragged_to = self._dragged_to, None
            self._commit(value)
