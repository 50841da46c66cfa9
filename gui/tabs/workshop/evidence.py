"""What the code with the bug did: its loss, the size of its errors, and its gradient check."""

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QLabel, QWidget

from cneural.workshop.evidence import SETTINGS, Checked, Evidence

from ...theme import theme
from ...widgets.axis import round_down, round_up
from ...widgets.basics import card, column, describe, label, row
from ...widgets.legend import Key, Legend
from ...widgets.plot import Plot, Series

LAYERS = (*(f"layer {i + 1}" for i in range(len(SETTINGS.hidden))), "output")
DASHED, SOLID = Qt.PenStyle.DashLine, Qt.PenStyle.SolidLine
SMALLEST = 1e-6  # where the plots end; saturated sigmoids go all the way to 0


class EvidencePlots(QWidget):
    def __init__(self) -> None:
        super().__init__()
        tip = "The training loss with the bug, and from the same start without it."
        self.loss = Plot("Mystery's loss", tip, lambda x, y: f"loss {y:.3g} at epoch {x:.2f}")
        tip = (
            "The mean length of each layer's error δ, as the code with the bug works it out. "
            "A line leaves the plot where it falls under a millionth."
        )
        self.sizes = Plot("Mystery's gradient size", tip, lambda x, y: f"{y:.3g} at epoch {x:.2f}")
        self.loss.label_axes("epochs", "squared error")
        self.sizes.label_axes("epochs", "mean ‖δ‖")
        self._legends = Legend(), Legend()
        cards = []
        for title, plot, legend in zip(
            ("Loss", "Health: gradient size"), (self.loss, self.sizes), self._legends, strict=True
        ):
            plot.set_logarithmic(y=True)
            cards.append((card(label(title, "title"), (plot, 1), legend, spacing=0), 1))
        self.setLayout(column(row(*cards)))

    def show_evidence(self, evidence: Evidence) -> None:
        accent, grey = QColor(theme().accent), QColor(theme().muted)
        keys = [Key("with the bug", accent), Key("without", grey, DASHED)]
        losses = {
            key.name: Series(key.name, run.curve["epoch"], run.curve["loss"], key.colour, key.line)
            for key, run in zip(keys, (evidence.run, evidence.sound), strict=True)
        }
        self._show(self.loss, self._legends[0], losses, keys)
        layers = [Key(name, theme().of_series(i)) for i, name in enumerate(LAYERS)]
        sizes = {}
        for table, line, words in (
            (evidence.sizes, SOLID, "with the bug"),
            (evidence.sound_sizes, DASHED, "without the bug"),
        ):
            for key, values in zip(layers, table.T[1:], strict=True):
                name = f"{key.name}, {words}"
                width = 1.6 if line == SOLID else 1
                sizes[name] = Series(name, table[:, 0], values, key.colour, line, size=width)
        self._show(self.sizes, self._legends[1], sizes, [*layers, keys[1]])

    def _show(self, plot: Plot, legend: Legend, lines: dict[str, Series], keys: list[Key]) -> None:
        values = np.concatenate([each.y for each in lines.values()])
        lowest = max(values.min(), SMALLEST)
        plot.show_series(lines)
        plot.set_home((0, SETTINGS.epochs), (round_down(lowest), round_up(values.max())))
        plot.keys = keys
        legend.show_keys(keys)


def check_table() -> QLabel:
    table = label(rich=True)
    tip = (
        "On one batch, before training: the gradient of each layer's most telling weight and bias "
        "by this code, and by nudging it both ways to see what the loss does."
    )
    describe(table, "Mystery's gradient check", tip)
    return table


def checks_as_html(checks: list[Checked]) -> str:
    cell = '<td align="right">{}</td>'.format
    muted = f'<span style="color: {theme().muted}">{{}}</span>'.format
    rows = [f"<td></td>{cell(muted('this code'))}{cell(muted('the nudge'))}<td></td>"]
    for each in checks:
        differs = f'<b style="color: {theme().negative}">differs</b>'
        numbers = "".join(cell(f"{v:.5f}".replace("-", "−")) for v in (each.code, each.nudge))
        name = f"{LAYERS[each.layer]} {'bias' if each.is_bias else 'weight'}"
        rows.append(f"<td>{name}</td>{numbers}{cell('agrees' if each.agrees else differs)}")
    lines = "".join(f"<tr>{each}</tr>" for each in rows)
    return f'<table width="100%" cellpadding="2" style="white-space: pre">{lines}</table>'
