"""What is offered at launch: the runs kept last time, and the tour. Neither blocks the window."""

from collections.abc import Callable

from PySide6.QtWidgets import QFrame

from ..preferences import Preferences
from ..state import State
from ..state.autosave import kept_runs, title_of
from ..widgets.basics import Caption, button, row


class Offer(QFrame):
    def __init__(self, state: State, preferences: Preferences) -> None:
        super().__init__()
        self.setObjectName("offer")
        self._state, self._preferences = state, preferences
        self._kept = {
            path: at for path, at in kept_runs().items() if at > preferences.offered_until
        }
        self.message = Caption("text")
        layout = row(
            (self.message, 1),
            button("Open it", "Open the run that was kept last.", self._open),
            button("Not now", "It stays under File > Open kept run.", self._close, "quiet"),
        )
        layout.setContentsMargins(12, 4, 6, 4)
        self.setLayout(layout)
        if not self._kept:
            self.hide()
            return
        newest, *others = self._kept
        more = f", and {len(others)} more in the File menu" if others else ""
        self.message.setText(f"Kept from last time: {title_of(newest)}{more}.")

    def _open(self) -> None:
        self._state.library.open_run(next(iter(self._kept)))
        self._close()

    def _close(self) -> None:
        self._preferences.remember("offered_until", repr(max(self._kept.values())))
        self.hide()


class Invitation(QFrame):
    """To the tour, until it has been taken or turned down."""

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
