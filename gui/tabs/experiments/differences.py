"""What sets the compared runs apart: a row for each run, and a column for each difference."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QHeaderView, QTreeWidget, QTreeWidgetItem

from cneural.runs.describing import epoch_text
from cneural.runs.run import Run
from cneural.runs.settings import SPECS, show

from ...panels.panel import Panel
from ...panels.picker import run_icon
from ...state import Entry, State
from ...widgets.basics import column, describe, label


def differing(entries: list[Entry]) -> dict[str, list[str]]:
    """Each fact on which these runs disagree, with its value for each of them."""
    facts = [_facts(entry.run) for entry in entries]
    columns = {title: [each[title] for each in facts] for title in facts[0]}
    return {title: values for title, values in columns.items() if len(set(values)) > 1}


def _facts(run: Run) -> dict[str, str]:
    facts = {"Data": run.data.name, "Trained by": run.made_by or "CNeural"}
    facts |= {spec.label: spec.tell(getattr(run.settings, name)) for name, spec in SPECS.items()}
    if (first := show(run.start.settings.learning_rate)) != facts["Learning rate"]:
        facts["Learning rate"] = f"{first} → {facts['Learning rate']}"
    return facts | {
        "Drawings": str(len(run.drawings or ())),
        "Taught": "yes" if run.taught else "no",
        "Edited by hand": "yes" if run.edited else "no",
        "From": epoch_text(run.start.epoch),
    }


class DifferencesPanel(Panel):
    interval = 1.0

    def __init__(self, state: State, compared: Callable[[], list[Entry]]) -> None:
        super().__init__(state)
        self._compared = compared
        self.table = QTreeWidget()
        self.table.setRootIsDecorated(False)
        self.table.setSelectionMode(QTreeWidget.SelectionMode.NoSelection)
        self.table.header().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        self.table.setMinimumHeight(70)
        tip = "Of the runs that are selected together or, if only one is, of those shown."
        describe(self.table, "Differences", tip)
        self.hint = label("", "muted", wrap=True)
        self.hint.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.setLayout(column(self.table, self.hint))

    def refresh(self, entry: Entry) -> None:
        entries = self._compared()
        facts = differing(entries)
        if not self.is_new((facts, [(each.id, each.name) for each in entries])):
            return
        self.table.setVisible(bool(facts))
        self.hint.setVisible(not facts)
        alone = "There is only one run. Change a setting or sweep one, to have two to compare."
        self.hint.setText(alone if len(entries) == 1 else "These runs have the same settings.")
        self.table.clear()
        self.table.setColumnCount(1 + len(facts))
        self.table.setHeaderLabels(["Run", *facts])
        for each, *values in zip(entries, *facts.values(), strict=True):
            item = QTreeWidgetItem(self.table, [each.name, *values])
            item.setIcon(0, run_icon(each))
