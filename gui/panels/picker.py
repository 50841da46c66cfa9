"""Chooses the run that every panel follows."""

from PySide6.QtGui import QIcon

from ..state import Entry, State
from ..theme import theme
from ..widgets.basics import row, swatch
from ..widgets.choosers import Choice
from .panel import Panel


class RunPicker(Panel):
    interval = 5.0

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.choice = Choice("Selected run", "The run that every panel and the pad follow.")
        self.choice.activated.connect(lambda index: state.runs.select(state.runs.all[index]))
        self.setLayout(row(self.choice))

    def refresh(self, entry: Entry) -> None:
        entries = self.state.runs.all
        if self.is_new([(each.id, each.name, each.colour) for each in entries]):
            self.choice.offer([each.name for each in entries], entries.index(entry))
            for i, each in enumerate(entries):
                self.choice.setItemIcon(i, run_icon(each))


def run_icon(entry: Entry) -> QIcon:
    """A dot of the run's colour. Left to itself, Qt would tint it in a selected row."""
    icon = swatch(theme().of_series(entry.colour))
    icon.addPixmap(icon.pixmap(icon.availableSizes()[0]), QIcon.Mode.Selected)
    return icon
