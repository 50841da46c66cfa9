"""One array as coloured cells, each of which can be chosen."""

import math
from collections.abc import Sequence
from itertools import cycle

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPen

from cneural.arrays import CHANNELS, Floats

from ..theme import theme
from .figure import RIGHT, Figure, write
from .grid import Grid, outline
from .imaging import brief, colour_limit, draw_scale, scale_ends, sheet_image, tile_gap

FOOT = 20  # pixels under the cells, for the colour scale
NAMES = 15  # pixels over them, for the names of channels
LONGEST_COLUMN = 16  # a longer vector wraps
LONGEST_NAME = 60  # pixels


class HeatMap(Figure):
    """With `picture`, the array is cut into images of that shape, in reading order.

    If that is the shape of a colour image, they are its red, green and blue in turn.
    """

    formats = ("png",)
    chosen = Signal(int, int)

    def __init__(self, name: str, tip: str) -> None:
        super().__init__(name, tip)
        self.values: Floats = np.zeros((1, 1))
        self.cell: tuple[int, int] | None = None
        self.highlighted: NDArray[np.bool_] | None = None
        self.row_names: Sequence[str] = ()
        self._picture: tuple[int, ...] | None = None
        self._across = 0
        self._limit, self.scale = 1.0, ("", "")
        self.setMinimumSize(40, 60)

    def show_values(
        self,
        values: Floats,
        picture: tuple[int, ...] | None = None,
        across: int = 0,
        row_names: Sequence[str] = (),
    ) -> None:
        """`across` fixes the number of images in a row."""
        self.values, self._picture, self._limit = values, picture, colour_limit(values)
        self._across, self.row_names, self.highlighted = across, row_names, None
        self.scale = scale_ends(values, self._limit)
        self.update()

    def clear(self) -> None:
        self.show_values(np.zeros((1, 1)))
        self.mark(None)

    def mark(
        self, cell: tuple[int, int] | None, highlighted: NDArray[np.bool_] | None = None
    ) -> None:
        self.cell, self.highlighted = cell, highlighted
        self.update()

    def cell_box(self, row: int, column: int) -> QRectF:
        tiles, grid, gap = self._layout()
        tile, within = divmod(row * self.values.shape[1] + column, tiles[0].size)
        return _pixels_of(tiles, grid.cell(tile), gap).cell(within)

    def draw(self, painter: QPainter) -> None:
        tiles, grid, gap = self._layout()
        image = sheet_image(tiles, self._limit, grid.columns, gap)
        shrunk = image.width() > grid.box.width() or image.height() > grid.box.height()
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, shrunk)
        painter.drawImage(grid.box, image)
        painter.save()
        cells = Grid(self.values.size, image.width(), grid.box)
        font = painter.font()
        font.setPixelSize(round(min(max(cells.cell(0).height(), 7), self.fontInfo().pixelSize())))
        painter.setFont(font)
        if not gap and min(cells.cell(0).size().toTuple()) >= 8:
            self._draw_cells(painter, cells)
        self._draw_names(painter, grid.box)
        painter.restore()
        if self._has_channels:
            self._draw_channels(painter)
        if self.highlighted is not None and self.highlighted.any():
            self._draw_highlights(painter, self.highlighted.reshape(tiles.shape))
        if self.cell:
            outline(painter, self.cell_box(*self.cell).adjusted(-1.5, -1.5, 1.5, 1.5))
        width = min(self.width(), max(grid.box.width(), 140), 200)
        draw_scale(
            painter,
            QRectF((self.width() - width) / 2, grid.box.bottom() + 3, width, 16),
            self.scale,
        )

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self._choose_at(event.position())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Shift and the arrows move among the cells; plain arrows are left to the panel."""
        rows, columns = self.values.shape
        across = self._picture[1] if self._picture else max(columns, self._layout()[1].columns)
        now = self.cell[0] * columns + self.cell[1] if self.cell else None
        index = Grid(rows * columns, across, QRectF()).neighbour(now, event.key())
        if index is not None and event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            self.chosen.emit(*divmod(index, columns))
        else:
            event.ignore()

    def _choose_at(self, point: QPointF) -> None:
        tiles, grid, gap = self._layout()
        if (tile := grid.index_at(point)) is not None:
            within = _pixels_of(tiles, grid.cell(tile), gap).index_at(point)
            if within is not None:
                self.chosen.emit(*divmod(tile * tiles[0].size + within, self.values.shape[1]))

    def _layout(self) -> tuple[Floats, Grid, int]:
        """The values as a stack of tiles, the tiles' places, and the gap between them."""
        room = QRectF(self.rect()).adjusted(2 + self._names_width(), 2, -2, -FOOT)
        rows, columns = self.values.shape
        if self._picture:
            tiles = self.values.reshape(-1, *self._picture[:2])
            gap = tile_gap(tiles) if len(tiles) > 1 else 0
            aspect = (tiles.shape[2] + gap) / (tiles.shape[1] + gap)
            across = self._across
            if self._has_channels:  # the three of one image stay in a row
                across = len(CHANNELS) * max(1, round(math.sqrt(len(tiles)) / len(CHANNELS)))
                room.setTop(room.top() + NAMES)
            return tiles, Grid.square(len(tiles), room, aspect, across), gap
        if columns == 1 and rows > LONGEST_COLUMN:
            return self.values.reshape(-1, 1, 1), Grid.square(rows, room), 0
        box = QRectF(0, 0, min(room.width(), 76 * columns), min(room.height(), 44 * rows))
        box.moveCenter(room.center())
        return self.values[None], Grid(1, 1, box), 0

    @property
    def _has_channels(self) -> bool:
        return len(self._picture or ()) == 3

    def _draw_channels(self, painter: QPainter) -> None:
        """Over each column, its channel's name, or as much of it as fits."""
        tiles, grid, gap = self._layout()
        fits, font = (
            grid.cell(0).width() > painter.fontMetrics().horizontalAdvance("green"),
            painter.font(),
        )
        painter.save()
        font.setPixelSize(round(min(max(grid.cell(0).width(), 6), self.fontInfo().pixelSize())))
        painter.setFont(font)
        for column, name in zip(range(grid.columns), cycle(CHANNELS)):
            tile = _pixels_of(tiles, grid.cell(column), gap).box
            box = QRectF(tile.left() - 4, tile.top() - NAMES, tile.width() + 8, NAMES)
            write(painter, box, name if fits else name[0].upper())
        painter.restore()

    def _names_width(self) -> float:
        widest = max(map(self.fontMetrics().horizontalAdvance, self.row_names), default=-5)
        return min(widest + 5, LONGEST_NAME, 0.4 * self.width())

    def _draw_names(self, painter: QPainter, box: QRectF) -> None:
        width = self._names_width()
        rows = Grid(
            len(self.row_names), 1, QRectF(box.left() - width, box.top(), width - 3, box.height())
        )
        for i, name in enumerate(self.row_names):
            write(painter, rows.cell(i), name, align=RIGHT)

    def _draw_cells(self, painter: QPainter, cells: Grid) -> None:
        """Lines between the cells, and their numbers where those fit."""
        box, cell = cells.box, cells.cell(0)
        painter.setPen(QColor(theme().card))
        for x in np.linspace(box.left(), box.right(), cells.columns + 1).tolist():
            painter.drawLine(QPointF(x, box.top()), QPointF(x, box.bottom()))
        for y in np.linspace(box.top(), box.bottom(), cells.rows + 1).tolist():
            painter.drawLine(QPointF(box.left(), y), QPointF(box.right(), y))
        if cell.width() < 24 or cell.height() < 10:
            return
        values = self.values.ravel().tolist()
        texts = list(map(brief, values))
        if max(map(painter.fontMetrics().horizontalAdvance, texts)) < cell.width() - 1:
            for index, (text, value) in enumerate(zip(texts, values, strict=True)):
                ink = theme().ink_on(theme().of_value(value / self._limit))
                write(painter, cells.cell(index), text, ink)

    def _draw_highlights(self, painter: QPainter, marked: NDArray[np.bool_]) -> None:
        """A box around the marked part of each tile, or one around everything."""
        tiles, grid, gap = self._layout()
        boxes = [grid.box] if marked.all() else []
        for tile in np.flatnonzero(marked.any(axis=(1, 2)) & ~marked.all()).tolist():
            pixels, places = _pixels_of(tiles, grid.cell(tile), gap), np.flatnonzero(marked[tile])
            boxes.append(pixels.cell(int(places[0])) | pixels.cell(int(places[-1])))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.setPen(QPen(QColor(theme().error), 2 if len(boxes) == 1 else 1))
        for box in boxes:
            wider, higher = (max(0, 5 - side) / 2 for side in box.size().toTuple())
            painter.drawRect(box.adjusted(-wider, -higher, wider, higher))


def _pixels_of(tiles: Floats, cell: QRectF, gap: int) -> Grid:
    _, height, width = tiles.shape
    box = QRectF(cell)
    box.setWidth(cell.width() * width / (width + gap))
    box.setHeight(cell.height() * height / (height + gap))
    return Grid(height * width, width, box)
