"""The confusion matrix, and the images behind it."""

from cneural.arrays import Indices, Pixels
from cneural.kinds import loss_kind
from cneural.runs.accuracy import accuracy_text
from cneural.study.results import Results, evaluate

from ...panels.panel import Panel
from ...state import Entry, State
from ...widgets.basics import Caption, button, card, column, label, row
from ...widgets.scrolling_gallery import ScrollingGallery
from .confusion import ConfusionMatrix


class ResultsPanel(Panel):
    is_for = "classes"
    interval = 0.8
    needs = "data"

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.matrix = ConfusionMatrix()
        self.matrix.chosen.connect(self._filter)
        tip = "True class → answer, and that answer's output. Click one to put it on the pad."
        self.gallery = ScrollingGallery("Misread images", tip, 44, lines=2)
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
            row((self._title, 1), self._all, study, spacing=3), (self.gallery, 1), spacing=2
        )
        self.set_content(column((matrix, 8), (gallery, 7)))

    def refresh(self, entry: Entry) -> None:
        network = self.state.runs.snapshot.network

        def show(results: Results) -> None:
            self._results = results
            self.matrix.show_results(results, entry.run.data.class_names)
            self.matrix.subtitle = accuracy_text(
                results.score, entry.splits.held_out, entry.run.data.noun
            )
            self.score.setText(self.matrix.subtitle)
            self._filter(self.matrix.cell)

        self.compute(network, lambda: evaluate(network, entry.held_out), show)

    def forget(self) -> None:
        self._results = self.matrix.cell = None
        self.matrix.show_results(None, ())
        self.gallery.show_all(0, lambda _: ([], []))
        self.gallery.when_empty = ""
        self.matrix.subtitle = ""
        self.score.setText("")
        self._title.setText("")

    def _filter(self, cell: tuple[int, int] | None) -> None:
        if not (self._results and (entry := self.state.runs.selected)):
            return
        results, names = self._results, entry.run.data.class_names
        self.gallery.when_empty = "There are none."
        if cell != self.matrix.cell:
            self.gallery.bar.setValue(0)
        self.matrix.cell = cell
        self.matrix.update()
        self._all.setVisible(cell is not None)
        positions = results.in_cell(*cell) if cell else results.mistakes()
        ending, order = ("", "") if len(positions) == 1 else ("s", ", the most confident first")
        what = f"mistake{ending}"
        if cell:
            what = f"{entry.run.data.noun}{ending} of {names[cell[0]]} read as {names[cell[1]]}"
        self._title.setText(f"{len(positions):,} {what}{order}")
        self._positions, kind = positions, loss_kind(entry.run.network)

        def fetch(page: slice) -> tuple[Pixels, list[tuple[str, str]]]:
            captions = [
                (
                    f"{names[results.split.labels[i]]} → {names[results.answers[i]]}",
                    kind.show(results.confidence[i], 0),
                )
                for i in positions[page]
            ]
            return results.split.images[positions[page]], captions

        longest = max(names, key=len)
        self.gallery.cell_width = self.gallery.width_for([f"{longest} → {longest}"])
        self.gallery.show_all(len(positions), fetch)

    def _unfilter(self) -> None:
        self._filter(None)

    def _send_to_pad(self, index: int) -> None:
        self.state.focus.pick_held_out(int(self._positions[index]), to_pad=True)

    def _to_backprop(self) -> None:
        self.state.focus.tab_wanted.emit("Backprop")
