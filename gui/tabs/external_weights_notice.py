"""Says, above a tab that shows gradients, when they are not those that trained the run."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel, QWidget

from ..state import State
from ..widgets.basics import describe


class ExternalWeightsNotice(QLabel):
    def __init__(self, state: State, parent: QWidget) -> None:
        super().__init__(parent, wordWrap=True, textFormat=Qt.TextFormat.PlainText)
        self._runs = state.runs
        self.setProperty("role", "remark")
        self.setStyleSheet("padding: 1px 8px")  # those tabs have little height to spare
        describe(self, "Whose gradients", "Only the weights come from the other code.")
        state.runs.changed.connect(self._follow)
        self._follow()

    def _follow(self) -> None:
        made_by = self._runs.selected.run.made_by if self._runs.selected else ""
        self.setText(f"Weights by {made_by}. Every gradient here is by CNeural's own backprop.")
        self.setVisible(bool(made_by))
