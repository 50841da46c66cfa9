"""The y ranges of the loss and accuracy plots. They move in steps, since that is costly."""

import numpy as np

from cneural.arrays import Floats

from ..widgets.axis import round_down, round_up
from ..widgets.plot import Range, Series


def loss_range(series: list[Series], x_end: float, logarithmic: bool) -> Range:
    if not series:
        return 0.1 * logarithmic, 2.5
    if logarithmic:
        values = np.concatenate([each.y for each in series])
        return round_down(max(values.min(), 1e-6)), round_up(values.max() * 1.01, (1, 2, 5, 10))
    return 0, round_up(
        max(_past_the_start(series, x_end).max(initial=0) * 1.05, 0.01), (1, 1.5, 2.5, 3, 4, 6, 10)
    )


def accuracy_range(series: list[Series], x_end: float) -> Range:
    lowest = _past_the_start(series, x_end).min(initial=100 if series else 0)
    return next((floor for floor in (95, 90, 80, 70, 50) if floor < lowest), 0), 100


def _past_the_start(series: list[Series], x_end: float) -> Floats:
    """The first plunge may leave the plot once it is a mere sliver, so that the rest has room."""
    values = [each.y[each.x >= min(0.025 * x_end * (x_end > 1), each.x[-1])] for each in series]
    return np.concatenate([[], *values])
