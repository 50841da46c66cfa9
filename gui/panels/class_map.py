"""The last hidden layer as a flat map, on which the classes drift apart."""

from dataclasses import dataclass

import numpy as np

from cneural.arrays import Indices
from cneural.network import Network
from cneural.study.embedding import Embedding, embed

from ..state import Entry, State
from ..widgets.basics import card, column, label
from ..widgets.legend import Legend
from ..widgets.panel import Panel
from ..widgets.scatter import Scatter

IMAGES = 800


@dataclass(frozen=True)
class Mapped:
    entry: Entry
    network: Network
    positions: Indices  # of the mapped images among the held-out ones
    embedding: Embedding


class ClassMapPanel(Panel):
    interval = 0.2

    def __init__(self, state: State) -> None:
        super().__init__(state)
        tip = (
            "Each dot is an image, placed by its activations in the last hidden layer; the star is "
            "the pad's drawing. Click a dot to put its image on the pad."
        )
        self.scatter, self._legend = Scatter("Hidden layer map", tip), Legend(3)
        self.scatter.chosen.connect(self._send_to_pad)
        self._mapped: Mapped | None = None
        title = label("The last hidden layer, flattened", "title")
        self.setLayout(column(card(title, (self.scatter, 1), self._legend, spacing=0)))
        state.focus.changed.connect(self._place_drawing)

    def refresh(self, entry: Entry) -> None:
        network = self.state.runs.moment.network
        previous = self._mapped.embedding if self._mapped else None

        def work() -> Mapped:
            images = entry.held_out.split.images
            positions = np.arange(0, len(images), max(1, len(images) // IMAGES))
            return Mapped(entry, network, positions, embed(network, images[positions], previous))

        if entry.data:
            self.compute(work, self._show)

    def _show(self, mapped: Mapped) -> None:
        self._mapped = mapped
        labels = mapped.entry.held_out.split.labels[mapped.positions]
        self.scatter.show_points(mapped.embedding.points, labels, mapped.entry.run.data.class_names)
        self._legend.show_keys(self.scatter.keys[:50])
        self._place_drawing()

    def _place_drawing(self) -> None:
        if (mapped := self._mapped) and self.isVisible():
            drawing, place = self.state.focus.drawing, None
            if drawing is not None and drawing.size == mapped.network.sizes[0]:
                place = np.nan_to_num(mapped.embedding.place(mapped.network, drawing))
            self.scatter.show_star(place)

    def _send_to_pad(self, index: int) -> None:
        if self._mapped and self._mapped.entry is self.state.runs.selected:
            self.state.focus.pick_held_out(int(self._mapped.positions[index]), to_pad=True)
