"""A sweep's accuracy against the value: a dot for each run, and a band for the seeds' spread."""

from collections import Counter
from typing import Any

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor

from cneural.runs.accuracy import accuracy_text, final_validation, percent
from cneural.runs.settings import SPECS, show
from cneural.runs.snapshot import Score
from cneural.study.sweep import followers, needs_own_rates

from ...panels.panel import Panel
from ...state import Entry, State
from ...theme import theme
from ...widgets.basics import Caption, column, label
from ...widgets.plot import Plot, Series


class SweepResultPanel(Panel):
    interval = 1.0

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._images = 0  # the most validation images of any run
        self._is_accuracy = True  # and not the loss of a fitted curve
        tip = (
            "A dot is one run's score on the validation data. With several seeds the line is "
            "their mean, and the band is their range: a difference smaller than that may be luck."
        )
        self.plot = Plot(
            "Accuracy by value",
            tip,
            lambda _, y: percent(y / 100, self._images) if self._is_accuracy else f"{y:.3g}",
        )
        self.plot.setMinimumHeight(125)
        self.plot.padding = 0.08  # room for a dot at 100%
        self._hint = label("Sweep a few values below to see which learns best.", "muted", wrap=True)
        self._hint.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._basis = Caption(align=Qt.AlignmentFlag.AlignRight)
        self.setLayout(column(self._basis, (self.plot, 1), self._hint, spacing=0))

    def refresh(self, entry: Entry) -> None:
        name, entries = self.state.controller.swept
        as_swept = [each for each in entries if not each.run.changes]
        results = {each: result for each in as_swept if (result := final_validation(each.run))}
        self.plot.setVisible(bool(results))
        self._basis.setVisible(bool(results))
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

        series, summary, data = {}, [], entries[0].run.data
        self._is_accuracy = bool(data.class_names)
        for x, value in enumerate(values):
            scores = {each: _height(results[each]) for each in by_value[value] if each in results}
            for each, y in scores.items():
                ink, point = theme().of_series(each.colour), np.array([[x], [y]])
                series[each.id] = Series(each.name, point[0], point[1], ink, None, "o", 10, layer=1)
            if ys := list(scores.values()):
                summary.append((x, np.mean(ys), min(ys), max(ys)))
        xs, mean, lowest, highest = np.array(summary).T
        line = Series("mean", xs, mean, QColor(theme().faint), size=2, band=(lowest, highest))
        self.plot.show_series({"mean": line, **series})
        rates = {each.run.start.settings.learning_rate for each in entries}
        shows_rates = name != "learning_rate" and len(rates) > 1
        ticks = [_tick(value, by_value[value], shows_rates) for value in values]
        self.plot.axes["bottom"].set_categories(ticks)
        self.plot.label_axes(
            _axis_name(name, entries), "validation (%)" if self._is_accuracy else "validation loss"
        )
        self._images = max(score.images for score in results.values())
        self.plot.subtitle = _best_of(list(results.values()), data.noun)
        self._basis.setText(self.plot.subtitle)
        margin = max(0.2 if self._is_accuracy else 0.002, 0.15 * (highest.max() - lowest.min()))
        ys_shown = (max(0, lowest.min() - margin), min(100, highest.max() + margin))
        self.plot.set_home((-0.4, len(values) - 0.6), ys_shown)


def _height(score: Score) -> float:
    return 100 * score.accuracy if score.measure == "accuracy" else score.loss


def _best_of(scores: list[Score], noun: str) -> str:
    if scores[0].measure == "loss":
        return f"lowest: {min(score.loss for score in scores):.3g}"
    best = max(scores, key=lambda score: score.accuracy)
    return f"highest: {accuracy_text(best, 'validation', noun)}"


def _axis_name(name: str, entries: list[Entry]) -> str:
    """A setting that changed along with the swept one may be the real cause."""
    all_settings = [entry.run.start.settings for entry in entries]
    along, title = followers(name, all_settings), SPECS[name].label.lower()
    rates = {settings.learning_rate for settings in all_settings}
    if needs_own_rates(name, all_settings) and len(rates) == 1:
        title += f", all at learning rate {rates.pop():g}"
    return f"{title} (and with it: {', '.join(along)})" if along else title


def _tick(value: Any, entries: list[Entry], shows_rate: bool) -> str:
    """A run that diverged, or was changed since, has no dot, and must not pass unnoticed."""
    fates = Counter(
        "changed" if entry.run.changes else "diverged"
        for entry in entries
        if entry.run.changes or entry.run.diverged
    )
    told = [f"{count} {fate}" if len(entries) > 1 else fate for fate, count in fates.items()]
    if shows_rate:
        told.insert(0, f"rate {entries[0].run.start.settings.learning_rate:g}")
    return f"{show(value)} ({', '.join(told)})" if told else show(value)
