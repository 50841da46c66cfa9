"""Makes everything larger, by having Qt treat the screen as one with finer pixels.

Widgets keep their sizes and know nothing of it, and text and lines are drawn at full sharpness.
"""

import ctypes
import os
import sys

from PySide6 import QtGui
from PySide6.QtCore import QSize, Qt, qInstallMessageHandler
from PySide6.QtWidgets import QApplication, QWidget

from cneural.errors import CNeuralError

STEPS = (1.0, 1.25, 1.5, 1.75, 2.0, 2.5, 3.0, 4.0)
LEAST_ROOM = QSize(640, 340)  # that a zoom must leave of the screen
_current = 1.0


def zoom() -> float:
    return _current


def zooms_for(window: QWidget) -> list[float]:
    """The steps that this window's screen is large enough for."""
    screen = window.screen().size() * _current
    most = min(screen.width() / LEAST_ROOM.width(), screen.height() / LEAST_ROOM.height())
    return [step for step in STEPS if step <= max(1, most + 0.01)]


def set_zoom(window: QWidget, factor: float) -> None:
    """The window keeps its place and size on the screen."""
    global _current
    if factor == _current:
        return
    state, place = window.windowState(), window.normalGeometry()
    origin, shrink = window.screen().geometry().topLeft(), _current / factor
    _scale_screens(factor * float(os.environ.get("QT_SCALE_FACTOR") or 1))
    _current = factor
    # Qt reads the scale when it makes a system window, so each must be made anew.
    shown = [each for each in QApplication.topLevelWidgets() if each.isVisible()]
    for each in shown:
        each.hide()
    for handle in QApplication.topLevelWindows():
        handle.destroy()
    if window in shown:
        place.moveTopLeft(origin + (place.topLeft() - origin) * shrink)
        place.setSize(place.size() * shrink)
        window.setWindowState(Qt.WindowState.WindowNoState)
        window.setGeometry(place)
        window.setWindowState(state)
    for each in shown:
        each.show()


def _scale_screens(factor: float) -> None:
    """Call what Qt itself calls for QT_SCALE_FACTOR. It has no public way to change that later."""
    library, name = QtGui.__file__, "_ZN15QHighDpiScaling15setGlobalFactorEd"
    if sys.platform == "win32":
        library, name = "Qt6Gui.dll", "?setGlobalFactor@QHighDpiScaling@@SAXN@Z"
    try:
        set_global_factor = ctypes.PyDLL(library)[name]
    except (OSError, AttributeError):
        raise CNeuralError(
            "This Qt cannot zoom while it runs. Start CNeural with QT_SCALE_FACTOR set to 1.5."
        ) from None
    set_global_factor.restype = None
    before = qInstallMessageHandler(lambda *_: None)  # it warns that windows exist
    set_global_factor(ctypes.c_double(factor))
    qInstallMessageHandler(before)
