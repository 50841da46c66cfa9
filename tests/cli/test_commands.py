import json
import re
import signal
import subprocess
import sys
from pathlib import Path
from unittest.mock import ANY

import numpy as np
import pytest
from PIL import Image, ImageDraw

import cneural

ROOT = Path(__file__).parents[2]
# It signals itself, since on Windows a signal sent by another process simply kills.
STOPPED_AFTER_AN_EPOCH = """
import signal, sys, cneural.cli.training
cneural.cli.training.epoch_line = lambda _: signal.raise_signal(signal.{})
sys.exit(cneural.cli.main())
"""
SOLUTION = {
    "# BP1:": "deltas[-1] = (activations[-1] - y) * sigmoid_prime(zs[-1])  #",
    "# BP2:": "for i in reversed(range(len(zs) - 1)): "
    "deltas[i] = weights[i + 1].T @ deltas[i + 1] * sigmoid_prime(zs[i])  #",
    "nabla_b = [np.zeros_like(b) for b in biases]": "nabla_b = [d for d in deltas]",
    "nabla_w = [np.zeros_like(w) for w in weights]": "nabla_w = "
    "[d @ a.T for d, a in zip(deltas, activations)]",
}


def test_lines_begin_as_the_originals_do(command, small):
    status, out, _ = command(f"train {small} --epochs 2")
    first, _, took, test = out.splitlines()
    assert status == 0
    assert re.match(r"epoch: 0   loss: \d+   accuracy: \d+\.\d\d%   mean loss.*validation", first)
    assert re.match(r"training took [\d.]+ seconds", took)
    assert re.fullmatch(r"TEST accuracy: \d+\.\d%", test)


def test_json_agrees_with_the_api_and_with_evaluate(command, small, few):
    out = command(f"train {small} --preset quick --lr 0.2 --epochs 3 --seed 4 --json --out run")[1]
    *epochs, last = map(json.loads, out.splitlines())
    run = cneural.train(few, "quick", hidden=16, learning_rate=0.2, epochs=3, seed=4)
    assert [(e["epoch"], e["loss"]) for e in epochs] == [
        (e.epoch, e.training.loss) for e in run.epochs
    ]
    assert last["test_accuracy"] == run.test_accuracy and last["train_seconds"] > 0
    assert json.loads(command("evaluate run --json")[1])["test_accuracy"] == run.test_accuracy
    assert f"{run.test_accuracy:.1%}" in command("evaluate run")[1]
    assert command("export run out.csv")[0] == 0 and "epoch mean" in Path("out.csv").read_text(
        "utf-8"
    )
    assert "--epochs above 3" in command("train --resume run")[2]
    assert command("train --resume run --epochs 4")[1].startswith("epoch: 3 ")


def test_evaluate_scores_all_of_a_file_that_has_no_test_part(command, quick_run, few):
    quick_run.save("run")
    some = few.test.take(np.flatnonzero(few.test.labels >= 7))
    np.savez("some.npz", images=some.images, labels=some.labels)
    report = json.loads(command("evaluate run --data some.npz --json")[1])
    assert report["images"] == len(some) and report["test_accuracy"] > 0.9
    assert report["class_accuracy"]["0"] is None


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("train --lr -1", "Learning rate"),
        ("train --hidden 12x", "Hidden size"),
        ("train --out no/folder/run", "no folder"),
        ("train --out .", "folder"),
        ("train --data a.npz --out a.npz", "overwrite the data"),
        ("train --data nowhere", "nowhere"),
        ("train --my-drawings", "no drawings"),
        ("train --resume run --hidden 3", "keeps its settings"),
        ("sweep lr 0.1 fast", "fast"),
        ("export run out.pdf", ".csv"),
        ("predict missing.cneural a.png", "missing.cneural"),
        ("check missing.py", "--template"),
        ("train --conv 8,8,8", "after layer 2: it gets 4 x 4"),
        ("train --hidden none --dropout 0.5", "has none"),
        ("train --early-stopping 2 --validation 0", "validation"),
        ("fly", "invalid choice"),
    ],
)
def test_bad_input_gets_one_line_before_any_work(command, line, cause):
    status, out, err = command(line)
    assert (status, out) == (2, "") and cause in err and len(err.splitlines()) == 1


def test_every_command_has_help(command):
    for name in ("train", "sweep", "predict", "evaluate", "export", "data", "check", "workshop"):
        with pytest.raises(SystemExit, match="0"):
            command(f"{name} --help")


def test_the_flags_for_layers_and_recipes_reach_the_run(command, small):
    flags = (
        "--conv 3,4 --kernel 3 --hidden none --dropout 0.1 --label-smoothing 0.1 --init scaled "
        "--schedule warm-up --loss sigmoid-cross-entropy --activation leaky-relu --early-stopping 3"
    )
    assert command(f"train {small} {flags} --epochs 1 --out run")[0] == 0
    network = cneural.load_run("run").network
    assert [w.shape for w in network.weights] == [(3, 1, 3, 3), (4, 3, 3, 3), (10, 4 * 5 * 5)]
    assert [type(layer).__name__ for layer in network.layers[-3:]] == [
        "Flatten",
        "Dropout",
        "Dense",
    ]
    assert (network.task.smoothing, type(network.loss).__name__) == (0.1, "SigmoidCrossEntropy")


def test_divergence_fails_and_still_saves(command, small):
    status, _, err = command(f"train {small} --lr 500 --out run")
    assert status == 1 and "rate is too high" in err and cneural.load_run("run").diverged


def test_sweep_prints_a_result_for_each_value(command, small):
    out = command(f"sweep lr 0.00001 0.2 900 {small} --epochs 3 --json")[1]
    low, right, high = map(json.loads, out.splitlines())
    assert low["validation_accuracy"] < 0.4 < right["validation_accuracy"] and high["diverged"]


def test_a_bad_picture_does_not_stop_the_others(command, quick_run):
    quick_run.save("run")
    picture = Image.new("RGB", (300, 400), "ivory")
    picture.save("blank.png")
    ImageDraw.Draw(picture).line([(60, 80), (230, 80), (130, 330)], "navy", 8)
    picture.save("seven.jpg")
    status, out, err = command("predict run blank.png gone.png seven.jpg --json")
    assert json.loads(out) == {
        "file": "seven.jpg",
        "label": "7",
        "confidence": (answer := quick_run.predict_picture("seven.jpg")).confidence,
        "unfamiliar": answer.unfamiliar,
        "digits": [ANY],
    }
    assert status == 1 and "blank.png" in err and "gone.png" in err


def test_data_describes_mnist(command):
    summary = json.loads(command("data mnist --json")[1])
    assert (summary["images"], summary["width"], summary["class_counts"]["1"]) == (70_000, 28, 7877)
    assert "70,000 images of 28 x 28" in command("data mnist")[1]


@pytest.mark.parametrize(
    ("right", "wrong", "words"),
    [
        ("", "", ["Right"]),
        (
            " * sigmoid_prime(zs[-1])",
            "",
            ["BP1", "layer 3", "expected", "found", "σ′(z) is missing"],
        ),
        ("activations[-1] - y", "y - activations[-1]", ["BP1", "sign"]),
        (" * sigmoid_prime(zs[i])", "", ["BP2", "layer 2", "σ′(z) is missing"]),
        ("weights[i + 1].T", "weights[i + 1]", ["BP2", "not transposed"]),
        ("sigmoid_prime(zs[i])", "sigmoid_prime(zs[i + 1])", ["BP2", "another layer"]),
        ("[d for d in", "[-d for d in", ["BP3", "sign"]),
        ("[d for d in", "[d.ravel() for d in", ["BP3", "(4, 1)", "columns"]),
        ("zip(deltas, activations)", "zip(deltas, activations[1:])", ["BP4", "another layer"]),
        ("d @ a.T", "d @ a", ["ValueError", "at line", "a.T"]),
        ("return nabla_b, nabla_w", "return nabla_w, nabla_b", ["order"]),
        ("(activations[-1] - y)", "0", ["Every gradient is 0"]),
        ("return nabla_b, nabla_w", "pass", ["returned nothing"]),
        ("def backprop", "def learn", ["no function backprop"]),
        ("import numpy as np", "import numpy as", ["not valid Python"]),
        ("    deltas = [", "    raise SystemExit\n    deltas = [", ["exit()", "raise SystemExit"]),
    ],
)
def test_check_names_the_usual_mistakes(command, right, wrong, words):
    code = command("check --template")[1]
    for blank, filled in SOLUTION.items():
        code = code.replace(blank, filled)
    Path("mine.py").write_text(code.replace(right, wrong), "utf-8")
    status, out, _ = command("check mine.py")
    assert status == (1 if right else 0)
    assert all(word in out for word in words), out


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_run_is_saved_and_no_qt_was_loaded(tmp_path, stop):
    # A shell's background job ignores Ctrl+C, and would pass that on to the child.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    python = [sys.executable, "-X", "importtime", "-c", STOPPED_AFTER_AN_EPOCH.format(stop.name)]
    flags = ["train", "--preset", "quick", "--epochs", "500", "--out", tmp_path / "run"]
    child = subprocess.run(python + flags, cwd=ROOT, capture_output=True, encoding="utf-8")
    assert child.returncode == 130
    assert "Traceback" not in child.stderr and "PySide6" not in child.stderr
    assert 1 <= cneural.load_run(tmp_path / "run").latest.epoch < 500
