import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

import cneural
from benchmarks.monkey import Monkey
from gui.display import explain_failure

MAIN = [sys.executable, Path(__file__).parents[2] / "main.py"]
SAYING_WHEN_KEPT = """
import sys, gui.app, gui.state.entry, gui.state.autosave as autosave
gui.state.entry.PRECIOUS_SECONDS = 0
autosave._prune = lambda: print(flush=True)
sys.exit(gui.app.main(sys.argv[1:]))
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


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_no_signal_loses_a_long_run(stop, tmp_path):
    private = os.environ | {"XDG_CONFIG_HOME": str(tmp_path), "HOME": str(tmp_path)}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    command = [sys.executable, "-c", SAYING_WHEN_KEPT, "--preset", "classic", "--epochs", "9999"]
    with subprocess.Popen(command, cwd=MAIN[1].parent, env=private, **pipes) as app:
        app.stdout.readline()
        app.send_signal(stop)
        assert b"Traceback" not in app.communicate(timeout=60)[1]
    assert app.returncode == (-stop if stop == signal.SIGKILL else 0)
    (kept,) = tmp_path.rglob("autosaved/*.cneural")
    assert cneural.load_run(kept).latest.seen


def test_a_short_soak(launch, tmp_path):
    user = launch(train_images=2000, hidden=(16,))
    monkey = Monkey(user.window, tmp_path, seed=1)
    with monkey.answering_dialogs():
        for _ in range(400):
            monkey.act()
    assert not [problem for problem in monkey.problems if "went wrong" in problem]
    assert len(monkey.done) > 12
