"""The row of controls that chooses which image the Backprop and Network tabs work on."""

import random

from PySide6.QtCore import QSignalBlocker

from cneural.study.results import Results, evaluate

from ..state import Entry, State
from ..state.focus import Part
from .basics import STRETCH, Choice, button, label, number_box, row
from .gallery import Gallery
from .panel import Panel

PARTS: dict[Part, str] = {"train": "Training image", "test": "Test image", "pad": "Pad's drawing"}


class SamplePicker(Panel):
    interval = 0.5

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._thumbnail = Gallery("Sample", "The image being worked on.", 28, clickable=False)
        self._thumbnail.setFixedSize(32, 32)
        self._part = Choice("Sample source", "Where the image comes from.", PARTS.values())
        self._part.setMinimumWidth(130)
        self._position = number_box("Image number", "The image's place in the data set, from 0.")
        self._label = Choice("Right answer", "The class that the network should answer.")
        self._label.setMinimumWidth(96)
        self._random = button("Random", "Work on a random image.", self._pick_random)
        tip = "Work on the held-out image that the network gets wrong most confidently."
        self._worst = button("Worst mistake", tip, self._find_worst)
        choosers = (
            self._thumbnail,
            self._part,
            self._position,
            label("is a", "muted"),
            self._label,
        )
        self.setLayout(row(*choosers, self._random, self._worst, STRETCH, spacing=6))
        self._part.activated.connect(self._pick)
        self._position.valueChanged.connect(self._pick)
        self._label.activated.connect(state.focus.label_drawing)
        state.focus.changed.connect(self.refresh_soon)

    def refresh(self, entry: Entry) -> None:
        sample = self.state.focus.sample
        self._random.setEnabled(entry.data is not None)
        self._worst.setEnabled(entry.data is not None)
        if not sample:
            return
        self._thumbnail.show_images([sample.image])
        self._part.place(PARTS[sample.part])
        if not self._label.view().isVisible():
            self._label.offer(entry.run.data.class_names, sample.label)
        self._label.setEnabled(sample.part == "pad")
        self._position.setVisible(sample.part != "pad")
        with QSignalBlocker(self._position):
            if (last := self._count(sample.part) - 1) != self._position.maximum():
                self._position.setMaximum(last)
            if self._position.value() != sample.position:
                self._position.setValue(sample.position)

    def _count(self, part: Part) -> int:
        data = self.state.runs.selected and self.state.runs.selected.data
        return len(data.test if part == "test" else data.train) if data else 1

    def _pick(self) -> None:
        part = list(PARTS)[self._part.currentIndex()]
        if part == "pad" and self.state.focus.drawing is None:
            self.state.notices.news.emit("Draw on the pad first.")
        self.state.focus.pick(part, self._position.value())

    def _pick_random(self) -> None:
        part: Part = "test" if self._part.currentText() == PARTS["test"] else "train"
        self.state.focus.pick(part, random.randrange(self._count(part)))

    def _find_worst(self) -> None:
        if entry := self.state.runs.selected:
            network = self.state.runs.moment.network
            self.compute(lambda: evaluate(network, entry.held_out.split), self._pick_worst)

    def _pick_worst(self, results: Results) -> None:
        if len(mistakes := results.mistakes()):
            self.state.focus.pick_held_out(int(mistakes[0]))
        else:
            self.state.notices.news.emit("The network makes no mistakes on its held-out images.")
