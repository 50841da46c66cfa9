"""The training images that the network finds most like the pad's, and whether any is near."""

from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import Signal

from cneural.arrays import Pixels
from cneural.datasets import Split
from cneural.nn.network import Network
from cneural.runs.familiarity import References
from cneural.training.references import choose_examples, image_directions, references_for

from ..panels.panel import Panel
from ..state import Entry, State
from ..widgets.basics import label, row
from ..widgets.gallery import Gallery

SHOWN = 8
WHILE_TRAINING = 8  # only one image in so many is compared, to leave the cores to the trainer


@dataclass(frozen=True, eq=False)
class Judge:
    network: Network  # a little behind the one on screen, while that is training
    references: References
    images: Pixels | None = None  # those of the references; None without the run's data
    examples: tuple[Split, Split] | None = None  # all that there are to choose from


class LikenessPanel(Panel):
    interval = 4.0  # each refresh puts a thousand images through the network
    judged = Signal()

    def __init__(self, state: State) -> None:
        super().__init__(state)
        tip = (
            "The training images, as the network got them, whose activations in the last "
            "layers are most like those for the pad."
        )
        self.gallery = Gallery("Most like", tip, 24, clickable=False)
        self.gallery.setFixedHeight(28)
        self._judge: Judge | None = None
        self.setLayout(row(label("Most like", "muted"), (self.gallery, 1), spacing=4))
        state.focus.changed.connect(self._follow_pen)

    def refresh(self, entry: Entry) -> None:
        run, network = entry.run, self.state.runs.snapshot.network
        examples = self._judge.examples if self._judge else None
        every = WHILE_TRAINING if self.state.player.playing else 1

        def work() -> Judge:
            chosen = examples or choose_examples(run, entry.splits)
            known, probes = (each.take(slice(None, None, every)) for each in chosen)
            return Judge(network, references_for(network, known, probes), known.images, chosen)

        self.gallery.when_empty = (
            "its nearest training images" if entry.data else "needs the run's data"
        )
        self.gallery.update()
        if entry.data and self.state.focus.drawing is not None:
            self.compute((network, every), work, self._take)
        elif not entry.data and self.is_new(network):
            saved = run.references if network is run.network else None
            self._take(Judge(network, saved) if saved else None)

    def forget(self) -> None:
        self._judge = None
        self.gallery.show_images([])

    def look_at(self, images: Pixels | None, chosen: int) -> list[bool]:
        """Show the neighbours of the chosen image, and say which of the images are unfamiliar."""
        if images is None or not (judge := self._judge):
            self.gallery.show_images([])
            return [] if images is None else [False] * len(images)
        distances = judge.references.distances(image_directions(judge.network, images))
        if judge.images is not None:
            own = distances[chosen]
            nearest = np.argpartition(own, min(SHOWN, len(own) - 1))[:SHOWN]
            self.gallery.show_images(judge.images[nearest[np.argsort(own[nearest])]])
        are_far: list[bool] = (distances.min(axis=1) > judge.references.limit).tolist()
        return are_far

    def _take(self, judge: Judge | None) -> None:
        self._judge = judge
        self.judged.emit()

    def _follow_pen(self) -> None:
        if not (self._judge and self.state.player.playing):  # training brings its own refreshes
            self.refresh_soon()
