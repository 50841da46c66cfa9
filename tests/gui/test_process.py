import os
import subprocess
import sys
from pathlib import Path

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QGraphicsView

from benchmarks.monkey import Monkey
from gui.display import explain_failure
from gui.tabs.bar import TABS

MAIN = [sys.executable, Path(__file__).parents[2] / "main.py"]
# It signals itself, since on Windows a signal sent by another process simply kills.
STOPPED_ONCE_KEPT = """
import pathlib, signal, sys, platformdirs, psutil
import cneural, gui.app, gui.state.autosave as autosave
from PySide6.QtCore import QSettings
stop, folder = sys.argv[1:]
platformdirs.user_data_path = lambda *_, **__: pathlib.Path(folder)
QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, folder)
autosave.CHECKPOINT_SECONDS, autosave.LOOK_EVERY = 0, 50
def stop_once(kept):
    if not any(cneural.load_run(path).latest.seen for path in kept.path.glob("*.cneural")):
        return True
    autosave.KeptFolder.fit_budget = lambda _: True
    if stop == "kill":
        psutil.Process().kill()
    signal.raise_signal(signal.Signals[stop])
    return True
autosave.KeptFolder.fit_budget = stop_once
sys.exit(gui.app.main(["--preset", "classic", "--epochs", "9999"]))
"""


@pytest.mark.skipif(sys.platform != "linux", reason="only X11 can be without a display")
def test_no_display_gets_a_remedy_and_not_an_abort():
    bare = {k: v for k, v in os.environ.items() if "DISPLAY" not in k} | {"QT_QPA_PLATFORM": "xcb"}
    done = subprocess.run(MAIN, env=bare, capture_output=True, text=True)
    assert done.returncode == 1 and "no display" in done.stderr and "xvfb-run" in done.stderr


@pytest.mark.skipif(sys.platform != "linux", reason="names Debian packages")
def test_a_missing_library_is_named_with_its_remedy():
    advice = explain_failure("libEGL.so.1: cannot open shared object file")
    assert "libEGL.so.1" in advice and "apt-get install" in advice and "libxcb-cursor0" in advice


@pytest.mark.parametrize("stop", ["SIGINT", "SIGTERM", "kill"])
def test_no_signal_loses_a_run(stop, private_folders, launch):
    command = [sys.executable, "-c", STOPPED_ONCE_KEPT, stop, private_folders]
    app = subprocess.run(command, cwd=MAIN[1].parent, capture_output=True, timeout=120)
    assert b"Traceback" not in app.stderr
    assert (app.returncode == 0) == (stop != "kill")
    kept, _ = launch(paused=True).runs.all
    assert kept.run.settings.epochs == 9999 and kept.run.latest.seen


def test_a_mac_keeps_its_shortcuts_and_no_plot_asks_for_touches(trained):
    for tab in TABS:
        trained.go_to(tab)
    keys = {key.toString() for a in trained.window.findChildren(QAction) for key in a.shortcuts()}
    assert "Ctrl+T" in keys and not keys & {"Ctrl+M", "Ctrl+H", "Ctrl+Space", "Ctrl+Tab"}
    touch = Qt.WidgetAttribute.WA_AcceptTouchEvents
    views = trained.window.findChildren(QGraphicsView)
    assert {view.viewport().testAttribute(touch) for view in views} == {False}


def test_a_short_soak(launch, tmp_path):
    user = launch(train_images=2000, hidden=(16,))
    monkey = Monkey(user.window, tmp_path, seed=1)
    with monkey.answering_dialogs():
        for _ in range(400):
            monkey.act()
    assert not [problem for problem in monkey.problems if "went wrong" in problem]
    assert len(monkey.done) > 12
