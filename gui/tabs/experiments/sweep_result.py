"""A sweep's accuracy against the value: a dot for each run, and a band for the seeds' spread."""

from collections import Counter
from typing import Any

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor

from cneural.runs.settings import SPECS, show
from cneural.study.sweep import followers

from ...panels.panel import Panel
from ...state import Entry, State
from ...theme import theme
from ...widgets.basics import column, label
from ...widgets.plot import Plot, Series


class SweepResultPanel(Panel):
    interval = 1.0

    def __init__(self, state: State) -> None:
        super().__init__(state)
        tip = (
            "A dot is one run's accuracy on held-out images. With several seeds the line is their "
            "mean, and the band is their range: a difference smaller than that may be luck."
        )
        self.plot = Plot("Accuracy by value", tip, lambda _, y: f"{y:.2f}%")
        self.plot.setMinimumHeight(125)
        self.plot.padding = 0.08  # room for a dot at 100%
        self._hint = label("Sweep a few values below to see which learns best.", "muted", wrap=True)
        self._hint.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.setLayout(column(self.plot, self._hint))

    def refresh(self, entry: Entry) -> None:
        name, entries = self.state.controller.swept
        as_swept = [each for each in entries if not each.run.changes]
        results = {each: result for each in as_swept if (result := each.run.result)}
        self.plot.setVisible(bool(results))
        self._hint.setVisible(not results)
        subject = [(e.id, e.name, results.get(e), e.run.diverged, e in as_swept) for e in entries]
        if not results or not self.is_new(subject):
            return
        by_value: dict[Any, list[Entry]] = {}
        for each in entries:
            by_value.setdefault(getattr(each.run.start.settings, name), []).append(each)
        values = list(by_value)
        if SPECS[name].kind in (int, float):
            values.sort()

        series, summary = {}, []
        for x, value in enumerate(values):
            scores = {each: 100 * results[each][1] for each in by_value[value] if each in results}
            for each, y in scores.items():
                ink, point = theme().of_series(each.colour), np.array([[x], [y]])
                series[each.id] = Series(each.name, point[0], point[1], ink, None, "o", 10, layer=1)
            if ys := list(scores.values()):
                summary.append((x, np.mean(ys), min(ys), max(ys)))
        xs, mean, lowest, highest = np.array(summary).T
        line = Series("mean", xs, mean, QColor(theme().faint), size=2, band=(lowest, highest))
        self.plot.show_series({"mean": line, **series})
        self.plot.axes["bottom"].set_categories([_tick(v, by_value[v]) for v in values])
        parts = " or ".join(sorted({part for part, _ in results.values()}))
        self.plot.label_axes(_axis_name(name, entries), f"{parts} (%)")
        margin = max(0.2, 0.15 * (highest.max() - lowest.min()))
        ys_shown = (max(0, lowest.min() - margin), min(100, highest.max() + margin))
        self.plot.set_home((-0.4, len(values) - 0.6), ys_shown)


def _axis_name(name: str, entries: list[Entry]) -> str:
    """A setting that changed along with the swept one may be the real cause."""
    along = followers(name, [entry.run.start.settings for entry in entries])
    title = SPECS[name].label.lower()
    return f"{title} (and with it: {', '.join(along)})" if along else title


def _tick(value: Any, entries: list[Entry]) -> str:
    """A run that diverged, or was changed since, has no dot, and must not pass unnoticed."""
    fates = Counter(
        "changed" if entry.run.changes else "diverged"
        for entry in entries
        if entry.run.changes or entry.run.diverged
    )
    told = [f"{count} {fate}" if len(entries) > 1 else fate for fate, count in fates.items()]
    return f"{show(value)} ({', '.join(told)})" if told else show(value)
