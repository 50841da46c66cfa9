import gc
import threading
from argparse import Namespace
from dataclasses import replace

import pytest
from PySide6.QtCore import QEvent, QPoint, QSettings, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QFileDialog, QPushButton, QWidget

from gui.launch import open_window
from gui.panels.panel import Panel
from gui.widgets import dialogs


class User:
    """Works the real window with mouse and keyboard events."""

    def __init__(self, qtbot, window):
        self.qtbot, self.window, self.state = qtbot, window, window.state
        self.runs = window.state.runs

    @property
    def run(self):
        return self.runs.selected.run

    @property
    def problem(self):
        return self.window.banner.message.text() if self.window.banner.isVisible() else ""

    def until(self, condition):
        self.qtbot.waitUntil(lambda: bool(condition()), timeout=60_000)

    def settle(self):
        """Wait until training and every job have ended, and the panels have caught up."""
        looks = []

        def is_calm():
            player = self.state.player
            looks.append(not (player.playing or self.state.jobs.running) and player.is_answered)
            panels = self.window.findChildren(Panel)
            return looks[-2:] == [True, True] and not any(p._timer.isActive() for p in panels)

        self.until(is_calm)

    def see(self, kind):
        return next(each for each in self.window.findChildren(kind) if each.isVisible())

    def named(self, name):
        return self.window.findChild(QWidget, name)

    def press(self, text):
        def found():
            buttons = self.window.findChildren(QPushButton)
            return [b for b in buttons if b.text() == text and b.isVisible() and b.isEnabled()]

        self.until(found)
        self.click(found()[0])

    def click(self, widget, point=None):
        point = point.toPoint() if point else widget.rect().center()
        QTest.mouseClick(widget, Qt.MouseButton.LeftButton, pos=point)

    def type(self, widget, text):
        widget.selectAll()
        QTest.keyClicks(widget, text)
        QTest.keyClick(widget, Qt.Key.Key_Return)

    def go_to(self, tab):
        self.window.tabs.go_to(tab)
        self.settle()

    def choose(self, choice, text):
        for _ in range(choice.count()):
            if choice.currentText() != text:
                QTest.keyClick(choice, Qt.Key.Key_Down)

    def export(self, words):
        menu = self.window.menus.export
        menu.aboutToShow.emit()
        next(action for action in menu.actions() if words in action.text()).trigger()
        self.settle()

    def quit(self):
        assert self.window.close()
        self.state.finish()

    def make_slow(self, seconds=31):
        entry = self.runs.selected
        entry.run = replace(entry.run, latest=replace(entry.run.latest, seconds=seconds))
        self.runs.changed.emit()

    def draw(self, *strokes, size=1.0, corner=0.0):
        pad = self.named("pad")
        for stroke in strokes:
            points = [
                QPoint(*(round((corner + size * v) * pad.width()) for v in p)) for p in stroke
            ]
            QTest.mousePress(pad, Qt.MouseButton.LeftButton, pos=points[0])
            for point in points[1:]:
                QTest.mouseMove(pad, point)
            QTest.mouseRelease(pad, Qt.MouseButton.LeftButton, pos=points[-1])


@pytest.fixture
def launch(qtbot, qapp, tmp_path):
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(tmp_path))
    qapp.setStyle("Fusion")
    windows, threads = [], set(threading.enumerate())

    def open_one(**flags):
        defaults = {"preset": "quick", "paused": False, "run": None, "data": None}
        windows.append(open_window(Namespace(**defaults | flags, my_drawings=False)))
        windows[-1].resize(1280, 720)
        user = User(qtbot, windows[-1])
        user.until(lambda: user.runs.selected and user.state.restorer.is_done)
        user.until(lambda: not user.state.jobs.running)
        qapp.processEvents()
        return user

    gc.disable()  # as in the app, Qt objects must not be collected on another thread
    yield open_one
    for window in windows:
        window.state.finish()
        assert window.state.player.worker.wait(30_000)
        window.hide()
        window.deleteLater()
    qapp.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    gc.enable()
    gc.collect()
    assert not [t for t in set(threading.enumerate()) - threads if t.name.startswith("training")]


@pytest.fixture
def answer(monkeypatch, tmp_path):
    """Stands in for the user at modal dialogs. Files are saved as `chosen`."""
    asked = []

    def always(reply):
        monkeypatch.setattr(dialogs, "ask", lambda _, text, __: asked.append(text) or reply)
        return asked

    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(tmp_path / "chosen"), ""))
    return always


@pytest.fixture
def trained(launch):
    """A window whose small network has finished learning."""
    plain = {"optimizer": "sgd", "batch_size": 48, "learning_rate": 0.3, "label_smoothing": 0}
    user = launch(hidden=(32,), epochs=2, train_images=8000, validation=0.02, **plain)
    user.settle()
    return user
