"""The row of controls that chooses which image the Backprop and Network tabs work on."""

import random

from PySide6.QtCore import QSignalBlocker

from cneural.study.results import Results, evaluate

from ..state import Entry, State
from ..state.focus import Source
from ..widgets.basics import STRETCH, button, label, number_box, row, toggle
from ..widgets.choosers import Choice
from ..widgets.gallery import Gallery
from .panel import Panel

SOURCES: dict[Source, str] = {
    "training": "Training {}",
    "validation": "Validation {}",
    "test": "Test {}",
    "pad": "Pad's drawing",
}


class SamplePicker(Panel):
    interval = 0.5

    def __init__(self, state: State, offers_dropout: bool = False) -> None:
        super().__init__(state)
        self._offers_dropout = offers_dropout
        self._sources: list[Source] = ["pad"]
        self._is = label("", "muted")
        self._thumbnail = Gallery("Sample", "The image being worked on.", 28, clickable=False)
        self._thumbnail.setFixedSize(32, 32)
        self._part = Choice("Sample source", "Where the image comes from.")
        self._part.setMinimumWidth(136)
        self._position = number_box("Image number", "The image's place in that part, from 0.")
        self._label = Choice("Right answer", "The class that the network should answer.")
        self._label.setMinimumWidth(70)
        self._random = button("Random", "Work on a random image.", self._pick_random)
        tip = "Work on the held-out image that the network gets wrong most confidently."
        self._worst = button("Worst mistake", tip, self.find_worst)
        choosers = (
            self._thumbnail,
            self._part,
            self._position,
            self._is,
            self._label,
        )
        tip = "Silence neurons at random, as one training step would. Reading never does."
        self._dropout = toggle("Dropout", tip, self._draw_dropout)
        self.setLayout(row(*choosers, self._random, self._worst, STRETCH, self._dropout, spacing=6))
        self._part.activated.connect(self._pick)
        self._position.valueChanged.connect(self._pick)
        self._label.activated.connect(state.focus.label_drawing)
        state.focus.changed.connect(self.refresh_soon)

    def refresh(self, entry: Entry) -> None:
        sample = self.state.focus.sample
        self._random.setEnabled(entry.data is not None)
        self._worst.setEnabled(bool(entry.data and self._count(entry.splits.held_out)))
        self._dropout.setVisible(self._offers_dropout and entry.run.settings.dropout > 0)
        self._dropout.setChecked(bool(self.state.focus.dropout_draw))
        if not sample:
            return
        self._thumbnail.show_images([sample.image])
        if not self._part.view().isVisible():
            self._sources = [source for source in SOURCES if self._count(source)]
            titles = (SOURCES[source].format(entry.run.data.noun) for source in self._sources)
            self._part.offer(titles, self._sources.index(sample.part))
        names = entry.run.data.class_names
        self._is.setText("is" if entry.run.data.space and names else "is a" if names else "has y")
        self._worst.setVisible(bool(names))
        if not self._label.view().isVisible():
            self._label.offer(names or [f"{sample.label:.3g}"], int(sample.label) if names else 0)
        self._label.setEnabled(sample.part == "pad")
        self._position.setVisible(sample.part != "pad")
        with QSignalBlocker(self._position):
            if (last := self._count(sample.part) - 1) != self._position.maximum():
                self._position.setMaximum(last)
            if self._position.value() != sample.position:
                self._position.setValue(sample.position)

    @property
    def _source(self) -> Source:
        return self._sources[max(0, self._part.currentIndex())]

    def _count(self, source: Source) -> int:
        entry = self.state.runs.selected
        if source == "pad":
            return int(not (entry and entry.run.data.space))
        return entry.splits.count(source) if entry and entry.data else 0

    def _pick(self) -> None:
        if self._source == "pad" and self.state.focus.drawing is None:
            self.state.notices.news.emit("Draw on the pad first.")
        self.state.focus.pick(self._source, self._position.value())

    def _draw_dropout(self) -> None:
        self.state.focus.draw_dropout(self._dropout.isChecked())

    def _pick_random(self) -> None:
        source = "training" if self._source == "pad" else self._source
        self.state.focus.pick(source, random.randrange(max(1, self._count(source))))

    def find_worst(self) -> None:
        if (entry := self.state.runs.selected) and entry.run.data.class_names:
            network, this_click = self.state.runs.snapshot.network, object()
            self.compute(this_click, lambda: evaluate(network, entry.held_out), self._pick_worst)

    def _pick_worst(self, results: Results) -> None:
        if len(mistakes := results.mistakes()):
            self.state.focus.pick_held_out(int(mistakes[0]))
        else:
            self.state.notices.news.emit("The network makes no mistakes on its held-out images.")
