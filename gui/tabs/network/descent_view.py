"""The loss along the chosen weight, and steps of gradient descent on that weight alone."""

import math

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QSizePolicy

from cneural.runs.parameters import Parameter, value_of
from cneural.study.loss_curve import LossCurve, Place, TrainingLoss, place_on_curve

from ...panels.loss_plot import LossPlot, Point
from ...panels.panel import Panel
from ...state import Entry, State
from ...widgets.basics import STRETCH, Caption, button, column, describe, holder, label, row
from ...widgets.choosers import Slider
from .chain_view import plain
from .value_field import ValueField

RATES = [0.01, 0.03, 0.1, 0.2, 0.3, 0.5, 1, 2, 3, 5, 10, 20, 30, 50, 100, 200, 300]
MOST_STEPS = 12  # in the trail
HOW_TO_STEP = "Step moves it downhill by rate × slope."
WORKING = "Working out the loss along it…"
NEEDS_DATA = "The loss needs the run's data. Choose File > Open data."


class DescentView(Panel):
    interval = 0.5

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.place: Place | None = None
        self._is_step_wanted = False
        self._run_id: int | None = None
        self.noun = "weight"
        self._training: TrainingLoss | None = None
        self._curve: LossCurve | None = None
        self._steps: list[tuple[Place, float]] = []  # from where, and at what rate
        tip = "The loss as this one weight moves and all the others stay. Drag the dot along it."
        self.plot = LossPlot("Loss along this weight", tip)
        describe(self.plot, self.plot.accessibleName(), tip)  # here a drag does not pan
        self.plot.view.viewport().installEventFilter(self)
        self.plot.view.viewport().setCursor(Qt.CursorShape.SizeHorCursor)
        self.loss, self.slope = label(role="heading"), label(role="heading")
        describe(
            self.loss, "Loss now", "How wrong the network is, with no dropout. Less is better."
        )
        tip = "How fast the loss rises as this weight does: the orange tangent, and the gradient."
        describe(self.slope, "Slope now", tip)
        self.of_what, self._rate_text = Caption(), label()
        self._rate_text.setFixedWidth(76)
        tip = "The learning rate for Step alone. Too high a rate jumps over the lowest point."
        self.rate_slider = Slider("Step rate", tip, len(RATES))
        self.rate_slider.valueChanged.connect(self._show_rate)
        self.rate_slider.setValue(RATES.index(1))
        tip = "Take one step of gradient descent, on this weight alone."
        self.step = button("Step", tip, self._take_step, "onward")
        self.story = label(WORKING, wrap=True)
        self.story.setAlignment(Qt.AlignmentFlag.AlignTop)
        describe(self.story, "Last step", "The old value, less rate × slope, is the new one.")
        figures = row(self.loss, STRETCH, self.slope)
        controls = row(self._rate_text, (self.rate_slider, 1), self.step)
        stepping = holder(column(controls, self.story, spacing=10))
        stepping.setAccessibleName("Stepping")
        self.field = ValueField(state)
        self.field.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        reading = holder(column(figures, self.of_what, spacing=0))
        side = holder(column(self.field, reading, stepping, STRETCH, spacing=10))
        side.setContentsMargins(0, 6, 0, 0)
        side.setFixedWidth(296)
        self.setLayout(row((self.plot, 1), side, spacing=10))
        state.focus.changed.connect(self.refresh_soon)

    @property
    def rate(self) -> float:
        return RATES[self.rate_slider.value()]

    def refresh(self, entry: Entry) -> None:
        network, parameter = self.state.runs.snapshot.network, self.state.focus.parameter
        self.step.setEnabled(entry.data is not None)
        if entry.id != self._run_id and not entry.run.edited:  # another network's rate may wreck it
            self.rate_slider.setValue(RATES.index(1))
        self._run_id = entry.id
        if not (parameter and entry.data):
            self.forget()
            self.is_new(None)
            self.story.setText(NEEDS_DATA)
            return
        if not self._training or self._training.splits is not entry.splits:
            self._training, self._curve = TrainingLoss.of(entry.run, entry.splits), None
            self._steps = []
        training, known = self._training, self._curve
        if not self._has_just_stepped(parameter):
            self._steps = []
        earlier = [place.value for place, _ in self._steps]
        if self.place and self.place.curve.parameter != parameter:
            self.forget()
        is_quick = training.is_quick and bool(known and known.serves(network, parameter))
        self.compute(
            (network, parameter),
            lambda: place_on_curve(network, parameter, training, earlier, known),
            self._show,
            is_quick,
        )

    def forget(self) -> None:
        """The curve is kept, since the first edit's copy of the run has the same one."""
        self.place = None
        self.plot.show_series({})
        self._is_step_wanted = False
        self.loss.clear()
        self.slope.clear()
        self.of_what.setText("")
        self.story.setText(WORKING)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """The dot follows a pointer that is pressed on the plot."""
        if not (isinstance(event, QMouseEvent) and event.buttons() == Qt.MouseButton.LeftButton):
            return False
        if (parameter := self.state.focus.parameter) and (curve := self._curve):
            end = float(curve.values[-1]) - 0.01  # at the very end the curve would grow, and grow
            value = min(max(self.plot.x_at(event.position()), -end), end)
            self.state.editor.set(parameter, round(value, 2), event.type() == QEvent.Type.MouseMove)
        return True

    def _show(self, place: Place) -> None:
        assert self._training
        self.place, self._curve = place, place.curve
        trail: list[Point] = [(before.value, before.loss) for before, _ in self._steps]
        now = (place.value, place.loss)
        self.plot.show_curve(place.curve.values, place.curve.losses, now, place.slope, trail)
        self.plot.label_axes(f"this {self.noun}", "loss")
        is_usual = 0.001 <= place.loss < 99  # then its last zeros are kept, so that it holds still
        self.loss.setText(f"Loss {f'{place.loss:#.3g}' if is_usual else plain(place.loss)}")
        self.slope.setText(f"Slope {plain(place.slope)}")
        self.of_what.setText(self._training.description)
        self.story.setText(_story(*self._steps[-1], place) if self._steps else HOW_TO_STEP)
        if self._is_step_wanted:
            self._take_step()

    def _show_rate(self) -> None:
        self._rate_text.setText(f"Rate {self.rate:g}")

    def _is_up_to_date(self) -> bool:
        """Whether the slope on screen is that of the network on screen."""
        network, parameter = self.state.runs.snapshot.network, self.state.focus.parameter
        if not (parameter and (place := self.place)):
            return False
        return place.curve.serves(network, parameter) and place.value == value_of(
            network, parameter
        )

    def _has_just_stepped(self, parameter: Parameter) -> bool:
        if not self._steps:
            return False
        (place, rate), network = self._steps[-1], self.state.runs.snapshot.network
        is_there = math.isclose(value_of(network, parameter), place.after_step(rate), rel_tol=1e-6)
        return is_there and place.curve.serves(network, parameter)

    def _take_step(self) -> None:
        """At once or, if the slope is still being worked out, as soon as it is known."""
        if self.state.player.playing:
            self.state.player.pause()
        self._is_step_wanted = not self._is_up_to_date()
        if (place := self.place) and not self._is_step_wanted:
            self._steps = [*self._steps, (place, self.rate)][-MOST_STEPS:]
            self.state.editor.set(place.curve.parameter, place.after_step(self.rate))
            if self._is_up_to_date() and self._has_just_stepped(place.curve.parameter):
                self._show(place)  # the step was too small to move it


def _story(before: Place, rate: float, after: Place) -> str:
    """The step's arithmetic, and what came of it."""
    slope = plain(before.slope) if before.slope >= 0 else f"({plain(before.slope)})"
    working = f"{plain(before.value)} − {rate:g} × {slope} ≈ {plain(after.value)}"
    change, has_crossed = after.loss - before.loss, before.slope * after.slope < 0
    if before.value == after.value:
        outcome = "The curve is flat here, so it stays."
    elif change > 0:
        outcome = f"It overshot: the loss rose by {plain(change)}."
    else:
        passing = "It jumped the dip, but the" if has_crossed else "The"
        outcome = f"{passing} loss fell by {plain(-change)}."
    return f"{working}\n{outcome}"
