"""The edits that wait for a new run, and the ways to start it or drop them."""

import html

from cneural.runs.settings import SPECS, differences, show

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
        drop = button("Drop edits", "Go back to this run's settings.", state.controller.drop_draft)
        title = label("Waiting for the next run", "title")
        self.box = card(title, self.edits, row(start, drop, spacing=6), spacing=5)
        self.box.setObjectName("offer")
        self.box.hide()
        self.setLayout(column(self.box))

    def refresh(self, entry: Entry) -> None:
        lines = _edits(entry)
        if not self.is_new(lines):
            return
        self.box.setVisible(bool(lines))
        self.setContentsMargins(0, 6 if lines else 0, 0, 0)
        describe(self.box, "Waiting edits", "<br>".join(map(html.escape, lines)))
        if len(lines) > MOST_LISTED:
            lines = [*lines[: MOST_LISTED - 1], f"and {len(lines) - MOST_LISTED + 1} more"]
        self.edits.setText("\n".join(lines).replace(",", ", "))  # so that many layers can wrap


def _edits(entry: Entry) -> list[str]:
    """Each as this run has it, and as the next will. The user's own come before what follows."""
    if not (draft := entry.draft):
        return []
    data, own = entry.run.data, entry.run.settings
    (own_preset, own_drawings), (preset, drawings) = entry.recipe.basis, draft.basis
    drafted = entry.next_settings
    names = dict.fromkeys([*draft.edits(own, data), *differences(own, drafted)])
    rows = [
        ("Preset", own_preset, preset),
        ("My drawings", own_drawings, drawings),
        *((SPECS[name].label, getattr(own, name), getattr(drafted, name)) for name in names),
    ]
    return [f"{title}: {show(old)} → {show(new)}" for title, old, new in rows if old != new]
