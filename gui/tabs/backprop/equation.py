"""An equation with each of its arrays drawn in place, as a heat map."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QLabel, QWidget

from cneural.study.steps import Step
from cneural.study.worked_example import Kind, Quantity, WorkedExample

from ...widgets.basics import column, holder, label, row
from ...widgets.heatmap import HeatMap

MOST_ARRAYS = 4
_OVER_PIXELS = (Kind.WEIGHTS, Kind.WEIGHT_GRADIENT, Kind.NEW_WEIGHTS)


def maths(pixels: int) -> QLabel:
    widget = label(role="equation", rich=True)
    widget.setAlignment(Qt.AlignmentFlag.AlignCenter)
    widget.setStyleSheet(f"font-size: {pixels}px")
    return widget


class ArrayEquation(QWidget):
    chosen = Signal(object, int, int)  # a quantity, and a row and column of it

    def __init__(self) -> None:
        super().__init__()
        tip = "Click a cell for its arithmetic, or move with Shift and the arrow keys."
        self.maps = [HeatMap(f"Array {i + 1}", tip) for i in range(MOST_ARRAYS)]
        self._titles = [maths(15) for _ in self.maps]
        self._signs = [maths(17) for _ in self.maps]  # each follows its array
        self._slots = [
            holder(column(title, (heat, 1), spacing=0))
            for title, heat in zip(self._titles, self.maps, strict=True)
        ]
        self._quantities: list[Quantity] = []
        self._row = row(
            *(w for pair in zip(self._slots, self._signs, strict=True) for w in pair), spacing=3
        )
        self.setLayout(self._row)
        for i, heat in enumerate(self.maps):
            heat.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
            heat.chosen.connect(lambda *cell, i=i: self.chosen.emit(self._quantities[i], *cell))

    def show_step(self, step: Step, example: WorkedExample, picture: tuple[int, int]) -> None:
        self._quantities, parts = step.quantities, (*step.parts, "")
        for i, slot in enumerate(self._slots):
            slot.setVisible(i < len(self._quantities))
            self._signs[i].setVisible(i < len(self._quantities))
        for i, quantity in enumerate(self._quantities):
            values = example.values(quantity)
            is_picture = quantity.kind is Kind.INPUT or (
                quantity.layer == 1 and quantity.kind in _OVER_PIXELS
            )
            self.maps[i].show_values(values, picture if is_picture else None)
            shape = f"<small>&nbsp; {values.shape[0]}×{values.shape[1]}</small>"
            self._titles[i].setText(quantity.symbol() + shape)
            self._signs[i].setText(str(parts[parts.index(quantity) + 1]))
            share = 8 if values.shape[1] > 1 else 5 if len(values) > 16 else 3
            self._row.setStretchFactor(self._slots[i], share)

    def clear(self) -> None:
        for heat in self.maps:
            heat.clear()

    def mark(self, quantity: Quantity, row: int, column: int) -> None:
        for shown, heat in zip(self._quantities, self.maps, strict=False):
            heat.mark((row, column) if shown == quantity else None)

    def zoom(self, factor: float) -> None:
        for labels, pixels in ((self._titles, 15), (self._signs, 17)):
            for each in labels:
                each.setStyleSheet(f"font-size: {round(pixels * factor)}px")
