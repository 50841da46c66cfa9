"""Every open run: its colour and name, how its settings differ, and its result."""

import html

from PySide6.QtCore import QItemSelectionModel, QSignalBlocker, Qt, Signal
from PySide6.QtGui import QHideEvent
from PySide6.QtWidgets import QHeaderView, QTreeWidget, QTreeWidgetItem, QWidget

from cneural.runs.accuracy import FEW_IMAGES, accuracy_text, final_score, percent
from cneural.runs.run import Run
from cneural.study.validation import best_epoch

from ...panels.panel import Panel
from ...panels.picker import run_icon
from ...panels.saving import may_delete, save_as
from ...state import Entry, State
from ...widgets.basics import STRETCH, button, column, describe, row
from .differences import differing

NAME, DIFFERENCES, BEST, RESULT = range(4)


class RunListPanel(Panel):
    interval = 0.5
    picks = Signal(int)  # how many runs are selected; none while the list is out of view

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.table = QTreeWidget()
        self.table.setRootIsDecorated(False)
        tip = (
            "Click to select, with Ctrl or Shift for several. Tick to show; double-click to rename."
        )
        describe(self.table, "List of runs", tip)
        self.table.setHeaderLabels(["Run", "What differs", "Best accuracy", "Result"])
        self.table.headerItem().setToolTip(BEST, "The highest validation accuracy, and its epoch.")
        self.table.setEditTriggers(QTreeWidget.EditTrigger.NoEditTriggers)
        self.table.setSelectionMode(QTreeWidget.SelectionMode.ExtendedSelection)
        self.table.setMinimumHeight(70)
        header = self.table.header()
        header.setStretchLastSection(False)
        header.setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        for section, width in ((BEST, 132), (RESULT, 160)):
            header.setSectionResizeMode(section, QHeaderView.ResizeMode.Fixed)
            header.resizeSection(section, width)
        self.table.currentItemChanged.connect(self._select)
        self.table.itemSelectionChanged.connect(self.refresh_soon)
        self.table.itemChanged.connect(self._edit)
        self.table.itemDoubleClicked.connect(self.rename)
        self._ids: list[int] = []
        self.setLayout(column(self.table))
        state.player.changed.connect(self.refresh_soon)

    def picked(self) -> list[Entry]:
        """The runs whose rows are selected."""
        entries = [self._entry_of(item) for item in self._items() if item.isSelected()]
        picked = [entry for entry in entries if entry]
        selected = self.state.runs.selected
        return picked or ([selected] if selected else [])

    def compared(self) -> list[Entry]:
        """Those selected together; failing that, those shown; failing that, all."""
        runs, picked = self.state.runs, self.picked()
        together = picked if runs.selected in picked else []
        shown = [each for each in runs.all if each.visible or each is runs.selected]
        return next((some for some in (together, shown) if len(some) > 1), runs.all)

    def refresh(self, entry: Entry) -> None:
        entries = self.state.runs.all
        with QSignalBlocker(self.table):
            # Otherwise leave alone a name that is being typed.
            if self.is_new([(each.id, each.name, each.visible) for each in entries]):
                self._list(entries, entry)
            facts = differing(compared := self.compared())
            for each, item in zip(entries, self._items(), strict=True):
                text = ""
                if each in compared:
                    own = compared.index(each)
                    text = ", ".join(f"{t.lower()} {values[own]}" for t, values in facts.items())
                item.setText(DIFFERENCES, text)
                item.setToolTip(DIFFERENCES, _tip(text))
                best = best_epoch(each.run)
                item.setText(BEST, _best_text(each.run, *best) if best else "")
                final = final_score(each.run)
                item.setToolTip(
                    RESULT,
                    accuracy_text(final[1], final[0], entry.run.data.noun)
                    if final and entry.run.data.class_names
                    else "",
                )
                item.setText(RESULT, self._result(each))
        self.picks.emit(len(self.picked()))

    def show_only(self) -> None:
        self.state.runs.show_only(self.picked())

    def rename(self) -> None:
        is_editing = self.table.state() == QTreeWidget.State.EditingState
        if (item := self.table.currentItem()) and not is_editing:
            self.table.editItem(item, NAME)

    def save(self) -> None:
        if entry := self.state.runs.selected:
            save_as(self, self.state, entry)

    def delete(self) -> None:
        if may_delete(self, entries := self.picked()):
            for entry in entries:
                self.state.controller.delete(entry)

    def hideEvent(self, event: QHideEvent) -> None:
        self.picks.emit(0)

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
            item.setToolTip(NAME, _tip(entry.name))
            item.setIcon(NAME, run_icon(entry))
            item.setCheckState(
                NAME, Qt.CheckState.Checked if entry.visible else Qt.CheckState.Unchecked
            )
            if entry is selected and item is not self.table.currentItem():
                flags = QItemSelectionModel.SelectionFlag
                self.table.setCurrentItem(item, NAME, flags.ClearAndSelect | flags.Rows)

    def _result(self, entry: Entry) -> str:
        run = entry.run
        if final := final_score(run):
            part, score = final
            if score.measure == "loss":
                return f"{part} loss {score.loss:.3g}"
            count = f" of {score.images}" if score.images < FEW_IMAGES else ""
            return f"{percent(score.accuracy, score.images)}{count} {part}"
        if entry in self.state.player.queue:
            return "waiting"
        return (
            "diverged" if run.diverged else f"epoch {run.latest.epoch:.2f} of {run.settings.epochs}"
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


class RunActions(QWidget):
    """The buttons that suit the list's selection."""

    def __init__(self, runs: RunListPanel) -> None:
        super().__init__()
        self._only = button(
            "Show only these", "Plot just the selected runs.", runs.show_only, "quiet"
        )
        self._for_one = (
            button("Rename", "Give the selected run a name.", runs.rename, "quiet"),
            button("Save…", "Save the selected run to a file.", runs.save, "quiet"),
        )
        self._delete = button("Delete", "Remove the selected runs.", runs.delete, "quiet")
        self.setLayout(row(STRETCH, self._only, *self._for_one, self._delete, spacing=3))
        self._suit(1)
        runs.picks.connect(self._suit)

    def _suit(self, count: int) -> None:
        for each in self._for_one:
            each.setVisible(count == 1)
        self._only.setVisible(count > 1)
        self._delete.setVisible(count > 0)


def _best_text(run: Run, epoch: int, accuracy: float) -> str:
    images = max(each.validation.images for each in run.epochs if each.validation)
    return f"{percent(accuracy, images)}, epoch {epoch}"


def _tip(text: str) -> str:
    return f"<p>{html.escape(text)}</p>" if text else ""
