"""Changes an image, step by step, until the network calls it something else."""

from dataclasses import dataclass
from functools import partial

import numpy as np
from PySide6.QtCore import QTimer, Signal

from cneural.arrays import Pixels
from cneural.kinds import loss_kind
from cneural.runs.prediction import outputs
from cneural.runs.snapshot import Snapshot
from cneural.study.fooling import Attempt, fool

from ...panels.panel import Panel
from ...state import Entry, State
from ...widgets.bars import Bars
from ...widgets.basics import STRETCH, button, card, column, label, row
from ...widgets.choosers import Choice
from .picture import Picture

FRAME = 50  # milliseconds for each step
ALREADY = "It already reads this as {}. Choose another class."
INVITATION = (
    "The weights stay as they are. Every pixel is nudged along its gradient, again and again, "
    "until the answer changes."
)


@dataclass(frozen=True, eq=False)
class Request:
    snapshot: Snapshot
    image: Pixels
    target: int


class FoolPanel(Panel):
    is_for = "images"
    interval = 0.25
    target_changed = Signal()

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.choice = Choice("Fool it into", "The class that the network is to answer instead.")
        self.choice.setMinimumWidth(96)
        self.choice.currentIndexChanged.connect(self._choose)
        tip = "Change the image a little at a time, until the network gives that answer."
        self._start = button("Fool it", tip, self._ask)
        self.original = Picture("Original image", "The image as it was.")
        self.change = Picture(
            "Change", "The levels added to each pixel, or taken away, on the scale below."
        )
        self.result = Picture("Changed image", "The original plus the change.")
        self.outputs = Bars("Outputs for the changed image", "How it votes as the image changes.")
        self.verdict = label(INVITATION, wrap=True)
        self.verdict.setMinimumHeight(2 * self.fontMetrics().height() + 2)
        self.playing = QTimer(self, interval=FRAME)
        self.playing.timeout.connect(self._advance)
        self._scene: object = None  # the image and the moment that a request is for
        self._chosen: int | None = None  # until the user chooses, the runner-up
        self._request: Request | None = None
        self._attempts: list[Attempt] = []
        self._step = 0
        heading = row(label("Make it say", "title"), self.choice, self._start, STRETCH)
        pictures = (self.original, 1), label("+"), (self.change, 1), label("="), (self.result, 1)
        equation = row(*pictures, (self.outputs, 1), spacing=6)
        self.setLayout(column(card(heading, (equation, 1), self.verdict, spacing=4)))
        state.focus.changed.connect(self.refresh_soon)

    @property
    def target(self) -> int:
        return self.choice.currentIndex()

    def refresh(self, entry: Entry) -> None:
        if not (sample := self.state.focus.sample):
            return
        runs, names = self.state.runs, entry.run.data.class_names
        # What was found stays while training goes on, but not for another image or moment.
        if (scene := (sample.image.tobytes(), runs.rewound)) != self._scene:
            self._scene = scene
            self._reset()
        if request := self._request:
            work = partial(fool, request.snapshot.network, request.image, request.target)
            self.compute(request, work, partial(self._play, request))
            self._show_step()
            return
        now = outputs(runs.snapshot.network, sample.image[None])[0]
        answer, runner_up = np.argsort(-now, kind="stable")[:2].tolist()
        before = self.target
        if not self.choice.view().isVisible():
            self.choice.offer(names, runner_up if self._chosen is None else self._chosen)
        if self.target != before:
            self.target_changed.emit()
        self._attempts, self._step = [Attempt(self.target, sample.image, sample.image, now)], 0
        self._show_step()
        self._start.setEnabled(self.target != answer)
        self.verdict.setText(ALREADY.format(names[answer]) if self.target == answer else INVITATION)

    def forget(self) -> None:
        self._scene = self._chosen = None
        self._reset()

    def _reset(self) -> None:
        self.playing.stop()
        self._request, self._attempts, self._step = None, [], 0

    def _choose(self, index: int) -> None:
        self._chosen = index
        self._reset()
        self._start.setEnabled(True)
        self.refresh_soon()
        self.target_changed.emit()

    def _ask(self) -> None:
        if sample := self.state.focus.sample:
            self._reset()
            self._scene = (sample.image.tobytes(), self.state.runs.rewound)
            self._request = Request(self.state.runs.snapshot, sample.image, self.target)
            self.verdict.setText("Following the gradient…")
            self.refresh_soon()

    def _play(self, request: Request, attempts: list[Attempt]) -> None:
        if request is self._request:
            self._attempts, self._step = attempts, 0
            self.playing.start()
            self._show_step()

    def _advance(self) -> None:
        self._step = min(self._step + 1, len(self._attempts) - 1)
        if self._step == len(self._attempts) - 1:
            self.playing.stop()
        self._show_step()

    def _show_step(self) -> None:
        if not (self._attempts and (entry := self.state.runs.selected)):
            return
        names, kind = entry.run.data.class_names, loss_kind(entry.run.network)
        first, now = self._attempts[0], self._attempts[self._step]

        def reading(attempt: Attempt) -> str:
            return f"{names[attempt.outputs.argmax()]}: {kind.show(attempt.outputs.max())}"

        self.original.show_image("original", first.image, reading(first))
        self.outputs.wording = kind.show
        self.outputs.show_values(names, now.outputs)
        if not (request := self._request):
            self.change.clear("change", first.image.shape)
            self.result.clear("result", first.image.shape, "press Fool it")
            return
        limit = max(1, self._attempts[-1].largest_change)
        self.change.show_values("change", now.change, limit, (f"−{limit}", f"+{limit}"))
        self.result.show_image("result", now.image, reading(now))
        verdict = f"Step {self._step}." if self.playing.isActive() else _outcome(first, now, names)
        if request.snapshot.network is not self.state.runs.snapshot.network:
            verdict += f" This was at epoch {request.snapshot.epoch:.2f}."
        self.verdict.setText(verdict)


def _outcome(first: Attempt, last: Attempt, names: tuple[str, ...]) -> str:
    target = names[last.target]
    if first.has_fooled:  # training has changed its mind since the class was chosen
        return ALREADY.format(target)
    if not last.largest_change:
        return f"It was not fooled: no pixel has a gradient that leads towards {target}."
    size = (
        f"Pixels moved by {np.abs(last.change).mean():.1f} of 255 levels on average, and by "
        f"{last.largest_change} at most."
    )
    if last.has_fooled:
        return f"It now says {target}. {size}"
    return f"It was not fooled into {target}, and says {names[last.outputs.argmax()]}. {size}"
