"""Every open run: its colour and name, how its settings differ, and its result."""

import html

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QHeaderView, QTreeWidget, QTreeWidgetItem

from cneural.runs.describing import listing
from cneural.runs.settings import differences

from ...panels.panel import Panel
from ...panels.saving import may_lose, save_as
from ...state import Entry, State
from ...theme import theme
from ...widgets.basics import STRETCH, button, card, column, describe, label, row, swatch

NAME, DIFFERENCES, RESULT = range(3)


class RunListPanel(Panel):
    interval = 0.5

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.table = QTreeWidget()
        self.table.setRootIsDecorated(False)
        describe(
            self.table, "Runs", "Click to select, tick to show, double-click a name to rename."
        )
        self.table.setHeaderLabels(["Run", "What differs", "Result"])
        self.table.setEditTriggers(QTreeWidget.EditTrigger.NoEditTriggers)
        self.table.setMinimumHeight(70)
        header = self.table.header()
        header.setStretchLastSection(False)
        header.setSectionResizeMode(DIFFERENCES, QHeaderView.ResizeMode.Stretch)
        header.resizeSection(NAME, 210)
        header.resizeSection(RESULT, 150)
        self.table.currentItemChanged.connect(self._select)
        self.table.itemChanged.connect(self._edit)
        self.table.itemDoubleClicked.connect(self.rename)
        self._ids: list[int] = []
        actions = (
            button("Rename", "Give the selected run a name.", self.rename, "quiet"),
            button("Save…", "Save the selected run to a file.", self._save, "quiet"),
            button("Delete", "Remove the selected run from the list.", self.delete, "quiet"),
        )
        heading = row(label("Runs", "title"), STRETCH, *actions, spacing=0)
        self.set_content(column(card(heading, self.table, spacing=0)))

    def refresh(self, entry: Entry) -> None:
        entries = self.state.runs.all
        shown = [each.run.settings for each in entries if each.visible or each is entry]
        compared = shown if len(shown) > 1 else [each.run.settings for each in entries]
        mixed_data = len({each.run.data.fingerprint for each in entries}) > 1
        with QSignalBlocker(self.table):
            # Otherwise leave alone a name that is being typed.
            if self.is_new([(each.id, each.name, each.visible) for each in entries]):
                self._list(entries, entry)
            for each, item in zip(entries, self._items(), strict=True):
                differing = differences(each.run.settings, *compared)
                parts = [each.run.data.name] if mixed_data else []
                if each.run.taught:
                    parts.append("taught")
                text = ", ".join(filter(None, [*parts, listing(each.run.settings, differing)]))
                item.setText(DIFFERENCES, text)
                item.setToolTip(DIFFERENCES, f"<p>{html.escape(text)}</p>" if text else "")
                item.setText(RESULT, self._result(each))

    def rename(self) -> None:
        is_editing = self.table.state() == QTreeWidget.State.EditingState
        if (item := self.table.currentItem()) and not is_editing:
            self.table.editItem(item, NAME)

    def delete(self, entry: Entry | None = None) -> None:
        entry = entry or self.state.runs.selected
        if entry in self.state.runs.all and may_lose(
            self, self.state, entry, lambda: self.delete(entry)
        ):
            self.state.lab.delete(entry)

    def _items(self) -> list[QTreeWidgetItem]:
        root = self.table.invisibleRootItem()
        return [item for i in range(root.childCount()) if (item := root.child(i))]

    def _list(self, entries: list[Entry], selected: Entry) -> None:
        if (ids := [entry.id for entry in entries]) != self._ids:
            self._ids = ids
            self.table.clear()
            self.table.addTopLevelItems([QTreeWidgetItem() for _ in entries])
        for entry, item in zip(entries, self._items(), strict=True):
            item.setFlags(item.flags() | Qt.ItemFlag.ItemIsEditable)
            item.setText(NAME, entry.name)
            item.setIcon(NAME, swatch(theme().of_series(entry.colour)))
            item.setCheckState(
                NAME, Qt.CheckState.Checked if entry.visible else Qt.CheckState.Unchecked
            )
            if entry is selected:
                self.table.setCurrentItem(item)

    def _result(self, entry: Entry) -> str:
        run = entry.run
        if run.result:
            return "{1:.2%} {0}".format(*run.result)
        if entry in self.state.player.queue:
            return "waiting"
        return (
            "diverged" if run.diverged else f"epoch {run.latest.epoch:.1f} of {run.settings.epochs}"
        )

    def _entry_of(self, item: QTreeWidgetItem | None) -> Entry | None:
        if not item:
            return None
        return self.state.runs.with_id(self._ids[self.table.indexOfTopLevelItem(item)])

    def _select(self, item: QTreeWidgetItem | None) -> None:
        if entry := self._entry_of(item):
            self.state.runs.select(entry, reveal=False)

    def _edit(self, item: QTreeWidgetItem) -> None:
        if entry := self._entry_of(item):
            self.is_new(None)  # a refused name must be put back
            self.state.runs.rename(entry, item.text(NAME))
            self.state.runs.show(entry, item.checkState(NAME) == Qt.CheckState.Checked)

    def _save(self) -> None:
        if entry := self.state.runs.selected:
            save_as(self, self.state, entry)
