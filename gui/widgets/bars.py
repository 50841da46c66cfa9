"""A number for each class, as bars. Of more than ten classes, the ten largest are shown."""

import math
from collections.abc import Callable

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QPainter

from cneural.arrays import Floats

from ..theme import theme
from .figure import RIGHT, Drawn, write

MOST = 10


def shown_classes(values: Floats) -> list[int]:
    return sorted(np.argsort(-np.abs(values), kind="stable")[:MOST].tolist())


class Bars(Drawn):
    """Shares from 0 to 1 or, if `signed`, any numbers on either side of a centre line."""

    def __init__(self, name: str, tip: str, signed: bool = False) -> None:
        super().__init__(name, tip)
        self._signed = signed
        self.rows: list[tuple[str, float | None]] = []
        self.ticks: dict[int, float] = {}  # by row
        self.wording: Callable[[float], str] = "{:+.2f}".format
        self.setMinimumSize(110, 13 * MOST)

    def show_values(
        self, names: tuple[str, ...], values: Floats | None, ticks: Floats | None = None
    ) -> None:
        rows: list[tuple[str, float | None]] = [(name, None) for name in names[:MOST]]
        marks: dict[int, float] = {}
        if values is not None:
            values = np.nan_to_num(values)
            rows = [
                (names[i], float(values[i]) if self._signed else round(float(values[i]), 3))
                for i in shown_classes(values)
            ]
            if ticks is not None:  # a row whose tick is not a number has none
                shown = enumerate(ticks[shown_classes(values)].tolist())
                marks = {i: tick for i, tick in shown if math.isfinite(tick)}
        if (rows, marks) != (self.rows, self.ticks):
            self.rows, self.ticks = rows, marks
            self.update()

    def draw(self, painter: QPainter) -> None:
        if not self.rows:
            return
        metrics, colours = painter.fontMetrics(), theme()
        names = min(max(metrics.horizontalAdvance(n) for n, _ in self.rows) + 2, self.width() * 0.4)
        numbers = metrics.horizontalAdvance("100.0%") + 2
        height = min(self.height() / len(self.rows), 40)
        sizes = [value or 0 for _, value in self.rows]
        reach = (max(map(abs, sizes)) or 1) * 2 if self._signed else 1
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for i, (name, value) in enumerate(self.rows):
            line = QRectF(0, i * height, self.width(), height)
            track = line.adjusted(names + 6, height * 0.22, -numbers - 4, -height * 0.22)
            leads = value is not None and value == max(sizes)
            ink = colours.text if leads else colours.muted
            write(painter, QRectF(0, line.top(), names, height), name, ink, RIGHT)
            painter.fillRect(track, QColor(colours.field))
            if value is None:
                continue
            bar = QRectF(track)
            bar.setLeft(track.center().x() if self._signed else track.left())
            bar.setWidth(track.width() * value / reach)
            colour = colours.accent if leads or self._signed else colours.faint
            painter.fillRect(bar.normalized(), QColor(colours.negative if value < 0 else colour))
            if i in self.ticks:
                x = track.left() + track.width() * self.ticks[i]
                painter.fillRect(QRectF(x - 1, line.top() + 1, 2, height - 2), QColor(colours.text))
            write(painter, line, self.wording(value).replace("-", "−"), ink, RIGHT)
