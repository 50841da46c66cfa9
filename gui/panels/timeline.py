"""A slider through the selected run's past, and the way to fork from it."""

from PySide6.QtCore import QSignalBlocker

from cneural.run import Snapshot

from ..state import Entry, State
from ..widgets.basics import Caption, Slider, button, label, row
from ..widgets.fork_dialog import ForkDialog
from ..widgets.panel import Panel


class TimelinePanel(Panel):
    interval = 0.25

    def __init__(self, state: State) -> None:
        super().__init__(state)
        tip = "Drag back to see the weights, the pad and the results as they were earlier."
        self.slider = Slider("Timeline", tip, 1)
        self.slider.valueChanged.connect(self._rewind)
        self._moments: list[Snapshot] = []
        self._when = Caption()
        self._when.setFixedWidth(84)
        self._now = button("Now", "Return to the latest weights.", self._return, "quiet")
        tip = "Start a new run from this moment, with other settings."
        self._fork = button("Fork…", tip, self._ask_to_fork, "quiet")
        layout = row(
            label("Timeline", "muted"), (self.slider, 1), self._when, self._now, self._fork
        )
        layout.setContentsMargins(12, 0, 4, 0)
        self.setLayout(layout)

    def refresh(self, entry: Entry) -> None:
        runs = self.state.runs
        self._when.setText(f"epoch {runs.moment.epoch:.{3 if runs.moment.epoch < 1 else 2}f}")
        self._now.setEnabled(runs.rewound is not None)
        if not self.slider.isSliderDown():  # the ground must not shift under a drag
            self._moments = runs.moments()
            place = sum(moment.seen < runs.moment.seen for moment in self._moments)
            with QSignalBlocker(self.slider):
                self.slider.setMaximum(len(self._moments) - 1)
            self.slider.place(place)

    def _rewind(self, position: int) -> None:
        is_last = position == len(self._moments) - 1
        self.state.runs.rewind(None if is_last else self._moments[position])

    def _return(self) -> None:
        self.state.runs.rewind(None)

    def _ask_to_fork(self) -> None:
        if entry := self.state.runs.selected:
            ForkDialog(self, self.state, entry, self.state.runs.moment).open()
