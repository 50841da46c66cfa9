"""One line or set of marks in a plot, and the pyqtgraph items that draw it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QPainter
from PySide6.QtSvg import QSvgGenerator
from PySide6.QtWidgets import QGraphicsItem, QGraphicsPathItem

from cneural.arrays import Floats

Scaling = Callable[[Floats, Floats], tuple[Floats, Floats]]
CACHED, UNCACHED = QGraphicsItem.CacheMode.DeviceCoordinateCache, QGraphicsItem.CacheMode.NoCache
BAND_OPACITY = 60
RING_WIDTH = 2


@dataclass(frozen=True, eq=False)
class Series:
    name: str  # for the readout
    x: Floats
    y: Floats
    colour: QColor
    line: Qt.PenStyle | None = Qt.PenStyle.SolidLine
    symbol: str | None = None  # one of pyqtgraph's, or "ring"
    size: float = 1.6  # a line's width, or a symbol's if there is no line
    layer: int = 0
    band: tuple[Floats, Floats] | None = None  # the lower and upper edge, at each x

    @property
    def look(self) -> tuple[object, ...]:
        return (self.colour, self.line, self.symbol, self.size, self.layer, self.band is None)


def band_colour(colour: QColor) -> QColor:
    return QColor(colour.red(), colour.green(), colour.blue(), BAND_OPACITY)


class Drawing:
    """The items for a series, and for any later one of the same look."""

    def __init__(self, series: Series, pixel_ratio: float) -> None:
        self.series = series
        self._line = pg.PlotCurveItem(antialias=True) if series.line else None
        self._marks = None
        if series.symbol:
            is_ring = series.symbol == "ring"
            self._marks = pg.ScatterPlotItem(
                antialias=True,
                symbol="o" if is_ring else series.symbol,
                size=3.5 * series.size if series.line else series.size,
                brush=None if is_ring else series.colour,
                pen=None,
            )
        self._band = QGraphicsPathItem() if series.band else None
        self.items: list[Any] = [i for i in (self._band, self._line, self._marks) if i is not None]
        for item in self.items:
            item.setZValue(series.layer)
        if self._band:
            self._band.setPen(Qt.PenStyle.NoPen)
            self._band.setBrush(band_colour(series.colour))
            self._band.setZValue(-1)
        self.prepare_for_screen(pixel_ratio)

    def prepare_for_screen(self, pixel_ratio: float) -> None:
        self.set_pens(pixel_ratio)
        for item in filter(None, (self._line, self._marks)):
            item.setExportMode(False)

    def prepare_for_export(self, painter: QPainter) -> None:
        device, pixel_ratio = painter.device(), painter.deviceTransform().m11()
        if isinstance(device, QSvgGenerator):
            pixel_ratio *= device.size().width() / device.viewBox().width()
        self.set_pens(pixel_ratio)
        options = {"antialias": True, "resolutionScale": painter.worldTransform().m11()}
        for item in filter(None, (self._line, self._marks)):
            item.setExportMode(True, options)

    def fill(self, series: Series, scaled: Scaling) -> None:
        self.series = series
        x, y = scaled(series.x, series.y)
        for item in filter(None, (self._line, self._marks)):
            item.setData(x=x, y=y, skipFiniteCheck=True)
        if self._band and series.band:
            lower, upper = series.band
            outline = scaled(np.r_[series.x, series.x[::-1]], np.r_[lower, upper[::-1]])
            self._band.setPath(pg.arrayToQPath(*outline))
        self.renew_picture()

    def renew_picture(self) -> None:
        """Qt keeps a picture of each line, but patches it wrongly if the line leaves the view."""
        for item in self.items:
            item.setCacheMode(UNCACHED)
            item.setCacheMode(CACHED)

    def set_pens(self, pixel_ratio: float) -> None:
        """pyqtgraph's pens are measured in the device's own pixels, whatever the scale."""
        series = self.series
        if self._line:
            self._line.setPen(series.colour, width=series.size * pixel_ratio, style=series.line)
        if self._marks and series.symbol == "ring":
            self._marks.setPen(series.colour, width=RING_WIDTH * pixel_ratio)
