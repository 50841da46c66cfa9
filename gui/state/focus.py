"""The image under study: what is on the pad, and the sample that the tabs work on."""

from dataclasses import dataclass
from typing import Literal

from PySide6.QtCore import QObject, Signal

from cneural.arrays import Pixels
from cneural.prediction import predict
from cneural.study.neurons import Neuron

from .runs import Runs

Part = Literal["train", "test", "pad"]


@dataclass(frozen=True, eq=False)
class Sample:
    part: Part
    position: int
    image: Pixels
    label: int


class Focus(QObject):
    changed = Signal()
    sent_to_pad = Signal(object)
    tab_wanted = Signal(str)

    def __init__(self, runs: Runs) -> None:
        super().__init__()
        self._runs = runs
        self.drawing: Pixels | None = None  # the pad's contents, as the network gets them
        self.neuron = Neuron(0, 0)
        self._drawing_label: int | None = None  # None: whatever the network reads it as
        self._on_pad = False
        self._part: Part = "train"
        self._position = 0

    @property
    def sample(self) -> Sample | None:
        if not (entry := self._runs.selected):
            return None
        info, drawing = entry.run.data, self.drawing
        if self._on_pad and drawing is not None and drawing.shape == (info.height, info.width):
            label = self._drawing_label
            if label is None or label >= len(info.class_names):
                answer = predict(self._runs.moment.network, drawing[None], info.class_names)[0]
                label = int(answer.outputs.argmax())
            return Sample("pad", 0, drawing, label)
        if not entry.data:
            return None
        split = entry.data.test if self._part == "test" else entry.data.train
        position = min(self._position, len(split) - 1)
        return Sample(self._part, position, split.images[position], int(split.labels[position]))

    def draw(self, image: Pixels | None, by_hand: bool) -> None:
        self.drawing = image
        self._on_pad = self._on_pad or by_hand
        if image is None:
            self._drawing_label = None
        self.changed.emit()

    def label_drawing(self, label: int) -> None:
        self._drawing_label = label
        self.changed.emit()

    def pick(self, part: Part, position: int = 0) -> None:
        self._on_pad = part == "pad"
        if not self._on_pad:
            self._part, self._position = part, position
        self.changed.emit()

    def pick_held_out(self, index: int, to_pad: bool = False) -> None:
        assert self._runs.selected
        held = self._runs.selected.held_out
        if to_pad:
            self.sent_to_pad.emit(held.split.images[index])
        self.pick("test" if held.title == "test" else "train", int(held.positions[index]))

    def pick_neuron(self, neuron: Neuron) -> None:
        self.neuron = neuron
        self.changed.emit()
