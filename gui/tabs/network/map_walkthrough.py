"""One map unfolded: the filter sliding over its inputs, or pooling over its sums."""

import math

from PySide6.QtCore import QEvent, QRectF, Qt, QTimer, Signal
from PySide6.QtGui import QHelpEvent, QKeyEvent, QMouseEvent, QPainter

from cneural.explain.quantities import Cell
from cneural.study.forward_pass import ForwardPass

from ...widgets.figure import Figure
from ...widgets.grid import Grid
from .cell_picture import Unfolded, is_pooled, unfold_pooling, unfold_sum

SLIDE_MS = 350


class Unfolding(Figure):
    moved = Signal(object)  # to this cell

    def __init__(self) -> None:
        tip = (
            "How one cell of the map comes about. It slides on by itself; point at the map to "
            "steer it, click to hold it still or let it go, or use the arrow keys."
        )
        super().__init__("Unfolded map", tip)
        self.cell: Cell | None = None
        self.is_held = False
        self._image: ForwardPass | None = None
        self._opened_at: Cell | None = None
        self._is_steered = False
        self._slide = QTimer(self, interval=SLIDE_MS)
        self._slide.timeout.connect(self.slide_on)
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMinimumSize(300, 110)

    def unfold(self, image: ForwardPass, cell: Cell) -> None:
        """A new image, or newer weights, leave it sliding where it was."""
        is_same = self.cell and self._opened_at and _map_of(self._opened_at) == _map_of(cell)
        self._image, self._opened_at = image, cell
        self._move(self.cell if self.cell and is_same else cell)

    def steer(self, pointed: Cell | None) -> None:
        self._is_steered = bool(pointed and self.cell and _map_of(pointed) == _map_of(self.cell))
        if pointed and self._is_steered:
            self._move(pointed)

    def clear(self) -> None:
        self.cell = self._image = self._opened_at = None
        self.update()

    def unfolded(self) -> Unfolded | None:
        if not (self._image and self.cell):
            return None
        unfold = unfold_pooling if is_pooled(self._image, self.cell) else unfold_sum
        return unfold(self._image, self.cell, QRectF(self.rect()))

    def draw(self, painter: QPainter) -> None:
        if unfolded := self.unfolded():
            unfolded.paint(painter)

    def slide_on(self) -> None:
        """In reading order, but quickly past places where the input is all the same."""
        if self._image and self.cell and not (self.is_held or self._is_steered):
            sums = self._image.values(self.cell.quantity)[self.cell.at[0]]
            here = self._number()
            ahead = ((here + step) % sums.size for step in range(1, sums.size))
            self._go(next((n for n in ahead if sums.flat[n] != sums.flat[here]), here + 1))

    def showEvent(self, event: object) -> None:
        self._slide.start()

    def hideEvent(self, event: object) -> None:
        self._slide.stop()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        unfolded = self.unfolded()
        number = unfolded.result.cells.index_at(event.position()) if unfolded else None
        self._is_steered = True  # numbers that move under the pointer cannot be read
        if number is not None and not self.is_held:
            self._go(number)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self.is_held = not self.is_held

    def event(self, event: QEvent) -> bool:
        """While the map is being steered, a tooltip would cover the sum."""
        if isinstance(event, QHelpEvent) and (unfolded := self.unfolded()):
            return unfolded.result.box.contains(event.pos()) or super().event(event)
        return super().event(event)

    def leaveEvent(self, event: object) -> None:
        self._is_steered = False

    def keyPressEvent(self, event: QKeyEvent) -> None:
        grid = Grid(math.prod(self._shape()), self._shape()[1], QRectF())
        number = grid.neighbour(self._number(), event.key())
        event.setAccepted(number is not None)
        if number is not None:
            self.is_held = True
            self._go(number)

    def _shape(self) -> tuple[int, ...]:
        if not (self._image and self.cell):
            return (1, 1)
        return self._image.values(self.cell.quantity).shape[1:]

    def _number(self) -> int:
        return self.cell.at[1] * self._shape()[1] + self.cell.at[2] if self.cell else 0

    def _go(self, number: int) -> None:
        if self.cell:
            place = divmod(number % math.prod(self._shape()), self._shape()[1])
            self._move(self.cell._replace(at=(self.cell.at[0], *place)))

    def _move(self, cell: Cell) -> None:
        self.cell = cell
        self.moved.emit(cell)
        self.update()


def _map_of(cell: Cell) -> tuple[object, int]:
    return cell.quantity, cell.at[0]
