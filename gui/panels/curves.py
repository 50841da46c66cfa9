"""Loss and accuracy of every visible run. Each kind of loss has an axis of its own."""

from time import perf_counter

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor

from cneural.runs.describing import loss_name
from cneural.study.validation import why_validation_leads

from ..state import Entry, State
from ..theme import theme
from ..widgets.basics import STRETCH, card, column, holder, label, row, show_text, toggle
from ..widgets.choosers import Segments
from ..widgets.legend import Key, Legend
from ..widgets.plot import Note, Plot
from .bands import in_groups
from .panel import Panel
from .ranges import accuracy_range, loss_range
from .run_curves import Curves, CurveStyle, change_marks, curves_of, x_range

RANGE_INTERVAL = 0.5  # seconds between looks at whether the y axes should move


class CurvesPanel(Panel):
    outlasts_painting = True

    def __init__(self, state: State) -> None:
        super().__init__(state)
        tip = "How wrong the network is on one example, on average. Lower is better."
        self.loss, self.other_loss = (
            Plot(name, tip, lambda x, y: f"loss {y:.4g} at {self._when(x)}")
            for name in ("Loss", "Other loss")
        )
        self.other_loss.hide()
        self.accuracy = Plot(
            "Accuracy",
            "The share of the examples that the network reads correctly.",
            lambda x, y: f"{y:.2f}% at {self._when(x)}",
        )
        for plot in (self.loss, self.other_loss, self.accuracy):
            plot.setMinimumWidth(104)
            plot.padding = 0.04  # room for a ring round the last or highest point
        self.logarithmic = toggle("Log scale", "Spread out the small losses.", self.refresh_soon)
        self.along = Segments(
            {"Epochs": "Compare runs by images seen.", "Seconds": "Compare runs by training time."},
            self.refresh_soon,
        )
        self.legend = Legend(3)
        self.footnote = label("", "muted", wrap=True)
        self.footnote.hide()
        self._curves: dict[int, Curves] = {}
        self._next_ranging = 0.0
        left = column(
            row(label("Loss", "title"), STRETCH, self.logarithmic),
            row(self.loss, self.other_loss),
            spacing=0,
        )
        right = column(
            row(label("Accuracy", "title"), STRETCH, self.along), self.accuracy, spacing=0
        )
        self._right = holder(right)
        self._plots = row((holder(left), 1), (self._right, 1))
        self.set_content(column(card((self._plots, 1), self.legend, self.footnote, spacing=2)))
        self.accuracy.resized.connect(self.refresh_soon)

    def refresh(self, entry: Entry) -> None:
        along = "epoch" if self.along.current == "Epochs" else "seconds"
        shown = [each for each in self.state.runs.all if each.visible]
        self._curves = {
            group[0].id: curves_of(
                CurveStyle.of(group, entry, along, theme()), self._curves.get(group[0].id)
            )
            for group in in_groups(shown)
        }
        xs = x_range([each.run for each in shown or [entry]], along)
        logarithmic = self.logarithmic.isChecked()
        parts = [(id, *curves.loss) for id, curves in self._curves.items()]
        is_due = perf_counter() > self._next_ranging or not self.state.player.playing
        if is_due := self.is_new((xs, logarithmic, parts)) or is_due:
            self._next_ranging = perf_counter() + RANGE_INTERVAL

        notes = change_marks(entry.run, along, xs[1]) if entry.visible else []
        if rewound := self.state.runs.rewound:
            notes.append(Note("", getattr(rewound, along), colour=theme().text))
        kinds, left_out = self._kinds_of_loss(entry)
        with_classes = {id: c for id, c in self._curves.items() if c.look.runs[0].data.class_names}
        self._right.setVisible(bool(with_classes or entry.run.data.class_names))
        plotted = {self.accuracy: with_classes}
        plotted |= dict(zip((self.loss, self.other_loss), kinds, strict=False))
        for plot, curves in plotted.items():
            is_loss = plot is not self.accuracy
            series = {
                (id, part): one
                for id, each in curves.items()
                for part, one in (each.loss if is_loss else each.accuracy).items()
            }
            plot.set_logarithmic(y=logarithmic and is_loss)
            plot.show_series(series)
            plot.show_notes(notes if entry.id in curves or len(kinds) == 1 or not is_loss else [])
            if is_due and is_loss:
                plot.set_home(xs, loss_range(list(series.values()), xs[1], logarithmic))
            elif is_due:
                plot.set_home(xs, accuracy_range(list(series.values()), xs[1]))
        if is_due:
            self._annotate(entry, plotted, left_out)

    def forget(self) -> None:
        self._curves = {}

    def _when(self, x: float) -> str:
        return f"epoch {x:.2f}" if self.along.current == "Epochs" else f"{x:.2f} s"

    def _kinds_of_loss(self, entry: Entry) -> tuple[list[dict[int, Curves]], int]:
        """The curves of one or two kinds, the selected run's among them; and the runs left out."""
        kinds: dict[str, dict[int, Curves]] = {}
        for id, curves in self._curves.items():
            kinds.setdefault(loss_name(curves.look.runs[0]), {})[id] = curves
        chosen = sorted(kinds, key=lambda name: name != loss_name(entry.run))[:2]
        left_out = [c for name, kind in kinds.items() if name not in chosen for c in kind.values()]
        plotted = [kind for name, kind in kinds.items() if name in chosen]
        return plotted or [{}], sum(len(curves.look.runs) for curves in left_out)

    def _annotate(
        self, entry: Entry, plotted: dict[Plot, dict[int, Curves]], left_out: int
    ) -> None:
        """The axes' names, the legend, and what needs explaining."""
        has_two = self.other_loss in plotted
        self.other_loss.setVisible(has_two)
        self._plots.setStretch(0, 2 if has_two else 1)
        along = self.along.current.lower()
        for plot, curves in plotted.items():
            plot.keys = _keys(curves)
            if plot is self.accuracy:
                plot.label_axes(along, "correct (%)")
                continue
            run = next((each.look.runs[0] for each in curves.values()), entry.run)
            plot.label_axes(along, loss_name(run).replace(", ", ",\n"))
        self.legend.show_keys(_keys(self._curves))

        said = []
        if left_out:
            said.append(f"Runs with yet another loss are left out ({left_out}) until selected.")
        runs = next((each.look.runs for each in self._curves.values() if each.look.selected), ())
        reasons = min(map(why_validation_leads, runs), key=len, default=[])  # true of every repeat
        whose = "" if len(self._curves) == 1 else "this run's "
        heading = f"Why {whose}validation is higher:"
        lines = [heading, *(f"• {reason}" for reason in reasons)] if reasons else []
        if not self.accuracy.remark(lines):
            said.append(f"{heading} {'; '.join(reasons)}.")
        show_text(self.footnote, " ".join(said))


def _keys(curves: dict[int, Curves]) -> list[Key]:
    """What each kind of line or mark stands for, and then the runs."""
    looks, ink = [each.look for each in curves.values()], QColor(theme().muted)
    parts = {part.removeprefix("newest ") for each in curves.values() for part in each.loss}
    kinds = {
        "training": Key("training", ink),
        "validation": Key("validation", ink, Qt.PenStyle.DashLine),
        "best validation": Key("best on each plot", ink, None, "ring"),
        "test": Key("test", ink, None, "d"),
    }
    keys = [key for part, key in kinds.items() if part in parts]
    if any(len(look.runs) > 1 for look in looks):
        keys.append(Key("mean and range", ink, symbol="band"))
    return keys + [Key(look.name, theme().of_series(look.colour), None, "o") for look in looks]
