"""The empty pad, several digits on it, the training images most like one, and the data preview."""

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QImage
from PySide6.QtTest import QTest

from cneural.runs.prediction import predict
from gui.pad.canvas import Picture
from gui.pad.reading import ReadingPanel
from gui.panels.data_dialog import DataDialog
from gui.panels.timeline import TimelinePanel
from gui.tabs.backprop.walkthrough import BackpropPanel

SEVEN = [(0.1, 0.3), (0.25, 0.3), (0.4, 0.3), (0.3, 0.5), (0.2, 0.7)]
ZERO = [(0.72 + 0.12 * np.sin(t), 0.5 + 0.2 * np.cos(t)) for t in np.linspace(0, 6.3, 24)]


def test_a_number_is_boxed_and_a_click_chooses_the_digit_to_study(launch):
    user = launch()
    user.settle()
    user.draw(SEVEN, ZERO)
    pad, focus = user.named("pad"), user.state.focus
    assert user.named("prediction").text() == "70" and focus.sample.label == 0
    seven, zero = pad.boxes()
    assert seven.right() < pad.width() / 2 < zero.left()

    user.click(pad, seven.center())
    user.go_to("Backprop")
    assert len(pad.content) == 2 and focus.sample.label == 7
    assert user.see(ReadingPanel).verdict.text().startswith("7: ")
    shown = user.see(BackpropPanel).sheet.arrays.maps[2].values
    assert np.allclose(shown.ravel() * 255, focus.rows[0][0].image.ravel())
    QTest.keyClick(pad, Qt.Key.Key_Space)
    assert focus.sample.label == 0

    user.draw([(0.22, 0.5), (0.38, 0.5)])  # a stroke may begin inside a box
    assert len(pad.content) == 3 and len(pad.boxes()) == 2 and focus.chosen == 0


def test_the_pad_reads_a_minus_sign_which_cannot_be_taught(launch):
    user = launch()
    user.settle()
    user.draw(ZERO, [(0.25, 0.5), (0.48, 0.5)])
    reading = user.see(ReadingPanel)
    assert user.named("prediction").text() == "-0" and len(user.named("pad").boxes()) == 2
    assert reading.verdict.text() == "minus, by its shape"
    assert not reading.truth.isEnabled() and not reading.why.isEnabled()
    assert all(value is None for _, value in reading.outputs.rows)


def test_the_most_like_images_are_training_images_of_that_digit(trained):
    splits = trained.runs.selected.splits
    image = splits.take("training").images[0]
    trained.state.focus.sent_to_pad.emit(image)
    trained.settle()
    reading = trained.see(ReadingPanel)
    assert np.array_equal(reading.likeness.gallery.images[0], image)
    assert "nothing it learned" not in reading.verdict.text()

    bars = np.zeros((28, 28), np.uint8)
    bars[1::3, 1:-1] = 255
    bars[:, 8:20] = 0
    trained.state.focus.sent_to_pad.emit(bars)
    trained.settle()
    assert reading.verdict.text() == "like nothing it learned"


def test_the_preview_shows_the_preparation_and_takes_the_users_word(trained, few, tmp_path):
    np.savez(tmp_path / "light.npz", images=~few.test.images, labels=few.test.labels)
    trained.state.datasets.load_data(tmp_path / "light.npz")
    trained.settle()
    dialog = trained.see(DataDialog)
    assert "inverted" in dialog.explanation.text()
    assert np.array_equal(dialog.prepared.images, ~dialog.gallery.images)
    dialog.fields["invert"].editor.click()
    trained.settle()
    assert np.array_equal(dialog.prepared.images, dialog.gallery.images)
    trained.press("Use this data")
    trained.settle()
    assert trained.run.preparation.light_background and not trained.run.settings.invert


def test_the_empty_pad_shows_held_out_images_being_read(trained):
    reading, held_out = trained.see(ReadingPanel), trained.runs.selected.held_out
    examples = reading.examples
    assert examples.isVisible() and not reading.teach.isVisible()

    def count_wrong():
        answers = predict(trained.runs.snapshot.network, examples.first.images, tuple("0123456789"))
        assert [text[0] for (text,) in examples.first.captions] == [a.label for a in answers]
        return sum(examples.first.are_wrong)

    at_the_end, images = count_wrong(), examples.first.images
    trained.see(TimelinePanel).slider.setValue(0)
    trained.settle()
    assert count_wrong() > 2 * at_the_end and np.array_equal(examples.first.images, images)

    image, (caption,) = examples.wrong.images[1], examples.wrong.captions[1]
    trained.click(examples.wrong, examples.wrong.grid().cell(1).center())
    sample = trained.state.focus.sample
    assert caption == f"{trained.named('prediction').text()}, not {sample.label}"
    assert np.array_equal(held_out.images[sample.position], image) and not examples.isVisible()

    trained.press("Clear")
    assert examples.isVisible()
    QTest.mousePress(trained.named("pad"), Qt.MouseButton.LeftButton)
    assert reading.outputs.isVisible() and not examples.isVisible()
    QTest.mouseRelease(trained.named("pad"), Qt.MouseButton.LeftButton)


def test_undo_keeps_every_stroke_but_only_the_last_few_photos(launch):
    canvas = launch(paused=True).window.pad.canvas
    canvas.blockSignals(True)
    photos = [Picture(QImage(), bytes([n])) for n in range(5)]
    strokes = [(((0.5, n / 20),),) for n in range(20)]
    for content in (*photos, *strokes):
        canvas.put(content)
    undone = []
    while canvas.can_undo:
        canvas.undo()
        undone.append(canvas.content)
    assert undone == [*photos[2:], *strokes[:-1]][::-1]
