"""Asks for how many students a worksheet is wanted, and writes it."""

from pathlib import Path

from PySide6.QtWidgets import QWidget

from cneural.files import write_whole
from cneural.study.worksheet import worksheet

from ..state import State
from ..widgets.basics import STRETCH, Dialog, button, column, label, number_box, row
from ..widgets.dialogs import ask_where_to_save
from .worksheet_pdf import as_pdf

MOST_STUDENTS, LARGEST_SEED = 300, 999_999


class WorksheetDialog(Dialog):
    def __init__(self, parent: QWidget, state: State) -> None:
        super().__init__(parent, "Worksheet")
        self._state = state
        self.setMinimumWidth(380)
        self.students = number_box("Students", "Each gets another picture and other weights.")
        self.students.setRange(1, MOST_STUDENTS)
        tip = "Fixes the numbers. The next student gets the next seed, and each page shows its own."
        self.seed = number_box("First seed", tip)
        self.seed.setRange(1, LARGEST_SEED)
        for box in (self.students, self.seed):
            box.setFixedWidth(100)
        self.save = button("Save as PDF…", "Choose where the worksheet is to go.", self._save)
        self.save.setDefault(True)
        about = (
            "One step of learning on the tiny network, to work out with a pocket calculator. "
            "Each student gets two sides of A4. The answers come last, a page for each."
        )
        self.setLayout(
            column(
                label("Backpropagation by hand", "title"),
                label(about, "muted", wrap=True),
                row(label("Students"), STRETCH, self.students),
                row(label("First seed"), STRETCH, self.seed),
                row(STRETCH, button("Cancel", "Write nothing.", self.reject), self.save),
            )
        )

    def _save(self) -> None:
        self.save.setFocus()  # commits a value that is still being typed
        seeds = range(self.seed.value(), self.seed.value() + self.students.value())
        if path := ask_where_to_save(self, "Save worksheet", "worksheet", {".pdf": "PDF file"}):
            self._state.library.write(path, lambda: _write(path, seeds))
            self.accept()


def _write(path: Path, seeds: range) -> None:
    write_whole(path, as_pdf([worksheet(seed) for seed in seeds]))
