"""The row of boxes that chooses any one of a network's parameters by its address."""

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtWidgets import QWidget

from cneural.arrays import as_matrix
from cneural.runs.parameters import Parameter
from cneural.study.forward_pass import ForwardPass

from ..widgets.basics import label, number_box, row
from ..widgets.choosers import Choice

TIPS = {
    "Layer": "The layer, from 1.",
    "Neuron": "The neuron or filter that the weight belongs to, from 0.",
    "Input": "The pixel, neuron, patch or place in a filter that it reads, from 0.",
}


class ParameterChooser(QWidget):
    chosen = Signal(object)  # a parameter, which may lie past the end of another layer's array

    def __init__(self) -> None:
        super().__init__()
        self.boxes = [number_box(name, tip) for name, tip in TIPS.items()]
        parts = []
        for box, name in zip(self.boxes, TIPS, strict=True):
            box.valueChanged.connect(self._read)
            parts += [label(name, "muted"), box]
        self.array = Choice("Kind of parameter", "Which of the layer's parameters.")
        self.array.setFixedWidth(96)
        self.array.activated.connect(self._read)
        self._names: list[str] = []  # of the arrays on offer
        self.setLayout(row(*parts, self.array, spacing=6))

    def show_parameter(self, image: ForwardPass, parameter: Parameter) -> None:
        layer, name, neuron, source = parameter
        own = {n: q for each in image.stages_of(layer) for n, q in each.parameters.items()}
        outputs, inputs = as_matrix(image.values(own[name])).shape
        spans = ((1, image.layers, layer), (0, outputs - 1, neuron), (0, inputs - 1, source))
        for box, (low, high, value) in zip(self.boxes, spans, strict=True):
            if (box.minimum(), box.maximum(), box.value()) != (low, high, value):
                with QSignalBlocker(box):
                    box.setRange(low, high)
                    box.setValue(value)
        self._names = list(own)
        self.array.offer([each.role.noun for each in own.values()])
        self.array.place(own[name].role.noun)
        self.boxes[2].setEnabled(inputs > 1)

    def _read(self) -> None:
        layer, neuron, source = (box.value() for box in self.boxes)
        name = self._names[self.array.currentIndex()] if self._names else "w"
        self.chosen.emit(Parameter(layer, name, neuron, source))
