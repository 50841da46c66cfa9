"""The confusion matrix, and the images behind it."""

from PySide6.QtWidgets import QWidget

from cneural.arrays import Indices
from cneural.kinds import loss_kind
from cneural.study.results import Results, evaluate

from ...panels.panel import Panel
from ...state import Entry, State
from ...widgets.basics import Caption, button, card, column, label, row
from ...widgets.gallery import Gallery
from .confusion import ConfusionMatrix

MOST_SHOWN = 120


class ResultsPanel(Panel):
    interval = 0.4
    needs = "data"

    def __init__(self, state: State, beside: QWidget) -> None:
        super().__init__(state)
        self.matrix = ConfusionMatrix()
        self.matrix.chosen.connect(self._filter)
        self.gallery = Gallery("Mistakes", "Click an image to put it on the pad.", 44)
        self.gallery.chosen.connect(self._send_to_pad)
        self.score, self._title = Caption(), Caption("text")
        self._all = button("All mistakes", "Let go of the chosen cell.", self._unfilter, "quiet")
        tip = "Follow the image last clicked through backpropagation."
        study = button("Open in Backprop", tip, self._to_backprop, "quiet")
        self._results: Results | None = None
        self._positions: Indices
        matrix = card(
            row(label("Confusion", "title"), (self.score, 1)), (self.matrix, 1), spacing=2
        )
        gallery = card(
            row((self._title, 1), self._all, study, spacing=0), (self.gallery, 1), spacing=2
        )
        gallery.setMinimumHeight(130)
        self.set_content(column((row((matrix, 6), (beside, 5)), 5), (gallery, 3)))

    def refresh(self, entry: Entry) -> None:
        network = self.state.runs.snapshot.network

        def show(results: Results) -> None:
            self._results = results
            self.matrix.show_results(results, entry.run.data.class_names)
            images = f"{len(results.split):,} {entry.division.held_out} images"
            self.score.setText(f"{results.accuracy:.2%} of {images}")
            self._filter(self.matrix.cell)

        self.compute(network, lambda: evaluate(network, entry.held_out), show)

    def forget(self) -> None:
        self._results = self.matrix.cell = None
        self.matrix.show_results(None, ())
        self.gallery.show_images([])
        self.gallery.when_empty = ""
        self.score.setText("")
        self._title.setText("")

    def _filter(self, cell: tuple[int, int] | None) -> None:
        if not (self._results and (entry := self.state.runs.selected)):
            return
        results, names = self._results, entry.run.data.class_names
        self.gallery.when_empty = "No such images."
        self.matrix.cell = cell
        self.matrix.update()
        self._all.setVisible(cell is not None)
        positions = results.in_cell(*cell) if cell else results.mistakes()
        what = f"images of {names[cell[0]]} read as {names[cell[1]]}" if cell else "mistakes"
        self._title.setText(f"{len(positions):,} {what}, the most confident first")
        self._positions = positions[:MOST_SHOWN]
        captions = [
            (
                f"{names[results.split.labels[i]]} → {names[results.answers[i]]}",
                loss_kind(entry.run.network).show(results.confidence[i], 0),
            )
            for i in self._positions
        ]
        self.gallery.show_images(results.split.images[self._positions], captions)

    def _unfilter(self) -> None:
        self._filter(None)

    def _send_to_pad(self, index: int) -> None:
        self.state.focus.pick_held_out(int(self._positions[index]), to_pad=True)

    def _to_backprop(self) -> None:
        self.state.focus.tab_wanted.emit("Backprop")
