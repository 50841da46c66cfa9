"""The invitation to the tour, which a first launch shows without blocking the window."""

from collections.abc import Callable

from PySide6.QtWidgets import QFrame

from ..preferences import Preferences
from ..widgets.basics import Caption, button, row


class Invitation(QFrame):
    """Shown until the tour has been taken or turned down."""

    def __init__(self, preferences: Preferences, take_tour: Callable[[], object]) -> None:
        super().__init__()
        self.setObjectName("offer")
        self._preferences = preferences
        message = Caption("text")
        message.setText("New to neural networks? See what all this is, in one minute.")
        accept = button("Take the tour", "Five short steps. Training goes on.", take_tour)
        decline = button(
            "No, thanks", "The tour and the course stay in the Learn menu.", None, "quiet"
        )
        for each in (accept, decline):
            each.clicked.connect(self.close_for_good)
        layout = row((message, 1), accept, decline)
        layout.setContentsMargins(12, 4, 6, 4)
        self.setLayout(layout)
        if preferences.number("invited"):
            self.hide()

    def close_for_good(self) -> None:
        self._preferences.remember("invited", "1")
        self.hide()
