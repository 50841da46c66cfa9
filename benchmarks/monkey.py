"""A seeded monkey at the controls of the real window."""

import random
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import get_args

from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QDialog

from cneural.course.catalogue import course, tour
from cneural.course.lesson import View
from cneural.runs.settings import SPECS
from cneural.workshop.networks import NETWORKS
from gui.pad.plane_view import PlaneView
from gui.panels.controls import ControlsPanel
from gui.panels.saving import save_as
from gui.window import Window
from gui.worker import Goal

from .driving import wait
from .hands import LEFT, Hands
from .props import SETTINGS, Props

MOST_RUNS = 12
PLACES = (*get_args(View), "Backprop", "Network/Layers", "Workshop")


class Monkey(Hands):
    """To the use of its hands it adds errands, which chance alone would seldom get through."""

    def __init__(self, window: Window, folder: Path, seed: int) -> None:
        super().__init__(window, random.Random(seed))
        self.state, self.props = window.state, Props(folder, self.dice)
        self.answering_dialogs = self.props.answering_dialogs
        self.done: Counter[str] = Counter()
        self.problems: list[str] = []
        self.state.notices.problem.connect(self.problems.append)

    def act(self) -> None:
        weights = self._weights()
        (action,) = self.dice.choices(list(weights), list(weights.values()))
        action()
        self.done[action.__name__] += 1
        wait(self.dice.choice((0, 0, 0.002, 0.02)))

    def _weights(self) -> dict[Callable[[], None], float]:
        pointing = {self.click: 14, self.hover: 10, self.key: 5, self.drag: 2, self.scroll: 2}
        by_hand = {self.press: 14, self.slide: 8, self.choose: 5, self.type: 2} | pointing
        if QApplication.activePopupWidget():
            return {self.answer_popup: 1}
        if isinstance(self.front, QDialog):
            return by_hand | {self.press: 40, self.dismiss: 6}
        if len(self.state.runs.all) > MOST_RUNS:
            return {self.delete: 1}
        return by_hand | {
            **{self.press_in_tab: 14, self.switch_view: 10, self.menu: 7, self.right_click: 1},
            **{self.draw: 4, self.change_setting: 6, self.toggle: 2, self.step_batch: 2},
            **{self.save: 1, self.delete: 2, self.drop: 1.5, self.resize: 1, self.sweep: 0.5},
            **{self.switch_data: 1, self.follow_lesson: 5, self.write_code: 1},
        }

    def press_in_tab(self) -> None:
        self.press_in(self.window.tabs)

    def switch_view(self) -> None:
        self.window.tabs.go_to(self.dice.choice(PLACES))

    def draw(self) -> None:
        plane = self.window.findChild(PlaneView)
        self.drag_on(plane if plane and plane.isVisible() else self.window.pad.canvas)

    def change_setting(self) -> None:
        name = self.dice.choice(list(SPECS))
        if name in SETTINGS:
            field = self.window.findChild(ControlsPanel).fields[name]
            field.editor.setText(self.dice.choice(SETTINGS[name]))
            QTest.keyClick(field.editor, Qt.Key.Key_Return)
        elif SPECS[name].choices:
            self.state.controller.change(name, self.dice.choice(SPECS[name].choices))

    def toggle(self) -> None:
        self.state.controller.toggle()

    def step_batch(self) -> None:
        self.state.controller.train(Goal.BATCH)

    def save(self) -> None:
        save_as(self.window, self.state, self.state.runs.selected)

    def delete(self) -> None:
        for entry in self._one(self.state.runs.all):
            self.state.controller.delete(entry)

    def drop(self) -> None:
        offer, place = QMimeData(), QPointF(self.point(self.window))
        offer.setUrls([QUrl.fromLocalFile(self.props.file())])
        held = LEFT, Qt.KeyboardModifier.NoModifier
        self.window.dropEvent(QDropEvent(place, Qt.DropAction.CopyAction, offer, *held))

    def resize(self) -> None:
        self.window.resize(self.dice.randint(1000, 1900), self.dice.randint(600, 1000))

    def sweep(self) -> None:
        name = self.dice.choice(["hidden", "conv", "learning_rate", "label_smoothing"])
        with self.state.notices.refusals():
            values = SPECS[name].parse_several(" ".join(self.dice.sample(SETTINGS[name], 2)))
            self.state.controller.sweep(name, values, seeds=self.dice.randint(1, 3))

    def switch_data(self) -> None:
        sources = ["mnist", "tiny", "xor", "spiral", "wave", self.props.file("*.npz")]
        self.state.datasets.load_data(self.dice.choice(sources))

    def follow_lesson(self) -> None:
        course_menu, chance = self.window.course_menu, self.dice.random()
        if course_menu.guide.lesson and chance < 0.4:
            QTest.mouseClick(course_menu.card.next, LEFT)
        elif course_menu.guide.lesson:
            self.press_in(course_menu.card)
        elif chance < 0.1:
            course_menu.open_file(self.props.file("*.toml"))
        elif chance < 0.3:
            course_menu.guide.open(self.dice.choice([tour(), *course()]))

    def write_code(self) -> None:
        workshop = self.state.workshop
        self.window.tabs.go_to("Workshop")
        if not workshop.path:
            workshop.open(self.props.folder / "workshop")
        elif workshop.outcomes and not workshop.is_checking and self.dice.random() < 0.5:
            workshop.train(self.dice.choice(list(NETWORKS)))
        else:
            workshop.path.write_text(self.props.code(), "utf-8")
