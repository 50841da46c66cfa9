import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QColor, QImage, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QAbstractSlider, QApplication, QComboBox, QLineEdit

import cneural
from cneural.training.trainer import Trainer
from gui.pad.reading import ReadingPanel
from gui.panels.controls import ControlsPanel
from gui.panels.curves import CurvesPanel
from gui.panels.status import StatusPanel
from gui.tabs.bar import TABS
from gui.tabs.training.weights import WeightsPanel
from gui.theme import apply_theme, theme
from gui.widgets.choosers import Slider
from gui.widgets.readout import Readout

SEVEN = [(0.2, 0.2), (0.5, 0.2), (0.78, 0.2), (0.6, 0.5), (0.42, 0.85)]


def pixels_near(widget, colour):
    image = widget.grab().toImage().convertToFormat(QImage.Format.Format_RGBX8888)
    rgb = np.frombuffer(image.constBits(), np.uint8).reshape(-1, 4)[:, :3].astype(int)
    return np.count_nonzero(np.abs(rgb - QColor(colour).getRgb()[:3]).max(axis=1) < 45)


def test_a_convolutional_network_trains_as_in_the_api_and_every_tab_follows(launch, mnist):
    settings = {"epochs": 1, "train_images": 12_000}
    user = launch(preset="quick-conv", **settings)
    user.settle()
    alone = cneural.train(mnist, "quick-conv", **settings)
    assert [a.tobytes() for a in user.run.latest.arrays] == [
        a.tobytes() for a in alone.latest.arrays
    ]
    tiles = user.see(WeightsPanel).sheet.values(slice(None))
    assert np.array_equal(tiles, alone.network.weights[0][:, 0])
    user.draw(SEVEN)
    user.press("Why?")
    user.settle()
    reading = user.see(ReadingPanel)
    assert user.named("prediction").text() == "7"
    assert not reading.outputs.ticks  # the network's own answer is no target
    reading.truth.setCurrentIndex(1)
    assert reading.outputs.ticks == {1: pytest.approx(0.91)}
    visit_everything(user)


def test_a_linear_classifier_works_on_every_tab(launch):
    user = launch(epochs=1, train_images=3000, paused=True)
    user.type(user.named("hidden"), "none")
    user.press("Train")
    user.settle()
    assert len(user.see(WeightsPanel).sheet.values(slice(None))) == 10
    visit_everything(user)


def visit_everything(user):
    for tab, buttons in (("Backprop", ["→"] * 3 + ["BP4", "Update", "Check"]), ("Network", [])):
        user.go_to(tab)
        for text in buttons:
            user.press(text)
            user.settle()
            user.window.grab()
    user.window.grab()
    user.press("Health")
    for tab in ("Network", "Results", "Experiments"):
        user.go_to(tab)
        user.window.grab()
    assert not user.problem


def test_it_trains_as_the_command_line_does_and_reads_a_drawing(launch, quick_run):
    user = launch()
    user.settle()
    assert user.run.network.weights[0].tobytes() == quick_run.network.weights[0].tobytes()
    assert [e.training for e in user.run.epochs] == [e.training for e in quick_run.epochs]
    assert user.named("train").text() == "Train again"
    assert f"test accuracy {quick_run.test_accuracy:.2%}" in user.see(StatusPanel).text.text()

    prediction = user.named("prediction")
    assert prediction.text() == ""
    for size, corner in ((1, 0), (0.33, 0.65)):
        user.draw(SEVEN, size=size, corner=corner)
        assert prediction.text() == "7"
        user.press("Clear")
        assert prediction.text() == ""
    user.press("Undo")
    assert prediction.text() == "7"


@pytest.mark.parametrize("name", ["light", "dark"])
def test_curves_and_tiles_are_really_painted(launch, name):
    user = launch(paused=True, hidden=(16,), epochs=1)
    apply_theme(name)
    user.settle()
    curves, sheet = user.see(CurvesPanel), user.see(WeightsPanel).sheet
    user.press("Change")
    user.settle()
    assert pixels_near(curves.loss, theme().series[0]) == 0
    assert pixels_near(sheet, theme().diverging[1]) < 400  # only the colour scale
    user.press("Train")
    user.settle()
    assert pixels_near(curves.loss, theme().series[0]) > 150
    assert pixels_near(curves.accuracy, theme().series[0]) > 150
    assert pixels_near(sheet, theme().diverging[1]) > 1000


def test_a_curve_drawn_as_it_grows_equals_one_drawn_afresh(launch):
    user = launch(hidden=(16,), epochs=9, paused=True)
    for _ in range(7):
        user.press("Step epoch")
        user.settle()
    plot = user.see(CurvesPanel).accuracy
    grown = plot.grab().toImage()
    for item in plot.view.scene().items():
        mode = item.cacheMode()
        item.setCacheMode(item.CacheMode.NoCache)
        item.setCacheMode(mode)
    assert plot.grab().toImage() == grown


def test_steps_pause_more_epochs_and_train_again(launch):
    user = launch(paused=True, hidden=(8,), epochs=2, train_images=1000, learning_rate=0.1)
    user.settle()
    assert user.run.latest.seen == 0
    user.press("Step batch")
    user.press("Step batch")
    user.until(lambda: user.run.latest.seen == 2 * user.run.settings.batch_size)
    user.press("Step epoch")
    user.settle()
    assert user.run.latest.seen == 1000
    user.press("Resume")
    user.settle()
    user.press("+5 epochs")
    user.settle()
    assert len(user.run.epochs) == 7 and len(user.runs.all) == 1
    user.press("Train again")
    user.settle()
    assert len(user.runs.all) == 2 and user.run.latest.finished


def test_slow_motion_can_be_paused_and_the_rate_changes_mid_run(launch):
    user = launch(paused=True, preset="classic")
    speed = next(s for s in user.window.findChildren(Slider) if s.accessibleName() == "Speed")
    speed.setValue(3)
    user.press("Train")
    user.until(lambda: user.run.latest.seen > 2)
    user.type(user.named("learning_rate"), "0.025")
    user.until(lambda: user.run.changes)
    user.press("Pause")
    user.settle()
    assert len(user.runs.all) == 1 and user.run.latest.rate == 0.025
    assert [note.text for note in user.see(CurvesPanel).loss._notes] == ["rate 0.025"]


def test_hidden_size_starts_a_run_only_when_the_drag_ends(trained):
    slider = trained.see(ControlsPanel).fields["hidden"].slider
    slider.setSliderDown(True)
    for position in (3, 4, 5):
        slider.setValue(position)
    trained.settle()
    assert len(trained.runs.all) == 1
    slider.setSliderDown(False)
    trained.settle()
    assert [entry.run.settings.hidden for entry in trained.runs.all] == [(32,), (8,)]
    lines = trained.see(CurvesPanel).loss.series
    earlier, later = (lines[entry.id, "newest training"] for entry in trained.runs.all)
    assert earlier.colour != later.colour and earlier.colour.alpha() == 255 and earlier.size > 1.5


def test_hover_reads_values_and_zoom_resets(trained):
    plot = trained.see(CurvesPanel).accuracy
    box, held = plot.view.getViewBox(), trained.run.epochs[0].validation.accuracy
    plot.view.scene().sigMouseMoved.emit(box.mapViewToScene(QPointF(1, 100 * held)))
    assert plot.findChild(Readout).lines[1] == f"{held:.2%} at epoch 1.00"
    home, middle = box.viewRange(), QPointF(plot.rect().center())
    keys = (Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier, Qt.ScrollPhase.NoScrollPhase)
    wheel = QWheelEvent(middle, plot.mapToGlobal(middle), QPoint(), QPoint(0, 240), *keys, False)
    QApplication.sendEvent(plot.view.viewport(), wheel)
    assert box.viewRange() != home
    trained.press("Reset zoom")
    assert box.viewRange() == home


@pytest.mark.parametrize("neurons", [1, 4096])
def test_any_tile_can_be_enlarged(launch, neurons):
    user = launch(paused=True, hidden=(neurons,))
    panel = user.see(WeightsPanel)
    panel.sheet.scroll_bar.setValue(panel.sheet.scroll_bar.maximum())
    tile = panel.sheet.tile_box(neurons - 1)
    assert tile.width() >= 26 and panel.sheet.rect().contains(tile.center().toPoint())
    user.click(panel.sheet, tile.center())
    user.settle()
    assert np.array_equal(panel.enlarged.values[:, 0], user.run.network.weights[0][-1])


def test_refusals_divergence_and_worker_errors_leave_the_window_usable(trained, monkeypatch):
    trained.type(trained.named("hidden"), "99999")
    trained.settle()
    assert "4,096" in trained.problem and trained.named("hidden").text() == "32"
    trained.type(trained.named("learning_rate"), "900")
    trained.press("+5 epochs")
    trained.settle()
    assert "rate is too high" in trained.problem and trained.run.latest.epoch == 2
    trained.type(trained.named("learning_rate"), "0.1")
    with monkeypatch.context() as patch:
        patch.setattr(Trainer, "advance", lambda *_: 1 / 0)
        trained.press("Resume")
        trained.settle()
    assert "ZeroDivisionError" in trained.problem
    trained.press("Resume")
    trained.settle()
    assert trained.run.test_accuracy > 0.8 and not trained.problem


def test_every_tab_fits_and_every_control_is_described(trained):
    trained.press("More settings")
    for tab in TABS:
        trained.go_to(tab)
        least = trained.window.minimumSizeHint()
        assert least.width() <= 1280 and least.height() <= 690
    for kind in (QAbstractButton, QAbstractSlider, QComboBox, QLineEdit):
        for control in trained.window.findChildren(kind):
            is_ours = not control.objectName().startswith(("qt_", "Scroll"))
            if is_ours and not control.inherits("QScrollBar"):
                assert control.toolTip() and control.accessibleName(), control


def test_shortcuts_reach_the_pad(trained):
    trained.window.activateWindow()
    trained.until(trained.window.isActiveWindow)
    trained.draw(SEVEN)
    assert trained.named("prediction").text()
    QTest.keyClick(trained.window, Qt.Key.Key_Z, Qt.KeyboardModifier.ControlModifier)
    assert not trained.named("prediction").text()


def test_a_finger_draws_too(trained):
    pad, screen = trained.named("pad"), QTest.createTouchDevice()
    surface = trained.window.windowHandle()
    points = [pad.mapTo(trained.window, QPoint(round(x * 200), round(y * 200))) for x, y in SEVEN]
    QTest.touchEvent(surface, screen).press(0, points[0]).commit()
    for point in points[1:]:
        QTest.touchEvent(surface, screen).move(0, point).commit()
    QTest.touchEvent(surface, screen).release(0, points[-1]).commit()
    assert len(pad.content[0]) == len(SEVEN) and trained.named("prediction").text() == "7"
