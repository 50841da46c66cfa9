"""Loss and accuracy of every visible run."""

from time import perf_counter

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor

from cneural.losses import LOSSES

from ..state import Entry, State
from ..theme import theme
from ..widgets.basics import STRETCH, Segments, card, column, label, row, toggle
from ..widgets.legend import Key, Legend
from ..widgets.panel import Panel
from ..widgets.plot import Note, Plot
from ..widgets.run_curves import (
    Curves,
    Look,
    accuracy_range,
    change_marks,
    curves_of,
    loss_range,
    x_range,
)

RANGE_INTERVAL = 0.5  # seconds between looks at whether the y axes should move


class CurvesPanel(Panel):
    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.loss = Plot(
            "Loss",
            "How wrong the network is on one image, on average. Lower is better.",
            lambda x, y: f"loss {y:.4g} at {self._when(x)}",
        )
        self.accuracy = Plot(
            "Accuracy",
            "The share of images that the network reads correctly.",
            lambda x, y: f"{y:.2f}% at {self._when(x)}",
        )
        self.logarithmic = toggle("Log scale", "Spread out the small losses.", self.refresh_soon)
        self.along = Segments(
            {"Epochs": "Compare runs by images seen.", "Seconds": "Compare runs by training time."},
            self.refresh_soon,
        )
        self._legend = Legend()
        self._curves: dict[int, Curves] = {}
        self._ranged: tuple[object, float] = (None, 0)
        left = column(row(label("Loss", "title"), STRETCH, self.logarithmic), self.loss, spacing=0)
        right = column(
            row(label("Accuracy", "title"), STRETCH, self.along), self.accuracy, spacing=0
        )
        self.set_content(column(card((row((left, 1), (right, 1)), 1), self._legend, spacing=2)))

    def refresh(self, entry: Entry) -> None:
        along = "epoch" if self.along.current == "Epochs" else "seconds"
        others = [each for each in self.state.runs.all if each.visible and each is not entry]
        shown = [entry] * entry.visible + others[::-1]
        self._curves = {
            each.id: curves_of(Look.of(each, entry, along, theme()), self._curves.get(each.id))
            for each in shown
        }
        losses, accuracies = (
            {(id, part): s for id, c in self._curves.items() for part, s in getattr(c, of).items()}
            for of in ("loss", "accuracy")
        )
        logarithmic = self.logarithmic.isChecked()
        self.loss.set_logarithmic(y=logarithmic)
        self.loss.show_series(losses)
        self.accuracy.show_series(accuracies)

        xs = x_range([each.run for each in shown or [entry]], along)
        basis, when = (xs, logarithmic, list(losses)), perf_counter()
        is_due = when > self._ranged[1] + RANGE_INTERVAL or not self.state.player.playing
        if basis != self._ranged[0] or is_due:
            self._ranged = (basis, when)
            self.loss.set_home(xs, loss_range(list(losses.values()), xs[1], logarithmic))
            self.accuracy.set_home(xs, accuracy_range(list(accuracies.values()), xs[1]))

        notes = change_marks(entry.run, along, xs[1]) if entry.visible else []
        if rewound := self.state.runs.rewound:
            notes.append(Note("", getattr(rewound, along), colour=theme().text))
        keys = self._keys()
        loss_name = LOSSES[entry.run.settings.loss].title
        self.loss.keys = self.accuracy.keys = keys
        if other := {LOSSES[each.run.settings.loss].title for each in shown} - {loss_name}:
            ink, dotted = QColor(theme().muted), Qt.PenStyle.DotLine
            self.loss.keys = [Key(loss_name, ink), Key(other.pop(), ink, dotted), *keys]
            loss_name = "two kinds of loss"
        self._legend.show_keys(self.loss.keys)
        for plot, name in ((self.loss, loss_name), (self.accuracy, "correct (%)")):
            plot.label_axes("epochs" if along == "epoch" else along, name)
            plot.show_notes(notes)

    def _when(self, x: float) -> str:
        return f"epoch {x:.2f}" if self.along.current == "Epochs" else f"{x:.2f} s"

    def _keys(self) -> list[Key]:
        looks, ink = [curves.look for curves in self._curves.values()], QColor(theme().muted)
        parts = {part.split()[-1] for curves in self._curves.values() for part in curves.loss}
        varied = any(look.run.settings.augments for look in looks if look.selected)
        kinds = {
            "training": Key("training (augmented)" if varied else "training", ink),
            "validation": Key("validation", ink, Qt.PenStyle.DashLine, "o"),
            "test": Key("test", ink, None, "d"),
        }
        return [key for part, key in kinds.items() if part in parts] + [
            Key(look.name, theme().of_series(look.colour), None, "o") for look in looks
        ]
