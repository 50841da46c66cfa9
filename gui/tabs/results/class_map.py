"""Any layer as a flat map, on which the classes drift apart."""

import math
from dataclasses import dataclass

from PySide6.QtGui import QShowEvent

from cneural.arrays import Indices
from cneural.datasets import Split
from cneural.study.embedding import IMAGES, STEPS, STEPS_TO_FOLLOW, Embedding, embed, layer_names
from cneural.study.results import some_held_out

from ...panels.panel import Panel
from ...state import Entry, State
from ...widgets.basics import Caption, card, column, label, row
from ...widgets.choosers import Choice
from ...widgets.legend import Legend
from .scatter import Scatter

CAUTION = (
    "Images that this layer finds alike lie together. Their classes only colour the dots. "
    "Directions, and the distances between clusters, mean little."
)


@dataclass(frozen=True)
class Mapped:
    positions: Indices  # of the mapped images among the held-out ones
    split: Split
    epoch: float
    embedding: Embedding
    agreement: tuple[float, float]


class ClassMapPanel(Panel):
    is_for = "images"
    needs = "data"

    def __init__(self, state: State) -> None:
        super().__init__(state)
        tip = (
            "Each dot is an image, placed by t-SNE. The star is the pad's drawing, on the image "
            "most like it. Click a dot, or use the arrows and Space, to put its image on the pad."
        )
        self.scatter, self._legend = Scatter("Layer map", tip), Legend(2)
        self.scatter.chosen.connect(self._send_to_pad)
        self.layer = Choice("Mapped layer", "The layer whose activations place the dots.")
        self.layer.setMinimumWidth(176)
        self.layer.currentIndexChanged.connect(self.refresh_soon)
        self.mapped: Mapped | None = None
        self._names: list[str] = []
        self._what, self.agreement = Caption(), Caption("text")
        heading = row(label("Map of", "title"), self.layer, (self._what, 1))
        caution = label(CAUTION, "muted", wrap=True)
        parts = heading, (self.scatter, 1), self._legend, self.agreement, caution
        self.set_content(column(card(*parts, spacing=4)))
        state.focus.changed.connect(self._place_drawing)

    def refresh(self, entry: Entry) -> None:
        snapshot, previous = self.state.runs.snapshot, self.mapped
        if (names := layer_names(snapshot.network)) != self._names:
            self._names = names
            self.layer.offer(names, len(names) - 2)
        layer, player = self.layer.currentIndex(), self.state.player
        start = previous.embedding.points if previous else None
        is_moving = player.playing and player.active is entry and not self.state.runs.rewound
        follows = is_moving and previous and previous.embedding.layer == layer
        steps = STEPS_TO_FOLLOW if follows else STEPS

        def work() -> Mapped:
            positions, split = some_held_out(entry.splits, IMAGES)
            embedding = embed(snapshot.network, layer, split.images, start, steps)
            agreement = embedding.agreement(split.labels)
            return Mapped(positions, split, snapshot.epoch, embedding, agreement)

        def show(mapped: Mapped) -> None:
            self.mapped = mapped
            self.scatter.show_images(mapped.split, entry.run.data.class_names)
            self.scatter.glide_to(mapped.embedding.points)
            when = f"at epoch {mapped.epoch:.2f}" if layer else "before any layer"
            self._what.setText(f"{len(mapped.split):,} {entry.splits.held_out} images, {when}")
            self.agreement.setText(
                "The nearest image is of the same class for {:.0%} in this layer, and {:.0%} on "
                "the map.".format(*mapped.agreement)
            )
            self._place_drawing()

        if not previous:
            self._what.setText("placing the dots…")
        self.compute((snapshot.network, layer, steps) if layer else "pixels", work, show)

    def forget(self) -> None:
        self.mapped = None
        self.scatter.clear()
        self._legend.show_keys([])
        self.agreement.setText("")

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._place_drawing()

    def _place_drawing(self) -> None:
        if self.mapped and self.isVisible():
            drawing, embedding = self.state.focus.drawing, self.mapped.embedding
            if drawing is not None and drawing.size == math.prod(embedding.network.input_shape):
                self.scatter.show_star(embedding.nearest(drawing))
            else:
                self.scatter.show_star(None)
            self._legend.show_keys(self.scatter.keys)

    def _send_to_pad(self, index: int) -> None:
        if self.mapped:
            self.state.focus.pick_held_out(int(self.mapped.positions[index]), to_pad=True)
