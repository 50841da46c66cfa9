"""Where problems are told. It stays out of the way: the window can be used while it shows."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame

from ..state import State
from ..widgets.basics import button, label, row


class Banner(QFrame):
    def __init__(self, state: State) -> None:
        super().__init__()
        self.setObjectName("banner")
        self.message = label(wrap=True)
        self.message.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.message.setMinimumWidth(200)
        layout = row((self.message, 1), button("Dismiss", "Hide this message.", self.hide, "quiet"))
        layout.setContentsMargins(12, 6, 6, 6)
        self.setLayout(layout)
        self.hide()
        state.notices.problem.connect(self._show)

    def _show(self, problem: str) -> None:
        self.message.setText(problem)
        self.setVisible(bool(problem))
