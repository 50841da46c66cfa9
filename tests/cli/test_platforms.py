"""What differs between Windows, macOS and Linux."""

import gzip
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from PIL import Image

import cneural

ROOT = Path(__file__).parents[2]
WITHOUT_ISAL = "import sys; sys.modules['isal'] = None; import cneural.__main__"
WATCHING_FOR_NUMPY = """
import os, sys
def watch(event, details):
    if event == "import" and details[0] == "numpy":
        os._exit(int(os.environ.get("VECLIB_MAXIMUM_THREADS", 0)) + 10)
sys.addaudithook(watch)
from {} import main
main(["--help"])
"""


def python(*arguments, **settings):
    left_out = ("PYTHONIOENCODING", "VECLIB_MAXIMUM_THREADS")
    env = {name: value for name, value in os.environ.items() if name not in left_out} | settings
    command = [sys.executable, *arguments]
    return subprocess.run(command, cwd=ROOT, env=env, capture_output=True, encoding="utf-8")


def test_pipes_get_utf_8_whatever_the_code_page(tmp_path):
    narrow = {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
    mine = tmp_path / "mine.py"
    mine.write_text("def backprop(weights, biases, x, y): raise ValueError('δ')", "utf-8")
    assert "ValueError: δ" in python("-m", "cneural", "check", mine, **narrow).stdout


def test_a_closed_pipe_ends_training_quietly_and_the_run_is_saved(tmp_path):
    flags = ["train", "--preset", "quick", "--epochs", "500", "--out", tmp_path / "run"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-m", "cneural", *flags], cwd=ROOT, **pipes) as child:
        assert child.stdout.readline().startswith(b"epoch: 0")
        child.stdout.close()
        said = child.stderr.read()
    assert child.returncode == 141 and said.startswith(b"cneural: saved") and b"Error" not in said
    assert 1 <= cneural.load_run(tmp_path / "run").latest.epoch < 500


def test_predict_expands_wildcards_itself(command, quick_run, mnist):
    quick_run.save("run")
    Path("[new]").mkdir()
    for name, image in zip(("b.png", "a.png", "c.bmp"), mnist.test.images, strict=False):
        Image.fromarray(image).save(f"[new]/{name}")
    out = command("predict run [new]/*.png --json")[1]
    read = [(Path(each["file"]).name, each["label"]) for each in map(json.loads, out.splitlines())]
    assert read == [("a.png", "2"), ("b.png", "7")]
    assert command("predict run *.jpg") == (2, "", "cneural: No file matches *.jpg.\n")


@pytest.mark.parametrize("module", ["cneural.cli", "gui.app"])
def test_accelerate_is_given_one_thread_before_numpy_loads(module):
    assert python("-c", WATCHING_FOR_NUMPY.format(module)).returncode == 10 + 1


def test_data_is_the_same_without_isal(command):
    done = python("-c", WITHOUT_ISAL, "data", "mnist", "--json")
    assert json.loads(done.stdout) == json.loads(command("data mnist --json")[1])


def test_damage_is_named_without_isal(tmp_path):
    (tmp_path / "table.csv.gz").write_bytes(gzip.compress(b"1,2,3,4,5")[:10] + b"\xff" * 50)
    assert "is damaged" in python("-c", WITHOUT_ISAL, "data", tmp_path / "table.csv.gz").stderr
