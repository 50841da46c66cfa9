"""A pyqtgraph plot that is told what to show, and redraws only what has changed."""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QFrame, QSizePolicy

from cneural.arrays import Floats

from ..theme import theme
from .axis import Axis
from .basics import button, column
from .figure import Figure
from .legend import Key, draw_keys, lay_out
from .readout import Readout
from .remark import Remark
from .series import CACHED, UNCACHED, Drawing, Series

__all__ = ["Note", "Plot", "Range", "Series"]

Range = tuple[float, float]
REACH = 30  # pixels within which the pointer finds a point
MARGIN = 10  # round an export
LONGEST_EXPORTED_NAME = 280


@dataclass(frozen=True)
class Note:
    """A vertical line, with text along it."""

    text: str
    x: float
    colour: str = ""


class Plot(Figure):
    is_of_one_moment = False
    resized = Signal()

    def __init__(self, name: str, tip: str, read: Callable[[float, float], str]) -> None:
        """`read` puts a point's x and y into words."""
        super().__init__(name, f"{tip} Drag to pan and scroll to zoom; right-click to export.")
        self.keys: list[Key] = []  # for the legend of an export
        self.padding = 0.015  # beyond each end of an axis, as a share of its range
        self._read = read
        self._series: dict[Hashable, Drawing] = {}
        self._notes: dict[Note, Any] = {}
        self._home: tuple[Range, Range] | None = None
        self.axes = {side: Axis(side) for side in ("bottom", "left")}
        self.view = pg.PlotWidget(axisItems=self.axes, enableMenu=False)
        self.view.setFrameShape(QFrame.Shape.NoFrame)
        self.view.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.view.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)
        # Otherwise a Mac's trackpad fills the terminal with Qt's warnings.
        self.view.viewport().setAttribute(Qt.WidgetAttribute.WA_AcceptTouchEvents, False)
        self.view.hideButtons()
        self.view.plotItem.layout.setContentsMargins(0, 7, 10, 3)
        self._box = self.view.getViewBox()
        self._box.disableAutoRange()
        self.view.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.setLayout(column(self.view))
        self.setMinimumSize(150, 110)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self._remark = Remark(self._box)
        self._box.sigResized.connect(self.resized)
        self._readout = Readout(self)
        self._reset = button("Reset zoom", "Show the whole plot again.", self.reset_zoom)
        self._reset.setParent(self)
        self._reset.move(60, 6)
        self._reset.adjustSize()
        self._reset.hide()
        self._box.sigTransformChanged.connect(self._renew_pictures)
        self._box.sigRangeChangedManually.connect(self._reset.show)
        self.view.scene().sigMouseMoved.connect(self._hover)
        self._restyle()

    @property
    def series(self) -> dict[Hashable, Series]:
        return {key: drawing.series for key, drawing in self._series.items()}

    def label_axes(self, x: str, y: str) -> None:
        self.axes["bottom"].name(x)
        self.axes["left"].name(y)

    def set_logarithmic(self, x: bool = False, y: bool = False) -> None:
        if (x, y) != (self.axes["bottom"].logMode, self.axes["left"].logMode):
            self.axes["bottom"].setLogMode(x)
            self.axes["left"].setLogMode(y)
            for drawing in self._series.values():
                drawing.fill(drawing.series, self._scaled)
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
            self._box.setRange(xRange=tuple(x), yRange=tuple(y), padding=self.padding)

    def show_series(self, wanted: Mapping[Any, Series]) -> None:
        """A series that is the very object shown before costs nothing."""
        for key, drawing in list(self._series.items()):
            old, new = drawing.series, wanted.get(key)
            if new is None or (new is not old and new.look != old.look):
                for item in self._series.pop(key).items:
                    self._box.removeItem(item)
        for key, series in wanted.items():
            if key not in self._series:
                self._series[key] = Drawing(series, self.devicePixelRatioF())
                for item in self._series[key].items:
                    self._box.addItem(item, ignoreBounds=True)
            elif self._series[key].series is series:
                continue
            self._series[key].fill(series, self._scaled)

    def x_at(self, point: QPointF) -> float:
        """The place along a linear x axis of a point in the view."""
        return float(self._box.mapSceneToView(self.view.mapToScene(point.toPoint())).x())

    def remark(self, lines: list[str]) -> bool:
        """Write in the lower right corner, and say so; but not if that would cover a line."""
        self._remark.set_lines(lines)
        if not lines:
            return True
        self._box.updateMatrix()
        place = self._remark.mapRectToParent(self._remark.boundingRect())
        corner = self._box.childGroup.mapRectFromParent(place)
        is_clear = self._box.boundingRect().contains(place)
        for series in self.series.values():
            x, y = self._scaled(series.x, series.y)
            is_clear = is_clear and not np.any((x > corner.left()) & (y < corner.bottom()))
        self._remark.setVisible(is_clear)
        return bool(is_clear)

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
        legend = round(boxes[-1].bottom()) if boxes else 0
        return self.size() + QSize(2 * MARGIN, 2 * MARGIN + legend)

    def draw_for_export(self, painter: QPainter) -> None:
        self.view.scene().prepareForPaint()  # takes in a new size now, which renews the caches
        cached = [item for item in self.view.scene().items() if item.cacheMode() == CACHED]
        for item in cached:
            item.setCacheMode(UNCACHED)  # or an SVG would hold bitmaps
        painter.translate(MARGIN, MARGIN)
        for drawing in self._series.values():
            drawing.prepare_for_export(painter)
        self.view.scene().render(painter, QRectF(self.rect()), self.view.sceneRect())
        for drawing in self._series.values():
            drawing.prepare_for_screen(self.devicePixelRatioF())
        for item in cached:
            item.setCacheMode(CACHED)
        painter.translate(0, self.height() + 2)
        draw_keys(painter, self.keys, self._key_boxes())

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.DevicePixelRatioChange:  # a zoom, or another screen
            for drawing in self._series.values():
                drawing.set_pens(self.devicePixelRatioF())
        covers_readout = event.type() == QEvent.Type.ToolTip and self._readout.isVisible()
        return covers_readout or super().event(event)

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.StyleChange:
            self._restyle()

    def leaveEvent(self, event: QEvent) -> None:
        self._readout.hide()

    def _key_boxes(self) -> list[QRectF]:
        return lay_out(self.keys, self.fontMetrics(), self.width(), LONGEST_EXPORTED_NAME)

    def _restyle(self) -> None:
        self.view.setBackground(theme().card)
        self.show_notes([])
        self._remark.update()
        for axis in self.axes.values():
            axis.restyle()

    def _renew_pictures(self) -> None:
        for drawing in self._series.values():
            drawing.renew_picture()

    def _scaled(self, x: Floats, y: Floats) -> tuple[Floats, Floats]:
        return self.axes["bottom"].scaled(x), self.axes["left"].scaled(y)

    def _nearest(self, place: QPointF) -> tuple[Hashable, int] | None:
        if not self._box.sceneBoundingRect().contains(place):
            return None
        target, (wide, high) = self._box.mapSceneToView(place), self._box.viewPixelSize()
        best, found = float(REACH), None
        for key, series in self.series.items():
            x, y = self._scaled(series.x, series.y)
            distances = np.hypot((x - target.x()) / wide, (y - target.y()) / high)
            if len(distances) and distances.min() < best:
                best, found = distances.min(), (key, int(distances.argmin()))
        return found

    def _hover(self, place: QPointF) -> None:
        if not (found := self._nearest(place)):
            self._readout.hide()
            return
        series, index = self._series[found[0]].series, found[1]
        x, y = self._scaled(series.x[index : index + 1], series.y[index : index + 1])
        point = self.view.mapFromScene(self._box.mapViewToScene(QPointF(x[0], y[0])))
        values = self._read(float(series.x[index]), float(series.y[index]))
        self._readout.point_at(point, series.colour, series.name, values)
