"""Asks how to read data that does not say which column is its label, or which part its test."""

from PySide6.QtWidgets import QComboBox, QFileDialog, QGridLayout, QWidget

from cneural.datasets import Choices

from ..state import State
from ..state.datasets import Question
from ..widgets.basics import SPACING, STRETCH, Dialog, button, column, describe, label, row

EXPLANATION = "Leave a field empty to let the names and values in the data decide."


class ReadingDialog(Dialog):
    def __init__(self, parent: QWidget, state: State, question: Question) -> None:
        super().__init__(parent, "How to read the data")
        self._state, self._question = state, question
        self.label_column = self._field(
            "label_column",
            "Label column",
            "The column of a table that holds the labels: its name, its number from 1, first or "
            "last.",
            ("first", "last"),
        )
        self.test = self._field(
            "test", "Test images", "The file or folder to test on. It is never trained on.", ()
        )
        grid = QGridLayout()
        grid.setSpacing(SPACING)
        grid.setColumnStretch(1, 1)
        for place, field in enumerate((self.label_column, self.test)):
            grid.addWidget(label(field.accessibleName()), place, 0)
            grid.addWidget(field, place, 1)
        grid.addWidget(button("File…", "Choose a file to test on.", self._choose_file), 1, 2)
        grid.addWidget(button("Folder…", "Choose a folder to test on.", self._choose_folder), 1, 3)
        self.read = button("Read the data", "Read it with these choices.", self._read)
        self.read.setDefault(True)
        self.message = label(
            question.problem.problem if question.problem else EXPLANATION, wrap=True
        )
        self.setLayout(
            column(
                label("How should this data be read?", "title"),
                self.message,
                grid,
                row(STRETCH, button("Cancel", "Keep the present data.", self.reject), self.read),
                spacing=2 * SPACING,
            )
        )
        self.setMinimumWidth(580)

    def _field(self, choice: str, name: str, tip: str, options: tuple[str, ...]) -> QComboBox:
        field, problem = QComboBox(self), self._question.problem
        describe(field, name, tip)
        field.setEditable(True)
        if problem and problem.choice == choice:
            options = problem.options
            field.setFocus()
        field.addItems(options)
        field.setCurrentIndex(-1)
        field.setEditText(getattr(self._question.choices, choice))
        return field

    def _choose_file(self) -> None:
        if name := QFileDialog.getOpenFileName(self, "Choose a file to test on")[0]:
            self.test.setEditText(name)

    def _choose_folder(self) -> None:
        if name := QFileDialog.getExistingDirectory(self, "Choose a folder to test on"):
            self.test.setEditText(name)

    def _read(self) -> None:
        choices = Choices(self.label_column.currentText().strip(), self.test.currentText().strip())
        self.accept()
        self._state.notices.problem.emit("")
        self._state.datasets.load_data(self._question.source, choices=choices)
