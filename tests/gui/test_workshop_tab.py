import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import psutil
import pytest
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QFileDialog

from benchmarks.kills import is_alive
from cneural.training.starting import new_run
from cneural.workshop.bugs import BUGS
from cneural.workshop.networks import NETWORKS
from gui.state import Recipe
from gui.tabs.external_weights_notice import ExternalWeightsNotice
from gui.tabs.workshop.building import BuildPanel
from gui.tabs.workshop.mystery import MysteryPanel
from gui.theme import theme

SOLUTION = (Path(__file__).parents[1] / "workshop_solution.txt").read_text("utf-8")
TWO_PARTS = SOLUTION[: SOLUTION.index("def softmax(")]


@pytest.fixture
def learner(launch, monkeypatch, tmp_path):
    """At the workshop, with `save` for their editor."""
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(tmp_path / "mine"))
    monkeypatch.setitem(NETWORKS, "batches", replace(NETWORKS["batches"], train_images=3000))
    user = launch(paused=True)
    user.go_to("Workshop")
    user.press("Choose a folder…")
    workshop = user.state.workshop
    user.until(lambda: workshop.outcomes)

    def save(code):
        before = workshop.outcomes, workshop.problem
        (tmp_path / "draft").write_text(code, "utf-8")
        (tmp_path / "draft").replace(workshop.path)
        user.until(lambda: (workshop.outcomes, workshop.problem) != before)
        user.settle()

    user.save = save
    return user


def test_each_save_is_checked_and_the_first_failure_is_shown_with_hints(learner):
    panel = learner.see(BuildPanel)
    assert panel.pieces.currentItem().text() == "○  1. matrix_product"
    learner.save(TWO_PARTS.replace("w.T @ delta", "w @ delta"))
    marks = "".join(panel.pieces.item(i).text()[0] for i in range(13))
    assert marks == "✓✓✓✓✓✓✗✓✓✓✓✓○" and "bp2" in panel.pieces.currentItem().text()
    answers = panel.piece.answers
    assert [table.cells[0] for table in answers.tables] == [["−0.75"], ["−1.25"]]
    picture = answers.grab().toImage()
    grounds = [box.adjusted(5, 5, 0, 0).topLeft() for box in answers.boxes(answers.width())]
    found = [picture.pixelColor(each.toPoint()) for each in grounds]
    assert found == [QColor(theme().notice), QColor(theme().tint)]
    for text in ("Hint", "Another hint"):
        learner.press(text)
    assert "transposed" not in panel.piece.hints.text()
    learner.press("Name the slip")
    assert "not transposed" in panel.piece.hints.text()

    learner.save("def sigmoid(z)\n")
    assert "line 1" in panel.piece.message.text() and not panel.train.isEnabled()


def test_their_code_trains_beside_ours_from_the_same_start(learner):
    learner.save(TWO_PARTS.replace("w - rate", "w + rate"))
    learner.press("Train with my code")
    learner.until(lambda: learner.run.made_by and learner.run.test)
    learner.settle()
    ours, theirs = learner.runs.all
    assert (ours.name, theirs.name) == ("ours (batches)", "your code (batches)")
    assert np.array_equal(ours.run.start.network.weights[0], theirs.run.start.network.weights[0])
    assert theirs.run.test_accuracy < 0.3 < 0.5 < ours.run.test_accuracy
    assert ours.visible and len(learner.runs.snapshots()) > 5
    learner.go_to("Network/Health")
    note = learner.see(ExternalWeightsNotice)
    assert "your code" in note.text() and "own backprop" in note.text()
    learner.runs.select(ours)
    assert not note.isVisible()


def test_the_big_button_stops_their_code_and_not_ours(learner, monkeypatch):
    monkeypatch.setitem(NETWORKS, "batches", replace(NETWORKS["batches"], epochs=10_000))
    learner.save(TWO_PARTS)
    learner.press("Train with my code")
    learner.press("Stop")
    learner.until(lambda: learner.state.player.playing)
    assert learner.state.player.active.name == "ours (batches)"
    assert not learner.state.workshop.live.is_running


def test_a_failure_in_training_is_told_and_closing_ends_a_loop(learner):
    def with_update(line):
        return TWO_PARTS.replace("    return w - rate", f"    {line}\n    return w - rate")

    learner.save(with_update("assert w.size < 99"))
    learner.press("Train with my code")
    learner.until(lambda: "assert w.size < 99" in learner.problem)
    assert len(learner.runs.all) == 1

    learner.save(with_update("while w.size > 99: pass"))
    before = psutil.Process().children()
    learner.press("Train with my code")
    learner.until(lambda: psutil.Process().children() != before)
    learner.state.finish()
    assert learner.state.jobs.finish(5000) and psutil.Process().children() == before


def test_a_mystery_keeps_its_secret_until_it_is_named(launch):
    user = launch(paused=True)
    user.go_to("Workshop/Find the bug")
    user.press("Train mystery 1")
    user.until(lambda: user.run.made_by and user.run.test)
    user.settle()
    panel, evidence = user.see(MysteryPanel), user.state.mysteries.evidence[0]
    assert user.runs.selected.name == "mystery 1" and "BP2" not in user.run.made_by
    assert panel.checks.text().count("differs") == 4
    _, first, _, last = evidence.sizes[0] / np.maximum(evidence.sound_sizes[0], 1e-9)
    assert first > 10 and last == pytest.approx(1)  # no σ′ in BP2, on the very same weights
    user.choose(panel.guess, "BP1 has the wrong sign")
    assert "Not that one" in panel.answer.text() and not panel.line.isVisible()
    user.choose(panel.guess, BUGS[0].name)
    assert panel.line.text() == "return w.T @ delta" and BUGS[0].name in user.runs.selected.name


@pytest.mark.parametrize("name", NETWORKS)
def test_a_network_for_digits_is_not_named_after_the_tiny_preset(name, mnist):
    recipe = Recipe.of(new_run("", mnist, NETWORKS[name]))
    assert recipe.preset != "tiny" and recipe.settings(mnist.info) == NETWORKS[name]


NEGLECTFUL_PARENT = """
import sys, time
from cneural.workshop.process import in_child
list(in_child(exec, sys.argv[1], {}, seconds=0.5, waiting=lambda: time.sleep(99)))
"""


NOTE_ID = "import os; open(os.environ['NOTE'], 'w').write(str(os.getpid()))"


SLEEPER = f"{NOTE_ID}; import time; time.sleep(99)"


@pytest.mark.parametrize(
    "code",
    [
        f"{NOTE_ID}; sum(range(10**12))",
        f"import subprocess, sys; subprocess.run([sys.executable, '-c', {SLEEPER!r}])",
    ],
    ids=["holding Python's lock", "in a process of its own"],
)
def test_no_workshop_code_outlives_a_killed_window(qtbot, tmp_path, monkeypatch, code):
    monkeypatch.setenv("NOTE", str(note := tmp_path / "note"))
    with subprocess.Popen([sys.executable, "-c", NEGLECTFUL_PARENT, code]) as parent:
        qtbot.waitUntil(lambda: note.exists() and bool(note.read_text()), timeout=60_000)
        orphan = psutil.Process(int(note.read_text()))
        parent.kill()
    try:
        qtbot.waitUntil(lambda: not is_alive(orphan), timeout=30_000)
    finally:
        if is_alive(orphan):
            orphan.kill()
