"""The loss along one parameter, with a dot where the parameter stands and the tangent there."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor

from cneural.arrays import Floats

from ..theme import theme
from ..widgets.legend import Key
from ..widgets.plot import Plot, Series

Point = tuple[float, float]  # a value of the parameter, and the loss there


class LossPlot(Plot):
    def __init__(self, name: str, tip: str) -> None:
        super().__init__(name, tip, lambda x, y: f"loss {y:.3g} at {x:.3g}")

    def show_curve(
        self, values: Floats, losses: Floats, now: Point, slope: float, trail: Sequence[Point] = ()
    ) -> None:
        """`trail` holds the places from which steps of descent have led here."""
        losses, (x, y) = np.nan_to_num(losses, posinf=0), np.nan_to_num([*trail, now], posinf=0).T
        offsets = np.array([-1, 1]) * (values[-1] - values[0]) / 6
        tangent = y[-1] + np.nan_to_num(slope) * offsets
        accent, ink, orange = map(QColor, (theme().accent, theme().text, theme().negative))
        self.keys = [Key("loss", accent), Key("tangent", orange)]
        series = {
            "loss": Series("loss", values, losses, accent, size=2.2),
            "tangent": Series("tangent", x[-1] + offsets, tangent, orange, size=2.2, layer=1),
            "now": Series("now", x[-1:], y[-1:], ink, None, "o", 12, 3),
        }
        if trail:
            series["steps"] = Series("step", x, y, ink, Qt.PenStyle.DashLine, "o", 1.5, 2)
        self.show_series(series)
        low, high = float(losses.min()), float(losses.max())
        margin = 0.12 * (high - low) if high - low > 1e-9 else 0.5
        self.set_home((values[0], values[-1]), (low - margin, high + margin))
