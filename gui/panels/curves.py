"""Loss and accuracy of every visible run."""

from time import perf_counter

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor

from cneural.kinds import loss_kind
from cneural.runs.describing import loss_name

from ..state import Entry, State
from ..theme import theme
from ..widgets.basics import STRETCH, Segments, card, column, label, row, toggle
from ..widgets.legend import Key, Legend
from ..widgets.plot import Note, Plot
from .panel import Panel
from .run_curves import (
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
        self._next_ranging = 0.0
        left = column(row(label("Loss", "title"), STRETCH, self.logarithmic), self.loss, spacing=0)
        right = column(
            row(label("Accuracy", "title"), STRETCH, self.along), self.accuracy, spacing=0
        )
        self.set_content(column(card((row((left, 1), (right, 1)), 1), self._legend, spacing=2)))

    def refresh(self, entry: Entry) -> None:
        along = "epoch" if self.along.current == "Epochs" else "seconds"
        others = [each for each in self.state.runs.all if each.visible and each is not entry]
        shown = [entry, *others[::-1]] if entry.visible else others[::-1]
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
        is_due = perf_counter() > self._next_ranging or not self.state.player.playing
        if self.is_new((xs, logarithmic, list(losses))) or is_due:
            self._next_ranging = perf_counter() + RANGE_INTERVAL
            self.loss.set_home(xs, loss_range(list(losses.values()), xs[1], logarithmic))
            self.accuracy.set_home(xs, accuracy_range(list(accuracies.values()), xs[1]))

        notes = change_marks(entry.run, along, xs[1]) if entry.visible else []
        if rewound := self.state.runs.rewound:
            notes.append(Note("", getattr(rewound, along), colour=theme().text))
        keys = self._keys()
        loss_title = loss_name(entry.run)
        self.loss.keys = self.accuracy.keys = keys
        if other := {loss_name(each.run) for each in shown} - {loss_title}:
            ink, dotted = QColor(theme().muted), Qt.PenStyle.DotLine
            others_title = min(other) if len(other) == 1 else "other losses"
            self.loss.keys = [Key(loss_title, ink), Key(others_title, ink, dotted), *keys]
            loss_title = "two kinds of loss" if len(other) == 1 else "several kinds of loss"
        elif smoothing := entry.run.settings.label_smoothing:  # the axis has no room to say so
            self.loss.keys = [
                *keys,
                Key(f"targets smoothed by {smoothing:g}", QColor("transparent")),
            ]
            loss_title = loss_kind(entry.run.network).title
        self._legend.show_keys(self.loss.keys)
        for plot, name in ((self.loss, loss_title), (self.accuracy, "correct (%)")):
            plot.label_axes("epochs" if along == "epoch" else along, name)
            plot.show_notes(notes)

    def forget(self) -> None:
        self._curves = {}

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
