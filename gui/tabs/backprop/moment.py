"""Says when an image has nothing left to teach, and leads to a moment or an image that has."""

from collections.abc import Callable

import numpy as np

from cneural.arrays import Pixels, as_inputs
from cneural.runs.describing import epoch_text
from cneural.runs.snapshot import Snapshot

from ...panels.panel import Panel
from ...state import Entry, State
from ...widgets.basics import button, label, row

STILL_LEARNING = 0.3  # how far some output must be from its target


class MomentPanel(Panel):
    interval = 0.5

    def __init__(self, state: State, find_mistake: Callable[[], object]) -> None:
        super().__init__(state)
        self.message = label("", "muted")
        self._is_learned = False
        tip = "Go back to when the network was still learning this image."
        self._earlier = button("Earlier", tip, self._go_back, "quiet")
        tip = "Work on an image that the network gets wrong."
        self._mistake = button("A mistake", tip, find_mistake, "quiet")
        tip = "Return to the latest weights."
        self._now = button("Now", tip, lambda: state.runs.rewind(None), "quiet")
        self.setLayout(row(self.message, self._earlier, self._mistake, self._now, spacing=3))
        self.setMinimumHeight(self._now.sizeHint().height())
        state.player.changed.connect(self.refresh_soon)

    def tell(self, is_learned: bool) -> None:
        self._is_learned = is_learned
        self.refresh_soon()

    def refresh(self, entry: Entry) -> None:
        runs, text = self.state.runs, ""
        if self._is_learned:
            text = f"Nothing left to learn from this {entry.run.data.noun}. Try"
        elif runs.rewound:
            text = f"As it was at {epoch_text(runs.rewound.epoch)}"
        elif self.state.player.playing:
            text = "Pause to hold the numbers still"
        self.message.setText(text)
        self._earlier.setVisible(self._is_learned and runs.snapshot.seen > entry.run.start.seen)
        self._mistake.setVisible(self._is_learned and bool(entry.data and entry.data.class_names))
        self._now.setVisible(runs.rewound is not None and not self._is_learned)

    def _go_back(self) -> None:
        runs, sample = self.state.runs, self.state.focus.sample
        if sample:
            past = [each for each in runs.snapshots() if each.seen < runs.snapshot.seen]
            self.compute(
                object(), lambda: _still_learning(past, sample.image, sample.label), self._rewind
            )

    def _rewind(self, snapshot: Snapshot) -> None:
        if sample := self.state.focus.sample:
            self.state.focus.label_drawing(int(sample.label))  # the younger network may misread it
        self.state.runs.rewind(snapshot)


def _still_learning(past: list[Snapshot], image: Pixels, label: float) -> Snapshot:
    def miss(snapshot: Snapshot) -> float:
        y = snapshot.network.targets(np.array([label]))
        return float(np.abs(snapshot.network.trace(as_inputs(image[None])).outputs - y).max())

    return next((each for each in reversed(past) if miss(each) > STILL_LEARNING), past[0])
