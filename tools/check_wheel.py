"""Build the wheel, install it in a new environment, and use it from outside the checkout."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import venv
import zipfile
from pathlib import Path

ROOT = Path(__file__).parent.parent
LEFT_OUT = shutil.ignore_patterns(".*", "build", "*.egg-info", "__pycache__")
VISIT_EVERY_TAB = """
from cneural.gui import app, launch
from cneural.gui.tabs.bar import TABS
def watched(options, real=launch.open_window):
    window = real(options)
    def visit():
        for tab in TABS:
            window.tabs.go_to(tab)
        print("every tab opened")
        window.close()
    window.state.runs.progressed.connect(visit)
    return window
launch.open_window = watched
raise SystemExit(app.main([]))
"""


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        source = shutil.copytree(ROOT, folder / "source", ignore=LEFT_OUT)
        run(sys.executable, "-m", "build", "--wheel", "--outdir", folder, source)
        shutil.rmtree(source)
        (wheel,) = folder.glob("*.whl")
        with zipfile.ZipFile(wheel) as archive:
            tops = {path.split("/")[0] for path in archive.namelist() if ".dist-info" not in path}
        assert tops == {"cneural"}, f"the wheel adds {tops} to site-packages"

        venv.create(folder / "env", with_pip=True)
        scripts = folder / "env" / "bin"
        run(scripts / "pip", "install", wheel)
        os.chdir(folder)
        os.environ |= {"QT_QPA_PLATFORM": "offscreen", "XDG_CONFIG_HOME": name}
        lines = run(scripts / "cneural", "train", "--preset", "quick", "--json").splitlines()
        assert json.loads(lines[-1])["test_accuracy"] > 0.97, lines[-1]
        assert "def backprop" in run(scripts / "cneural", "check", "--template")

        assert "--paused" in run(scripts / "cneural-gui", "--help")
        assert "every tab opened" in run(scripts / "python", "-c", VISIT_EVERY_TAB)
        os.chdir(ROOT)
    print("The wheel installs and runs.")


def run(*command: str | Path) -> str:
    done = subprocess.run(command, capture_output=True, text=True, timeout=900)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


if __name__ == "__main__":
    main()
