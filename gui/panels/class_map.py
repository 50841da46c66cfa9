"""The last hidden layer as a flat map, on which the classes drift apart."""

from collections.abc import Hashable

import numpy as np
from PySide6.QtGui import QColor

from cneural.arrays import Indices
from cneural.network import Network
from cneural.study.embedding import Embedding, embed

from ..state import Entry, State
from ..theme import theme
from ..widgets.basics import card, column, label
from ..widgets.legend import Key, Legend
from ..widgets.panel import Panel
from ..widgets.plot import Note, Plot, Series

IMAGES = 800
MOST_CLASSES = 50  # that are mapped
MOST_NAMES = 12  # that are written on the map


class ClassMapPanel(Panel):
    interval = 0.25

    def __init__(self, state: State) -> None:
        super().__init__(state)
        tip = (
            "Each dot is an image, placed by its activations in the last hidden layer; the star is "
            "the pad's drawing. Click a dot to put its image on the pad."
        )
        self.plot = Plot("Hidden layer map", tip, lambda x, y: "click to put it on the pad")
        self.plot.label_axes("principal plane, first axis", "second axis")
        self.plot.set_home((-2.3, 2.3), (-2.3, 2.3))
        self.plot.clicked.connect(self._send_to_pad)
        self._mapped: tuple[Entry, Network, Embedding] | None = None
        self._members: dict[Hashable, Indices] = {}
        self._dots: dict[Hashable, Series] = {}
        self._legend = Legend(3)
        title = label("The last hidden layer, flattened", "title")
        self.setLayout(column(card(title, self.plot, self._legend, spacing=0)))
        state.focus.changed.connect(self._place_drawing)

    def refresh(self, entry: Entry) -> None:
        if not entry.data:
            return
        network = self.state.runs.moment.network
        previous = self._mapped[2] if self._mapped else None

        def work() -> tuple[Indices, Embedding]:
            split = entry.held_out.split
            known = np.flatnonzero(split.labels < MOST_CLASSES)
            positions = known[:: max(1, len(known) // IMAGES)] if len(known) else np.arange(1)
            return positions, embed(network, split.images[positions], previous)

        self.compute(work, lambda mapped: self._show(entry, network, *mapped))

    def _show(
        self, entry: Entry, network: Network, positions: Indices, embedding: Embedding
    ) -> None:
        labels, names = entry.held_out.split.labels[positions], entry.run.data.class_names
        self._mapped, self._members, self._dots = (entry, network, embedding), {}, {}
        notes: list[Note] = []
        self.plot.keys = []
        for each in np.unique(labels).tolist():
            x, y = embedding.points[labels == each].T
            colour = theme().of_series(each, 190)
            self._members[each] = positions[labels == each]
            self._dots[each] = Series(names[each], x, y, colour, None, "o", 5)
            self.plot.keys.append(Key(names[each], colour, None, "o"))
            note = Note(names[each], float(np.median(x)), float(np.median(y)), theme().text)
            if len(notes) < MOST_NAMES and not any(_collide(note, other) for other in notes):
                notes.append(note)
        self.plot.show_notes(notes)
        self._legend.show_keys(self.plot.keys)
        self._place_drawing()

    def _place_drawing(self) -> None:
        if not self._mapped or not self.isVisible():
            return
        (_, network, embedding), drawing, dots = (
            self._mapped,
            self.state.focus.drawing,
            dict(self._dots),
        )
        if drawing is not None and drawing.size == network.sizes[0]:
            x, y = np.nan_to_num(embedding.place(network, drawing)).clip(-2.2, 2.2)[:, None]
            dots["pad"] = Series(
                "the pad's drawing", x, y, QColor(theme().text), None, "star", 20, 11
            )
        self.plot.show_series(dots)

    def _send_to_pad(self, key: Hashable, index: int) -> None:
        if self._mapped and self._mapped[0] is self.state.runs.selected and key in self._members:
            self.state.focus.pick_held_out(int(self._members[key][index]), to_pad=True)


def _collide(one: Note, other: Note) -> bool:
    reach = 0.07 * (len(one.text) + len(other.text) + 2)
    return abs(one.x - other.x) < reach and abs((one.y or 0) - (other.y or 0)) < 0.28
