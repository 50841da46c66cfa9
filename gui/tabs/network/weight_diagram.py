"""The diagram, with the weights and biases that are written on it made into handles."""

from collections.abc import Sequence

from PySide6.QtCore import QPointF, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPen

from cneural.explain.quantities import ACTIVATIONS, SUMS, Cell
from cneural.runs.parameters import Parameter

from ...diagram.diagram import Diagram
from ...diagram.numbers import number_boxes, numbers_of
from ...diagram.scene import Scene
from ...theme import theme

PER_PIXEL = 0.02  # how far a drag moves a weight
SLACK = 3  # pixels by which a click may slip, and still be no drag


class WeightDiagram(Diagram):
    picked = Signal(object)  # a parameter
    dragged = Signal(object, float, bool)  # a parameter, its value, and whether the drag goes on
    clicked = Signal()  # a parameter, which was then let go without a drag

    def __init__(self, name: str, tip: str) -> None:
        super().__init__(name, tip)
        self._grip: tuple[Parameter, float, float] | None = None  # with its value, and the x
        self._has_moved = False
        self._traced: Sequence[Cell] = ()

    def trace(self, cells: Sequence[Cell]) -> None:
        """Ring the weights and neurons that a nudge has reached."""
        self._traced = cells
        self.update()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        handle = self._handle_at(event.position())
        if handle and event.button() == Qt.MouseButton.LeftButton:
            self._grip, self._has_moved = (*handle, event.globalPosition().x()), False
            self.picked.emit(handle[0])
        else:
            super().mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if not self._grip:
            super().mouseMoveEvent(event)
            if self._handle_at(event.position()):
                self.setCursor(Qt.CursorShape.SizeHorCursor)
            return
        parameter, value, began_at = self._grip
        pixels = event.globalPosition().x() - began_at
        if self._has_moved or abs(pixels) > SLACK:
            self.dragged.emit(parameter, round(value + PER_PIXEL * pixels, 2), self._has_moved)
            self._has_moved = True

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._grip and not self._has_moved:
            self.clicked.emit()
        self._grip = None

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Left and Right go through the weights and biases."""
        way = {Qt.Key.Key_Left.value: -1, Qt.Key.Key_Right.value: 1}.get(event.key())
        if not (way and self.scene and self.scene.is_numbered):
            super().keyPressEvent(event)
            return
        cells = [number.cell for number in numbers_of(self.scene)]
        index = (cells.index(self.marked) + way) % len(cells) if self.marked in cells else 0
        self.picked.emit(self.scene.image.parameter_at(cells[index]))

    def _handle_at(self, point: QPointF) -> tuple[Parameter, float] | None:
        if not (self.scene and (cell := super()._cell_at(point))):
            return None
        parameter = self.scene.image.parameter_at(cell)
        return (parameter, self.scene.image.value(cell)) if parameter else None

    def _cell_at(self, point: QPointF) -> Cell | None:
        """Only the chosen weight is ringed, and not one that the pointer happens to be on."""
        return None if self._grip or self._handle_at(point) else super()._cell_at(point)

    def _draw_overlays(self, painter: QPainter, scene: Scene) -> None:
        super()._draw_overlays(painter, scene)
        if not scene.is_numbered:
            return
        painter.setBrush(Qt.BrushStyle.NoBrush)
        held = [self.marked] if self.marked and scene.image.parameter_at(self.marked) else []
        for cell in (*self._traced, *held):
            painter.setPen(QPen(QColor(theme().text if cell in held else theme().error), 2.5))
            is_neuron = cell.quantity.role in (SUMS, ACTIVATIONS)
            for box in number_boxes(scene, (cell.of(ACTIVATIONS) if is_neuron else cell).region):
                radius = box.height() / 2 + 1 if is_neuron else 5
                painter.drawRoundedRect(box.adjusted(-1, -1, 1, 1), radius, radius)
