"""Turns the window to what a step talks about: its view, its image, its moment, its columns."""

from typing import get_args

from PySide6.QtCore import QObject, QTimer
from PySide6.QtWidgets import QComboBox, QPushButton

from cneural.course.lesson import Switch
from cneural.runs.parameters import Parameter
from cneural.study.neurons import Neuron

from ..panels.status import StatusPanel
from ..state import State
from ..tabs.bar import Tabs
from ..tabs.network.weight_card import WeightCard
from ..teaching.columns import Columns
from .guide import Guide
from .pointer import FOLLOW_MS, Pointer
from .veil import Veil

OPPOSITES = {"Seconds": "Epochs", "Change": "Weights"}  # which are down when a switch is not
WITH_AN_IMAGE = ("Backprop", "Network/Layers", "Results/Why?")


class LessonNavigator(QObject):
    def __init__(self, state: State, guide: Guide, tabs: Tabs, columns: Columns) -> None:
        super().__init__(tabs)
        self._state, self._guide, self._tabs, self._columns = state, guide, tabs, columns
        self._before: tuple[tuple[bool, bool], str] | None = None  # the learner's folds and view
        self._epoch_wanted: float | None = None
        self._image: object = None  # that the scene was set with
        self.pointer = Pointer(columns)
        self.pointer.used.connect(guide.finish_task)
        self._veil = Veil(columns)
        tabs.currentChanged.connect(self._veil_new_tab)
        for box in columns.findChildren(QComboBox):
            if box.accessibleName() == "What it was":
                box.currentIndexChanged.connect(guide.note_drawn_as)
        self._watch = QTimer(self, interval=FOLLOW_MS)
        self._watch.timeout.connect(self.look_for_straying)
        guide.entered.connect(self._set_scene)
        state.runs.progressed.connect(self._rewind)
        guide.left.connect(self._strike)

    def look_for_straying(self) -> None:
        """A task may ask for another image or step of Backprop, but never for another view."""
        if not self._guide.lesson or self._guide.is_recapping:
            return
        step, focus = self._guide.step, self._state.focus
        view = step.view or "Training"
        has_strayed = not self._tabs.place.startswith(view)
        if step.runs and not step.task and view in WITH_AN_IMAGE and (sample := focus.sample):
            has_strayed |= (sample.part, sample.position) != self._image
            has_strayed |= view == "Backprop" and focus.backprop_step != step.backprop_step
        self._guide.note_straying(has_strayed)

    def _set_scene(self) -> None:
        if self._guide.is_recapping:
            self.pointer.point_at("", is_task=False)
            self._guide.note_straying(False)
            return
        step, focus = self._guide.step, self._state.focus
        self._veil.lift()
        self._show_scores(not step.runs)
        self._before = self._before or (self._columns.folded, self._tabs.place)
        columns = step.columns or ()
        self._columns.fold("settings" not in columns, "pad" not in columns)
        if step.runs:
            focus.pick("training", step.image)
            focus.pick_neuron(step.neuron and Neuron(*step.neuron))
            if step.parameter or not step.neuron:
                focus.pick_parameter(step.parameter and Parameter(*step.parameter))
            focus.draw_dropout("Dropout" in step.switches)
        self._tabs.go_to(step.view or "Training")
        focus.step_wanted.emit(step.backprop_step)
        self._switch(step.switches)
        self._veil.draw(step)
        self.pointer.point_at(step.point or "", is_task=bool(step.task and not step.goal))
        self._epoch_wanted = step.epoch
        self._rewind()
        self._image = focus.sample and (focus.sample.part, focus.sample.position)
        self._guide.note_straying(False)
        self._watch.start()

    def _veil_new_tab(self) -> None:
        if self._guide.lesson:
            self._veil.draw(self._guide.step)

    def _show_scores(self, wanted: bool) -> None:
        if status := self._tabs.window().findChild(StatusPanel):
            status.shows_scores = wanted
            status.refresh_soon()

    def _switch(self, wanted: tuple[str, ...]) -> None:
        buttons = {b.text(): b for b in self._tabs.findChildren(QPushButton) if b.isVisible()}
        if card := self._tabs.findChild(WeightCard):  # it opens only once its numbers are known
            card.nudge.setChecked("Nudge" in wanted)
        for name in set(get_args(Switch)) - {"Dropout", "Nudge"}:
            if name in buttons and buttons[name].isChecked() != (name in wanted):
                buttons[name if name in wanted else OPPOSITES.get(name, name)].click()

    def _rewind(self) -> None:
        """To the snapshot nearest to the step's epoch, as soon as the run has left it behind.

        Any sooner, and the nearest could be the latest, which moves on.
        """
        runs, epoch = self._state.runs, self._epoch_wanted
        if epoch is None or not (entry := runs.selected):
            return
        snapshots = runs.snapshots()
        if entry.ended or entry.run.diverged or any(s.epoch >= epoch for s in snapshots[:-1]):
            self._epoch_wanted = None
            runs.rewind(min(snapshots, key=lambda snapshot: abs(snapshot.epoch - epoch)))

    def _strike(self) -> None:
        self._epoch_wanted = None
        self._watch.stop()
        self._veil.lift()
        self._show_scores(True)
        self.pointer.point_at("", is_task=False)
        self._switch(())
        if self._before:
            (folded, place), self._before = self._before, None
            self._columns.fold(*folded)
            self._tabs.go_to(place)
