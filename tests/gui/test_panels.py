"""What holds for every panel: it shows the selected run, and only what is so."""

import threading
from dataclasses import replace

import numpy as np
import onnxruntime
import pyqtgraph
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QAction
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QDialog, QFileDialog, QMenu

import cneural
from cneural.arrays import as_inputs
from cneural.runs.describing import epoch_text
from cneural.runs.prediction import outputs
from cneural.study.neurons import Neuron
from gui.pad.reading import ReadingPanel
from gui.panels.controls import ControlsPanel
from gui.panels.curves import CurvesPanel
from gui.panels.fork_dialog import ForkDialog
from gui.panels.panel import Panel
from gui.panels.picker import RunPicker
from gui.panels.status import StatusPanel
from gui.panels.timeline import TimelinePanel
from gui.tabs.backprop.walkthrough import BackpropPanel
from gui.tabs.bar import TABS
from gui.tabs.network.layers import NetworkPanel
from gui.tabs.results.mistakes import ResultsPanel
from gui.widgets.heatmap import HeatMap

ONE = [(0.55, 0.1), (0.5, 0.9)]


def test_a_panel_drops_a_result_for_a_run_that_is_no_longer_selected(trained):
    panel, shown, go = Panel(trained.state), [], threading.Event()
    panel.compute("subject", lambda: go.wait() and "stale", shown.append)
    trained.press("Restart")
    go.set()
    trained.settle()
    for result in ("fresh", "again"):
        panel.compute("subject", lambda result=result: result, shown.append)
        trained.settle()
    assert shown == ["fresh"]
    panel.deleteLater()


@pytest.mark.parametrize(("seconds", "said"), [(0.04, "took under 0.1 s"), (2.34, "took 2.3 s")])
def test_no_run_is_said_to_take_no_time(trained, seconds, said):
    trained.make_slow(seconds)
    trained.until(lambda: said in trained.see(StatusPanel).text.text())
    assert "0.0 s" not in trained.see(StatusPanel).text.text()


def test_results_uses_the_test_images_when_validation_has_few(launch):
    user = launch(hidden=(8,), epochs=1, train_images=1000, validation=0.001)
    user.go_to("Results")
    assert user.see(ResultsPanel).score.text().endswith("of 10,000 test images")


def test_export_writes_the_network_on_screen(trained, answer, tmp_path, few):
    trained.see(TimelinePanel).slider.setValue(2)
    shown = trained.runs.snapshot
    trained.export(f"at epoch {shown.epoch:.3g} as ONNX")
    session = onnxruntime.InferenceSession(tmp_path / "chosen.onnx")
    (theirs,) = session.run(None, {"pixels": as_inputs(few.test.images).T})
    np.testing.assert_allclose(theirs, outputs(shown.network, few.test.images), atol=1e-5)


def test_a_fork_to_adam_gets_adams_rate_unless_one_is_typed(trained):
    trained.press("Fork…")
    fields = trained.see(ForkDialog).fields
    trained.choose(fields["optimizer"].editor, "adam")
    assert fields["learning_rate"].editor.text() == "0.003"
    trained.type(fields["learning_rate"].editor, "0.001")
    trained.type(fields["batch_size"].editor, "32")
    trained.press("Fork and train")
    trained.settle()
    assert trained.run.settings.learning_rate == 0.001 and trained.run.test_accuracy > 0.85


def test_a_run_without_its_data_shows_nothing_of_the_last_run(trained, few, tmp_path):
    cneural.train(few, "quick", epochs=1).save(tmp_path / "run")
    trained.go_to("Network")
    trained.state.focus.pick_neuron(Neuron(1, 1))
    trained.settle()
    panel, inspector = trained.see(NetworkPanel), trained.see(NetworkPanel).inspector
    assert len(inspector.top_images.images) and inspector.votes.rows
    trained.state.library.open_run(tmp_path / "run")
    trained.settle()
    assert not panel.diagram.isVisible()
    trained.draw(ONE)
    trained.settle()
    assert inspector.isVisible() and not len(inspector.top_images.images) + len(
        inspector.votes.rows
    )


def test_a_colour_bar_marks_the_ends_that_it_clips(qtbot):
    heat, values = HeatMap("", ""), np.tile([[0.05], [-0.05]], (2000, 1))
    qtbot.addWidget(heat)
    heat.show_values(values)
    assert heat.scale == ("−0.05", "+0.05")
    values[7] = 1.63
    heat.show_values(values)
    assert heat.scale == ("−0.28", "≥+0.28")


@pytest.mark.parametrize(("loss", "percent"), [("cross-entropy", True), ("squared-error", False)])
def test_only_probabilities_are_worded_as_percentages(launch, loss, percent):
    user = launch(loss=loss, hidden=(32,), epochs=1)
    user.settle()
    user.draw(ONE)
    reading = user.see(ReadingPanel)
    assert ("% sure" in reading.verdict.text()) == ("%" in reading.outputs.wording(0.5)) == percent


def test_a_run_that_only_guesses_says_why(launch):
    user = launch(init="zeros", epochs=1, train_images=1000)
    user.settle()
    remarks = user.see(ControlsPanel).remarks
    assert remarks.isVisible() and "layer 1 is dead" in remarks.text()


def test_no_tab_widens_a_small_window_or_leaves_the_settings_folded(launch):
    user = launch(preset="quick-conv", paused=True)
    user.window.resize(1024, 600)
    for tab in (*TABS, "Results/Why?", "Training"):
        user.go_to(tab)
        assert user.window.size().toTuple() == (1024, 600)
    assert user.window.tabs.minimumSizeHint().width() < 560


def test_a_long_name_ends_in_an_ellipsis(launch):
    user = launch(paused=True)
    choice, pictures = user.see(RunPicker).choice, []
    for ending in ("and it goes on", "while this differs"):
        user.runs.rename(user.runs.selected, "W" * 40 + ending)
        user.settle()
        pictures.append(choice.grab().toImage())
    shown = choice.fontMetrics().elidedText("W" * 40, Qt.TextElideMode.ElideRight, choice.width())
    for count in range(len(shown)):
        user.runs.rename(user.runs.selected, "W" * count + "…")
        user.settle()
        pictures.append(choice.grab().toImage())
    assert pictures[0] == pictures[1] and pictures[0] in pictures[2:]


def test_a_late_epoch_is_written_out():
    assert [epoch_text(each) for each in (0.125, 120, 1250)] == [
        "epoch 0.125",
        "epoch 120",
        "epoch 1,250",
    ]


def test_a_dragged_plot_stays_in_view_and_can_be_reset(trained, monkeypatch):
    monkeypatch.setitem(pyqtgraph.CONFIG_OPTIONS, "mouseRateLimit", 0)  # or it drops quick moves
    plot = trained.see(CurvesPanel).accuracy
    surface, before = plot.view.viewport(), plot.view.viewRange()
    QTest.mousePress(surface, Qt.MouseButton.LeftButton, pos=QPoint(150, 100))
    for x in range(150, 200, 5):
        QTest.mouseMove(surface, QPoint(x, 100))
    QTest.mouseRelease(surface, Qt.MouseButton.LeftButton, pos=QPoint(200, 100))
    assert plot.view.viewRange() != before and plot.childAt(plot.rect().center()) is surface
    trained.press("Reset zoom")
    assert plot.view.viewRange() == before


def test_the_export_menu_writes_a_late_epoch_out(trained):
    start = trained.run.start
    trained.runs.rewound = replace(start, seen=1250 * start.epoch_size)
    menu = trained.window.menus.export
    menu.aboutToShow.emit()
    assert "Selected &network at epoch 1,250 as ONNX…" in [each.text() for each in menu.actions()]


def test_opening_the_menus_again_leaves_nothing_behind(launch):
    window, counts = launch(paused=True).window, []
    for _ in range(2):
        for menu in window.findChildren(QMenu):
            menu.aboutToShow.emit()
        counts.append((len(window.findChildren(QMenu)), len(window.findChildren(QAction))))
    assert counts[0] == counts[1]


def test_a_fault_in_a_panel_that_is_being_shown_is_reported_and_is_no_crash(launch, qtbot):
    user = launch(paused=True)
    user.go_to("Backprop")
    user.see(BackpropPanel).refresh = lambda _: 1 / 0
    user.window.tabs.go_to("Training")
    with qtbot.captureExceptions() as reported:
        user.window.tabs.go_to("Backprop")
        user.window.tabs.go_to("Training")
    assert [kind for kind, *_ in reported] == [ZeroDivisionError]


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
