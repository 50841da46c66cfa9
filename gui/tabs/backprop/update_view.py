"""What one step does to the loss and the outputs, at a rate that can be tried out."""

import numpy as np
from PySide6.QtCore import Signal
from PySide6.QtGui import QColor

from cneural.arrays import Floats
from cneural.datasets import Split
from cneural.kinds import loss_kind
from cneural.runs.prediction import outputs
from cneural.study.worked_example import WorkedExample
from cneural.training.scoring import score

from ...panels.panel import Panel
from ...state import Entry, State
from ...theme import theme
from ...widgets.axis import round_down, round_up
from ...widgets.bars import Bars
from ...widgets.basics import Caption, Slider, column, row
from ...widgets.fields import RATES
from ...widgets.legend import Key, Legend
from ...widgets.plot import Note, Plot, Series

TRIED = np.geomspace(RATES[0], RATES[-1], 21)
OTHERS = 100  # held-out images on which the step's side effects are measured


class UpdateView(Panel):
    interval = 0.5
    rate_changed = Signal()

    def __init__(self, state: State) -> None:
        super().__init__(state)
        tip = "The rate η for this one step. Too large a step wrecks the answers to other images."
        self.slider = Slider("Trial rate", tip, len(RATES))
        self.slider.setValue(RATES.index(0.002))
        self.slider.valueChanged.connect(self.rate_changed)
        self.slider.valueChanged.connect(self.refresh_soon)
        self.summary = Caption("text")
        tip = "The loss after the step, for each rate."
        self.plot = Plot("Loss after one step", tip, lambda x, y: f"loss {y:.3g} at rate {x:.2g}")
        self.plot.set_logarithmic(x=True, y=True)
        self.plot.label_axes("rate η", "loss")
        self._legend = Legend(1)
        self.outputs = Bars("Outputs after the step", "The ticks mark the outputs before the step.")
        left = column(self.summary, self.slider, (self.plot, 1), self._legend, spacing=0)
        self.setLayout(row((left, 5), (self.outputs, 3)))
        state.focus.changed.connect(self.refresh_soon)

    @property
    def rate(self) -> float:
        return RATES[self.slider.value()]

    def refresh(self, entry: Entry) -> None:
        if not (sample := self.state.focus.sample):
            return
        network, alone = (
            self.state.runs.snapshot.network,
            Split(sample.image[None], np.array([sample.label])),
        )
        example = WorkedExample(network, sample.image, sample.label, self.rate)
        after = score(example.updated, alone).loss
        self.summary.setText(f"η = {self.rate:g}:  loss {example.loss:.4g} → {after:.4g}")
        before = example.trace.a[-1][:, 0]
        self.outputs.wording = loss_kind(network).show
        self.outputs.show_values(
            entry.run.data.class_names, outputs(example.updated, alone.images)[0], before
        )
        self.plot.show_notes([Note("", float(np.log10(self.rate)), colour=theme().text)])

        def work() -> Floats:
            splits = [alone]
            if entry.data and (others := entry.division.spread(entry.division.held_out, OTHERS)):
                splits.append(others)
            steps = map(example.stepped, TRIED)
            return np.array(
                [[score(stepped, split).loss for split in splits] for stepped in steps]
            ).T

        def show(losses: Floats) -> None:
            self._plot(np.nan_to_num(losses, nan=1e6).clip(1e-4, 1e6))

        self.compute((network, sample.key), work, show)

    def forget(self) -> None:
        self.plot.show_series({})

    def _plot(self, losses: Floats) -> None:
        keys = [
            Key("this image", QColor(theme().accent)),
            Key("other images", QColor(theme().negative)),
        ]
        self.plot.keys = keys[: len(losses)]
        self._legend.show_keys(self.plot.keys)
        self.plot.show_series(
            {k.name: Series(k.name, TRIED, y, k.colour) for k, y in zip(keys, losses, strict=False)}
        )
        self.plot.set_home(
            (TRIED[0], TRIED[-1]), (round_down(losses.min() / 1.5), round_up(losses.max()))
        )
