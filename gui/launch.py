"""Builds the application, runs it, and ends the process cleanly however it is asked to."""

import gc
import os
import signal
import socket
import sys
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

from pyqtgraph.util.garbage_collector import GarbageCollector
from PySide6.QtCore import QSocketNotifier, QtMsgType, qInstallMessageHandler
from PySide6.QtWidgets import QApplication

from cneural.cli.options import complain, given_choices, given_settings
from cneural.datasets import Choices, Dataset
from cneural.runs.presets import data_for, preset_for
from cneural.runs.settings import PREPARATION
from cneural.training.threads import one_blas_thread

from .display import explain_failure
from .preferences import Preferences
from .state import Recipe, State
from .theme import apply_theme
from .window import Window

INTERRUPTED = 130


def launch(options: Namespace) -> int:
    app = _application()
    with running_smoothly(), _exit_on_signals(app):
        window = open_window(options)
        sys.excepthook = lambda _, error, __: window.state.notices.report(error)
        if app.exec() == INTERRUPTED:
            for entry in window.state.autosave.keep_all():  # there is nobody to ask
                complain(f"“{entry.name}” could not be kept")
        if not window.state.finish():
            os._exit(0)  # a huge batch is under way; nobody is waiting for its result
    return 0


@contextmanager
def running_smoothly() -> Iterator[None]:
    """The process-wide arrangements that let the window and the worker share one interpreter."""
    gc.freeze()  # what has been imported need never be searched for garbage
    # Left alone, Python might collect Qt objects on the worker thread, which crashes.
    collector = GarbageCollector(interval=1.0)
    with one_blas_thread():  # for good: the first thread to set this limit owns it
        yield
    collector.timer.stop()


def open_window(options: Namespace) -> Window:
    preferences, state = Preferences(), State()
    changes = given_settings(options)

    def begin(data: Dataset) -> None:
        # The first stays if the flags' settings are refused.
        asked = {name: value for name, value in changes.items() if name in PREPARATION}
        state.controller.begin(
            Recipe(preset_for(data.info), asked),
            data,
            play=False,
            then=partial(begin_as_asked, data),
            replaceable=True,
        )

    def begin_as_asked(data: Dataset) -> None:
        recipe = Recipe(options.preset or preset_for(data.info), changes, options.my_drawings)
        state.controller.begin(recipe, data, play=not options.paused, replaceable=True)

    def fall_back(error: Exception) -> None:
        def begin_paused(mnist: Dataset) -> None:
            tell = partial(state.notices.report, error)
            state.controller.begin(Recipe(), mnist, play=False, then=tell, replaceable=True)

        state.datasets.load_data("mnist", begin_paused)

    state.restorer.begin_when_idle()
    if options.run:
        state.library.open_run(options.run, fall_back, options.data)
    else:
        source, choices = options.data or data_for(options.preset), given_choices(options)
        state.datasets.load_data(source, begin, fall_back, Choices(**choices))
    window = Window(state, preferences)
    apply_theme(preferences.theme)  # afterwards, or Qt would restyle each widget as it is nested
    window.show()
    return window


def _application() -> QApplication:
    """Qt aborts the process when it has no display. Catch its last words and explain them."""
    said: list[str] = []

    def listen(kind: QtMsgType, _: object, message: str) -> None:
        said.append(message)
        if kind == QtMsgType.QtFatalMsg:
            complain(explain_failure("\n".join(said)))
            os._exit(1)

    qInstallMessageHandler(listen)
    app = QApplication(sys.argv[:1])
    qInstallMessageHandler(None)
    app.setApplicationName("CNeural")
    app.setStyle("Fusion")
    return app


@contextmanager
def _exit_on_signals(app: QApplication) -> Iterator[None]:
    """Python handles signals only while it runs, so they must also wake Qt's loop."""
    receiver, sender = socket.socketpair()
    with receiver, sender:
        sender.setblocking(False)
        notifier = QSocketNotifier(receiver.fileno(), QSocketNotifier.Type.Read)
        notifier.activated.connect(lambda: (receiver.recv(64), app.exit(INTERRUPTED)))
        signal.set_wakeup_fd(sender.fileno())
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: None)
        yield
        notifier.setEnabled(False)
        signal.set_wakeup_fd(-1)
