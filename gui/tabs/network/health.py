"""Each layer's gradient size, spread, weights and stuck neurons, over the whole run."""

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor

from cneural.kinds.activation import hidden_function
from cneural.runs.describing import epoch_text
from cneural.runs.snapshot import Snapshot
from cneural.study.health import Health, check_health
from cneural.training.diagnosis import PROBE

from ...panels.panel import Panel
from ...panels.run_curves import x_range
from ...state import Entry, State
from ...theme import theme
from ...widgets.axis import round_down, round_up
from ...widgets.basics import STRETCH, Caption, card, column, holder, label, row
from ...widgets.choosers import Choice
from ...widgets.legend import Key, Legend
from ...widgets.plot import Note, Plot, Series

MOST_SNAPSHOTS = 40
HISTOGRAMS = 5
MOST_LINES = 10  # each with a colour of its own
FAINTEST = 1e-12  # on a logarithmic axis


class HealthPanel(Panel):
    interval = 0.5
    needs = "data"

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.gradients = Plot(
            "Gradient size",
            "The mean length of each layer's error δ. A layer far below the rest barely learns.",
            lambda x, y: f"{y:.3g} at epoch {x:.2f}",
        )
        self.gradients.set_logarithmic(y=True)
        self.gradients.label_axes("epochs", "mean ‖δ‖, logarithmic")
        self.spreads = Plot(
            "Spread of activations",
            "How much a layer's outputs differ from image to image, as a standard deviation. Near "
            "0, the layer says the same whatever it is shown.",
            lambda x, y: f"{y:.3g} at epoch {x:.2f}",
        )
        self.spreads.set_logarithmic(y=True)
        self.spreads.label_axes("epochs", "spread, logarithmic")
        self.stuck = Plot(
            "Stuck neurons",
            "ReLU neurons that never fire, or others that sit where their slope is nearly 0.",
            lambda x, y: f"{y:.1f}% at epoch {x:.2f}",
        )
        tip = "How one layer's weights are spread: faint at the start, strong now."
        self.histogram = Plot("Weight histogram", tip, lambda x, y: f"weights near {x:.3g}")
        self.histogram.label_axes("weight", "relative count")
        self._layer = Choice("Layer", "The layer whose weights are counted. It always has a line.")
        self._layer.setFixedWidth(90)
        self._layer.activated.connect(self.refresh_soon)
        self._legend, self._ages = Legend(), Legend(1)
        self._keys: dict[int, Key] = {}  # of the layers that have a line, from 0
        self.healths: dict[int, Health] = {}  # by images seen
        self._revision = 0  # of the run, when they were measured
        self._some = Caption(align=Qt.AlignmentFlag.AlignRight)
        gradients = column(label("Gradient size", "title"), (self.gradients, 1), spacing=0)
        titled = row(label("Spread of activations", "title"), (self._some, 1))
        spreads = column(titled, (self.spreads, 1), spacing=0)
        top = card((row((holder(gradients), 1), (holder(spreads), 1)), 1), self._legend, spacing=0)
        heading = row(label("Weights", "title"), STRETCH, self._layer)
        left = card(heading, (self.histogram, 1), self._ages, spacing=0)
        right = card(label("Stuck neurons", "title"), (self.stuck, 1), spacing=0)
        self.set_content(column((top, 6), (holder(row((left, 1), (right, 1))), 5)))

    def refresh(self, entry: Entry) -> None:
        now, snapshots = self.state.runs.snapshot, self.state.runs.snapshots()
        known = self.healths if entry.revision == self._revision else {}  # an edit outdates them
        stride = -(-len(snapshots) // MOST_SNAPSHOTS)
        wanted = [m for i, m in enumerate(snapshots) if i % stride == 0 or m.seen in known]
        wanted = sorted(
            {m.seen: m for m in (*wanted, snapshots[-1], now)}.values(), key=lambda m: m.seen
        )

        def work() -> dict[int, Health]:
            probe = entry.splits.spread("training", PROBE)
            return {m.seen: known.get(m.seen) or check_health(m.network, probe) for m in wanted}

        revision = entry.revision
        subject = (snapshots[-1].seen, now.seen, revision, self._layer.currentIndex())
        self.compute(subject, work, lambda healths: self._show(entry, now, healths, revision))

    def forget(self) -> None:
        self.healths = {}
        for plot in (self.gradients, self.spreads, self.stuck, self.histogram):
            plot.show_series({})

    def _show(self, entry: Entry, now: Snapshot, healths: dict[int, Health], revision: int) -> None:
        self.healths, self._revision = healths, revision
        epochs = np.array(list(healths)) / now.epoch_size
        measured = [each.layers for each in healths.values()]
        sizes = np.nan_to_num([each.gradient_sizes for each in measured], posinf=0).T
        spreads = np.nan_to_num([each.spreads for each in measured], posinf=0).T
        stuck = 100 * np.array([each.stuck_shares for each in measured]).T
        names = [f"layer {i}" for i in range(1, len(sizes))] + ["output"]
        self._layer.offer(names)
        lines = _some_layers(len(names), self._layer.currentIndex())
        self._keys = {i: Key(names[i], theme().of_series(n)) for n, i in enumerate(lines)}
        self._legend.show_keys(list(self._keys.values()))
        self._some.setText(
            f"{len(lines)} of {len(names)} layers" if len(lines) < len(names) else ""
        )
        function = hidden_function(now.network)
        self.stuck.label_axes(
            "epochs", f"{function.stuck} (%)" if function else "no hidden neurons"
        )
        xs, dot = x_range([entry.run], "epoch"), "o" if len(epochs) < 3 else None
        for plot, rows in ((self.gradients, sizes), (self.spreads, spreads), (self.stuck, stuck)):
            # The outputs have no spread here, and a layer without an activation cannot be stuck.
            keys = {
                i: k for i, k in self._keys.items() if i < len(rows) and not np.isnan(rows[i][0])
            }
            plot.keys = list(keys.values())
            plot.show_series(
                {i: Series(k.name, epochs, rows[i], k.colour, symbol=dot) for i, k in keys.items()}
            )
            here = [Note("", now.epoch, colour=theme().text)]
            plot.show_notes(here if self.state.runs.rewound else [])
        for plot, rows in ((self.gradients, sizes), (self.spreads, spreads)):
            smallest, largest = max(rows[rows > 0].min(initial=0.5), FAINTEST), rows.max(initial=1)
            plot.set_home(xs, (round_down(smallest / 1.2), round_up(largest)))
        self.stuck.set_home(xs, (0, min(100, round_up(np.nanmax(stuck, initial=10)))))
        self._show_histograms({seen: h for seen, h in healths.items() if seen <= now.seen}, now)

    def _show_histograms(self, healths: dict[int, Health], now: Snapshot) -> None:
        layer, order = self._layer.currentIndex(), list(healths)
        picks = np.unique(np.linspace(0, len(order) - 1, HISTOGRAMS).round().astype(int))
        series = {}
        for rank, pick in enumerate(picks.tolist(), start=1):
            colour = QColor(self._keys[layer].colour)
            colour.setAlpha(round(60 + 195 * (rank / len(picks)) ** 1.5))
            name = epoch_text(order[pick] / now.epoch_size)
            series[rank] = Series(name, *healths[order[pick]].histograms[layer], colour)
        reach = round_up(max(float(each.x[-1]) for each in series.values()))
        self.histogram.show_series(series)
        self.histogram.set_home((-reach, reach), (0, 1.05))
        self.histogram.keys = [Key(each.name, each.colour) for each in series.values()]
        self._ages.show_keys(self.histogram.keys[:: max(1, len(series) - 1)])


def _some_layers(count: int, chosen: int) -> list[int]:
    """All of them or, of a deep network, some from end to end. `chosen` replaces its nearest."""
    lines = np.linspace(0, count - 1, min(count, MOST_LINES)).round().astype(int)
    lines[np.abs(lines - chosen).argmin()] = chosen
    return [int(each) for each in lines]
