"""A seeded monkey at the controls of the real window."""

import random
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from unittest.mock import patch

import numpy as np
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QComboBox, QDialog, QFileDialog, QPushButton, QSlider, QWidget

from cneural.runs.settings import SPECS
from gui.panels.controls import ControlsPanel
from gui.panels.saving import save_as
from gui.tabs.bar import TABS
from gui.theme import THEMES, apply_theme
from gui.widgets import dialogs
from gui.widgets.figure import Drawn, Figure
from gui.window import Window

from .driving import wait

MOST_RUNS = 12
TYPED = {
    "hidden": ["1", "7", "64", "400", "20,12", "9,9,9,9", "0", "lots", "none"],
    "conv": ["none", "none", "4", "3,5", "2,2,2"],
    "kernel": ["1", "3", "5", "14"],
    "dropout": ["0", "0.3"],
    "label_smoothing": ["0", "0.1"],
    "early_stopping": ["0", "1"],
    "learning_rate": ["0.001", "0.1", "0.5", "30", "1000", "-1"],
    "batch_size": ["1", "10", "64", "5000"],
    "epochs": ["1", "3", "40"],
    "train_images": ["1", "100", "2000", "6000"],
    "validation": ["0", "0.02"],
    "weight_decay": ["0", "0.01"],
}


class Monkey:
    def __init__(self, window: Window, folder: Path, seed: int) -> None:
        self.window, self.state, self.folder = window, window.state, folder
        self.random = random.Random(seed)
        self.done: Counter[str] = Counter()
        self.problems: list[str] = []
        self.state.notices.problem.connect(self.problems.append)
        rng = np.random.default_rng(seed)
        self.sources: list[str | Path] = ["mnist", "mnist"]
        for shape, classes in (((5, 12), 2), ((16, 16), 30)):
            self.sources.append(folder / f"{classes}.npz")
            images = rng.integers(0, 256, (300, *shape), dtype=np.uint8)
            np.savez(self.sources[-1], images=images, labels=np.arange(300) % classes)

    @contextmanager
    def answering_dialogs(self) -> Iterator[None]:
        def where(*_: object) -> tuple[str, str]:
            return str(self.folder / f"saved-{self.random.randrange(4)}"), ""

        answers = (dialogs.Answer.Discard, dialogs.Answer.Cancel, dialogs.Answer.Yes)
        with (
            patch.object(QFileDialog, "getSaveFileName", where),
            patch.object(QFileDialog, "getOpenFileName", where),
            patch.object(dialogs, "ask", lambda *_: self.random.choice(answers)),
        ):
            yield

    def act(self) -> None:
        weights = {
            **{self.press: 30, self.click: 12, self.slide: 12, self.switch_tab: 10},
            **{self.draw: 6, self.type: 6, self.choose: 6, self.key: 4, self.toggle: 4},
            **{self.save: 2, self.open: 2, self.delete: 2, self.export: 1, self.resize: 1},
            **{self.switch_data: 1, self.switch_theme: 0.2},
        }
        (action,) = self.random.choices(list(weights), list(weights.values()))
        if self._visible(QDialog):
            action = self.press
        elif len(self.state.runs.all) > MOST_RUNS:
            action = self.delete
        action()
        self.done[action.__name__] += 1
        wait(self.random.choice((0, 0, 0.002, 0.02)))

    def press(self) -> None:
        buttons = [each for each in self._usable(QPushButton) if not each.menu()]
        QTest.mouseClick(self.random.choice(buttons), Qt.MouseButton.LeftButton)

    def click(self) -> None:
        target = self.random.choice(self._usable(Drawn))
        QTest.mouseClick(target, Qt.MouseButton.LeftButton, pos=self._point(target))

    def key(self) -> None:
        keys = (Qt.Key.Key_Left, Qt.Key.Key_Right, Qt.Key.Key_Down, Qt.Key.Key_PageDown)
        shift = self.random.choice(
            (Qt.KeyboardModifier.NoModifier, Qt.KeyboardModifier.ShiftModifier)
        )
        QTest.keyClick(self.random.choice(self._usable(Drawn)), self.random.choice(keys), shift)

    def slide(self) -> None:
        slider = self.random.choice(self._usable(QSlider))
        slider.setSliderDown(True)
        for _ in range(3):
            slider.setValue(self.random.randint(0, slider.maximum()))
            wait(0)
        slider.setSliderDown(False)

    def choose(self) -> None:
        choice = self.random.choice(self._usable(QComboBox))
        QTest.keyClick(choice, self.random.choice((Qt.Key.Key_Up, Qt.Key.Key_Down)))

    def type(self) -> None:
        name = self.random.choice(list(SPECS))
        field = self.window.findChild(ControlsPanel).fields[name]
        if name in TYPED:
            field.editor.setText(self.random.choice(TYPED[name]))
            QTest.keyClick(field.editor, Qt.Key.Key_Return)
        elif SPECS[name].choices:
            self.state.lab.change(name, self.random.choice(SPECS[name].choices))

    def draw(self) -> None:
        pad = self.window.pad.canvas
        QTest.mousePress(pad, Qt.MouseButton.LeftButton, pos=self._point(pad))
        for _ in range(self.random.randrange(5)):
            QTest.mouseMove(pad, self._point(pad))
        QTest.mouseRelease(pad, Qt.MouseButton.LeftButton, pos=self._point(pad))

    def toggle(self) -> None:
        self.state.lab.toggle()

    def switch_tab(self) -> None:
        self.window.tabs.go_to(self.random.choice(list(TABS)))

    def switch_data(self) -> None:
        self.state.library.load_data(self.random.choice(self.sources))

    def switch_theme(self) -> None:
        apply_theme(self.random.choice(list(THEMES)))

    def resize(self) -> None:
        self.window.resize(self.random.randint(1000, 1900), self.random.randint(600, 1000))

    def save(self) -> None:
        save_as(self.window, self.state, self.state.runs.selected)

    def open(self) -> None:
        self.state.library.open_run(self.folder / f"saved-{self.random.randrange(4)}.cneural")

    def delete(self) -> None:
        self.state.lab.delete(self.random.choice(self.state.runs.all))

    def export(self) -> None:
        for figure in self._usable(Figure)[:1]:
            self.window.export_figure(figure)

    def _visible(self, kind: "type[QWidget]") -> list:
        return [each for each in self.window.findChildren(kind) if each.isVisible()]

    def _usable(self, kind: "type[QWidget]") -> list:
        """While a dialog is open, only what is in it."""
        top = (self._visible(QDialog) or [self.window])[-1]
        return [each for each in self._visible(kind) if each.isEnabled() and each.window() is top]

    def _point(self, widget: QWidget) -> QPoint:
        return QPoint(self.random.randrange(widget.width()), self.random.randrange(widget.height()))
