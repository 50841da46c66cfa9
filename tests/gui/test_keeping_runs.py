from dataclasses import replace

import numpy as np
from PySide6.QtWidgets import QFileDialog

import cneural
from cneural.runs.run import Run
from cneural.training.starting import new_run
from gui.state import autosave
from gui.state.autosave import kept_runs
from gui.widgets import dialogs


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
    settings = replace(quick_run.settings, hidden=(4,), train_images=500)
    cneural.resume(new_run("theirs", mnist, settings, drawings), mnist).save(tmp_path / "run")
    user = launch(run=tmp_path / "run")
    user.settle()
    user.press("Restart")
    user.settle()
    first, second = (entry.run for entry in user.runs.all)
    assert np.array_equal(second.drawings.images, drawings.images) and second.test == first.test


def test_a_slow_run_is_kept_unasked_and_offered_at_the_next_launch(trained, launch, answer):
    asked = answer(dialogs.Answer.Cancel)
    assert trained.state.autosave.keep_all() == [] and not kept_runs()
    trained.make_slow()
    assert trained.window.close() and not asked

    again = launch(paused=True)
    assert again.window.offer.isVisible() and "hidden size 32" in again.window.offer.message.text()
    again.press("Open it")
    again.settle()
    assert again.run.test == trained.run.test and len(again.runs.snapshots()) > 20
    assert again.runs.selected.path is None
    again.state.autosave.keep_all()
    assert len(kept_runs()) == 1


def test_an_offer_that_was_turned_down_is_not_made_again(trained, launch):
    trained.make_slow()
    trained.window.close()
    launch(paused=True).press("Not now")
    assert not launch(paused=True).window.offer.isVisible() and kept_runs()


def test_a_kept_run_goes_once_the_user_has_saved_it(trained, answer):
    trained.make_slow()
    trained.go_to("Experiments")
    trained.press("Save…")
    trained.settle()
    assert trained.state.autosave.keep_all() == [] and not kept_runs()


def test_kept_runs_stay_within_their_budget(trained, monkeypatch):
    monkeypatch.setattr("gui.state.entry.PRECIOUS_SECONDS", 0)
    trained.state.autosave.keep_all()
    (first,) = kept_runs()
    monkeypatch.setattr(autosave, "DISK_BUDGET", 1.5 * first.stat().st_size)
    trained.press("Train again")
    trained.settle()
    assert len(trained.state.autosave.keep_all()) == len(kept_runs()) == 1


def test_closing_asks_when_a_run_cannot_be_kept(trained, answer, monkeypatch):
    def full_disk(*_):
        raise cneural.CNeuralError("No space left on device.")

    monkeypatch.setattr(Run, "save", full_disk)
    trained.make_slow()
    asked = answer(dialogs.Answer.Cancel)
    assert not trained.window.close() and "took 31 s" in asked[0]
    trained.until(lambda: "No space left" in trained.problem)


def test_a_run_is_first_kept_in_time_to_be_written_within_30_seconds(launch):
    user = launch(paused=True)
    entry = user.runs.selected
    entry.run = replace(entry.run, latest=replace(entry.run.latest, seconds=26))
    user.runs.changed.emit()
    user.until(kept_runs)
