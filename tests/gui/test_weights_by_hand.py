from itertools import permutations

import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QWidget

from cneural import load_run
from cneural.runs.parameters import Parameter, value_of, with_values
from cneural.study.neurons import Neuron
from cneural.training.scoring import score
from gui.diagram.numbers import numbers_of
from gui.tabs.network.descent_view import RATES
from gui.tabs.network.health import HealthPanel
from gui.tabs.network.layers import NetworkPanel

LEFT = Qt.MouseButton.LeftButton
FIRST, LAST, BIAS = Parameter(1, "w", 0, 1), Parameter(2, "w", 0, 0), Parameter(2, "b", 1)


@pytest.fixture
def user(launch):
    user = launch(preset="tiny", paused=True)
    user.go_to("Network")
    return user


def called(user, name):
    widgets = user.window.findChildren(QWidget)
    (found,) = (each for each in widgets if each.accessibleName() == name and each.isVisible())
    return found


def place_of(user, parameter):
    scene = called(user, "Network diagram").scene
    cell = scene.image.cell_of(parameter)
    return next(number.box for number in numbers_of(scene) if number.cell == cell).center()


def type_into(user, parameter, text):
    user.click(called(user, "Network diagram"), place_of(user, parameter))
    user.settle()
    user.type(called(user, "Weight value"), text)
    user.settle()


def drag(user, widget, start, *offsets):
    QTest.mousePress(widget, LEFT, pos=start)
    for offset in offsets:
        user.settle()
        QTest.mouseMove(widget, start + QPoint(offset, 0))
    QTest.mouseRelease(widget, LEFT, pos=start + QPoint(offsets[-1], 0))
    user.settle()


def now(user, parameter):
    return value_of(user.runs.snapshot.network, parameter)


def training_loss(user, parameter, value):
    """Worked out in plain numpy, for the tiny preset's sigmoids and squared error."""
    network = with_values(user.run.network.copy(np.float64), {parameter: value})
    examples = user.runs.selected.splits.take("training")
    a = examples.images.reshape(-1, 4).T / 255
    for w, b in zip(network.weights, network.biases, strict=True):
        a = 1 / (1 + np.exp(-(w @ a + b)))
    return ((a - np.eye(2)[examples.labels].T) ** 2).sum(axis=0).mean() / 2


def shown(user, name):
    return float(called(user, name).text().split()[-1].replace("−", "-"))


def test_a_drag_moves_the_weight_in_a_copy_and_the_outputs_and_loss_follow(user):
    original, before = user.runs.selected, now(user, FIRST)
    diagram = called(user, "Network diagram")
    outputs = diagram.scene.image.trace.outputs
    drag(user, diagram, place_of(user, FIRST).toPoint(), -20, -60, -100)
    assert now(user, FIRST) == pytest.approx(before - 2, abs=0.006)
    assert value_of(original.run.network, FIRST) == before
    assert [entry.name for entry in user.runs.all] == ["tiny", "tiny, edited"]
    assert not np.allclose(diagram.scene.image.trace.outputs, outputs, atol=1e-3)
    loss = training_loss(user, FIRST, now(user, FIRST))
    assert shown(user, "Loss now") == pytest.approx(loss, abs=0.0006)
    curve = called(user, "Loss along this weight").series["loss"]
    assert curve.y == pytest.approx([training_loss(user, FIRST, x) for x in curve.x], rel=1e-5)
    user.press("Undo edit")
    assert user.runs.all == [original] and user.runs.selected is original


def test_one_copy_gathers_edits_and_undo_takes_them_back_in_turn(user):
    type_into(user, BIAS, "-1.5")
    type_into(user, LAST, "2")
    slider = called(user, "Weight slider")
    QTest.keyClick(slider, Qt.Key.Key_Right)
    assert len(user.runs.all) == 2 and now(user, LAST) == pytest.approx(2.1)
    QTest.keyClick(slider, Qt.Key.Key_Z, Qt.KeyboardModifier.ControlModifier)
    assert (now(user, BIAS), now(user, LAST)) == (-1.5, 2)
    user.press("Undo edit")
    assert now(user, BIAS) == -1.5 and now(user, LAST) != 2 and user.run.edited


def test_the_dot_can_be_dragged_along_the_curve(user):
    type_into(user, LAST, "0")
    plot = called(user, "Loss along this weight")
    start = plot.view.viewport().rect().center()
    drag(user, plot.view.viewport(), start, 30, 60)
    assert 1 < now(user, LAST) == pytest.approx(plot.x_at(QPointF(start.x() + 60, 0)), abs=0.006)
    user.press("Undo edit")
    assert now(user, LAST) == 0


def test_a_step_is_rate_times_slope_and_a_high_rate_overshoots(user):
    type_into(user, LAST, "0.5")
    below, here, above = (training_loss(user, LAST, 0.5 + h) for h in (-1e-5, 0, 1e-5))
    slope = (above - below) / 2e-5
    assert shown(user, "Slope now") == pytest.approx(slope, rel=0.005)
    for rate, outcome in ((10, "loss fell"), (200, "overshot")):
        called(user, "Step rate").setValue(RATES.index(rate))
        user.press("Step")
        user.settle()
        assert now(user, LAST) == pytest.approx(0.5 - rate * slope, rel=1e-4)
        assert (shown(user, "Loss now") > here) == (outcome == "overshot")
        assert outcome in called(user, "Last step").text()
        series = called(user, "Loss along this weight").series
        assert series["steps"].x == pytest.approx([0.5, now(user, LAST)])
        assert series["loss"].x[0] < now(user, LAST)
        user.press("Undo edit")
        user.settle()
    assert "steps" not in called(user, "Loss along this weight").series


def test_a_nudge_travels_to_the_loss_and_edits_nothing(user):
    QTest.keyClick(called(user, "Network diagram"), Qt.Key.Key_Right)
    user.press("Nudge")
    user.settle()
    view = called(user, "Chain of changes")
    view.clock.setCurrentTime(0)
    early = view.grab().toImage()
    view.clock.setCurrentTime(view.clock.duration())
    assert view.grab().toImage() != early
    assert view.chain.trunk[1].factor == 0.6  # the first picture's first pixel
    assert len(view.chain.branches) == 2 and len(user.runs.all) == 1


@pytest.mark.parametrize("text", ["abc", "nan", "1e30", ""])
def test_what_is_no_weight_is_refused(user, text):
    user.click(called(user, "Network diagram"), place_of(user, LAST))
    user.settle()
    user.type(called(user, "Weight value"), text or " ")
    assert "number" in user.problem and len(user.runs.all) == 1


def test_training_goes_on_from_the_edit_and_a_later_edit_spares_its_curve(user):
    type_into(user, BIAS, "4")
    user.press("Step batch")
    user.settle()
    trained = user.runs.selected
    assert trained.run.latest.seen == 1 and 3.9 < now(user, BIAS) < 4.1 and now(user, BIAS) != 4
    assert not called(user, "Undo edit").isEnabled()
    type_into(user, BIAS, "0")
    assert user.runs.selected is not trained and len(trained.run.curve) and not len(user.run.curve)


def test_every_edit_is_kept_for_the_next_launch(user, private_folders):
    for text in ("1", "2"):
        type_into(user, BIAS, text)
        assert user.state.autosave.keep_all() == []
    (path,) = private_folders.rglob("*edited*.cneural")
    assert value_of(load_run(path).network, BIAS) == 2


def test_a_large_networks_weight_is_chosen_in_the_inspector(trained):
    trained.go_to("Network")
    trained.state.focus.pick_neuron(Neuron(1, 3))
    trained.settle()
    weights = trained.see(NetworkPanel).inspector.weights
    trained.click(weights, weights.cell_box(406, 0).center())
    trained.settle()
    trained.type(called(trained, "Weight value"), "3")
    trained.settle()
    assert trained.run.network.weights[0][3, 406] == 3 and not trained.run.test
    view = trained.see(NetworkPanel).weight.descent
    examples = trained.runs.selected.splits.take("training", slice(None, None, 21))
    assert view.of_what.text() == "mean over 381 of the 8,000 training examples"
    assert view.place.loss == pytest.approx(score(trained.run.network, examples).loss, rel=1e-4)


def test_a_line_is_fitted_to_the_wave_by_hand(launch):
    user = launch(preset="wave", data="wave", hidden=(), paused=True)
    user.go_to("Network")
    type_into(user, Parameter(1, "b", 0), "0.5")
    type_into(user, Parameter(1, "w", 0, 0), "2")
    examples = user.runs.selected.splits.take("training")
    x, y = examples.images.ravel(), examples.labels
    misses = 2 * x + 0.5 - y
    assert shown(user, "Loss now") == pytest.approx((misses**2).mean() / 2, rel=0.005)
    assert shown(user, "Slope now") == pytest.approx((misses * x).mean(), rel=0.005)
    user.press("Nudge")
    user.settle()
    factors = [link.factor for link in called(user, "Chain of changes").chain.trunk[1:]]
    assert factors == pytest.approx([x[0], 1, misses[0]], rel=0.005)


def test_health_follows_each_edit(user):
    sizes = []
    for text in ("1", "9"):
        type_into(user, LAST, text)
        user.press("Health")
        user.settle()
        sizes.append(user.see(HealthPanel).healths[0].layers.gradient_sizes[0])
        user.press("Layers")
        user.settle()
    assert sizes[0] != sizes[1]


def test_no_weight_covers_another_in_the_room_left_by_the_card(launch):
    user = launch(preset="xor", data="xor", paused=True)
    user.go_to("Network")
    type_into(user, FIRST, "1")
    numbers = numbers_of(called(user, "Network diagram").scene)
    boxes = [number.box for number in numbers if len(number.cell.at) == 2]
    assert len(boxes) == 18
    assert not any(one.contains(other.center()) for one, other in permutations(boxes, 2))
