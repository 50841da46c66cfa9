"""The valley of the loss, and the way that each run from the same start took through it."""

from dataclasses import dataclass, replace

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QStackedLayout

from cneural.runs.describing import loss_name
from cneural.runs.snapshot import Snapshot
from cneural.study.valley import Track, Valley, share_a_valley, survey

from ...panels.panel import Panel
from ...state import Entry, State
from ...theme import theme
from ...widgets.axis import round_down, round_up
from ...widgets.basics import STRETCH, Caption, card, column, holder, label, row
from ...widgets.figure import CENTRE
from ...widgets.legend import Key, Legend
from ...widgets.plot import Plot, Series
from .contours import ContourPlot, Contours, contours_of

DASHED = Qt.PenStyle.DashLine
NO_PATH = (
    "The valley is drawn around the path of learning, which takes at least three snapshots on the "
    "timeline. Train, or take a few steps."
)


@dataclass(frozen=True, eq=False)
class Surveyed:
    subject: object
    ids: list[int]  # of the runs, one for each track
    valley: Valley
    contours: Contours


class ValleyPanel(Panel):
    needs = "data"

    def __init__(self, state: State) -> None:
        super().__init__(state)
        tip = (
            "Every point is a whole set of weights, shaded by its loss. A line is a run's path "
            "from the diamond, with a dot at each snapshot. The large dot follows the timeline."
        )
        self.map = ContourPlot("Loss valley", tip)
        self.map.label_axes("weights: the main direction of travel", "sideways direction")
        tip = (
            "The real weights lie off the plane. Where the solid and dashed lines agree, the "
            "valley shows the loss that the run really had."
        )
        self.losses = Plot("Loss along the path", tip, "epoch {:.2f}: loss {:.3g}".format)
        self.losses.label_axes("epoch", "loss")
        self.losses.set_logarithmic(y=True)
        self.surveyed: Surveyed | None = None
        self._scene: object = None  # what the lines were last drawn for
        self._what, self._legend, self._kinds = Caption(), Legend(), Legend()
        self.reading, self.holding = label(wrap=True), label("", "muted", wrap=True)
        self._waiting = label("", "muted", wrap=True)
        self._waiting.setAlignment(CENTRE)
        heading = row(label("The valley", "title"), (self._what, 1))
        upper = card(heading, (self.map, 1), row((self._legend, 1), self.map.scale), spacing=5)
        words = holder(column(self._kinds, self.reading, self.holding, STRETCH, spacing=4))
        words.setFixedWidth(250)
        self._stack = QStackedLayout()
        self._stack.addWidget(card(self._waiting))
        self._stack.addWidget(holder(column((upper, 7), (card(row((self.losses, 1), words)), 3))))
        self.set_content(column(holder(self._stack)))

    def refresh(self, entry: Entry) -> None:
        runs, shown = self.state.runs, self.surveyed
        rivals = [each for each in runs.all if each.visible or each is entry]
        paths = {each.id: (each.run, self._path(each)) for each in rivals}
        subject = [(key, run.latest.network, len(path)) for key, (run, path) in paths.items()]
        own = entry.run
        marks = [[r.start, *r.timeline, r.latest] for r in runs.landmarks if share_a_valley(own, r)]

        def begin() -> Surveyed | None:
            ids = [key for key, (run, _) in paths.items() if share_a_valley(own, run)]
            if not (valley := survey(own, entry.splits, [paths[key][1] for key in ids], marks)):
                return None
            return Surveyed((subject, theme()), ids, valley, contours_of(valley.losses))

        def sharpen() -> Surveyed:
            assert shown
            valley = shown.valley.sharpened()
            return replace(shown, valley=valley, contours=contours_of(valley.losses))

        if not shown or shown.subject != (subject, theme()):
            self.compute(subject, begin, self._take)
        elif shown.valley.terrain and not self.state.player.playing:
            self.compute(shown, sharpen, self._take)
        if (scene := (shown, runs.rewound, [each.name for each in rivals])) != self._scene:
            self._scene = scene
            self._draw(entry)

    def forget(self) -> None:
        self.surveyed = self._scene = None
        self._waiting.setText("")
        self._stack.setCurrentIndex(0)

    def _path(self, entry: Entry) -> list[Snapshot]:
        start, latest = entry.run.start, entry.run.latest
        between = (s for s in self.state.runs.history.of(entry.id) if s.seen < latest.seen)
        return [start, *between, latest]

    def _take(self, surveyed: Surveyed | None) -> None:
        self.surveyed = surveyed
        self._stack.setCurrentIndex(surveyed is not None)
        if not surveyed:
            self._waiting.setText(NO_PATH)
            return
        tracks = surveyed.valley.tracks
        self.map.show_contours(surveyed.contours, surveyed.valley.corners)
        losses = np.concatenate([[*t.true_losses, *t.plane_losses] for t in tracks])
        losses = np.nan_to_num(losses, nan=1, posinf=1)
        epochs = min(t.epochs[0] for t in tracks), max(t.epochs[-1] for t in tracks)
        self.losses.set_home(epochs, (round_down(losses.min()), round_up(1.01 * losses.max())))
        if not self.state.player.playing:
            self.refresh_soon()  # to sharpen it
        if self.state.runs.selected:
            self._draw(self.state.runs.selected)

    def _draw(self, selected: Entry) -> None:
        if not (surveyed := self.surveyed):
            self._waiting.setText(self._waiting.text() or "Measuring the valley…")
            return
        runs, valley = self.state.runs, surveyed.valley
        epoch = runs.rewound.epoch if runs.rewound else np.inf
        origin, ink = np.zeros(1), QColor(theme().text)
        lines: dict[object, Series] = {
            "start": Series("start", origin, origin, ink, None, "d", 12, 3)
        }
        curves: dict[object, Series] = {}
        keys = [Key("start", ink, None, "d")]
        for rank, (key, track) in enumerate(zip(surveyed.ids, valley.tracks, strict=True)):
            if not (entry := runs.with_id(key)):
                continue
            name = entry.name + (" (diverged)" if entry.run.diverged else "")
            colour, now = theme().of_series(entry.colour), track.index_at(epoch)
            here, (x, y), epochs = slice(now, now + 1), track.points.T, track.epochs
            lines[key] = Series(name, x, y, colour, symbol="o", size=1.6, layer=-rank)
            lines[key, "now"] = Series(name, x[here], y[here], colour, None, "o", 14, 2)
            true = track.true_losses
            curves[key] = Series(f"{name}: true", epochs, true, colour)
            curves[key, "plane"] = Series(
                f"{name}: plane", epochs, track.plane_losses, colour, DASHED, size=1.1
            )
            curves[key, "now"] = Series(name, epochs[here], true[here], colour, None, "o", 9, 2)
            keys.append(Key(name, colour))
            if entry is selected:
                self._describe(entry, track, now, surveyed)
        kinds = [Key("true loss", ink), Key("on the plane", ink, DASHED)]
        self.map.keys, self.losses.keys = keys, keys[1:] + kinds
        self._legend.show_keys(keys)
        self._kinds.show_keys(kinds)
        self.map.show_series(lines)
        self.losses.show_series(curves)

    def _describe(self, entry: Entry, track: Track, now: int, surveyed: Surveyed) -> None:
        self._what.setText(
            f"{loss_name(entry.run)}, on {surveyed.valley.images} training {entry.run.data.noun}s"
        )
        self.reading.setText(
            f"At epoch {track.epochs[now]:.2f} this run's loss is {track.true_losses[now]:.3g}; "
            f"on the plane it is {track.plane_losses[now]:.3g}."
        )
        network = entry.run.network
        directions = sum(array.size for array in network.parameters)
        held = "over 99%" if track.share_held > 0.99 else f"{track.share_held:.0%}"
        text = f"These 2 of its {directions:,} directions hold {held} of its path."
        if absent := sum(e.visible and e.id not in surveyed.ids for e in self.state.runs.all):
            text += f" Runs left out for another start, loss or data: {absent}."
        self.holding.setText(text)
