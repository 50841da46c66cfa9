"""Every first-layer neuron or filter as a tile. Only the rows in view are ever drawn."""

import math

import numpy as np
from PySide6.QtCore import QRectF, QSize, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QWheelEvent
from PySide6.QtWidgets import QApplication, QScrollBar

from cneural.arrays import Floats

from ...widgets.figure import Figure
from ...widgets.grid import Grid, outline
from ...widgets.imaging import colour_limit, draw_scale, scale_ends, sheet_image, tile_gap

SMALLEST_TILE = 26  # pixels; when tiles would be smaller, the sheet scrolls
FOOT = 20


class WeightSheet(Figure):
    formats = ("png",)
    chosen = Signal(int)

    def __init__(self, name: str, tip: str) -> None:
        super().__init__(name, tip)
        self.selected: int | None = None
        self.scroll_bar = QScrollBar(Qt.Orientation.Vertical)
        self.scroll_bar.valueChanged.connect(self.update)
        self._tiles: Floats = np.zeros((1, 1, 1))
        self._subtracted: Floats | None = None
        self._grid = Grid(1, 1, QRectF())
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMinimumHeight(90)

    def show_tiles(self, tiles: Floats, subtracted: Floats | None) -> None:
        reshaped = tiles.shape != self._tiles.shape
        self._tiles, self._subtracted = tiles, subtracted
        if reshaped:
            self.resizeEvent(None)
        self.update()

    def clear(self) -> None:
        self.show_tiles(np.zeros((1, 1, 1)), None)

    def values(self, which: slice) -> Floats:
        tiles = self._tiles[which]
        return tiles if self._subtracted is None else tiles - self._subtracted[which]

    def tile_box(self, neuron: int) -> QRectF:
        return self._scrolled().cell(neuron)

    def resizeEvent(self, event: object) -> None:
        (count, height, width), gap = self._tiles.shape[:3], tile_gap(self._tiles)
        aspect = (width + gap) / (height + gap)
        room = QRectF(self.rect()).adjusted(2, 2, -2, -FOOT)
        grid, hidden_rows = Grid.fitting(count, room, aspect), 0
        if max(grid.cell(0).width(), grid.cell(0).height()) < SMALLEST_TILE:
            columns = max(1, int(room.width() / (SMALLEST_TILE + 6)))
            row_height = room.width() / columns / aspect
            rows = math.ceil(count / columns)
            hidden_rows = max(0, rows - max(1, int(room.height() / row_height)))
            grid = Grid(count, columns, QRectF(2, 2, room.width(), rows * row_height))
        self._grid = grid
        self.scroll_bar.setRange(0, hidden_rows)
        self.scroll_bar.setPageStep(grid.rows - hidden_rows)
        self.scroll_bar.setEnabled(bool(hidden_rows))

    def draw(self, painter: QPainter) -> None:
        grid, first = self._grid, self.scroll_bar.value() * self._grid.columns
        shown = range(first, min(first + self.scroll_bar.pageStep() * grid.columns, grid.count))
        box = QRectF(grid.box)
        box.setHeight(grid.cell(0).height() * self.scroll_bar.pageStep())
        self._draw_sheet(painter, slice(shown.start, shown.stop), grid.columns, box)
        if self.selected is not None and self.selected in shown:
            outline(painter, self.tile_box(self.selected).adjusted(-1, -1, -1, -1))

    def export_size(self) -> QSize:
        """Room for every tile, whatever is in view."""
        (count, height, width), gap = self._tiles.shape[:3], tile_gap(self._tiles)
        columns = self._export_columns()
        zoom = max(1, 600 // (columns * (width + gap)))
        rows = math.ceil(count / columns)
        return QSize(zoom * columns * (width + gap) + 8, zoom * rows * (height + gap) + 8 + FOOT)

    def draw_for_export(self, painter: QPainter) -> None:
        size = self.export_size()
        box = QRectF(4, 4, size.width() - 8, size.height() - 8 - FOOT)
        self._draw_sheet(painter, slice(None), self._export_columns(), box)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        neuron = self._scrolled().index_at(event.position())
        if neuron is not None and event.button() == Qt.MouseButton.LeftButton:
            self.chosen.emit(neuron)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if (neuron := self._grid.neighbour(self.selected, event.key())) is None:
            event.ignore()
            return
        row, bar = neuron // self._grid.columns, self.scroll_bar
        bar.setValue(min(max(bar.value(), row - bar.pageStep() + 1), row))
        self.chosen.emit(neuron)

    def wheelEvent(self, event: QWheelEvent) -> None:
        QApplication.sendEvent(self.scroll_bar, event)

    def _export_columns(self) -> int:
        return min(len(self._tiles), math.ceil(math.sqrt(2 * len(self._tiles))))

    def _scrolled(self) -> Grid:
        grid = self._grid
        shift = self.scroll_bar.value() * grid.cell(0).height()
        return Grid(grid.count, grid.columns, grid.box.translated(0, -shift))

    def _draw_sheet(self, painter: QPainter, which: slice, columns: int, box: QRectF) -> None:
        # The scale comes from all over the sheet, so that scrolling does not change it.
        limit = colour_limit(self.values(slice(None, None, max(1, len(self._tiles) // 32))))
        values = self.values(which)
        image = sheet_image(values, limit, columns, tile_gap(values))
        zoom = box.width() / image.width()
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, zoom < 2 and zoom != 1)
        painter.drawImage(box, image)
        width = min(220, max(box.width(), self.width() - 4))
        foot = QRectF(box.center().x() - width / 2, box.bottom() + 2, width, 16)
        draw_scale(painter, foot, scale_ends(values, limit), colour=values.ndim == 4)
