"""The drawings that the user has taught, to look through and delete."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QPixmap
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QWidget

from cneural.datasets import DataInfo
from cneural.handwriting.drawings import KeptDrawings, delete_drawing

from ..state import State
from ..widgets.basics import STRETCH, Dialog, button, column, describe, label, row
from ..widgets.imaging import to_qimage

SIDE = 56


class DrawingsDialog(Dialog):
    def __init__(self, parent: QWidget, state: State, data: DataInfo) -> None:
        super().__init__(parent, "Kept drawings")
        self._state, self._names, self._kept = state, data.class_names, KeptDrawings(data)
        self.list = QListWidget()
        describe(self.list, "Kept drawings", "Choose the drawings to delete.")
        self.list.setViewMode(QListWidget.ViewMode.IconMode)
        self.list.setMovement(QListWidget.Movement.Static)
        self.list.setResizeMode(QListWidget.ResizeMode.Adjust)
        self.list.setSelectionMode(QListWidget.SelectionMode.ExtendedSelection)
        self.list.setIconSize(QSize(SIDE, SIDE))
        self.list.setSpacing(4)
        self._summary = label("", "muted", wrap=True)
        self.delete = button("Delete", "Delete the chosen drawings for good.", self._delete)
        self.list.itemSelectionChanged.connect(self._offer_delete)
        buttons = row(self.delete, STRETCH, button("Close", "Close this list.", self.accept))
        layout = column(self._summary, self.list, buttons)
        self.setLayout(layout)
        self.resize(500, 360)
        self._fill()

    def _fill(self) -> None:
        self._drawings = self._kept.all()
        self.list.clear()
        for drawing in self._drawings:
            picture = to_qimage(drawing.image).scaled(
                SIDE, SIDE, Qt.AspectRatioMode.KeepAspectRatio
            )
            self.list.addItem(
                QListWidgetItem(QPixmap.fromImage(picture), self._names[drawing.label])
            )
        self._summary.setText(
            f"Kept in {self._kept.folder}. A new run learns from them only if you tick "
            "“Use my drawings” under More settings."
            if self._drawings
            else "None yet. Draw on the pad, say what it was, and press Teach."
        )
        self._offer_delete()

    def _offer_delete(self) -> None:
        self.delete.setEnabled(bool(self.list.selectedItems()))

    def _delete(self) -> None:
        with self._state.notices.refusals():
            for index in self.list.selectedIndexes():
                delete_drawing(self._drawings[index.row()])
        self._fill()
