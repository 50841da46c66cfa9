"""The gradient check: the loss along one parameter, with backprop's tangent on it."""

import numpy as np
from PySide6.QtCore import Qt

from cneural.arrays import Floats
from cneural.runs.parameters import Parameter, nearest
from cneural.study.gradient_check import Comparison, GradientCheck
from cneural.study.worked_example import WorkedExample

from ...panels.loss_plot import LossPlot
from ...panels.panel import Panel
from ...panels.parameter_chooser import ParameterChooser
from ...state import Entry, State
from ...widgets.basics import STRETCH, button, column, label, row, scrolled
from ...widgets.legend import Legend

KINK = (
    "The loss has a kink here, where a ReLU switches or pooled cells tie, so its slope differs on "
    "the two sides. Backprop takes one side and the nudge averages both; neither is wrong."
)
VERDICTS = {"agrees": "They agree.", "kink": KINK, "differs": "They differ: backprop has a fault."}


class GradientView(Panel):
    EQUATION = (
        "∂<i>C</i>/∂<i>w</i> ≈ "
        "[<i>C</i>(<i>w</i> + <i>h</i>) − <i>C</i>(<i>w</i> − <i>h</i>)] / 2<i>h</i>"
    )
    SENTENCE = "Nudge one weight or bias both ways: the loss must change as backprop says it will."
    interval = 0.5

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._parameter: Parameter | None = None
        self._example: WorkedExample | None = None
        self.chooser = ParameterChooser()
        self.chooser.chosen.connect(self.choose)
        tip = "Check a random sample of the weights and biases of every layer."
        self.check_all = button("Check every layer", tip, self._check_all)
        tip = "The loss on this image as one parameter moves and all the others stay."
        self.plot = LossPlot("Loss along one parameter", tip)
        self._legend = Legend(1)
        self.numbers, self.report = label(role="sentence", wrap=True, rich=True), label(wrap=True)
        self.report.setAlignment(Qt.AlignmentFlag.AlignTop)
        right = column(self.numbers, self.check_all, (scrolled(self.report), 1))
        left = column((self.plot, 1), self._legend, spacing=0)
        self.setLayout(column(row(STRETCH, self.chooser, STRETCH), (row((left, 3), (right, 2)), 1)))
        state.focus.changed.connect(self.report.clear)
        state.runs.changed.connect(self.report.clear)

    def choose(self, parameter: Parameter) -> None:
        self._parameter = parameter
        self.refresh_soon()

    def study(self, example: WorkedExample) -> None:
        self._example = example
        self.refresh_soon()

    def refresh(self, entry: Entry) -> None:
        if not (example := self._example):
            return
        network, chosen = example.network, self._parameter

        def work() -> tuple[Comparison, Floats, Floats]:
            check = GradientCheck(network, example.x, example.y)
            parameter = nearest(network, chosen) if chosen else check.steepest()
            return check.compare(parameter), *check.losses_along(parameter)

        self.compute((example, chosen), work, lambda result: self._show(example, *result))

    def forget(self) -> None:
        self._example = None
        self.plot.show_series({})
        self.numbers.clear()

    def _show(
        self, example: WorkedExample, comparison: Comparison, offsets: Floats, losses: Floats
    ) -> None:
        self.chooser.show_parameter(example, comparison.parameter)
        self.numbers.setText(
            f"Backprop says<br><big><b>{comparison.analytic:.6g}</b></big><p>"
            f"The nudge says<br><big><b>{comparison.numeric:.6g}</b></big><p>"
            + VERDICTS[comparison.verdict]
        )
        now = (comparison.value, losses[len(offsets) // 2])
        self.plot.show_curve(comparison.value + offsets, losses, now, comparison.analytic)
        self._legend.show_keys(self.plot.keys)
        noun = example.cell_of(comparison.parameter).quantity.role.noun
        self.plot.label_axes(f"this {noun}", "loss on this image")

    def _check_all(self) -> None:
        if not (example := self._example):
            return
        entry, network = self.state.runs.selected, example.network

        def work(_: object) -> list[list[Comparison]]:
            check, rng = GradientCheck(network, example.x, example.y), np.random.default_rng()
            return [check.sample(layer + 1, rng) for layer in range(check.layers)]

        def report(layers: list[list[Comparison]]) -> None:
            if entry is self.state.runs.selected:
                self._report(layers)

        self.state.jobs.start(work, report, self.state.notices.report, "Checking gradients")

    def _report(self, layers: list[list[Comparison]]) -> None:
        lines = []
        for number, comparisons in enumerate(layers, start=1):
            verdicts = [each.verdict for each in comparisons]
            gap = max(
                (abs(c.analytic - c.numeric) for c in comparisons if c.verdict != "kink"), default=0
            )
            line = (
                f"Layer {number}: {verdicts.count('agrees')} of {len(verdicts)} agree, to {gap:.0e}"
            )
            for verdict, words in (("kink", "at a kink"), ("differs", "DIFFER")):
                if verdict in verdicts:
                    line += f"; {verdicts.count(verdict)} {words}"
            lines.append(line)
        if any(each.verdict == "kink" for comparisons in layers for each in comparisons):
            lines.append(KINK)
        self.report.setText("\n".join(lines))
