"""While the pad is empty: the network reading images that it has not trained on."""

from functools import partial

import numpy as np

from cneural.arrays import Indices
from cneural.runs.architecture import count_multiplications, plan_layers
from cneural.study.results import Results, evaluate, some_held_out

from ..panels.panel import Panel
from ..state import Entry, State
from ..widgets.basics import Caption, column, label
from ..widgets.gallery import Gallery

SIDE, CELL = 46, 58  # pixels
FEWEST, MOST = 24, 300  # images to read; enough that a good network still gets a few wrong
MULTIPLICATIONS = 60_000_000  # for all of them, so that training hardly notices


class ExamplesPanel(Panel):
    """The first images stay the same, so one sees their answers come right."""

    interval = 0.3

    def __init__(self, state: State) -> None:
        super().__init__(state)
        tip = "Images from the data, with the network's answers. Click one to put it on the pad."
        self.first = Gallery("Held-out examples", tip, SIDE)
        tip = "Those that it gets wrong, with its answers. Click one to put it on the pad."
        self.wrong = Gallery("Held-out mistakes", tip, SIDE)
        self.wrong.setFixedHeight(self.wrong.height_with(lines=1))
        self.wrong.when_empty = "None."
        self._what, self.score = Caption(), Caption("text")
        self._shown: dict[Gallery, Indices] = {}  # positions among the held-out images
        for gallery in (self.first, self.wrong):
            gallery.chosen.connect(partial(self._send_to_pad, gallery))
        title = label("Meanwhile, it reads", "title")
        parts = title, self._what, (self.first, 1), self.score, self.wrong
        self.setLayout(column(*parts, spacing=2))

    def refresh(self, entry: Entry) -> None:
        if not has_examples(entry):
            return
        run, network = entry.run, self.state.runs.snapshot.network

        def work() -> tuple[Indices, Results]:
            count = MULTIPLICATIONS // count_multiplications(plan_layers(run.settings, run.data))
            positions, split = some_held_out(entry.splits, min(max(count, FEWEST), MOST))
            return positions, evaluate(network, split)

        self.compute(network, work, lambda found: self._show(entry, *found))

    def forget(self) -> None:
        self._shown = {}
        self.first.show_images([])
        self.wrong.show_images([])
        self.score.setText("")

    def _show(self, entry: Entry, positions: Indices, results: Results) -> None:
        names, labels, answers = entry.run.data.class_names, results.split.labels, results.answers
        is_wrong = answers != labels
        self._what.setText(f"{entry.splits.held_out} images it never trains on")
        self.score.setText(f"It gets {is_wrong.sum()} of {len(labels)} wrong:")
        wanted = {self.first: np.arange(len(labels)), self.wrong: np.flatnonzero(is_wrong)}
        for gallery, indices in wanted.items():
            chosen = indices[:60]  # more than fit
            captions = [
                (names[answers[i]] + (f", not {names[labels[i]]}" if is_wrong[i] else ""),)
                for i in chosen.tolist()
            ]
            self._shown[gallery] = positions[chosen]
            gallery.cell_width = CELL if max(map(len, names)) == 1 else 2 * CELL
            gallery.show_images(results.split.images[chosen], captions, is_wrong[chosen].tolist())

    def _send_to_pad(self, gallery: Gallery, index: int) -> None:
        self.state.focus.pick_held_out(int(self._shown[gallery][index]), to_pad=True)


def has_examples(entry: Entry) -> bool:
    return bool(entry.data and entry.splits.count(entry.splits.held_out))
