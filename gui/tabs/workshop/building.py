"""Build it: the learner's file, which of its pieces pass, and training with them."""

from pathlib import Path

from PySide6.QtCore import QEvent, QSignalBlocker, Qt, QUrl
from PySide6.QtGui import QColor, QDesktopServices
from PySide6.QtWidgets import QFileDialog, QListWidget, QWidget

from cneural.workshop.checking import first_to_mend
from cneural.workshop.exercises import load_exercises
from cneural.workshop.networks import NETWORKS
from cneural.workshop.source import NOT_A_SANDBOX
from cneural.workshop.training import furthest_network, what_will_train

from ...state import State
from ...theme import theme
from ...widgets.basics import Caption, button, card, column, describe, label, row
from ...widgets.choosers import Choice
from .piece import PieceView

MARKS = {"right": "✓", "wrong": "✗", "unwritten": "○", "unchecked": "?"}
INVITATION = (
    "Write a network yourself, in your own editor. Choose a folder: its workshop.py, which is made "
    "if it is not there, is run and checked each time you save it."
)


class BuildPanel(QWidget):
    def __init__(self, state: State) -> None:
        super().__init__()
        self._state, self._workshop = state, state.workshop
        self._exercises = list(load_exercises().values())
        self._followed: object = None  # the outcomes that last chose the piece and the network

        tip = "Write a starter file in a folder, or go on with the one that is there."
        self._start = button("Choose a folder…", tip, self._choose_folder)
        self._reveal = button("Show folder", "Open the file's folder.", self._show_folder, "quiet")
        tip = "Stop running and checking this file."
        self._close = button("Close", tip, self._workshop.close, "quiet")
        self._close.setAccessibleName("Close the workshop")
        self._headline, self._place = label(wrap=True), Caption()
        self._caution = label(NOT_A_SANDBOX, "muted", wrap=True)
        about = column(self._headline, self._place, spacing=0)
        top = card(
            row((about, 1), self._reveal, self._close, self._start), self._caution, spacing=4
        )

        self.pieces, self.piece = QListWidget(), PieceView()
        describe(self.pieces, "Pieces", "The exercises: ✓ is right, ✗ is wrong and ○ is to do.")
        self.pieces.setFixedWidth(176)
        self.pieces.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.pieces.addItems([""] * len(self._exercises))
        self.pieces.setStyleSheet("QListView::item { padding: 2px 0; }")
        self.pieces.setCurrentRow(0)
        self.pieces.currentRowChanged.connect(self._show_piece)

        tip = "The network to train: one for each part of the workshop."
        self.network = Choice("Network to train", tip, NETWORKS)
        self.network.setFixedWidth(110)
        self.network.activated.connect(self._refresh)
        tip = "Learn MNIST with your pieces, beside ours and from the same start. Wrong ones too."
        self.train = button("Train with my code", tip, self._toggle_training)
        self._whose = label(role="muted", wrap=True)
        bottom = card(row(self.train, self.network, (self._whose, 1)))
        self.setLayout(column(top, (row(card(self.pieces), (self.piece, 1)), 1), bottom))
        self._workshop.changed.connect(self._refresh)
        self._workshop.live.changed.connect(self._offer_training)
        self._workshop.live.beginning.connect(self._go_and_watch)
        self._refresh()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.StyleChange and self.layout():
            self._mark_pieces()

    def _refresh(self) -> None:
        workshop = self._workshop
        path, outcomes = workshop.path, workshop.outcomes
        for widget in (self._reveal, self._close, self._place):
            widget.setVisible(bool(path))
        self._start.setVisible(not path)
        self._caution.setVisible(not path)
        self._place.setText(str(path or ""))
        self._headline.setText(self._progress() if path else INVITATION)
        if outcomes and outcomes is not self._followed:
            self._followed = outcomes
            if name := first_to_mend(outcomes):
                with QSignalBlocker(self.pieces):
                    self.pieces.setCurrentRow(load_exercises()[name].number - 1)
            self.network.place(furthest_network(outcomes))
        self._mark_pieces()
        self._show_piece()
        self._offer_training()

    def _progress(self) -> str:
        if self._workshop.is_checking:
            return "Checking…"
        if self._workshop.problem:
            return "Nothing could be checked. Mend the file, and save it."
        right = [each.status for each in self._workshop.outcomes.values()].count("right")
        return f"{right} of {len(self._exercises)} pieces are right. Each save is checked."

    def _mark_pieces(self) -> None:
        colours = {"right": theme().accent, "wrong": theme().negative}
        is_open = self._workshop.path is not None
        for i, exercise in enumerate(self._exercises):
            outcome, item = self._workshop.outcomes.get(exercise.name), self.pieces.item(i)
            status = outcome.status if outcome else "unchecked" if is_open else "unwritten"
            item.setText(f"{MARKS[status]}  {exercise.number}. {exercise.name}")
            item.setForeground(QColor(colours.get(status, theme().muted)))

    def _show_piece(self) -> None:
        if self._workshop.problem:
            self.piece.show_problem("The file cannot be run", self._workshop.problem)
        else:
            exercise = self._exercises[self.pieces.currentRow()]
            self.piece.show_piece(exercise, self._workshop.outcomes.get(exercise.name))

    def _offer_training(self) -> None:
        outcomes, is_running = self._workshop.outcomes, self._workshop.live.is_running
        self.train.setText("Stop my code" if is_running else "Train with my code")
        self.train.setEnabled(is_running or (bool(outcomes) and not self._workshop.is_checking))
        self._whose.setText(what_will_train(NETWORKS[self.network.currentText()], outcomes))

    def _toggle_training(self) -> None:
        if self._workshop.live.is_running:
            self._workshop.live.stop()
        else:
            self._workshop.train(self.network.currentText())

    def _go_and_watch(self) -> None:
        if self.isVisible():
            self._state.focus.tab_wanted.emit("Training")

    def _choose_folder(self) -> None:
        if folder := QFileDialog.getExistingDirectory(self, "Choose a folder for the workshop"):
            self._workshop.open(Path(folder))

    def _show_folder(self) -> None:
        if path := self._workshop.path:  # opening a .py itself would run it, on Windows
            QDesktopServices.openUrl(QUrl.fromLocalFile(path.absolute().parent))
