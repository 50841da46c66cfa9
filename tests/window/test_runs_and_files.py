import xml.etree.ElementTree as ET
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image, ImageDraw
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent, QImage
from PySide6.QtWidgets import QApplication, QFileDialog

import cneural
import gui.launch
from gui.panels.curves import CurvesPanel
from gui.panels.lessons import LessonsPanel
from gui.panels.reading import ReadingPanel
from gui.panels.run_list import RunListPanel
from gui.panels.sweep import SweepPanel
from gui.panels.weights import WeightsPanel
from gui.tabs import TABS
from gui.widgets import dialogs
from gui.widgets.data_dialog import DataDialog
from gui.widgets.drawings_dialog import DrawingsDialog


def drop(user, path):
    offer = QMimeData()
    offer.setUrls([QUrl.fromLocalFile(path)])
    keys = (Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier)
    user.window.dropEvent(QDropEvent(QPointF(500, 300), Qt.DropAction.CopyAction, offer, *keys))
    user.settle()


@pytest.fixture
def answer(monkeypatch, tmp_path):
    """Stands in for the user at modal dialogs. Files are saved as `chosen`."""
    asked = []

    def always(reply):
        monkeypatch.setattr(dialogs, "ask", lambda _, text, __: asked.append(text) or reply)
        return asked

    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(tmp_path / "chosen"), ""))
    return always


def test_a_saved_run_opens_by_drop_and_from_the_command_line(trained, launch, answer, tmp_path):
    trained.go_to("Experiments")
    trained.press("Save…")
    trained.settle()
    path = tmp_path / "chosen.cneural"
    drop(trained, path)
    first, second = trained.runs.all
    assert second.run.test == first.run.test and second.data is first.data
    assert trained.window.preferences.recent == [path]

    (tmp_path / "cut.cneural").write_bytes(path.read_bytes()[:5000])
    drop(trained, tmp_path / "cut.cneural")
    assert "cut.cneural" in trained.problem and trained.runs.all == [first, second]

    again = launch(run=path)
    again.settle()
    again.press("+5 epochs")
    again.settle()
    assert len(again.run.epochs) == 7


def test_pictures_are_dropped_and_pasted(trained, tmp_path):
    picture = Image.new("RGB", (300, 400), "white")
    picture.save(tmp_path / "blank.png")
    ImageDraw.Draw(picture).ellipse((70, 60, 220, 330), outline="black", width=9)
    picture.save(tmp_path / "zero.png")
    drop(trained, tmp_path / "zero.png")
    drop(trained, tmp_path / "blank.png")
    assert "blank.png" in trained.problem and trained.named("prediction").text() == "0"
    trained.press("Clear")
    QApplication.clipboard().setImage(QImage(str(tmp_path / "zero.png")))
    trained.window.pad.paste()
    trained.settle()
    QApplication.clipboard().clear()
    assert trained.named("prediction").text() == "0"


def test_teaching_makes_a_copy_that_is_not_lost_by_closing(trained, answer, tmp_path):
    trained.draw([(0.2, 0.2), (0.8, 0.8)], [(0.8, 0.2), (0.2, 0.8)])
    trained.see(ReadingPanel).truth.setCurrentIndex(4)
    trained.press("Teach")
    trained.settle()
    assert [entry.run.taught for entry in trained.runs.all] == [False, True]
    assert trained.named("prediction").text() == "4"

    trained.press("Kept…")
    kept = trained.see(DrawingsDialog)
    assert kept.list.item(0).text() == "4"
    kept.list.selectAll()
    trained.press("Delete")
    assert kept.list.count() == 0
    kept.accept()

    asked = answer(dialogs.Answer.Cancel)
    assert not trained.window.close() and "taught by you" in asked[0]
    answer(dialogs.Answer.Save)
    trained.window.close()
    trained.until(lambda: not trained.window.isVisible())
    assert cneural.load_run(tmp_path / "chosen.cneural").drawings.labels.tolist() == [4]


def test_deleting_a_long_run_asks_first(trained, answer):
    entry = trained.runs.selected
    entry.run = replace(entry.run, latest=replace(entry.run.latest, seconds=61))
    trained.go_to("Experiments")
    answer(dialogs.Answer.Cancel)
    trained.press("Delete")
    assert trained.runs.all == [entry]
    answer(dialogs.Answer.Discard)
    trained.press("Delete")
    assert entry not in trained.runs.all and trained.runs.selected.untouched


def test_a_sweep_trains_each_value_and_can_be_cancelled(trained):
    trained.go_to("Experiments")
    panel = trained.see(SweepPanel)
    trained.type(panel.values, "0.0001 0.2")
    trained.settle()
    low, right = (entry.run for entry in trained.runs.all[1:])
    assert low.result[1] < 0.5 < right.result[1] and len(panel.plot.keys) == 2
    assert "learning rate 0.0001" in trained.see(RunListPanel).table.topLevelItem(1).text(1)
    trained.state.player.worker.set_pace(10)
    trained.type(panel.values, "0.1 0.2 0.3")
    trained.press("Cancel")
    trained.settle()
    assert len(trained.runs.all) == 4 and not trained.run.latest.finished


def test_a_lesson_shows_only_its_own_runs(trained):
    trained.go_to("Experiments")
    panel = trained.see(LessonsPanel)
    assert len(panel.menu.actions()) == 5
    panel.menu.actions()[-1].trigger()
    trained.settle()
    assert [e.name for e in trained.runs.all if e.visible and e.run.test] == ["random", "all zero"]


def test_exports_reopen_and_names_stay_text(trained, tmp_path):
    trained.runs.rename(trained.runs.selected, "<b>x")
    trained.state.lab.change("loss", "squared-error")
    trained.settle()
    plot = trained.see(CurvesPanel).loss
    plot.export(tmp_path / "loss.svg")
    svg = ET.parse(tmp_path / "loss.svg").getroot()
    texts = [text.strip() for text in svg.itertext()]
    assert {"<b>x", "epochs", "two kinds of loss", "cross-entropy", "squared error"} <= set(texts)
    assert not list(svg.iter("{http://www.w3.org/2000/svg}image"))
    for figure in (plot, trained.see(WeightsPanel).sheet):
        figure.export(tmp_path / "figure.png")
        with Image.open(tmp_path / "figure.png") as picture:
            red, _, blue = np.asarray(picture.convert("RGB"), int).T
        assert np.count_nonzero(blue > red + 60) > 300


def test_the_whole_window_follows_other_data(trained, stripes, tmp_path):
    names = np.array(stripes.class_names)[stripes.train.labels]
    np.savez(tmp_path / "stripes.npz", images=stripes.train.images, labels=names)
    (tmp_path / "page.gz").write_text("<html>")
    drop(trained, tmp_path / "page.gz")
    assert "page.gz" in trained.problem and trained.run.data.is_mnist
    trained.draw([(0.1, 0), (0.1, 1)], [(0.2, 0), (0.2, 1)])
    drop(trained, tmp_path / "stripes.npz")
    assert "240 images of 9 × 6 pixels in 3 classes" in trained.see(DataDialog).summary.text()
    trained.press("Use this data")
    trained.settle()
    trained.press("+5 epochs")
    for tab in TABS:
        trained.go_to(tab)
        trained.window.grab()
    assert trained.named("prediction").text() == "<b>left"
    assert trained.named("prediction").textFormat() == Qt.TextFormat.PlainText
    assert trained.state.focus.drawing.shape == (6, 9) and not trained.problem


def test_a_run_whose_data_is_gone_still_reads_drawings(launch, stripes, tmp_path):
    cneural.train(stripes).save(tmp_path / "run")
    user = launch(run=tmp_path / "run")
    for tab in TABS:
        user.go_to(tab)
    user.draw([(0.85, 0), (0.85, 1)], [(0.75, 0), (0.75, 1)])
    assert "needs its data" in user.problem and user.named("prediction").text() == "right & co"


def test_a_signal_rescues_what_could_not_be_asked_about(trained, monkeypatch, tmp_path):
    monkeypatch.setattr(gui.launch, "user_data_path", lambda *_, **__: tmp_path)
    entry = trained.runs.selected
    entry.run = replace(entry.run, taught=True)
    gui.launch._rescue(trained.state, trained.window.preferences)
    (path,) = trained.window.preferences.recent
    assert cneural.load_run(path).test == entry.run.test
