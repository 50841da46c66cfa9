"""The gradient check: the loss along one parameter, with backprop's tangent on it."""

import numpy as np
from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QColor

from cneural.arrays import Floats, as_matrix
from cneural.study.gradient_check import Comparison, GradientCheck, Parameter
from cneural.study.worked_example import WorkedExample

from ...panels.panel import Panel
from ...state import Entry, State
from ...theme import theme
from ...widgets.basics import STRETCH, button, column, label, number_box, row, scrolled
from ...widgets.choosers import Choice
from ...widgets.legend import Key, Legend
from ...widgets.plot import Plot, Series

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
        tips = {
            "Layer": "The layer, from 1.",
            "Neuron": "The neuron or filter that the weight belongs to, from 0.",
            "Input": "The pixel, neuron, patch or place in a filter that it reads, from 0.",
        }
        self.boxes = [number_box(name, tip) for name, tip in tips.items()]
        choosers = []
        for box, name in zip(self.boxes, tips, strict=True):
            box.valueChanged.connect(self._read_boxes)
            choosers += [label(name, "muted"), box]
        self.array = Choice("Kind of parameter", "Which of the layer's parameters to check.")
        self.array.setFixedWidth(96)
        self.array.activated.connect(self._read_boxes)
        self._names: list[str] = []  # of the arrays on offer
        tip = "Check a random sample of the weights and biases of every layer."
        self.check_all = button("Check every layer", tip, self._check_all)
        tip = "The loss on this image as one parameter moves and all the others stay."
        self.plot = Plot("Loss along one parameter", tip, lambda x, y: f"loss {y:.5g} at {x:.3g}")
        self._legend = Legend(1)
        self.numbers, self.report = label(role="sentence", wrap=True, rich=True), label(wrap=True)
        self.report.setAlignment(Qt.AlignmentFlag.AlignTop)
        right = column(self.numbers, self.check_all, (scrolled(self.report), 1))
        left = column((self.plot, 1), self._legend, spacing=0)
        self.setLayout(
            column(row(STRETCH, *choosers, self.array, STRETCH), (row((left, 3), (right, 2)), 1))
        )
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
            parameter = check.nearest(chosen) if chosen else check.steepest()
            return check.compare(parameter), *check.losses_along(parameter)

        self.compute((example, chosen), work, lambda result: self._show(example, *result))

    def forget(self) -> None:
        self._example = None
        self.plot.show_series({})
        self.numbers.clear()

    def _show(
        self, example: WorkedExample, comparison: Comparison, offsets: Floats, losses: Floats
    ) -> None:
        layer, name, neuron, source = comparison.parameter
        own = {n: q for each in example.stages_of(layer) for n, q in each.parameters.items()}
        outputs, inputs = as_matrix(example.values(own[name])).shape
        spans = ((1, example.layers, layer), (0, outputs - 1, neuron), (0, inputs - 1, source))
        for box, (low, high, value) in zip(self.boxes, spans, strict=True):
            if (box.minimum(), box.maximum(), box.value()) != (low, high, value):
                with QSignalBlocker(box):
                    box.setRange(low, high)
                    box.setValue(value)
        self._names, noun = list(own), own[name].role.noun
        self.array.offer([each.role.noun for each in own.values()])
        self.array.place(noun)
        self.boxes[2].setEnabled(inputs > 1)
        self.numbers.setText(
            f"Backprop says<br><big><b>{comparison.analytic:.6g}</b></big><p>"
            f"The nudge says<br><big><b>{comparison.numeric:.6g}</b></big><p>"
            + VERDICTS[comparison.verdict]
        )
        losses, middle = np.nan_to_num(losses, posinf=0), len(offsets) // 2
        x, near = comparison.value + offsets, slice(middle - 15, middle + 16, 30)
        tangent = losses[middle] + np.nan_to_num(comparison.analytic) * offsets[near]
        loss, slope = (
            Key("loss", QColor(theme().accent)),
            Key("backprop's tangent", QColor(theme().negative)),
        )
        here = slice(middle, middle + 1)
        self.plot.show_series(
            {
                "loss": Series(loss.name, x, losses, loss.colour, size=2.2),
                "tangent": Series(slope.name, x[near], tangent, slope.colour, size=2.2, layer=1),
                "now": Series("now", x[here], losses[here], QColor(theme().text), None, "o", 9, 2),
            }
        )
        self.plot.keys = [loss, slope]
        self._legend.show_keys(self.plot.keys)
        self.plot.label_axes(f"this {noun}", "loss on this image")
        low, high = min(losses.min(), tangent.min()), max(losses.max(), tangent.max())
        margin = 0.05 * (high - low) if high - low > 1e-9 else 0.5
        self.plot.set_home((x[0], x[-1]), (low - margin, high + margin))

    def _read_boxes(self) -> None:
        layer, neuron, source = (box.value() for box in self.boxes)
        name = self._names[self.array.currentIndex()] if self._names else "w"
        self.choose(Parameter(layer, name, neuron, source))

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
