"""Opening the real window for a measurement, with folders of its own."""

import os
import tempfile
from argparse import Namespace
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from PySide6.QtCore import QEvent, QEventLoop, QPoint, Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from gui.launch import open_window, running_smoothly
from gui.window import Window


def wait(seconds: float) -> None:
    loop = QEventLoop()
    QTimer.singleShot(round(1000 * seconds), loop.quit)
    loop.exec()


def until(condition: Callable[[], object], step: float = 0.02) -> None:
    while not condition():
        wait(step)


def settle(window: Window) -> None:
    for _ in range(3):
        until(lambda: not (window.state.player.playing or window.state.jobs.running))
        wait(0.1)


def draw(
    window: Window, stroke: list[tuple[float, float]], moved: Callable[[], object] = tuple
) -> None:
    pad = window.pad.canvas
    points = [QPoint(round(x * pad.width()), round(y * pad.height())) for x, y in stroke]
    QTest.mousePress(pad, Qt.MouseButton.LeftButton, pos=points[0])
    for point in points[1:]:
        QTest.mouseMove(pad, point)
        moved()
    QTest.mouseRelease(pad, Qt.MouseButton.LeftButton, pos=points[-1])


@contextmanager
def application() -> Iterator[str]:
    """Yields a scratch folder, which also stands in for the user's settings and drawings."""
    with tempfile.TemporaryDirectory() as folder:
        os.environ |= {"XDG_CONFIG_HOME": folder, "XDG_DATA_HOME": folder}
        app = QApplication([])
        app.setStyle("Fusion")
        with running_smoothly():
            yield folder


@contextmanager
def opened(size: tuple[int, int] = (1280, 720), **flags: object) -> Iterator[Window]:
    defaults = {"preset": None, "paused": False, "run": None, "data": None, "my_drawings": False}
    # A data folder of its own, or it would bring back the runs of the last window.
    os.environ["XDG_DATA_HOME"] = tempfile.mkdtemp(dir=os.environ["XDG_CONFIG_HOME"])
    window = open_window(Namespace(**defaults | flags))
    window.resize(*size)
    until(lambda: window.state.runs.selected)
    try:
        yield window
    finally:
        window.state.finish()
        window.state.player.worker.wait()
        window.hide()
        window.deleteLater()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
