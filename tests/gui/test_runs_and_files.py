import xml.etree.ElementTree as ET
from dataclasses import replace

import numpy as np
from PIL import Image, ImageDraw
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent, QImage
from PySide6.QtWidgets import QApplication

import cneural
from cneural.handwriting.drawings import KeptDrawings
from gui.pad.drawings_dialog import DrawingsDialog
from gui.pad.reading import ReadingPanel
from gui.panels.curves import CurvesPanel
from gui.panels.data_dialog import DataDialog
from gui.tabs.bar import TABS
from gui.tabs.training.weights import WeightsPanel
from gui.widgets import dialogs


def drop(user, path):
    offer = QMimeData()
    offer.setUrls([QUrl.fromLocalFile(path)])
    keys = (Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier)
    user.window.dropEvent(QDropEvent(QPointF(500, 300), Qt.DropAction.CopyAction, offer, *keys))
    user.settle()


def test_a_saved_run_opens_by_drop_and_from_the_command_line(trained, launch, answer, tmp_path):
    trained.go_to("Experiments")
    trained.press("Save…")
    trained.settle()
    path = tmp_path / "chosen.cneural"
    drop(trained, path)
    first, second = trained.runs.all
    assert second.run.test == first.run.test and second.data is first.data
    assert len(trained.runs.snapshots()) > 20 and second.run.timeline == ()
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


def test_teaching_needs_a_choice_for_each_drawing_and_can_be_undone(trained):
    reading, kept = trained.see(ReadingPanel), KeptDrawings(trained.run.data)
    trained.draw([(0.2, 0.2), (0.8, 0.8)])
    trained.click(reading.teach)
    trained.settle()
    assert len(trained.runs.all) == 1 and kept.all() == []
    trained.choose(reading.truth, "2")
    assert reading.teach.isEnabled()
    trained.draw([(0.8, 0.2), (0.2, 0.8)])
    assert not reading.teach.isEnabled()

    trained.choose(reading.truth, "4")
    trained.press("Teach")
    trained.settle()
    parent, _ = trained.runs.all
    assert trained.run.taught and trained.named("prediction").text() == "4"
    assert [drawing.label for drawing in kept.all()] == [4] and not reading.teach.isEnabled()
    trained.press("Undo teaching")
    assert trained.runs.all == [parent] and kept.all() == []


def test_undoing_teaching_asks_before_it_deletes_later_training(trained, mnist, answer):
    trained.state.fine_tuner.teach(mnist.test.images[0], 4)
    trained.settle()
    trained.press("+5 epochs")
    trained.settle()
    parent, taught = trained.runs.all
    asked, kept = answer(dialogs.Answer.Cancel), KeptDrawings(trained.run.data)
    trained.press("Undo teaching")
    assert "5 epochs" in asked[0] and trained.runs.all == [parent, taught] and kept.all()
    answer(dialogs.Answer.Discard)
    trained.press("Undo teaching")
    assert trained.runs.all == [parent] and kept.all() == []


def test_kept_drawings_are_listed_and_deleted(trained, mnist):
    KeptDrawings(mnist.info).keep(mnist.test.images[0], 4)
    trained.press("Kept…")
    kept = trained.see(DrawingsDialog)
    assert kept.list.item(0).text() == "4"
    kept.list.selectAll()
    trained.press("Delete")
    assert kept.list.count() == 0
    kept.accept()


def test_deleting_a_long_run_asks_first(trained, answer):
    entry = trained.runs.selected
    entry.run = replace(entry.run, latest=replace(entry.run.latest, seconds=31))
    trained.go_to("Experiments")
    answer(dialogs.Answer.Cancel)
    trained.press("Delete")
    assert trained.runs.all == [entry]
    answer(dialogs.Answer.Discard)
    trained.press("Delete")
    assert entry not in trained.runs.all and trained.runs.selected.untouched


def test_exports_reopen_and_names_stay_text(trained, tmp_path):
    trained.runs.rename(trained.runs.selected, "<b>x")
    trained.settle()
    plot = trained.see(CurvesPanel).loss
    (tmp_path / "loss.svg").write_bytes(plot.as_file(".svg"))
    svg = ET.parse(tmp_path / "loss.svg").getroot()
    texts = [text.strip() for text in svg.itertext()]
    assert {"<b>x", "epochs", "cross-entropy", "best on each plot"} <= set(texts)
    assert not list(svg.iter("{http://www.w3.org/2000/svg}image"))
    for figure in (plot, trained.see(WeightsPanel).sheet):
        (tmp_path / "figure.png").write_bytes(figure.as_file(".png"))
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
