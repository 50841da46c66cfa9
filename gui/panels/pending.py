"""How the next run will differ from the selected one: by edits, or by leaving a sweep's values."""

import html
import re

from cneural.runs.settings import LAYERS, SPECS, differences, show

from ..state import Entry, State
from ..widgets.basics import button, card, column, describe, label, row
from .panel import Panel

MOST_LISTED = 4


class PendingPanel(Panel):
    interval = 0.5

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.edits = label(wrap=True)
        tip = "Train a new run with these edits."
        start = button("Start new run", tip, lambda: state.controller.restart(play=True))
        self._drop = button("Drop edits", "Forget these edits.", state.controller.drop_draft)
        tip = "Make the values that the sweep gave this run your settings for new runs."
        self._adopt = button("Use this run's", tip, state.controller.adopt_swept_values)
        self._title = label("", "title")
        buttons = row(start, self._drop, self._adopt, spacing=6)
        self.box = card(self._title, self.edits, buttons, spacing=5)
        self.box.setObjectName("offer")
        self.box.hide()
        self.setLayout(column(self.box))

    def refresh(self, entry: Entry) -> None:
        lines = _edits(entry)
        is_edited = entry.draft is not None
        if not self.is_new((lines, is_edited)):
            return
        self._title.setText(
            "Waiting for the next run" if is_edited else "New runs use your settings"
        )
        self._drop.setVisible(is_edited)
        self._adopt.setVisible(not is_edited)
        self.box.setVisible(bool(lines))
        self.setContentsMargins(0, 6 if lines else 0, 0, 0)
        describe(self.box, "Waiting edits", "<br>".join(map(html.escape, lines)))
        if len(lines) > MOST_LISTED:
            lines = [*lines[: MOST_LISTED - 1], f"and {len(lines) - MOST_LISTED + 1} more"]
        self.edits.setText(re.sub(", ?", ", ", "\n".join(lines)))  # so that many layers can wrap


def _edits(entry: Entry) -> list[str]:
    """Each as this run has it, and as the next will. The user's own come before what follows."""
    if not (entry.draft or entry.swept_values):
        return []
    draft, data, own = entry.next_recipe, entry.run.data, entry.run.settings
    (own_preset, own_drawings), (preset, drawings) = entry.recipe.basis, draft.basis
    drafted = entry.next_settings
    names = dict.fromkeys([*draft.edits(own, data), *differences(own, drafted)])
    rows = [
        ("Preset", own_preset, preset),
        ("My drawings", own_drawings, drawings),
        *((SPECS[name].label, getattr(own, name), getattr(drafted, name)) for name in names),
    ]
    return [
        # Two whole lists would fill the card, and the stack shows the new one already.
        f"{title}: as in the stack"
        if title == LAYERS.label
        else f"{title}: {show(old)} → {show(new)}"
        for title, old, new in rows
        if old != new
    ]
