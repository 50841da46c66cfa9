"""Small images in rows, with a caption each; as many as fit."""

from collections.abc import Iterable, Sequence
from itertools import chain

from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter

from cneural.arrays import Pixels

from ..theme import theme
from .figure import Drawn, write
from .grid import Grid, outline
from .imaging import to_qimage

LINE = 15
COARSE = 12  # pixels across; such an image's few pixels are left sharp


class Gallery(Drawn):
    chosen = Signal(int)

    def __init__(self, name: str, tip: str, side: int, clickable: bool = True) -> None:
        super().__init__(name, tip)
        self.images: Sequence[Pixels] | Pixels = []
        self.captions: Sequence[tuple[str, ...]] = []
        self.when_empty = ""
        self.cell_width: int | None = None  # None: as wide as the captions need
        self.are_wrong: Sequence[bool] = []  # such images are framed in orange
        self._side = side
        self._first = 0  # the number by which the first image is known
        self._selected: int | None = None
        self.setMinimumSize(side + 4, side + 4)
        if clickable:
            self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
            self.setCursor(Qt.CursorShape.PointingHandCursor)

    def show_images(
        self,
        images: Sequence[Pixels] | Pixels,
        captions: Sequence[tuple[str, ...]] = (),
        are_wrong: Sequence[bool] = (),
    ) -> None:
        self.images, self.captions, self.are_wrong = images, captions, are_wrong
        self.update()

    def height_with(self, lines: int) -> int:
        """Of one row, whose captions have so many lines."""
        return self._side + 4 + LINE * lines

    def cell_height(self) -> int:
        return self.height_with(max(map(len, self.captions), default=0))

    def width_for(self, texts: Iterable[str]) -> int:
        widest = max(map(self.fontMetrics().horizontalAdvance, texts), default=0)
        return min(max(self._side, widest + 4), 3 * self._side) + 4

    def room(self) -> int:
        """The width that the images may take."""
        return self.width()

    def capacity(self) -> tuple[int, int]:
        """The columns and rows that fit."""
        width = self.cell_width or self.width_for(chain.from_iterable(self.captions))
        return max(1, self.room() // width), max(1, self.height() // self.cell_height())

    def grid(self) -> Grid:
        columns, rows = self.capacity()
        count = min(len(self.images), columns * rows)
        height = -(-count // columns) * self.cell_height()
        return Grid(count, columns, QRectF(0, 0, self.room(), height))

    def draw(self, painter: QPainter) -> None:
        if not len(self.images):
            write(painter, QRectF(self.rect()), self.when_empty)
        grid = self.grid()
        for i in range(grid.count):
            cell, image = grid.cell(i), to_qimage(self.images[i])
            size = image.size().scaled(self._side, self._side, Qt.AspectRatioMode.KeepAspectRatio)
            box = QRectF(
                cell.center().x() - size.width() / 2, cell.top() + 2, size.width(), size.height()
            )
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, image.width() > COARSE)
            ink = None
            if self.are_wrong and self.are_wrong[i]:
                ink = QColor(theme().negative)
                painter.fillRect(box.adjusted(-2, -2, 2, 2), ink)
            painter.drawImage(box, image)
            for n, text in enumerate(self.captions[i] if self.captions else ()):
                line = QRectF(cell.left(), box.bottom() + 1 + n * LINE, cell.width(), LINE)
                write(painter, line, text, ink)
            if self._first + i == self._selected and self.hasFocus():
                outline(painter, box)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self._choose(self.grid().index_at(event.position()))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        index = self.grid().neighbour(self._selected, event.key())
        event.setAccepted(index is not None)
        self._choose(index)

    def _choose(self, index: int | None) -> None:
        if index is not None:
            self._selected = self._first + index
            self.update()
            self.chosen.emit(self._selected)
