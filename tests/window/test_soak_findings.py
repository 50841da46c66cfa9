"""What the monkey and the killed launches have found."""

import subprocess
import sys
from dataclasses import replace
from types import SimpleNamespace
from weakref import ref

import psutil
import pytest
import shiboken6
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QDialog, QFileDialog, QMenu

from benchmarks.kills import is_alive
from cneural.runs.architecture import preparation_for
from cneural.runs.settings import Settings
from cneural.study.neurons import Neuron
from cneural.study.quantities import Cell, Kind, Quantity
from cneural.training.division import prepared
from gui.jobs import Jobs
from gui.state.autosave import kept_runs
from gui.tabs.backprop.walkthrough import BackpropPanel


def test_no_panel_is_told_of_a_neuron_that_the_selected_network_lacks(launch):
    user = launch(paused=True, hidden=(9, 9, 9))
    user.go_to("Network/Layers")
    user.state.focus.pick_neuron(Neuron(2, 8))
    user.settle()
    seen = []
    user.runs.changed.connect(lambda: seen.append(user.state.focus.neuron))
    user.state.lab.change("hidden", (4,))
    user.settle()
    assert seen[-1] is None and not user.problem


def test_opening_the_menus_again_leaves_nothing_behind(launch):
    window, counts = launch(paused=True).window, []
    for _ in range(2):
        for menu in window.findChildren(QMenu):
            menu.aboutToShow.emit()
        counts.append((len(window.findChildren(QMenu)), len(window.findChildren(QAction))))
    assert counts[0] == counts[1]


def test_a_job_that_outlives_its_owner_ends_quietly(qapp, monkeypatch):
    held, jobs = [], Jobs()
    monkeypatch.setattr(jobs, "_pool", SimpleNamespace(start=held.append))
    jobs.start(lambda _: held.append("worked"), held.append, held.append)
    shiboken6.delete(jobs)
    held.pop()()
    assert held == ["worked"]


def test_a_run_is_first_kept_in_time_to_be_written_within_30_seconds(launch):
    user = launch(paused=True)
    entry = user.runs.selected
    entry.run = replace(entry.run, latest=replace(entry.run.latest, seconds=26))
    user.runs.changed.emit()
    user.until(kept_runs)


# It stops looking after its child once that has begun, as a killed window would.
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


def test_a_lessons_ring_lets_go_of_a_figure_while_it_is_enlarged(launch):
    user = launch(paused=True)
    pointer, stage = user.window.school.director.pointer, user.window.presenter.stage
    pointer.point_at("Weight images", is_task=False)
    stage.enlarge(figure := pointer.target)
    pointer.catch_up()
    assert pointer.target is None
    stage.leave()
    pointer.catch_up()
    assert pointer.target is figure


def test_trying_many_white_levels_does_not_keep_a_copy_of_the_data_for_each(few):
    plain = preparation_for(Settings(), few.info)
    copies = [ref(prepared(few, replace(plain, white=white))[0]) for white in range(100, 120)]
    assert [copy() is not None for copy in copies] == [False] * 17 + [True] * 3


def test_a_fault_in_a_panel_that_is_being_shown_is_reported_and_is_no_crash(launch, qtbot):
    user = launch(paused=True)
    user.go_to("Backprop")
    user.see(BackpropPanel).refresh = lambda _: 1 / 0
    user.window.tabs.go_to("Training")
    with qtbot.captureExceptions() as reported:
        user.window.tabs.go_to("Backprop")
        user.window.tabs.go_to("Training")
    assert [kind for kind, *_ in reported] == [ZeroDivisionError]


def test_backprop_forgets_a_filters_cell_when_a_dense_run_is_selected(launch):
    user = launch(paused=True, conv=(2,))
    user.go_to("Backprop")
    panel = user.see(BackpropPanel)
    panel.sheet.arrays.chosen.emit(Cell(Quantity(Kind.SUMS, 1), (0, 1, 1)))
    user.state.lab.change("conv", ())
    user.state.lab.restart(play=False)
    user.settle()
    assert len(panel.sheet.cell.at) == 1


def test_folding_the_pad_away_disables_none_of_its_dialogs(launch, monkeypatch):
    user, owners = launch(paused=True), []
    user.press("Kept…")
    user.window.columns.fold(True, True)
    dialog = user.window.findChild(QDialog)
    assert dialog.isVisible() and dialog.isEnabled()
    dialog.reject()
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *a: (owners.append(a[0]), ""))
    user.window.pad.ask_for_picture()
    assert [owner.isEnabled() for owner in owners] == [True]
