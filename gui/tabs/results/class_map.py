"""The last hidden layer as a flat map, on which the classes drift apart."""

import math
from dataclasses import dataclass

import numpy as np

from cneural.arrays import Indices
from cneural.nn.network import Network
from cneural.study.embedding import Embedding, embed

from ...panels.panel import Panel
from ...state import Entry, State
from ...widgets.basics import card, column, label
from ...widgets.legend import Legend
from .scatter import Scatter

IMAGES = 800


@dataclass(frozen=True)
class Mapped:
    network: Network
    positions: Indices  # of the mapped images among the held-out ones
    labels: Indices
    embedding: Embedding


class ClassMapPanel(Panel):
    interval = 0.2
    needs = "data"

    def __init__(self, state: State) -> None:
        super().__init__(state)
        tip = (
            "Each dot is an image, placed by its activations in the last hidden layer; the star is "
            "the pad's drawing. Click a dot to put its image on the pad."
        )
        self.scatter, self._legend = Scatter("Hidden layer map", tip), Legend(3)
        self.scatter.chosen.connect(self._send_to_pad)
        self._mapped: Mapped | None = None
        self._title = label("", "title")
        self.setLayout(column(card(self._title, (self.scatter, 1), self._legend, spacing=0)))
        state.focus.changed.connect(self._place_drawing)

    def refresh(self, entry: Entry) -> None:
        network = self.state.runs.snapshot.network
        previous = self._mapped.embedding if self._mapped else None
        has_hidden = len(network.weights) > 1
        self._title.setText(f"The {'last hidden layer' if has_hidden else 'pixels'}, flattened")

        def work() -> Mapped:
            split = entry.held_out
            positions = np.arange(0, len(split), max(1, len(split) // IMAGES))
            embedding = embed(network, split.images[positions], previous)
            return Mapped(network, positions, split.labels[positions], embedding)

        def show(mapped: Mapped) -> None:
            self._mapped = mapped
            self.scatter.show_points(
                mapped.embedding.points, mapped.labels, entry.run.data.class_names
            )
            self._legend.show_keys(self.scatter.keys[:50])
            self._place_drawing()

        self.compute(network, work, show)

    def forget(self) -> None:
        self._mapped = None
        self.scatter.show_points(np.zeros((0, 2)), np.arange(0), ())
        self.scatter.show_star(None)
        self._legend.show_keys([])

    def _place_drawing(self) -> None:
        if (mapped := self._mapped) and self.isVisible():
            drawing, place = self.state.focus.drawing, None
            if drawing is not None and drawing.size == math.prod(mapped.network.input_shape):
                place = np.nan_to_num(mapped.embedding.place(mapped.network, drawing))
            self.scatter.show_star(place)

    def _send_to_pad(self, index: int) -> None:
        if self._mapped:
            self.state.focus.pick_held_out(int(self._mapped.positions[index]), to_pad=True)
