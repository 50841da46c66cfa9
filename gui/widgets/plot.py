"""A pyqtgraph plot that is told what to show, and redraws only what has changed."""

import math
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import QFrame, QGraphicsItem, QSizePolicy

from cneural.arrays import Floats

from ..theme import theme
from .axis import Axis
from .basics import button, column
from .figure import Figure
from .legend import Key, draw_keys, lay_out
from .readout import Readout

Range = tuple[float, float]
_CACHED, _UNCACHED = QGraphicsItem.CacheMode.DeviceCoordinateCache, QGraphicsItem.CacheMode.NoCache
REACH = 30  # pixels within which the pointer finds a point


@dataclass(frozen=True, eq=False)
class Series:
    name: str  # for the readout
    x: Floats
    y: Floats
    colour: QColor
    line: Qt.PenStyle | None = Qt.PenStyle.SolidLine
    symbol: str | None = None
    size: float = 1.6  # a line's width, or a symbol's if there is no line
    layer: int = 0


@dataclass(frozen=True)
class Note:
    """A vertical line, with text along it."""

    text: str
    x: float
    colour: str = ""


class Plot(Figure):
    def __init__(self, name: str, tip: str, read: Callable[[float, float], str]) -> None:
        """`read` puts a point's x and y into words."""
        super().__init__(name, f"{tip} Drag to pan and scroll to zoom; right-click to export.")
        self.keys: list[Key] = []  # for the legend of an export
        self._read = read
        self._series: dict[Hashable, tuple[Series, list[Any]]] = {}
        self._notes: dict[Note, Any] = {}
        self._home: tuple[Range, Range] | None = None
        self.axes = {side: Axis(side) for side in ("bottom", "left")}
        self.view = pg.PlotWidget(axisItems=self.axes, enableMenu=False)
        self.view.setFrameShape(QFrame.Shape.NoFrame)
        self.view.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.view.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)
        self.view.hideButtons()
        self.view.plotItem.layout.setContentsMargins(0, 7, 10, 0)
        self._box = self.view.getViewBox()
        self._box.disableAutoRange()
        self.view.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.setLayout(column(self.view))
        self.setMinimumSize(150, 110)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self._readout = Readout(self)
        self._reset = button("Reset zoom", "Show the whole plot again.", self.reset_zoom)
        self._reset.setParent(self)
        self._reset.move(60, 6)
        self._reset.hide()
        self._box.sigTransformChanged.connect(self._renew_pictures)
        self._box.sigRangeChangedManually.connect(self._reset.show)
        self.view.scene().sigMouseMoved.connect(self._hover)
        self._restyle()

    def label_axes(self, x: str, y: str) -> None:
        self.axes["bottom"].name(x)
        self.axes["left"].name(y)

    def set_logarithmic(self, x: bool = False, y: bool = False) -> None:
        if (x, y) != (self.axes["bottom"].logMode, self.axes["left"].logMode):
            self.axes["bottom"].setLogMode(x)
            self.axes["left"].setLogMode(y)
            for series, items in self._series.values():
                self._fill(series, items)
            self._home = None
            self._reset.hide()

    def set_home(self, x: Range, y: Range) -> None:
        """The ranges to show unless the user has zoomed. Moving them is costly: do so in steps."""
        if (x, y) != self._home:
            self._home = (x, y)
            if self._reset.isHidden():
                self.reset_zoom()

    def reset_zoom(self) -> None:
        self._reset.hide()
        if self._home:
            x, y = self._scaled(*map(np.array, self._home))
            self._box.setRange(xRange=tuple(x), yRange=tuple(y), padding=0.015)

    def show_series(self, wanted: Mapping[Any, Series]) -> None:
        """A series that is the very object shown before costs nothing."""
        for key in list(self._series):
            old, new = self._series[key][0], wanted.get(key)
            if new is None or (new is not old and _look(new) != _look(old)):
                for item in self._series.pop(key)[1]:
                    self._box.removeItem(item)
        for key, series in wanted.items():
            shown, items = self._series.get(key) or (None, self._make_items(series))
            if shown is not series:
                self._series[key] = (series, items)
                self._fill(series, items)

    def show_notes(self, notes: list[Note]) -> None:
        for note in self._notes.keys() - set(notes):
            self._box.removeItem(self._notes.pop(note))
        for note in set(notes) - self._notes.keys():
            colour = note.colour or theme().muted
            options = {"color": colour, "position": 0.5, "rotateAxis": (1, 0), "fill": theme().card}
            item = pg.InfiniteLine(note.x, 90, colour, label=note.text or None, labelOpts=options)
            item.setZValue(10)
            self._notes[note] = item
            self._box.addItem(item, ignoreBounds=True)

    def draw(self, painter: QPainter) -> None:
        """The view inside paints itself."""

    def export_size(self) -> QSize:
        boxes = self._key_boxes()
        return self.size() + QSize(20, 24 + (round(boxes[-1].bottom()) if boxes else 0))

    def draw_for_export(self, painter: QPainter) -> None:
        cached = [item for item in self.view.scene().items() if item.cacheMode() == _CACHED]
        for item in cached:
            item.setCacheMode(_UNCACHED)  # or an SVG would hold bitmaps
            item.setExportMode(True, {"antialias": True})
        painter.translate(10, 10)
        self.view.scene().render(painter, QRectF(self.rect()), self.view.sceneRect())
        for item in cached:
            item.setCacheMode(_CACHED)
            item.setExportMode(False)
        painter.translate(0, self.height() + 4)
        draw_keys(painter, self.keys, self._key_boxes())

    def event(self, event: QEvent) -> bool:
        covers_readout = event.type() == QEvent.Type.ToolTip and self._readout.isVisible()
        return covers_readout or super().event(event)

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.StyleChange:
            self._restyle()

    def leaveEvent(self, event: QEvent) -> None:
        self._readout.hide()

    def _key_boxes(self) -> list[QRectF]:
        return lay_out(self.keys, self.fontMetrics(), self.width(), math.inf)

    def _restyle(self) -> None:
        self.view.setBackground(theme().card)
        self.show_notes([])
        for axis in self.axes.values():
            axis.restyle()

    def _make_items(self, series: Series) -> list[Any]:
        items = []
        if series.line:
            width = series.size * self.devicePixelRatioF()
            pen = pg.mkPen(series.colour, width=width, style=series.line)
            items.append(pg.PlotCurveItem(pen=pen, antialias=True))
        if series.symbol:
            size = 4 * series.size if series.line else series.size
            style = {"symbol": series.symbol, "size": size, "brush": series.colour, "pen": None}
            items.append(pg.ScatterPlotItem(antialias=True, **style))
        for item in items:
            item.setZValue(series.layer)
            self._box.addItem(item, ignoreBounds=True)
        return items

    def _fill(self, series: Series, items: list[Any]) -> None:
        x, y = self._scaled(series.x, series.y)
        for item in items:
            item.setData(x=x, y=y, skipFiniteCheck=True)
            _renew_picture(item)

    def _renew_pictures(self) -> None:
        for _, items in self._series.values():
            for item in items:
                _renew_picture(item)

    def _scaled(self, x: Floats, y: Floats) -> tuple[Floats, Floats]:
        return self.axes["bottom"].scaled(x), self.axes["left"].scaled(y)

    def _nearest(self, place: QPointF) -> tuple[Hashable, int] | None:
        if not self._box.sceneBoundingRect().contains(place):
            return None
        target, (wide, high) = self._box.mapSceneToView(place), self._box.viewPixelSize()
        best, found = float(REACH), None
        for key, (series, _) in self._series.items():
            x, y = self._scaled(series.x, series.y)
            distances = np.hypot((x - target.x()) / wide, (y - target.y()) / high)
            if len(distances) and distances.min() < best:
                best, found = distances.min(), (key, int(distances.argmin()))
        return found

    def _hover(self, place: QPointF) -> None:
        if not (found := self._nearest(place)):
            self._readout.hide()
            return
        series, index = self._series[found[0]][0], found[1]
        x, y = self._scaled(series.x[index : index + 1], series.y[index : index + 1])
        point = self.view.mapFromScene(self._box.mapViewToScene(QPointF(x[0], y[0])))
        values = self._read(float(series.x[index]), float(series.y[index]))
        self._readout.point_at(point, series.colour, series.name, values)


def _renew_picture(item: QGraphicsItem) -> None:
    """Qt keeps a picture of each line, but patches it wrongly if the line leaves the view."""
    item.setCacheMode(_UNCACHED)
    item.setCacheMode(_CACHED)


def _look(series: Series) -> tuple[object, ...]:
    return (series.colour, series.line, series.symbol, series.size, series.layer)
