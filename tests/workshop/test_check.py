"""`cneural check` on code in many conventions, right and with each slip planted."""

import csv
import json
from pathlib import Path

import pytest

from cneural.workshop.marking import mark
from cneural.workshop.source import Mistake, read_source

COLUMNS = """\
import numpy as np
def s(z): return 1 / (1 + np.exp(-z))
def sp(z): return s(z) * (1 - s(z))
def softmax(z): return np.exp(z) / np.exp(z).sum(axis=0)
hidden, slope, last = s, sp, s
def backprop(weights, biases, x, y):
    A, Z = [x], []
    for w, b in zip(weights, biases):
        Z.append(w @ A[-1] + b)
        A.append((hidden if len(Z) < len(weights) else last)(Z[-1]))
    d = (A[-1] - y) * sp(Z[-1])
    nb, nw = [], []
    for i in reversed(range(len(weights))):
        nb.insert(0, d.sum(axis=1, keepdims=True))
        nw.insert(0, d @ A[i].T)
        if i: d = (weights[i].T @ d) * slope(Z[i - 1])
    return nb, nw
"""
BP1, BP3, BP4 = "(A[-1] - y) * sp(Z[-1])", "d.sum(axis=1, keepdims=True)", "d @ A[i].T"
RELU = {"= s, sp,": "= lambda z: np.maximum(z, 0), lambda z: z > 0,"}
TANH = {"= s, sp,": "= np.tanh, lambda z: 1 - np.tanh(z) ** 2,"}
SOFTMAX = {", s\ndef back": ", softmax\ndef back", BP1: "A[-1] - y"}
ROWS = {"w @ A[-1]": "A[-1] @ w", BP3: "d.sum(axis=0)", BP4: "A[i].T @ d"}
ROWS |= {"weights[i].T @ d": "d @ weights[i].T"}
TWO_LAYERS = """\
import numpy as np
def s(z): return 1 / (1 + np.exp(-z))
def backprop(W1, b1, W2, b2, x, y):
    h = s(W1 @ x + b1)
    a = s(W2 @ h + b2)
    d2 = (a - y) * a * (1 - a)
    d1 = W2.T @ d2 * h * (1 - h)
    return d1 @ x.T, d1, d2 @ h.T, d2
"""


def edited(changes, code=COLUMNS):
    for old, new in changes.items():
        assert old in code
        code = code.replace(old, new)
    return code


def as_class(opening):
    functions, body = COLUMNS.split("def backprop(weights, biases, x, y):\n")
    body = "    weights, biases = self.weights, self.biases\n" + body
    method = "".join(f"    {line}\n" for line in body.splitlines())
    return f"{functions}class Network:\n{opening}    def backprop(self, x, y):\n{method}"


@pytest.fixture
def verdict(tmp_path):
    """In this process, which is quicker. The child process has tests of its own."""

    def of(code, name="mine.py", **flags):
        (tmp_path / name).write_text(code, "utf-8")
        return next(mark(read_source(tmp_path / name), flags))

    return of


@pytest.mark.parametrize(
    ("code", "words"),
    [
        (COLUMNS, ["sigmoid", "½ Σ", "columns", "a function", "batches summed"]),
        (edited({BP3: "d", BP4: "d * A[i].T"}), ["one image at a time"]),
        (edited({BP3: "d"}), ["one image at a time"]),
        (edited({BP1: f"{BP1} / x.shape[1]"}), ["batches averaged"]),
        (edited({BP1: f"2 * {BP1}"}), ["the loss Σ"]),
        (edited({BP1: f"2 * {BP1} / y.size"}), ["the loss mean", "averaged"]),
        (edited(RELU | SOFTMAX), ["relu with softmax", "cross-entropy"]),
        (edited(TANH), ["tanh with sigmoid"]),
        (edited({", s\ndef b": ", lambda z: z\ndef b", BP1: "A[-1] - y"}), ["linear outputs"]),
        (edited(ROWS), ["rows", "inputs x outputs"]),
        (edited({BP3: "d", BP4: "np.outer(d, A[i])", "[x], []": "[x.ravel()], []"}), ["flat"]),
        (edited(SOFTMAX | {"- y\n": "- np.eye(len(b))[:, y]\n"}), ["labels as numbers"]),
        (edited({"return nb, nw": "return 0.5, nw, nb"}), ["nabla_w first"]),
        (edited({"weights, biases, x, y": "x, y, weights, biases"}), ["columns"]),
        (edited({"[x], []": "[x.reshape(784, -1)], []"}), ["batches summed"]),
        (edited({"    return nb": "    weights[0] -= nw[0]\n    return nb"}), ["columns"]),
        (as_class(""), ["the class Network"]),
        (as_class("    def say(self):\n        print 'Python 2', xrange(2)\n"), ["Network"]),
        (TWO_LAYERS, ["2 layers only"]),
        (edited({"import numpy as np": "import numpy as np, not_installed"}), []),
        (edited({"import numpy as np": "from numpy import *", "np.": ""}), []),
        (f"{COLUMNS}data = np.loadtxt('absent.csv')\nwhile True:\n    x = input()\n", []),
    ],
    ids=lambda value: " ".join(value) if isinstance(value, list) else "",
)
def test_right_code_is_right_in_its_own_convention(verdict, code, words):
    found = verdict(code)
    assert found.right and set(found.steps.values()) == {"right"}, found.message
    assert all(word in found.convention for word in words), found.convention


@pytest.mark.parametrize(
    ("changes", "step", "hint"),
    [
        ({"w @ A[-1] + b": "w @ A[-1]"}, "forward", "bias is never added"),
        ({"w @ A[-1] + b": "w * A[-1] + b"}, "forward", "@"),
        ({"w @ A[-1] + b": "w @ A[-1] + 2 * b"}, "forward", ""),
        (RELU | {"w @ A[-1] + b": "w @ A[-1] - b"}, "forward", "subtracted"),
        (SOFTMAX | {"sum(axis=0)": "sum(axis=1, keepdims=True)"}, "forward", "wrong axis"),
        (SOFTMAX | {"sum(axis=0)": "sum()"}, "forward", "whole batch"),
        ({"A[-1] - y": "y - A[-1]"}, "BP1", "sign"),
        (RELU | SOFTMAX | {"A[-1] - y": "y - A[-1]"}, "BP1", "sign"),
        ({"- y)": "- y.ravel())", BP3: "d"}, "BP1", "label broadcasts"),
        ({"- y)": "- y.argmax())"}, "BP1", "label broadcasts"),
        ({"sp(Z[-1])": "sp(A[-1])"}, "BP1", "given the activation"),
        ({"weights[i].T @ d": "weights[i] @ d"}, "BP2", "not transposed"),
        ({"weights[i].T @ d": "weights[i].T * d", BP3: "d"}, "BP2", "@"),
        ({"slope(Z[i - 1])": "slope(Z[i])"}, "BP2", "another layer's z"),
        (ROWS | {" * slope(Z[i - 1])": ""}, "BP2", "missing"),
        ({"        if i:": "        weights[i] -= 1e-4 * nw[0]\n        if i:"}, "BP2", "changed"),
        ({"weights[i].T @": "(weights[i] - 0.5 * nw[0]).T @"}, "BP2", "changed before"),
        ({BP3: "d.sum(axis=0, keepdims=True)"}, "BP3", "wrong axis"),
        ({BP3: "d.sum()"}, "BP3", "wrong axis"),
        ({"d.sum(": "d.mean("}, "BP3", "scaled unlike the weights"),
        ({BP3: "d", BP4: f"{BP4} / x.shape[1]"}, "BP3", "a column for each image"),
        ({BP4: "d * A[i].T"}, "BP4", "@"),
        ({BP4: "d @ A[i + 1].T"}, "BP4", "another layer's activation"),
    ],
)
def test_each_slip_is_named_and_blamed_on_its_own_step(verdict, changes, step, hint):
    found = verdict(edited(changes))
    assert [name for name, each in found.steps.items() if each == "wrong"] == [step], found.message
    assert not found.right and hint in found.message.partition("Hint:")[2], found.message


def test_code_that_fails_only_on_deeper_networks_is_not_taken_for_fixed(verdict):
    assert not verdict(edited({"    for i in": "    assert len(Z) == 2\n    for i in"})).right


def test_a_missing_slope_in_bp1_is_undecided_until_the_loss_is_declared(verdict):
    code = edited({BP1: "A[-1] - y"})
    found = verdict(code)
    assert not found.right and found.steps["BP1"] == "undecided"
    assert all(w in found.message for w in ("slip", "--loss cross-entropy", "# cneural: loss="))
    assert verdict(code, loss="cross-entropy").right
    assert verdict(f"# cneural: loss = cross-entropy\n{code}").right
    overruled = verdict(f"# cneural: loss=cross-entropy\n{code}", loss="halved")
    assert overruled.steps["BP1"] == "wrong" and "σ′(z) is missing" in overruled.message


def test_a_declaration_rules_out_other_conventions(verdict):
    assert not verdict(edited(RELU), activation="sigmoid").right
    assert not verdict(edited(ROWS), images="columns").right
    assert "not averaged" in verdict(COLUMNS, batch="mean").message
    with pytest.raises(Mistake, match=r"activation=swish.*tanh"):
        verdict(f"# cneural: activation=swish\n{COLUMNS}")


def test_a_notebook_is_read_cell_by_cell(verdict):
    def notebook(*texts):
        cells = [{"cell_type": "code", "source": text.splitlines(True)} for text in texts]
        return json.dumps({"cells": [{"cell_type": "markdown", "source": "def ("}, *cells]})

    opening = ("%matplotlib inline\n!pip install x\nnp.dot?", "not python at all", "def s(z): 0")
    assert verdict(notebook(*opening, COLUMNS), "mine.ipynb").right
    crash = verdict(notebook(*opening, edited({"nb, nw = [], []": "1 / 0"})), "mine.ipynb")
    assert "cell 5, line 12: 1 / 0" in crash.message


def test_a_class_is_marked_with_a_row_for_each_file(command):
    Path("class/bo").mkdir(parents=True)
    Path("class/=ann.py").write_text(COLUMNS)
    Path("class/bo/net.py").write_text("from helper import *\n" + edited({"def s(": "def _("}))
    Path("class/bo/helper.py").write_text("import numpy\ndef s(z): return 1 / (1 + numpy.exp(-z))")
    Path("class/cy.py").write_text(edited({"d.sum(": "d.mean("}))
    Path("class/di.py").write_text(edited({"A, Z =": "__import__('os')._exit(0); A, Z ="}))
    Path("class/ed.py").write_text(COLUMNS, "utf-16")
    status, out, _ = command("check class --json --csv marks.csv")
    rows = {row["file"]: row for row in map(json.loads, out.splitlines())}
    assert status == 1 and len(rows) == 6
    assert [name for name, row in rows.items() if row["right"]] == ["=ann.py", "bo/net.py"]
    assert [rows["cy.py"][f"BP{n}"] for n in "1234"] == ["right", "right", "wrong", "right"]
    assert "UTF-8" in rows["ed.py"]["message"]
    with Path("marks.csv").open(encoding="utf-8-sig", newline="") as file:
        table = list(csv.DictReader(file))
    assert [(row["file"], row["right"]) for row in table][::3] == [
        ("'=ann.py", "True"),
        ("cy.py", "False"),
    ]
    assert command("check class --csv class/cy.py")[0] == 2


def test_the_template_is_written_once(command):
    assert command("check --template mine.py")[0] == 0
    assert Path("mine.py").read_text("utf-8") == command("check --template")[1]
    Path("mine.py").write_text("mine")
    assert command("check --template mine.py")[0] == 2 and Path("mine.py").read_text() == "mine"
