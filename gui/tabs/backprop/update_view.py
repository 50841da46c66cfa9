"""What one step does to the loss and the outputs, at a rate that can be tried out."""

import numpy as np
from PySide6.QtCore import Signal
from PySide6.QtGui import QColor

from cneural.arrays import Floats
from cneural.datasets import Split
from cneural.study.worked_example import WorkedExample
from cneural.training.scoring import score

from ...panels.panel import Panel
from ...state import Entry, State
from ...theme import theme
from ...widgets.axis import round_down, round_up
from ...widgets.bars import Bars
from ...widgets.basics import Caption, column, row
from ...widgets.choosers import Slider
from ...widgets.fields import RATES
from ...widgets.legend import Key, Legend
from ...widgets.plot import Note, Plot, Series

TRIED = np.geomspace(RATES[0], RATES[-1], 21)
OTHERS = 100  # held-out images on which the step's side effects are measured
SMALLEST_SUGGESTED = 0.002
SMALLEST_LOSS, LARGEST_LOSS = 1e-6, 1e6  # on the plot; float32 tells no smaller ones apart

Trial = tuple[tuple[float, Floats], Floats]


class UpdateView(Panel):
    interval = 1.0
    rate_changed = Signal()

    def __init__(self, state: State) -> None:
        super().__init__(state)
        tip = "The rate η for this one step. Too large a step wrecks the answers to other examples."
        self.slider = Slider("Trial rate", tip, len(RATES))
        self._suit_rate()
        self._example: WorkedExample | None = None
        self._curves: tuple[object, Floats] | None = None  # of what, and the losses at each rate
        self.slider.valueChanged.connect(self.rate_changed)
        self.summary = Caption("text")
        tip = "The loss after the step, for each rate."
        self.plot = Plot("Loss after one step", tip, lambda x, y: f"loss {y:.3g} at rate {x:.2g}")
        self.plot.set_logarithmic(x=True, y=True)
        self.plot.label_axes("rate η", "loss")
        self._legend = Legend(1)
        self.outputs = Bars("Outputs after the step", "The ticks mark the outputs before the step.")
        left = column(self.summary, self.slider, (self.plot, 1), self._legend, spacing=0)
        ticks = Caption()
        ticks.setText("bars: after the step; ticks: before")
        self.setLayout(row((left, 5), (column(ticks, (self.outputs, 1), spacing=0), 3)))

    @property
    def rate(self) -> float:
        return RATES[self.slider.value()]

    def study(self, example: WorkedExample) -> None:
        self._example = example
        self.refresh_soon()

    def refresh(self, entry: Entry) -> None:
        if not (example := self._example):
            return
        network = self.state.runs.snapshot.network  # other images are read without dropout

        def work() -> Trial:
            if known is not None:
                return example.after_step(), known
            others = entry.data and entry.splits.spread(entry.splits.held_out, OTHERS)
            losses = []
            for rate in TRIED.tolist():
                stepped = example.stepped(rate, np.float32)
                losses.append([score(stepped, Split(example.image[None], labels)).loss])
                if others:
                    plain = network.with_parameters(stepped.parameters)
                    losses[-1].append(score(plain, others).loss)
            return example.after_step(), np.nan_to_num(losses, nan=1e30).clip(max=1e30).T

        def show(trial: Trial) -> None:
            (after, outputs), self._curves = trial[0], (subject, trial[1])
            self.summary.setText(f"η = {example.rate:g}:  loss {example.loss:.4g} → {after:.4g}")
            self.outputs.wording = example.loss_kind.show
            self.outputs.show_values(example.class_names, outputs, example.trace.outputs[:, 0])
            self.plot.show_notes([Note("", float(np.log10(example.rate)), colour=theme().text)])
            self._plot(trial[1])

        labels = np.array([example.label])
        subject = (example.network, example.image.tobytes(), example.label)
        known = self._curves[1] if self._curves and self._curves[0] == subject else None
        self.compute(example, work, show)

    def forget(self) -> None:
        self._example = self._curves = None
        self.plot.show_series({})
        self._suit_rate()

    def _suit_rate(self) -> None:
        """One image's share of a training step, if that is large enough to see."""
        if entry := self.state.runs.selected:
            settings = entry.run.settings
            share = max(settings.learning_rate / settings.batch_size, SMALLEST_SUGGESTED)
            self.slider.place(int(np.abs(np.log(np.divide(RATES, share))).argmin()))

    def _plot(self, losses: Floats) -> None:
        keys = [
            Key("this example", QColor(theme().accent)),
            Key("others", QColor(theme().negative)),
        ]
        self.plot.keys = keys[: len(losses)]
        self._legend.show_keys(self.plot.keys)
        self.plot.show_series(
            {k.name: Series(k.name, TRIED, y, k.colour) for k, y in zip(keys, losses, strict=False)}
        )
        # A line that plunges or soars leaves the plot, and so keeps the others legible.
        lowest = max(losses.min(), min(1e-4, losses[0, 0]), SMALLEST_LOSS)
        ends = round_down(lowest / 1.5), round_up(min(max(losses.max(), 2 * lowest), LARGEST_LOSS))
        self.plot.set_home((TRIED[0], TRIED[-1]), ends)
