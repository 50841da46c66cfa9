"""A plot's axis, and round numbers at which to end it."""

import html
import math
import re
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF
from PySide6.QtGui import QFontMetrics
from PySide6.QtWidgets import QGraphicsItem

from cneural.arrays import Floats

from ..theme import theme

TWO_LINES_WIDE = 62  # pixels, with the ticks' labels
SMALLEST = 1e-12  # what 0 becomes on a logarithmic axis


def round_up(value: float, steps: tuple[float, ...] = (1, 2, 3, 5, 10)) -> float:
    """The next round number: 0.23 becomes 0.3."""
    decade = 10.0 ** math.floor(math.log10(value := max(value, SMALLEST)))
    return next(step * decade for step in steps if step * decade >= value * (1 - 1e-9))


def round_down(value: float) -> float:
    return 1 / round_up(1 / max(value, SMALLEST), (1, 2, 5, 10))


class Axis(pg.AxisItem):  # type: ignore[misc]
    _bounds: QRectF | None = None

    def __init__(self, side: str) -> None:
        super().__init__(side, maxTickLength=0)
        self._name = ""
        self._categories: list[str] = []
        self.enableAutoSIPrefix(False)
        self.setStyle(maxTickLevel=0, tickTextOffset=4, hideOverlappingLabels=False, tickAlpha=255)
        self.setGrid(255)
        self.setCacheMode(QGraphicsItem.CacheMode.DeviceCoordinateCache)

    def name(self, text: str) -> None:
        if text != self._name:
            self._name = text
            if self.orientation == "left":  # pyqtgraph leaves too little room for two lines
                self.setWidth(TWO_LINES_WIDE if "\n" in text else None)
            self.restyle()

    def set_categories(self, names: list[str]) -> None:
        """These names stand at 0, 1, 2 and so on, in place of numbers."""
        self._categories = names
        self.picture = None
        self.update()

    def restyle(self) -> None:
        self.setZValue(-1000)  # the grid goes under the curves
        self.setPen(theme().line)
        self.setTextPen(theme().text)
        lines = html.escape(self._name).replace("\n", "<br>")
        self.setLabel(lines, color=theme().muted)

    def boundingRect(self) -> QRectF:
        """With room for the labels of the first and last ticks, which would be left out."""
        if self.picture is None or self._bounds is None:  # Qt asks a dozen times a frame
            self._bounds = QRectF(super().boundingRect()).adjusted(-10, -7, 10, 7)
        return self._bounds

    def scaled(self, values: Floats) -> Floats:
        values = np.asarray(values, float)
        return np.log10(np.maximum(values, SMALLEST)) if self.logMode else values

    def tickValues(self, low: float, high: float, pixels: float) -> list[tuple[float, Any]]:
        """One level of round ticks, as many as there is room for."""
        low, high = sorted((low, high))
        if names := self._categories:
            widest = max(map(QFontMetrics(self.font()).horizontalAdvance, names)) + 8
            stride = math.ceil(widest * (high - low) / max(pixels, 1))
            return [(1, [i for i in range(0, len(names), stride) if low <= i <= high])]
        room = max(2.5, pixels / (26 if self.orientation == "left" else 45))
        if self.logMode and high - low > 0.6:
            stride = math.ceil((high - low) / room)
            decades = range(math.floor(low / stride) * stride, math.ceil(high) + 1, stride)
            per_decade = room / (high - low)
            steps = (1, 2, 5) if per_decade > 3.6 else (1, 3) if per_decade > 2 else (1,)
            ticks = [decade + math.log10(step) for decade in decades for step in steps]
            return [(1, [tick for tick in ticks if low <= tick <= high])]
        spacing = round_up((high - low) / room, (1, 2, 5, 10))
        if math.floor(high / spacing) <= math.ceil(low / spacing):  # one tick gives no scale
            spacing = round_down((high - low) / 2)
        steps_shown = range(math.ceil(low / spacing), math.floor(high / spacing) + 1)
        return [(spacing, [step * spacing for step in steps_shown])]

    def tickStrings(self, values: list[float], scale: float, spacing: float) -> list[str]:
        if self._categories:
            return [self._categories[round(value)] for value in values]
        if self.logMode:
            return [_written(10 ** min(value, 99)) for value in values]
        return [f"{value:.6g}".replace("-", "−") for value in values]


def _written(value: float) -> str:
    """Such as 0.001, 10,000 or 1e7."""
    rounded = f"{value:.3g}"
    if 1000 <= float(rounded) < 1e6:
        return f"{float(rounded):,.0f}"
    return re.sub(r"e\+?(-?)0?", r"e\1", rounded)
