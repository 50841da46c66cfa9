"""Train, pause, step, restart, and slow motion."""

import math
from collections.abc import Callable

from PySide6.QtCore import Qt

from ..state import Entry, State
from ..widgets.basics import Caption, button, column, label, row
from ..widgets.choosers import Slider
from ..worker import Goal
from .panel import Panel

PACES = (1, 3, 10, 30, 100, 300, math.inf)  # batches a second


class TransportPanel(Panel):
    interval = 0.3

    def __init__(self, state: State) -> None:
        super().__init__(state)
        controller = state.controller
        self.main = button("Train", "Start or pause learning (Ctrl+T).", state.toggle, "primary")
        self.main.setObjectName("train")
        self._more = button(
            f"+{controller.MORE_EPOCHS} epochs",
            "Go on after the last epoch, with the rate's schedule begun afresh.",
            controller.more_epochs,
        )
        self._steps = (
            button(
                "Step batch",
                "Learn from one batch, and show what that changed.",
                self._step(Goal.BATCH),
            ),
            button(
                "Step epoch", "Learn to the end of this epoch, then pause.", self._step(Goal.EPOCH)
            ),
        )
        self._restart = button(
            "Restart",
            "Start a new run from the first weights, with any waiting edits.",
            controller.restart,
        )
        self._pace = Slider("Speed", "Slow training down to watch single steps.", len(PACES))
        self._pace_text = Caption(align=Qt.AlignmentFlag.AlignRight)
        self._pace.valueChanged.connect(self._set_pace)
        self._pace.setValue(len(PACES) - 1)
        self.setLayout(
            column(
                self.main,
                row(*self._steps, spacing=6),
                row(self._restart, self._more, spacing=6),
                column(row(label("Speed"), (self._pace_text, 1)), self._pace, spacing=3),
                spacing=6,
            )
        )
        state.player.changed.connect(self.refresh_soon)
        state.jobs.changed.connect(self.refresh_soon)

    def refresh(self, entry: Entry) -> None:
        if self.state.selected_live_run:
            self.main.setText("Stop")
        else:
            self.main.setText("Pause" if self.state.player.playing else _invitation(entry))
        self.main.setAccessibleName(self.main.text())
        self._more.setEnabled(entry.ended and not entry.run.made_by)
        for step in self._steps:
            step.setEnabled(entry.can_go_on)

    def _step(self, goal: Goal) -> Callable[[], None]:
        return lambda: self.state.controller.train(goal)

    def _set_pace(self, position: int) -> None:
        pace = PACES[position]
        batches = "1 batch" if pace == 1 else f"{pace} batches"
        self._pace_text.setText("full" if pace == math.inf else f"{batches} a second")
        self.state.player.worker.set_pace(pace)


def _invitation(entry: Entry) -> str:
    if entry.can_go_on:
        is_just_edited = entry.run.edited and not len(entry.run.curve)
        return "Train" if entry.untouched or is_just_edited else "Resume"
    is_another = entry.draft or entry.swept_values or entry.run.made_by
    return "Train a new run" if is_another else "Train again"
