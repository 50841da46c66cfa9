"""What was in the run list comes back at the next launch, unless the user deleted it."""

import os
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from PySide6.QtWidgets import QFileDialog

import cneural
from cneural.course.catalogue import find_lesson
from cneural.runs.run import Run
from cneural.training.starting import new_run
from gui.panels.curves import CurvesPanel
from gui.state import kept_folder
from gui.state.kept_folder import autosave_folder
from gui.widgets import dialogs

SMALL = {"hidden": (8,), "epochs": 1, "train_images": 600, "batch_size": 50}
FIXTURES = Path(__file__).parents[1] / "fixtures"


@pytest.fixture
def start(launch):
    """Launches with a run that takes milliseconds, and lets it finish."""

    def start(**flags):
        user = launch(**SMALL | flags)
        user.settle()
        return user

    return start


def names(user):
    return [entry.name for entry in user.runs.all]


def kept_files():
    return sorted(autosave_folder().rglob("*.cneural"))


def train_another(user, name):
    user.press("Train again")
    user.settle()
    user.runs.rename(user.runs.selected, name)


def test_no_dialog_writes_over_data(launch, stripes, tmp_path, monkeypatch):
    path = tmp_path / "mine.csv"
    rows = np.column_stack([stripes.train.labels, stripes.train.images[:, :, :6].reshape(240, -1)])
    np.savetxt(path, rows, "%d", ",")
    before, user = path.read_bytes(), launch(data=str(path), epochs=1)
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(path), ""))
    user.export("as CSV")
    assert "overwrite the data" in user.problem and path.read_bytes() == before


def test_restart_keeps_an_opened_runs_drawings(launch, mnist, quick_run, tmp_path):
    drawings = mnist.test.take(slice(3))
    settings = quick_run.settings.changing(hidden=(4,), train_images=500)
    cneural.resume(new_run("theirs", mnist, settings, drawings), mnist).save(tmp_path / "run")
    user = launch(run=tmp_path / "run")
    user.settle()
    user.press("Restart")
    user.settle()
    first, second = (entry.run for entry in user.runs.all)
    assert np.array_equal(second.drawings.images, drawings.images) and second.test == first.test


def test_a_sweep_comes_back_whole_and_stays_off_the_first_plot(start):
    user = start()
    user.state.controller.sweep("learning_rate", [0.01, 0.1], seeds=2)
    user.settle()
    user.runs.rename(user.runs.all[1], "<b>mine / yours")
    user.state.controller.delete(user.runs.all[0])
    before = list(user.runs.all)
    user.quit()

    again = start(seed=5)
    *back, new = again.runs.all
    assert [(e.name, e.run.test, e.recipe) for e in back] == [
        (e.name, e.run.test, e.recipe) for e in before
    ]
    assert again.state.controller.swept == ("learning_rate", back)
    assert back[0].repeats == back[1].repeats != back[2].repeats == back[3].repeats
    assert back[0].colour == back[1].colour != back[2].colour
    assert again.runs.selected is new
    assert {run_id for run_id, _ in again.see(CurvesPanel).accuracy.series} == {new.id}
    again.runs.select(back[0])
    again.settle()
    assert all(entry.data is new.data for entry in back)


def test_a_paused_run_goes_on_where_it_was(start):
    user = start(paused=True)
    user.press("Step batch")
    user.settle()
    user.quit()
    again = start(seed=5)
    again.runs.select(again.runs.all[0])
    again.settle()
    assert again.run.latest.seen == 50
    again.press("Resume")
    again.settle()
    unbroken = cneural.train(again.runs.selected.data, "quick", **SMALL)
    assert np.array_equal(again.run.network.weights[0], unbroken.network.weights[0])


def test_the_run_that_each_launch_trains_does_not_pile_up(start):
    (first,) = names(user := start())
    user.quit()
    for _ in range(2):  # closed before its own run has come as far
        user = start(paused=True)
        assert names(user) == [first, f"{first} (2)"] and user.runs.all[0].ended
        user.quit()
    user = start()
    assert names(user) == [first] and user.runs.selected.ended
    user.runs.rename(user.runs.selected, "mine now")
    user.quit()
    assert len(kept_files()) == 1 and names(start()) == ["mine now", first]


def test_a_launch_does_not_replace_a_run_that_the_user_has_steered(start):
    user = start(paused=True)
    for rate in (0.01, user.run.settings.learning_rate):
        user.press("Step batch")
        user.settle()
        user.state.controller.change("learning_rate", rate)
    user.settle()
    user.quit()
    assert [len(entry.run.changes) for entry in start().runs.all] == [2, 0]


def test_saved_and_opened_runs_come_back_once_and_without_their_files(start, launch, tmp_path):
    user, path = start(), tmp_path / "mine.cneural"
    user.runs.rename(user.runs.selected, "mine")
    user.state.library.save_run(user.runs.selected, path)
    user.settle()
    user.quit()
    for _ in range(2):
        (user := launch(run=path)).settle()
        assert names(user) == ["mine", "mine (2)"]
        user.quit()
    path.unlink()
    user = start()
    assert names(user)[:2] == ["mine", "mine (2)"] and not user.problem


def test_own_runs_come_back_after_closing_in_a_lesson(start):
    user = start()
    user.runs.rename(user.runs.selected, "mine")
    user.window.course_menu.guide.open(find_lesson("backprop"))
    user.until(lambda: len(user.runs.all) > 1)
    user.quit()
    assert names(start())[0] == "mine"


def test_two_windows_keep_their_own_runs_and_both_come_back(start):
    one = start()
    one.runs.rename(one.runs.selected, "one")
    one.state.autosave.keep_all()
    (lock,) = autosave_folder().glob("*.lock")
    os.utime(lock, (0, 0))  # however long it has been open
    other = start()
    assert "one" not in names(other)
    other.runs.rename(other.runs.selected, "other")
    other.state.library.open_run(kept_files()[0])
    other.settle()
    other.press("+5 epochs")
    other.settle()
    other.quit()
    one.quit()
    *back, _ = (again := start(seed=5)).runs.all
    assert names(again)[:2] == ["one", "other"]
    assert [entry.run.latest.epoch for entry in back] == [1, 1, 6]


def test_saving_onto_a_kept_file_is_refused_and_loses_nothing(start):
    user = start()
    user.state.autosave.keep_all()
    (kept,) = kept_files()
    user.state.library.save_run(user.runs.selected, kept)
    user.settle()
    user.quit()
    assert "Nothing was saved" in user.window.banner.message.text()
    assert cneural.load_run(kept).test == user.run.test


def test_runs_kept_by_the_first_release_come_back(start):
    autosave_folder().mkdir(parents=True)
    run = cneural.load_run(FIXTURES / "version-2.cneural")
    for number in range(35):
        name = f"2026-01-01 10.00.{number:02}.000000 old.cneural"
        replace(run, name=f"old {number}").save(autosave_folder() / name)
    shutil.copy(FIXTURES / "version-2.cneural", autosave_folder() / "2026-02-01 last.cneural")
    assert names(start())[:-1] == [*(f"old {number}" for number in range(35)), run.name]


@pytest.mark.parametrize("harm", [Path.unlink, lambda path: path.write_bytes(b"PK cut short")])
def test_a_lost_or_damaged_file_is_told_of_once(start, harm, private_folders):
    user = start()
    train_another(user, "harmed")
    train_another(user, "whole")
    user.quit()
    harm(kept_files()[1])
    again = start()
    assert "could not be brought back" in again.problem and "whole" in names(again)
    assert len(list(private_folders.glob("rescued/*"))) == (harm is not Path.unlink)
    again.quit()
    assert not start().problem


def test_a_damaged_note_costs_no_run(start):
    user = start()
    user.quit()
    kept_files()[0].with_suffix(".json").write_text("{")
    assert start(seed=5).runs.all[0].run.test == user.run.test


@pytest.mark.parametrize("is_gone", [False, True])
def test_other_data_is_sought_once_and_only_when_wanted(start, small, tmp_path, is_gone):
    user = start(data=str(tmp_path / "few.npz"))
    train_another(user, "second")
    user.quit()
    if is_gone:
        (tmp_path / "few.npz").unlink()
    again, problems = start(), []
    first, second, _ = again.runs.all
    assert not (first.data or again.problem)
    again.state.notices.problem.connect(problems.append)
    for entry in (first, second, first):
        again.runs.select(entry)
        again.settle()
    assert sum("few.npz" in problem for problem in problems) == is_gone
    assert first.data is second.data and (first.data is None) == is_gone


def test_past_the_budget_timelines_are_thinned_and_no_run_goes(start, monkeypatch):
    with monkeypatch.context() as slow:
        slow.setattr("gui.state.entry.SLOW_SECONDS", 0)
        user = start(epochs=3)
        user.state.autosave.keep_all()
    (first,) = kept_files()
    snapshots = len(cneural.load_run(first).timeline)
    monkeypatch.setattr(kept_folder, "DISK_BUDGET", first.stat().st_size)
    train_another(user, "second")
    user.state.autosave.keep_all()
    assert 0 < len(cneural.load_run(first).timeline) < snapshots and not user.problem
    monkeypatch.setattr(kept_folder, "DISK_BUDGET", 1)
    train_another(user, "third")
    user.state.autosave.keep_all()
    user.until(lambda: "unless you delete" in user.problem)
    assert [cneural.load_run(path).timeline for path in kept_files()] == [()] * 3


def test_closing_asks_once_when_runs_cannot_be_kept(start, answer, monkeypatch):
    def full_disk(*_):
        raise cneural.CNeuralError("No space left on device.")

    with monkeypatch.context() as disk:
        disk.setattr(Run, "save", full_disk)
        user = start()
        train_another(user, "second")
        asked = answer(dialogs.Answer.Cancel)
        assert not user.window.close() and len(asked) == 1 and "2 runs" in asked[0]
        user.until(lambda: "No space left" in user.problem)
    user.quit()
    assert len(asked) == 1 and len(kept_files()) == 2


def test_a_kept_file_that_vanishes_is_written_again_on_closing(start):
    user = start()
    user.state.autosave.keep_all()
    kept_files()[0].unlink()
    user.quit()
    assert cneural.load_run(kept_files()[0]).test == user.run.test
