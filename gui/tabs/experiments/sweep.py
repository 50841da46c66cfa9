"""Try a few values of one setting, and plot the result against the value."""

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QLineEdit

from cneural.runs.settings import SPECS

from ...panels.panel import Panel
from ...state import Entry, State
from ...theme import theme
from ...widgets.basics import Choice, button, card, column, describe, label, row
from ...widgets.legend import Key
from ...widgets.plot import Plot, Series

SUGGESTED = {"learning_rate": "0.003 0.03 0.1 0.3", "hidden": "8 32 128"}


class SweepPanel(Panel):
    interval = 1.0

    def __init__(self, state: State) -> None:
        super().__init__(state)
        tip = "The setting to vary. The rest, and the seed, come from the selected run."
        self.setting = Choice("Swept setting", tip, [SPECS[name].label for name in SUGGESTED])
        self.setting.setFixedWidth(116)
        self.values = QLineEdit()
        describe(self.values, "Swept values", "The values to try, apart by spaces.")
        self.setting.activated.connect(self._suggest)
        self.values.returnPressed.connect(self._sweep)
        self.go = button("Sweep", "Train one run for each value, in turn.", self._sweep_or_cancel)
        tip = "Each finished run's accuracy on held-out images."
        self.plot = Plot("Sweep result", tip, lambda x, y: f"{y:.2f}% at {x:g}")
        self.plot.set_logarithmic(x=True)
        self._hint = label("Sweep a few values to see which one learns best.", "muted", wrap=True)
        self._hint.setAlignment(Qt.AlignmentFlag.AlignCenter)
        heading = row(self.setting, (self.values, 1), self.go, spacing=4)
        self.set_content(column(card(heading, (self.plot, 1), (self._hint, 1), spacing=2)))
        self._suggest()
        state.player.changed.connect(self.refresh_soon)

    def refresh(self, entry: Entry) -> None:
        self.go.setText("Cancel" if self._is_sweeping() else "Sweep")
        name, entries = self.state.lab.swept
        # Several hidden layers are plotted at their total number of neurons, and none at ½.
        points = sorted(
            (
                float(np.sum(getattr(e.run.start.settings, name))) or 0.5,
                100 * result[1],
                result[0],
                e.colour,
                e.name,
            )
            for e in entries
            if (result := e.run.result)
        )
        self.plot.setVisible(bool(points))
        self._hint.setVisible(not points)
        if not points or not self.is_new(points):
            return
        x, y = np.array([point[:2] for point in points]).T
        series = {-1: Series("sweep", x, y, QColor(theme().faint))}
        self.plot.keys = []
        for i, (*_, colour, title) in enumerate(points):
            ink = theme().of_series(colour)
            series[i] = Series(title, x[i : i + 1], y[i : i + 1], ink, None, "o", 10, layer=1)
            self.plot.keys.append(Key(title, ink, None, "o"))
        self.plot.show_series(series)
        self.plot.label_axes(SPECS[name].label.lower(), f"{points[0][2]} (%)")
        margin = max(0.2, 0.15 * np.ptp(y))
        self.plot.set_home((x[0] / 1.5, x[-1] * 1.5), (y.min() - margin, y.max() + margin))

    def _is_sweeping(self) -> bool:
        player = self.state.player
        under_way = [*player.queue, player.active if player.playing else None]
        return any(entry in under_way for entry in self.state.lab.swept[1])

    def _suggest(self) -> None:
        self.values.setText(list(SUGGESTED.values())[self.setting.currentIndex()])

    def _sweep_or_cancel(self) -> None:
        if self._is_sweeping():
            self.state.lab.cancel_queue()
        else:
            self._sweep()

    def _sweep(self) -> None:
        name = list(SUGGESTED)[self.setting.currentIndex()]
        with self.state.notices.refusals():
            self.state.lab.sweep(name, SPECS[name].parse_several(self.values.text()))
