"""Each layer's gradient size, weights and stuck neurons, over the whole run."""

import numpy as np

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
from ...widgets.basics import STRETCH, card, column, label, row
from ...widgets.choosers import Choice
from ...widgets.legend import Key, Legend
from ...widgets.plot import Note, Plot, Series

MOST_SNAPSHOTS = 40
HISTOGRAMS = 5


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
        self.stuck = Plot(
            "Stuck neurons",
            "ReLU neurons that never fire, or others that sit where their slope is nearly 0.",
            lambda x, y: f"{y:.1f}% at epoch {x:.2f}",
        )
        tip = "How one layer's weights are spread: faint at the start, strong now."
        self.histogram = Plot("Weight histogram", tip, lambda x, y: f"weights near {x:.3g}")
        self.histogram.label_axes("weight", "relative count")
        self._layer = Choice("Layer", "The layer whose weights are counted.")
        self._layer.setFixedWidth(90)
        self._layer.activated.connect(self.refresh_soon)
        self._legend, self._ages = Legend(), Legend(1)
        self.healths: dict[int, Health] = {}  # by images seen
        top = card(label("Gradient size", "title"), (self.gradients, 1), self._legend, spacing=0)
        heading = row(label("Weights", "title"), STRETCH, self._layer)
        left = card(heading, (self.histogram, 1), self._ages, spacing=0)
        right = card(label("Stuck neurons", "title"), (self.stuck, 1), spacing=0)
        self.set_content(column((top, 6), (row((left, 1), (right, 1)), 5)))

    def refresh(self, entry: Entry) -> None:
        now, snapshots = self.state.runs.snapshot, self.state.runs.snapshots()
        known = self.healths
        stride = -(-len(snapshots) // MOST_SNAPSHOTS)
        wanted = [m for i, m in enumerate(snapshots) if i % stride == 0 or m.seen in known]
        wanted = sorted(
            {m.seen: m for m in (*wanted, snapshots[-1], now)}.values(), key=lambda m: m.seen
        )

        def work() -> dict[int, Health]:
            probe = entry.splits.spread("training", PROBE)
            return {m.seen: known.get(m.seen) or check_health(m.network, probe) for m in wanted}

        subject = (snapshots[-1].seen, now.seen, self._layer.currentIndex())
        self.compute(subject, work, lambda healths: self._show(entry, now, healths))

    def forget(self) -> None:
        self.healths = {}
        for plot in (self.gradients, self.stuck, self.histogram):
            plot.show_series({})

    def _show(self, entry: Entry, now: Snapshot, healths: dict[int, Health]) -> None:
        self.healths = healths
        epochs = np.array(list(healths)) / now.epoch_size
        sizes = np.nan_to_num([each.layers.gradient_sizes for each in healths.values()], posinf=0).T
        stuck = 100 * np.array([each.layers.stuck_shares for each in healths.values()]).T
        names = [f"layer {i}" for i in range(1, len(sizes))] + ["output"]
        keys = [Key(name, theme().of_series(i)) for i, name in enumerate(names)]
        self._legend.show_keys(keys)
        function = hidden_function(now.network)
        self.stuck.label_axes(
            "epochs", f"{function.stuck} (%)" if function else "no hidden neurons"
        )
        xs, dot = x_range([entry.run], "epoch"), "o" if len(epochs) < 3 else None
        for plot, lines in ((self.gradients, sizes), (self.stuck, stuck)):
            plot.keys = keys[: len(lines)]
            plot.show_series(
                {
                    i: Series(names[i], epochs, y, keys[i].colour, symbol=dot)
                    for i, y in enumerate(lines)
                }
            )
            here = [Note("", now.epoch, colour=theme().text)]
            plot.show_notes(here if self.state.runs.rewound else [])
        smallest = sizes[sizes > 0].min(initial=1)
        self.gradients.set_home(xs, (round_down(smallest / 1.2), round_up(max(sizes.max(), 1))))
        self.stuck.set_home(xs, (0, min(100, round_up(np.nanmax(stuck, initial=10)))))
        self._layer.offer(names)
        self._show_histograms({seen: h for seen, h in healths.items() if seen <= now.seen}, now)

    def _show_histograms(self, healths: dict[int, Health], now: Snapshot) -> None:
        layer, order = self._layer.currentIndex(), list(healths)
        picks = np.unique(np.linspace(0, len(order) - 1, HISTOGRAMS).round().astype(int))
        series = {}
        for rank, pick in enumerate(picks.tolist(), start=1):
            colour = theme().of_series(layer, round(60 + 195 * (rank / len(picks)) ** 1.5))
            name = epoch_text(order[pick] / now.epoch_size)
            series[rank] = Series(name, *healths[order[pick]].histograms[layer], colour)
        reach = round_up(max(float(each.x[-1]) for each in series.values()))
        self.histogram.show_series(series)
        self.histogram.set_home((-reach, reach), (0, 1.05))
        self.histogram.keys = [Key(each.name, each.colour) for each in series.values()]
        self._ages.show_keys(self.histogram.keys[:: max(1, len(series) - 1)])
