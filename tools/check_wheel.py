"""Build the wheel, install it in a new environment, and use it from outside the checkout."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
import venv
import zipfile
from pathlib import Path

ROOT = Path(__file__).parent.parent
LEFT_OUT = shutil.ignore_patterns(".*", "build", "*.egg-info", "__pycache__")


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
        assert json.loads(lines[-1])["test_accuracy"] >= 0.9755, lines[-1]
        assert "def backprop" in run(scripts / "cneural", "check", "--template")

        window = subprocess.Popen([scripts / "cneural-gui"], stderr=subprocess.PIPE, text=True)
        time.sleep(5)
        assert window.poll() is None, window.communicate()[1]
        window.terminate()
        _, complaints = window.communicate(timeout=10)
        assert window.returncode == 0 and "Traceback" not in complaints, complaints
        os.chdir(ROOT)
    print("The wheel installs and runs.")


def run(*command: str | Path) -> str:
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


if __name__ == "__main__":
    main()
