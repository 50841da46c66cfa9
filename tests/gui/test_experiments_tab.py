import re

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QIcon
from PySide6.QtTest import QTest

from cneural.training.starting import new_run
from gui.panels.curves import CurvesPanel
from gui.panels.status import StatusPanel
from gui.state import Entry
from gui.tabs.experiments.differences import DifferencesPanel
from gui.tabs.experiments.run_list import BEST, DIFFERENCES, NAME, RunListPanel
from gui.tabs.experiments.sweep import SweepPanel
from gui.tabs.experiments.sweep_result import SweepResultPanel
from gui.theme import theme
from gui.widgets.axis import Axis
from gui.widgets.plot import Plot, Series


@pytest.fixture
def user(launch):
    small = {"hidden": (8,), "epochs": 3, "train_images": 500, "batch_size": 50}
    user = launch(**small, validation=0.02, learning_rate=0.1, label_smoothing=0)
    user.go_to("Experiments")
    return user


def entries_like(user, **changes_by_name):
    base = user.runs.selected
    recipes = {name: base.recipe.changing(**changes) for name, changes in changes_by_name.items()}
    return [
        Entry(name, new_run(name, base.data, recipe.settings(base.run.data)), base.data, recipe)
        for name, recipe in recipes.items()
    ]


def compare(user, **changes_by_name):
    user.state.controller.compare(entries := entries_like(user, **changes_by_name))
    user.settle()
    return entries


def test_a_sweep_over_seeds_draws_each_values_spread(user):
    panel = user.see(SweepPanel)
    user.choose(panel.setting, "Activation")
    panel.seeds.setValue(2)
    user.type(panel.values, "relu tanh")
    user.settle()
    entries = user.runs.all[1:]
    assert [entry.name for entry in entries] == [
        f"activation {name}, seed {seed}" for name in ("relu", "tanh") for seed in (0, 1)
    ]
    held = [[100 * e.validation.accuracy for e in entry.run.epochs] for entry in entries]
    curves = user.see(CurvesPanel)
    line = curves.accuracy.series[entries[2].id, "validation"]
    np.testing.assert_allclose(line.y, np.mean(held[2:], axis=0))
    np.testing.assert_allclose(line.band, np.sort(held[2:], axis=0))
    key = curves.accuracy.keys[-1]
    assert (key.name, key.colour) == ("activation tanh, 2 seeds", line.colour)
    finals = np.array(held)[:, -1].reshape(2, 2)
    mean = user.see(SweepResultPanel).plot.series["mean"]
    np.testing.assert_allclose([mean.y, *mean.band], [finals.mean(1), *np.sort(finals).T])
    axis = user.see(SweepResultPanel).plot.axes["bottom"]
    assert axis.labelText == "activation, all at learning rate 0.1"
    user.window.grab()

    user.runs.select(entries[0])
    user.press("+5 epochs")  # what it scores now is no longer the swept value's doing
    user.until(lambda: entries[0].run.latest.epoch == 8)
    user.settle()
    plot = user.see(SweepResultPanel).plot
    assert entries[0].id not in plot.series and plot.series["mean"].y[0] == finals[0, 1]
    assert ">relu (1 changed)<" in plot.as_file(".svg").decode()


def test_a_sweep_can_be_cancelled_and_a_bad_one_is_refused(user):
    panel = user.see(SweepPanel)
    user.type(panel.values, "0.1")
    assert "2 to 60 runs" in user.problem
    user.type(panel.values, "0.1 0.1")
    assert "2 to 60 runs" in user.problem
    user.state.player.worker.set_pace(0.001)
    user.type(panel.values, "0.1 0.2 0.3")
    user.press("Cancel")
    user.settle()
    assert len(user.runs.all) == 2 and not user.run.latest.finished


def test_a_comparison_keeps_its_names_and_shows_only_its_runs(user):
    own = user.runs.selected
    entries = compare(user, **{own.name: {"seed": 1}, "<b>x": {"seed": 2}})
    shown = [(entry.name, entry.ended) for entry in user.runs.all if entry.visible]
    assert shown == [(own.name, True), ("<b>x", True)] and not own.visible
    for entry in entries * 2:
        user.state.controller.discard(entry)
    assert user.runs.all == [own] and user.runs.selected is own


def test_two_kinds_of_loss_never_share_an_axis(user):
    entries = compare(
        user, a={}, b={"seed": 1}, c={"loss": "squared-error"}, d={"label_smoothing": 0.1}
    )
    curves, names = user.see(CurvesPanel), {entry.id: entry.name for entry in entries}

    def plotted():
        plots = (curves.loss, curves.other_loss, curves.accuracy)
        return ["".join(sorted({names[id] for id, _ in plot.series})) for plot in plots]

    assert plotted() == ["ab", "d", "abcd"] and "left out (1)" in curves.footnote.text()
    assert "smoothed 0.1" in curves.other_loss.axes["left"].labelText
    user.runs.select(entries[2])
    user.settle()
    assert plotted() == ["ab", "c", "abcd"]
    assert user.window.tabs.currentWidget().minimumSizeHint().width() <= 480
    user.runs.show_only(entries[:2])
    user.settle()
    assert not curves.other_loss.isVisible()


def test_runs_are_selected_together(user):
    first = user.runs.selected
    a, b, c = compare(user, a={"seed": 1}, b={"hidden": 4}, c={"hidden": 4, "activation": "tanh"})
    table = user.see(RunListPanel).table
    for row, keys in ((2, Qt.KeyboardModifier.NoModifier), (3, Qt.KeyboardModifier.ShiftModifier)):
        place = table.visualItemRect(table.topLevelItem(row)).center()
        QTest.mouseClick(table.viewport(), Qt.MouseButton.LeftButton, keys, place)
        user.settle()
    item = table.topLevelItem(3)
    assert item.text(DIFFERENCES) == "activation tanh"
    dot = item.icon(NAME).pixmap(28, QIcon.Mode.Selected).toImage()
    assert dot.pixelColor(dot.rect().center()) == theme().of_series(c.colour)
    user.press("Show only these")
    assert [entry for entry in user.runs.all if entry.visible] == [b, c]
    user.press("What differs")
    differences = user.see(DifferencesPanel).table
    rows = (differences.headerItem(), differences.topLevelItem(0), differences.topLevelItem(1))
    assert [each.text(1) for each in rows] == ["Activation", "relu", "tanh"]
    user.press("Runs")
    user.press("Delete")
    assert user.runs.all == [first, a]


def test_what_differs_follows_a_run_that_is_selected_from_elsewhere(user):
    a, *_ = compare(user, a={"seed": 1}, b={"hidden": 4}, c={"hidden": 4, "activation": "tanh"})
    table = user.see(RunListPanel).table
    table.selectAll()
    user.runs.show_only([a, user.runs.selected])
    user.runs.select(a)
    user.settle()
    assert [table.topLevelItem(row).text(DIFFERENCES) for row in (0, 2)] == ["", ""]


def test_the_best_epoch_is_marked(user):
    entry, curves = user.runs.selected, user.see(CurvesPanel)
    held = [each.validation for each in entry.run.epochs]
    accuracies, losses = [each.accuracy for each in held], [each.loss for each in held]
    epoch = 1 + accuracies.index(max(accuracies))
    assert list(curves.accuracy.series[entry.id, "best validation"].x) == [epoch]
    assert list(curves.loss.series[entry.id, "best validation"].y) == [min(losses)]
    row = user.see(RunListPanel).table.topLevelItem(0)
    assert row.text(BEST) == f"{max(accuracies):.2%}, epoch {epoch}"


def test_the_plot_says_why_validation_is_higher(user):
    compare(user, handicapped={"dropout": 0.7, "hidden": 32, "epochs": 6})
    curves = user.see(CurvesPanel)
    said = curves.accuracy.as_file(".svg").decode() + curves.footnote.text()
    assert said.count("dropout is on only in training") == 1 and "augmentation" not in said


def test_a_remark_never_covers_a_line(qtbot):
    plot = Plot("", "", lambda *_: "")
    qtbot.addWidget(plot)
    plot.resize(400, 300)
    plot.show()
    qtbot.waitExposed(plot)
    plot.set_home((0, 1), (0, 1))
    for height, fits in ((0.9, True), (0.05, False)):
        plot.show_series({0: Series("", np.arange(2), np.full(2, height), theme().of_series(0))})
        assert plot.remark(["some words"]) == fits


def test_an_exported_line_has_one_width_on_any_screen(qtbot, monkeypatch):
    widths = []
    for ratio in (1, 2):
        monkeypatch.setattr(Plot, "devicePixelRatioF", lambda _, ratio=ratio: ratio)
        plot = Plot("", "", lambda *_: "")
        qtbot.addWidget(plot)
        plot.show()
        plot.show_series({0: Series("", np.arange(2), np.arange(2), theme().of_series(0), size=3)})
        svg = plot.as_file(".svg").decode()
        widths.append(re.findall(rf'stroke="{theme().series[0]}"[^>]*stroke-width="(.*?)"', svg))
    assert widths[0] == widths[1] != []


def test_a_logarithmic_axis_writes_numbers_as_people_do(qapp):
    axis = Axis("left")
    axis.setLogMode(True)
    written = axis.tickStrings([-10, -5, -3, 0, 3, 4, 7, 12], 1, 1)
    assert written == ["1e-10", "1e-5", "0.001", "1", "1,000", "10,000", "1e7", "1e12"]


def test_the_status_line_names_a_run_that_is_not_the_selected_one(user):
    own, status = user.runs.selected, user.see(StatusPanel).text
    user.state.player.worker.set_pace(0.001)
    user.state.controller.compare(entries_like(user, other={"seed": 1}))
    user.until(lambda: status.text().startswith("epoch 0."))
    user.runs.select(own)
    user.until(lambda: status.text().startswith("training “other”  ·  epoch 0."))
    assert user.state.player.playing
