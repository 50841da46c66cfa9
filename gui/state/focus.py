"""The image under study: what is on the pad, and the sample that the tabs work on."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from itertools import count
from typing import Literal
from weakref import WeakKeyDictionary

import numpy as np
from PySide6.QtCore import QObject, Signal

from cneural.arrays import Examples, Pixels
from cneural.handwriting.characters.digits import Digit, Rows
from cneural.kinds.dropout import with_dropout_drawn
from cneural.nn.network import Network
from cneural.runs.parameters import Parameter, nearest
from cneural.runs.prediction import outputs
from cneural.study.neurons import Neuron
from cneural.training.splits import Part

from .runs import Runs

Source = Part | Literal["pad"]


@dataclass(frozen=True, eq=False)
class Sample:
    part: Source
    position: int  # within its part
    image: Examples
    label: float  # a class's number, or the number to fit

    @property
    def key(self) -> tuple[bytes, float]:
        """Equal for samples that would give the same numbers."""
        return self.image.tobytes(), self.label


@lru_cache(maxsize=1)  # the same network each time, so that panels know it is not new
def _with_dropout(network: Network, draw: int) -> Network:
    return with_dropout_drawn(network, np.random.default_rng(draw))


class Focus(QObject):
    changed = Signal()
    sent_to_pad = Signal(object)
    neuron_pointed = Signal()
    tab_wanted = Signal(str)
    step_wanted = Signal(int)  # of Backprop, by its number on screen
    cell_wanted = Signal(object)  # whose arithmetic Backprop should show

    def __init__(self, runs: Runs) -> None:
        super().__init__()
        self._runs = runs
        self.rows: Rows = []  # what is on the pad, as the network gets it
        self.chosen = 0  # of those digits, in reading order
        self._neuron: Neuron | None = None
        self.pointed_neuron: Neuron | None = None  # among the tiles, for the plane to show
        self._parameter: Parameter | None = None
        self.backprop_step = 1  # the one on screen
        self.dropout_draw = 0  # which random draw of dropout is being studied, if not 0
        self._drawing_label: int | None = None  # None: whatever the network reads it as
        self._read_as = WeakKeyDictionary[Network, int]()
        self._on_pad = False
        self._part: Part = "training"
        self._position = 0
        self._draws = count(1)

    @property
    def digits(self) -> list[Digit]:
        return [digit for row in self.rows for digit in row]

    @property
    def drawing(self) -> Pixels | None:
        """The one digit of the pad that is being studied."""
        return self.digits[self.chosen].image if self.rows else None

    @property
    def neuron(self) -> Neuron | None:
        """The one under inspection, if the selected network has it."""
        if not (self._neuron and self._runs.selected):
            return None
        (layer, position), biases = self._neuron, self._runs.snapshot.network.biases
        return (
            self._neuron if 0 < layer <= len(biases) and position < len(biases[layer - 1]) else None
        )

    @property
    def parameter(self) -> Parameter | None:
        """The weight or bias that is in the user's hands, if the selected network has it."""
        if not ((wanted := self._parameter) and self._runs.selected):
            return None
        return wanted if nearest(self._runs.snapshot.network, wanted) == wanted else None

    @property
    def sample(self) -> Sample | None:
        if not (entry := self._runs.selected):
            return None
        info, drawing = entry.run.data, self.drawing
        if self._on_pad and drawing is not None and drawing.shape == entry.run.preparation.shape:
            label = self._drawing_label
            if label is None or label >= len(info.class_names):
                label = self._read(drawing)
            return Sample("pad", 0, drawing, label)
        if not entry.data:
            return None
        part = self._part if entry.splits.count(self._part) else "training"
        position = min(self._position, entry.splits.count(part) - 1)
        one = entry.splits.take(part, slice(position, position + 1))
        return Sample(part, position, one.images[0], one.labels[0].item())

    def set_aside(self) -> Callable[[], None]:
        """Gives the way back to the image and the neuron that are being studied now."""
        kept = (self._on_pad, self._part, self._position, self._neuron, self.dropout_draw)
        parameter = self._parameter

        def put_back() -> None:
            self._on_pad, self._part, self._position, self._neuron, self.dropout_draw = kept
            self._parameter = parameter
            self.changed.emit()

        return put_back

    def as_studied(self, network: Network) -> Network:
        """With dropout as it was drawn, if that is wanted."""
        return _with_dropout(network, self.dropout_draw) if self.dropout_draw else network

    def draw_dropout(self, wanted: bool) -> None:
        self.dropout_draw = next(self._draws) if wanted else 0
        self.changed.emit()

    def draw(self, rows: Rows, by_hand: bool, chosen: int = 0) -> None:
        if not rows or chosen != self.chosen:
            self._drawing_label = None
        self.rows, self.chosen = rows, chosen
        self._read_as.clear()
        self._on_pad = self._on_pad or by_hand
        self.changed.emit()

    def choose_digit(self, index: int) -> None:
        self.draw(self.rows, by_hand=True, chosen=index)

    def label_drawing(self, label: int) -> None:
        self._drawing_label = label
        self.changed.emit()

    def pick(self, part: Source, position: int = 0) -> None:
        self._on_pad = part == "pad"
        if part != "pad":
            self._part, self._position = part, position
        self.changed.emit()

    def pick_held_out(self, index: int, to_pad: bool = False) -> None:
        assert self._runs.selected
        splits = self._runs.selected.splits
        if to_pad and not splits.data.space:
            self.sent_to_pad.emit(splits.take(splits.held_out, np.array([index])).images[0])
        self.pick(splits.held_out, index)

    def point_at_neuron(self, neuron: Neuron | None) -> None:
        self.pointed_neuron = neuron
        self.neuron_pointed.emit()

    def pick_neuron(self, neuron: Neuron | None) -> None:
        self._neuron, self._parameter = neuron, None
        self.changed.emit()

    def pick_parameter(self, parameter: Parameter | None) -> None:
        self._parameter = parameter
        self.changed.emit()

    def _read(self, drawing: Pixels) -> int:
        """Only once, though several panels ask at each move of the pen."""
        if (network := self._runs.snapshot.network) not in self._read_as:
            self._read_as[network] = int(outputs(network, drawing[None]).argmax())
        return self._read_as[network]
