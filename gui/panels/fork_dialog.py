"""Asks with which settings to carry on from a snapshot of a run."""

from dataclasses import replace
from typing import Any

from PySide6.QtWidgets import QGridLayout, QWidget

from cneural.errors import CNeuralError
from cneural.runs.describing import epoch_text
from cneural.runs.presets import suited_rate
from cneural.runs.settings import SPECS
from cneural.runs.snapshot import Snapshot
from cneural.training.starting import FIXED_IN_A_FORK

from ..state import Entry, State
from ..widgets.basics import STRETCH, Dialog, button, column, label, row
from ..widgets.fields import Field


class ForkDialog(Dialog):
    def __init__(self, parent: QWidget, state: State, entry: Entry, snapshot: Snapshot) -> None:
        super().__init__(parent, "Fork")
        self._state, self._entry, self._snapshot = state, entry, snapshot
        self._settings = snapshot.settings
        if snapshot.finished:
            epochs = min(
                round(snapshot.epoch) + state.controller.MORE_EPOCHS, SPECS["epochs"].limits[1]
            )
            self._settings = replace(self._settings, epochs=int(epochs))
        self._rate_was_typed = False
        self._problem = label("", wrap=True)
        grid = QGridLayout()
        grid.setHorizontalSpacing(28)
        self.fields = {name: Field(name) for name in SPECS if name not in FIXED_IN_A_FORK}
        for i, field in enumerate(self.fields.values()):
            field.show_value(getattr(self._settings, field.name))
            field.committed.connect(self._change)
            field.refused.connect(self._refuse)
            grid.addWidget(field, *divmod(i, 2))
        self.go = button("Fork and train", "Start the new run. The old one stays.", self._fork)
        cancel = button("Cancel", "Close without forking.", self.reject)
        text = f"Carry on from {epoch_text(snapshot.epoch)} of “{entry.name}”, with these settings."
        if snapshot.seen and not snapshot.steps and snapshot.settings.optimizer != "sgd":
            text += " A saved timeline has only weights, so the optimiser starts afresh."
        layout = column(label(text, wrap=True), grid, self._problem, row(STRETCH, cancel, self.go))
        self.setLayout(layout)
        self.setMinimumWidth(500)

    def _change(self, name: str, value: Any) -> None:
        self._settings = replace(self._settings, **{name: value})
        self._rate_was_typed |= name == "learning_rate"
        if not self._rate_was_typed:  # as in the main controls, it follows the other settings
            rate = suited_rate(self._snapshot.settings, self._settings)
            self._settings = replace(self._settings, learning_rate=rate)
            self.fields["learning_rate"].show_value(rate)
        self._problem.clear()

    def _refuse(self, error: CNeuralError) -> None:
        self._problem.setText(str(error))

    def _fork(self) -> None:
        self.go.setFocus()  # commits a value that is still being typed
        try:
            self._state.controller.fork(self._entry, self._snapshot, self._settings)
        except CNeuralError as error:
            self._refuse(error)
        else:
            self.accept()
