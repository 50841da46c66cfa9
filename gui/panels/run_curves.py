"""Turns runs into the lines, marks and ranges of the loss and accuracy plots."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import Qt

from cneural.arrays import Floats
from cneural.runs.describing import loss_name
from cneural.runs.run import Run
from cneural.training.recorder import score_since_last_point

from ..state import Entry
from ..theme import Theme
from ..widgets.axis import round_down, round_up
from ..widgets.plot import Note, Range, Series

Style = Qt.PenStyle
DIMMED = 150  # the opacity of runs other than the selected one
MOST_MARKED = 40  # validation points; more would run into one another
MOST_DRAWN = 1500  # points of one line


class Look(NamedTuple):
    """All that decides how a run's curves are drawn. While it stays equal, they are reused."""

    run: Run
    name: str
    colour: int
    selected: bool
    other_loss: bool  # than that of the selected run
    along: str  # "epoch" or "seconds"
    theme: Theme

    @classmethod
    def of(cls, entry: Entry, selected: Entry, along: str, theme: Theme) -> "Look":
        other_loss = loss_name(entry.run) != loss_name(selected.run)
        return cls(entry.run, entry.name, entry.colour, entry is selected, other_loss, along, theme)


@dataclass(frozen=True)
class Curves:
    look: Look
    loss: dict[str, Series]
    accuracy: dict[str, Series]


def curves_of(look: Look, earlier: Curves | None) -> Curves:
    """Parts that have not changed since `earlier` stay the same objects, and are not redrawn."""
    if earlier and earlier.look == look:
        return earlier
    reusable = earlier if earlier and earlier.look._replace(run=look.run) == look else None
    curves = Curves(look, {}, {})
    # Between points, the line is led on by the images seen since the last one.
    with_tip = not earlier or len(earlier.look.run.curve) == len(look.run.curve)
    for part, (x, loss, accuracy) in _parts(look.run, look.along, with_tip).items():
        before = reusable and reusable.loss.get(part)
        if reusable and before and np.array_equal(before.x, x) and np.array_equal(before.y, loss):
            curves.loss[part], curves.accuracy[part] = before, reusable.accuracy[part]
        elif len(x):
            curves.loss[part] = _series(look, part, x, loss, dotted=look.other_loss)
            curves.accuracy[part] = _series(look, part, x, 100 * accuracy, dotted=False)
    return curves


def _parts(run: Run, along: str, with_tip: bool) -> dict[str, Floats]:
    """For each part of the run's curves, three rows: x, loss and accuracy."""
    latest, now = run.latest, getattr(run.latest, along)
    points = np.stack([run.curve[along], run.curve["loss"], run.curve["accuracy"]])
    # Only the short, newest piece of the line is redrawn on most frames.
    settled = max(0, points.shape[1] - 1) // 32 * 32
    newest = points[:, settled:]
    if (
        with_tip
        and (pending := score_since_last_point(latest)).images >= 32
        and pending.loss < np.inf
    ):
        newest = np.column_stack([newest, (now, pending.loss, pending.accuracy)])
    validation = [
        (each.epoch + 1 if along == "epoch" else each.seconds, held.loss, held.accuracy)
        for each in run.epochs
        if (held := each.validation)
    ]
    test = [(now, run.test.loss, run.test.accuracy)] if run.test else []
    return {
        "training": _thinned(points[:, : settled + bool(settled)]),
        "newest training": newest,
        "validation": np.array(validation).reshape(-1, 3).T,
        "test": np.array(test).reshape(-1, 3).T,
    }


def _thinned(points: Floats) -> Floats:
    """A very long run has more points than the plot has pixels. Its start stays whole."""
    if (count := points.shape[1]) <= MOST_DRAWN:
        return points
    later = np.linspace(200, count - 1, MOST_DRAWN - 200).round().astype(int)
    return np.hstack([points[:, :200], points[:, later]])


def _series(look: Look, part: str, x: Floats, y: Floats, dotted: bool) -> Series:
    colour = look.theme.of_series(look.colour, 255 if look.selected else DIMMED)
    series = Series(f"{part.split()[-1]} · {look.name}", x, y, colour, layer=3 * look.selected)
    if part == "test":
        return replace(series, line=None, symbol="d", size=11, layer=series.layer + 2)
    if part == "validation":
        marked = len(x) == 1 or (look.selected and len(x) <= MOST_MARKED)
        line = Style.DashDotLine if dotted else Style.DashLine
        return replace(series, line=line, symbol="o" if marked else None, size=1.3)
    line = Style.DotLine if dotted else Style.SolidLine
    return replace(series, line=line, size=1.6 if look.selected else 1.2)


def x_range(runs: list[Run], along: str) -> Range:
    """Grows in steps, so that the first epoch fills the plot while it lasts."""
    reached = max(getattr(run.latest, along) for run in runs)
    end = round_up(max(reached, 0.1), (1, 3, 10))
    if along == "epoch":
        return 0, min(end, max(run.settings.epochs for run in runs))
    return 0, round_up(max(reached, 0.1), (1, 1.5, 2, 3, 5, 7, 10))


def loss_range(series: list[Series], x_end: float, logarithmic: bool) -> Range:
    if logarithmic:
        values = np.concatenate([each.y for each in series] or [np.array([0.1, 1])])
        return round_down(max(values.min(), 1e-6)), round_up(values.max() * 1.01, (1, 2, 5, 10))
    return 0, round_up(
        max(_past_the_start(series, x_end).max(initial=0) * 1.05, 0.01), (1, 1.5, 2.5, 4, 6, 10)
    )


def accuracy_range(series: list[Series], x_end: float) -> Range:
    lowest = _past_the_start(series, x_end).min(initial=100)
    return next((floor for floor in (95, 90, 80, 70, 50) if floor < lowest), 0), 100


def _past_the_start(series: list[Series], x_end: float) -> Floats:
    """The first plunge may leave the plot once it is a mere sliver, so that the rest has room."""
    values = [each.y[each.x >= min(0.025 * x_end * (x_end > 1), each.x[-1])] for each in series]
    return np.concatenate([[], *values])


def change_marks(run: Run, along: str, x_end: float) -> list[Note]:
    """A mark for each change of rate or length. A drag of the slider makes one, not dozens."""
    marks: list[Note] = []
    rate, epochs = run.start.settings.learning_rate, run.start.settings.epochs
    for change in run.changes:
        x = getattr(change, along)
        is_only_longer = change.learning_rate == rate and change.epochs != epochs
        rate, epochs = change.learning_rate, change.epochs
        if marks and x - marks[-1].x < 0.04 * x_end:
            x = marks.pop().x
        marks.append(Note(f"{epochs} epochs" if is_only_longer else f"rate {rate:g}", x))
    return marks
