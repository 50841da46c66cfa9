"""A slider through the selected run's past, and the way to fork from it."""

from PySide6.QtCore import QSignalBlocker

from cneural.runs.snapshot import Snapshot

from ..state import Entry, State
from ..widgets.basics import Caption, button, label, row
from ..widgets.choosers import Slider
from .fork_dialog import ForkDialog
from .panel import Panel


class TimelinePanel(Panel):
    interval = 0.25

    def __init__(self, state: State) -> None:
        super().__init__(state)
        tip = "Drag back to see the weights, the pad and the results as they were earlier."
        self.slider = Slider("Timeline", tip, 1)
        self.slider.valueChanged.connect(self._rewind)
        self._snapshots: list[Snapshot] = []
        self._when = Caption()
        self._when.setFixedWidth(84)
        self._now = button("Now", "Return to the latest weights.", self._return, "quiet")
        policy = self._now.sizePolicy()
        policy.setRetainSizeWhenHidden(True)  # or the slider would shift under a drag
        self._now.setSizePolicy(policy)
        tip = "Start a new run from this point, with other settings."
        self._fork = button("Fork…", tip, self._ask_to_fork, "quiet")
        layout = row(
            label("Timeline", "muted"),
            (self.slider, 1),
            self._when,
            self._now,
            self._fork,
            spacing=5,
        )
        layout.setContentsMargins(8, 0, 0, 0)
        self.setLayout(layout)

    def refresh(self, entry: Entry) -> None:
        runs = self.state.runs
        self._when.setText(f"epoch {runs.snapshot.epoch:.{3 if runs.snapshot.epoch < 1 else 2}f}")
        self._now.setVisible(runs.rewound is not None)
        self._fork.setEnabled(not entry.run.made_by)
        if not self.slider.isSliderDown():  # the ground must not shift under a drag
            self._snapshots = runs.snapshots()
            place = sum(snapshot.seen < runs.snapshot.seen for snapshot in self._snapshots)
            with QSignalBlocker(self.slider):
                self.slider.setMaximum(len(self._snapshots) - 1)
            self.slider.place(place)

    def forget(self) -> None:
        self._snapshots = []

    def _rewind(self, position: int) -> None:
        is_last = position >= len(self._snapshots) - 1
        self.state.runs.rewind(None if is_last else self._snapshots[position])

    def _return(self) -> None:
        self.state.runs.rewind(None)

    def _ask_to_fork(self) -> None:
        if entry := self.state.runs.selected:
            ForkDialog(self, self.state, entry, self.state.runs.snapshot).open()
