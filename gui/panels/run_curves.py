"""Turns runs into the lines and marks of the loss and accuracy plots."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from PySide6.QtCore import Qt

from cneural.arrays import Floats
from cneural.runs.run import Run
from cneural.training.recorder import score_since_last_point

from ..state import Entry
from ..theme import Theme
from ..widgets.axis import round_up
from ..widgets.plot import Note, Range, Series
from .bands import merged

WIDTH, SELECTED_WIDTH = 1.9, 2.3  # of lines, in pixels
MOST_MARKED = 40  # validation points; more would run into one another
MOST_DRAWN = 1500  # points of one line


class CurveStyle(NamedTuple):
    """All that decides how a run's curves are drawn. While it stays equal, they are reused."""

    runs: tuple[Run, ...]  # one, or repeats that are drawn as one
    name: str
    colour: int
    selected: bool
    along: str  # "epoch" or "seconds"
    theme: Theme

    @classmethod
    def of(cls, group: list[Entry], selected: Entry, along: str, theme: Theme) -> "CurveStyle":
        first, runs = group[0], tuple(entry.run for entry in group)
        name = first.name
        if first.repeats and len(group) > 1:
            name = f"{first.repeats.name}, {len(group)} seeds"
        return cls(runs, name, first.colour, selected in group, along, theme)


@dataclass(frozen=True)
class Curves:
    look: CurveStyle
    loss: dict[str, Series]
    accuracy: dict[str, Series]


def curves_of(look: CurveStyle, earlier: Curves | None) -> Curves:
    """Parts that have not changed since `earlier` stay the same objects, and are not redrawn."""
    if earlier and earlier.look == look:
        return earlier
    if len(look.runs) > 1:
        repeats = [_curves(look, _parts(run, look.along), None) for run in look.runs]
        losses, accuracies = [each.loss for each in repeats], [each.accuracy for each in repeats]
        curves = Curves(look, merged(losses), merged(accuracies))
    else:
        (run,) = look.runs
        is_alike = earlier and earlier.look._replace(runs=look.runs) == look
        # Between points, the line is led on by the images seen since the last one.
        with_tip = not earlier or len(earlier.look.runs[0].curve) == len(run.curve)
        parts = _parts(run, look.along)
        parts |= _in_two_pieces(parts["training"], run, look.along, with_tip)
        curves = _curves(look, parts, earlier if is_alike else None)
    _mark_best(curves.loss, np.argmin, earlier.loss if earlier else {})
    if look.runs[0].data.class_names:
        _mark_best(curves.accuracy, np.argmax, earlier.accuracy if earlier else {})
    return curves


def _curves(look: CurveStyle, parts: dict[str, Floats], reusable: Curves | None) -> Curves:
    curves = Curves(look, {}, {})
    for part, points in parts.items():
        x, loss, accuracy = _thinned(points)
        before = reusable and reusable.loss.get(part)
        if reusable and before and np.array_equal(before.x, x) and np.array_equal(before.y, loss):
            curves.loss[part], curves.accuracy[part] = before, reusable.accuracy[part]
        elif len(x):
            curves.loss[part] = _series(look, part, x, loss)
            curves.accuracy[part] = _series(look, part, x, 100 * accuracy)
    return curves


def _parts(run: Run, along: str) -> dict[str, Floats]:
    """For each part of the run's curves, three rows: x, loss and accuracy."""
    validation = [
        (each.epoch + 1 if along == "epoch" else each.seconds, held.loss, held.accuracy)
        for each in run.epochs
        if (held := each.validation)
    ]
    test = [(getattr(run.latest, along), run.test.loss, run.test.accuracy)] if run.test else []
    return {
        "training": np.stack([run.curve[along], run.curve["loss"], run.curve["accuracy"]]),
        "validation": np.array(validation).reshape(-1, 3).T,
        "test": np.array(test).reshape(-1, 3).T,
    }


def _in_two_pieces(points: Floats, run: Run, along: str, with_tip: bool) -> dict[str, Floats]:
    """Only the short, newest piece of the training line is redrawn on most frames."""
    settled = max(0, points.shape[1] - 1) // 32 * 32
    newest = points[:, settled:]
    if with_tip and (tip := score_since_last_point(run.latest)).images >= 32 and tip.loss < np.inf:
        newest = np.column_stack([newest, (getattr(run.latest, along), tip.loss, tip.accuracy)])
    return {"training": points[:, : settled + bool(settled)], "newest training": newest}


def _mark_best(
    parts: dict[str, Series], best_of: Callable[[Floats], Any], earlier: dict[str, Series]
) -> None:
    """A ring round the best point of the validation line."""
    if not (line := parts.get("validation")) or len(line.x) < 2:
        return
    if earlier.get("validation") is line:
        parts["best validation"] = earlier["best validation"]
        return
    best = [best_of(line.y)]
    parts["best validation"] = Series(
        f"best {line.name}", line.x[best], line.y[best], line.colour, None, "ring", 15, line.layer
    )


def _thinned(points: Floats) -> Floats:
    """A very long run has more points than the plot has pixels. Its start stays whole."""
    if (count := points.shape[1]) <= MOST_DRAWN:
        return points
    later = np.linspace(200, count - 1, MOST_DRAWN - 200).round().astype(int)
    return np.hstack([points[:, :200], points[:, later]])


def _series(look: CurveStyle, part: str, x: Floats, y: Floats) -> Series:
    name, colour = f"{part.split()[-1]} · {look.name}", look.theme.of_series(look.colour)
    width = SELECTED_WIDTH if look.selected else WIDTH
    series = Series(name, x, y, colour, size=width, layer=3 * look.selected)
    if part == "test":
        return replace(series, line=None, symbol="d", size=13, layer=series.layer + 2)
    if part == "validation":
        marked = len(x) == 1 or (look.selected and len(x) <= MOST_MARKED)
        return replace(
            series, line=Qt.PenStyle.DashLine, symbol="o" if marked else None, size=WIDTH
        )
    return series


def x_range(runs: list[Run], along: str) -> Range:
    """Grows in steps, so that the first epoch fills the plot while it lasts."""
    reached = max(getattr(run.latest, along) for run in runs)
    end = round_up(max(reached, 0.1), (1, 3, 10))
    if along == "epoch":
        return 0, min(end, max(run.settings.epochs for run in runs))
    return 0, round_up(max(reached, 0.1), (1, 1.5, 2, 3, 5, 7, 10))


def change_marks(run: Run, along: str, x_end: float) -> list[Note]:
    """A mark for each change of rate or length. A drag of the slider makes one, not dozens."""
    marks: list[Note] = []
    rate, epochs = run.start.settings.learning_rate, run.start.settings.epochs
    for change in run.changes:
        x = getattr(change, along)
        is_only_longer = change.learning_rate == rate and change.epochs != epochs
        text = f"rate {change.learning_rate:g}"
        if is_only_longer:
            text = f"to end at {change.epochs}"
        if change.painted:
            text = "other points"
        rate, epochs = change.learning_rate, change.epochs
        if marks and x - marks[-1].x < 0.04 * x_end:
            x = marks.pop().x
        marks.append(Note(text, x))
    return marks
