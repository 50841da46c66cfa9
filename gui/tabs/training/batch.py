"""The batch that was just learned from, and what the step changed."""

import math
from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtGui import QHideEvent

from cneural.arrays import as_pictures
from cneural.runs.tiles import tile_shape
from cneural.study.batch import BatchStep, review_step

from ...panels.panel import Panel
from ...state import Entry, State
from ...widgets.basics import Caption, button, card, column, describe, label, row
from .batch_sheet import BatchSheet
from .sheet import WeightSheet

HOW_TO_READ = "Answers are before → after the step, and blue if right."


class BatchPanel(Panel):
    def __init__(self, state: State, dismiss: Callable[[], None]) -> None:
        super().__init__(state)
        describe(self, "This batch", "The images of the latest step, and what it changed.")
        self.step: BatchStep | None = None
        self.place, self.scores, self.moved = Caption(), Caption("text"), Caption("text")
        self.images = BatchSheet()
        tip = "What this one step added to the first layer's weights, or took away from them."
        self.change = WeightSheet("Change of the weights", tip)
        self.change.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.change.setMinimumHeight(60)
        self.notes = label("", "muted", wrap=True)
        self.notes.setAlignment(Qt.AlignmentFlag.AlignTop)
        back = button("Show weights", "Put this batch away until the next step.", dismiss, "quiet")
        left = column(
            self.scores, (row(self.images, self.images.scroll_bar, spacing=2), 1), spacing=2
        )
        right = column(
            self.moved, (row(self.change, self.change.scroll_bar, spacing=2), 1), spacing=2
        )
        heading = row(label("This batch", "title"), (self.place, 1), back)
        self.set_content(
            column(card(heading, (row((left, 2), (right, 1)), 1), self.notes, spacing=2))
        )

    def refresh(self, entry: Entry) -> None:
        if before := self.state.player.before_step(entry):
            run, splits = entry.run, entry.splits
            self.compute(
                before,
                lambda: review_step(before, run, splits),
                lambda step: self._show(step, entry),
            )

    def forget(self) -> None:
        self.step = None
        self.images.show_step(None, ())
        self.change.clear()
        for text in (self.place, self.scores, self.moved, self.notes):
            text.setText("")

    def hideEvent(self, event: QHideEvent) -> None:
        """Or it would come back with an old batch, until the new one is worked out."""
        self.is_new(None)
        self.forget()

    def _show(self, step: BatchStep, entry: Entry) -> None:
        self.step, settings, (before, after) = step, step.start.settings, step.scores
        images = "1 image" if len(step.batch) == 1 else f"{len(step.batch):,} images"
        varied = ", as augmented" if settings.augments else ""
        self.place.setText(f"{step.place}  ·  {images}{varied}  ·  rate {step.start.rate:.2g}")
        self.scores.setText(
            f"Loss {from_to(before.loss, after.loss)}  ·  "
            f"right {before.correct:,} → {after.correct:,} of {after.images:,}"
        )
        self.images.show_step(step, entry.run.data.class_names)
        self.moved.setText("Change of the first layer")
        picture = tile_shape(entry.run.network, entry.run.preparation.shape)
        self.change.show_tiles(as_pictures(step.first_layer_change, picture), None)
        moved = f"A weight moved by {step.mean_change:.2g} on average.".replace("e-0", "e−")
        self.notes.setText(" ".join([HOW_TO_READ, moved, *step.caveats]))


def from_to(before: float, after: float) -> str:
    """With enough decimals to show the difference, as far as float32 can be trusted."""
    gap = abs(after - before)
    decimals = min(max(3, 1 - math.floor(math.log10(gap))), 6) if 0 < gap < math.inf else 3
    return f"{before:.{decimals}f} → {after:.{decimals}f}"
