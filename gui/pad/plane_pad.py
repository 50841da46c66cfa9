"""What the pad becomes when the data is points: the plane, and the tools to paint on it."""

from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtCore import QSize, QTimer
from PySide6.QtGui import QResizeEvent

from cneural.arrays import Floats, Indices
from cneural.datasets import Dataset, Split
from cneural.datasets.points import PointSource, with_points, without_points
from cneural.kinds import loss_kind
from cneural.runs.prediction import outputs
from cneural.study.responses import places, responses, side_for

from ..panels.panel import Panel
from ..state import Entry, State
from ..widgets.basics import STRETCH, Caption, button, card, column, holder, label, row, swatch
from ..widgets.choosers import Choice, Segments, Slider
from ..widgets.imaging import colour_limit
from ..widgets.plane import answers_image, class_colours, values_image
from .plane_view import PlaneView, in_units, places_of

SIDE, ALONG_A_CURVE = 72, 200  # places at which the network is asked
NOISES = [step / 20 for step in range(13)]
COUNTS = [10, 20, 50, 100, 200, 300, 500, 1000, 2000]
QUICK = 5_000_000  # multiplications, which take less time than handing them to a thread
SETTLE_MS = 400  # after a slider last moved, until its value counts as meant
TOOLS = {
    "Paint": "Drag on the plane to add points. The network learns them at once.",
    "Erase": "Drag over points to remove them.",
    "Study": "Click a training point, for the Backprop and Network tabs to work on.",
}


class PlanePad(Panel):
    outlasts_painting = True

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.view = PlaneView()
        self.view.pressed.connect(state.brush.begin_stroke)
        self.view.touched.connect(self._touch)
        self.view.pointed.connect(self._point_at)
        self._pointed: Floats | None = None
        self.tools = Segments(TOOLS, self.refresh_soon)
        self.colour = Choice("Painted class", "The class of the points that you paint.")
        self.colour.activated.connect(self.tools.buttons["Paint"].click)
        self.readout, self._key = Caption("text"), Caption()
        self._undo = button(
            "Undo", "Take back the last stroke (Ctrl+Z).", state.brush.undo, "quiet"
        )
        self.noise = Slider("Noise", "How far each point is shaken from its place.", len(NOISES))
        self.count = Slider(
            "Count", "How many points there are. Few are easy to memorise.", len(COUNTS)
        )
        self._amounts = Caption(), Caption()
        self._settle = QTimer(self, singleShot=True, interval=SETTLE_MS)
        self._settle.timeout.connect(self._load_shape)
        for slider, amount in zip((self.noise, self.count), self._amounts, strict=True):
            amount.setFixedWidth(78)
            slider.valueChanged.connect(self._show_amounts)
            slider.valueChanged.connect(self._settle.start)
        sliders = (row(a, s) for a, s in zip(self._amounts, (self.noise, self.count), strict=True))
        self._shape = holder(column(*sliders, spacing=4))
        self._shape.setAccessibleName("Noise and count")
        heading = row(label("Plane", "title"), STRETCH, self._undo)
        tools = holder(row(self.tools, (self.colour, 1), spacing=4))
        tools.setAccessibleName("Painting tools")
        parts = heading, self.view, self._key, tools, self.readout, self._shape, STRETCH
        self.setLayout(column(card(*parts, spacing=6)))
        self.setFixedWidth(300)
        for signal in (state.brush.painted, state.focus.changed, state.focus.neuron_pointed):
            signal.connect(self.refresh_soon)

    def refresh(self, entry: Entry) -> None:
        info, focus, network = entry.run.data, self.state.focus, self.state.runs.snapshot.network
        if not info.space:
            return
        data = self.state.brush.data
        self.view.show_points(info.space, data, _trained_on(entry, data))
        self.view.erases = self.tools.current == "Erase"
        sample = focus.sample if self.tools.current == "Study" else None
        one = sample and Split(sample.image[None], np.array([sample.label]))
        self.view.studied = places_of(one)[0] if one else None
        self._show_tools(entry)
        self._point_at(self._pointed)
        neuron, is_line = focus.pointed_neuron, info.width == 1 and not info.class_names
        at = places(1, ALONG_A_CURVE) if is_line else places(2, side_for(network, SIDE))
        asked = np.ascontiguousarray(at[:, : info.width])

        def work() -> Floats:
            if neuron:
                return responses(network, asked, [neuron.layer], neuron.position + 1)[0][-1:].T
            return outputs(network, asked)

        def show(answers: Floats) -> None:
            self.view.curve = np.nan_to_num(np.column_stack([at, answers])) if is_line else None
            self.view.field = None
            if neuron and not is_line:
                self.view.field = values_image(answers[:, 0], max(1, colour_limit(answers)))
            elif not is_line:
                self.view.field = answers_image(answers)
            shown = f"Showing neuron {neuron.position} of layer {neuron.layer}" if neuron else ""
            self._key.setText(shown or "● trained on    ○ held back")
            self.view.update()

        self.compute(
            (network, neuron), work, show, len(at) * sum(w.size for w in network.weights) < QUICK
        )

    def forget(self) -> None:
        self.view.field = self.view.curve = None
        self.state.focus.point_at_neuron(None)

    def resizeEvent(self, event: QResizeEvent) -> None:
        side = min(max(self.height() - 380, 200), 460)
        self.setFixedWidth(max(276, side + 24))
        self.view.setFixedHeight(side)

    def minimumSizeHint(self) -> QSize:
        return QSize(276, 420)

    def _show_tools(self, entry: Entry) -> None:
        info = entry.run.data
        self._undo.setEnabled(self.state.brush.can_undo)
        self.colour.setVisible(bool(info.class_names))
        # A stroke gives a point's place, but not a number for it as well.
        self.tools.buttons["Paint"].setEnabled(bool(info.class_names) or info.width == 1)
        if [self.colour.itemText(i) for i in range(self.colour.count())] != list(info.class_names):
            self.colour.offer(info.class_names)
        for index, ink in enumerate(class_colours(len(info.class_names))):
            if self.colour.itemData(index) != ink.name():
                self.colour.setItemData(index, ink.name())
                self.colour.setItemIcon(index, swatch(ink))
        source = PointSource.parse(info.source)
        self._shape.setVisible(source is not None)
        if source and not self._settle.isActive():
            self.noise.place(int(np.abs(np.subtract(NOISES, source.noise)).argmin()))
            self.count.place(int(np.abs(np.subtract(COUNTS, source.count)).argmin()))
            self._amounts[0].setText(f"Noise {source.noise:g}")
            self._amounts[1].setText(f"{source.count:,} points")

    def _show_amounts(self) -> None:
        self._amounts[0].setText(f"Noise {NOISES[self.noise.value()]:g}")
        self._amounts[1].setText(f"{COUNTS[self.count.value()]:,} points")

    def _load_shape(self) -> None:
        """Other points are other data, so the same settings start again on them."""
        entry = self.state.runs.selected
        if self.noise.isSliderDown() or self.count.isSliderDown():
            self._settle.start()
        elif entry and (source := PointSource.parse(entry.run.data.source)):
            wanted = replace(
                source, noise=NOISES[self.noise.value()], count=COUNTS[self.count.value()]
            )
            self.state.datasets.use_data(wanted.data(), entry.next_recipe)

    def _touch(self, place: Floats, erases: bool) -> None:
        entry, tool = self.state.runs.selected, "Erase" if erases else self.tools.current
        if not (entry and entry.data and self.tools.isEnabled()):  # a lesson may put them away
            return
        if tool == "Study":
            gaps = np.linalg.norm(places_of(entry.splits.take("training")) - place, axis=1)
            self.state.focus.pick("training", int(gaps.argmin()))
        elif tool == "Erase":
            reach = self.view.eraser_reach
            self.state.brush.apply(
                partial(
                    without_points,
                    is_erased=lambda p: np.linalg.norm(places_of(p) - place, axis=1) < reach,
                )
            )
        elif self.tools.buttons["Paint"].isEnabled():
            self.state.brush.apply(partial(self._with_point, place))

    def _with_point(self, place: Floats, data: Dataset) -> Dataset:
        answer = self.colour.currentIndex() if data.class_names else place[1]
        return with_points(data, place[None, : data.info.width], np.array([answer]))

    def _point_at(self, place: Floats | None) -> None:
        self._pointed, entry = place, self.state.runs.selected
        if place is None or not (entry and (space := entry.run.data.space)):
            self.readout.setText("Point at the plane to ask the network.")
            return
        network, asked = self.state.runs.snapshot.network, place[: len(space.inputs)].round(2)
        (answer,) = np.nan_to_num(outputs(network, asked[None].astype(np.float32)))
        where = ", ".join(map(in_units, space.inputs, asked.tolist()))
        if space.target:
            said = in_units(space.target, float(answer[0]))
        else:
            name = entry.run.data.class_names[answer.argmax()]
            said = f"{name}, {loss_kind(network).show(float(answer.max()), 0)}"
        self.readout.setText(f"At {where} it says {said}")


def _trained_on(entry: Entry, data: Dataset | None) -> Indices:
    """Positions in `data.train`. Fresh paint is not split yet, so all of it counts for now."""
    if data and data is entry.data:
        return entry.splits.positions["training"]
    return np.arange(len(data.train) if data else 0)
