import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from gui.pad.plane_pad import PlanePad
from gui.tabs.training.responses import FoldedPlane, ResponseSheet

VIEWS = "Backprop Network/Layers Network/Health Results/Mistakes Results/Valley Experiments"


def spot(user, x, y):
    return user.named("plane").square.on_screen(np.array([[x, y]])).at(0).toPoint()


def stroke(user, *places, button=Qt.MouseButton.LeftButton):
    plane, spots = user.named("plane"), [spot(user, *place) for place in places]
    QTest.mousePress(plane, button, pos=spots[0])
    for each in spots[1:]:
        QTest.mouseMove(plane, each)
    QTest.mouseRelease(plane, button, pos=spots[-1])
    user.settle()


def is_blue(user, x, y):
    colour = user.named("plane").grab().toImage().pixelColor(spot(user, x, y))
    return colour.blue() > colour.red()


def count(user):
    data = user.runs.selected.data
    return len(data.train) + len(data.test)


def test_painting_bends_the_boundary_and_can_be_undone(launch):
    user = launch(preset="spiral", data="blobs:count=50", epochs=20)
    user.settle()
    assert (is_blue(user, 2.75, 2.75), is_blue(user, -2.75, -2.75)) == (True, False)
    stroke(user, *[(2.9, 2.2), (2.5, 2.5), (2.2, 2.9), (2.5, 2.5)] * 3)
    assert count(user) == 62
    assert not is_blue(user, 2.75, 2.75)
    user.press("Undo")
    user.settle()
    assert (count(user), user.problem) == (50, "")


def test_the_right_button_erases(launch):
    user = launch(preset="blobs", paused=True)
    stroke(user, (1.3, 0.9), button=Qt.MouseButton.RightButton)
    data = user.runs.selected.data
    assert count(user) < 500
    assert np.linalg.norm(data.train.images - [1.3, 0.9], axis=1).min() > 0.15
    assert user.run.latest.steps == 0  # it stays paused


def test_the_count_slider_starts_again_on_other_points(launch):
    user = launch(preset="blobs", epochs=1)
    user.settle()
    QTest.keyClick(user.see(PlanePad).count, Qt.Key.Key_Home)
    user.until(lambda: count(user) < 100)
    assert user.run.settings.epochs == 1


def test_a_tile_opens_its_neuron_and_a_layer_of_two_shows_the_fold(launch):
    user = launch(preset="circle", epochs=2)
    user.settle()
    assert user.see(FoldedPlane).folding
    sheet = user.see(ResponseSheet)
    user.click(sheet, sheet.grids()[1].cell(2).center())
    assert (user.state.focus.neuron.layer, user.state.focus.neuron.position) == (1, 2)


@pytest.mark.parametrize("shape", ["xor", "wave"])
def test_every_view_takes_points_and_then_digits_again(launch, shape):
    user = launch(preset=shape, epochs=3)
    for view in VIEWS.split():
        user.go_to(view)
        user.window.grab()
    assert not user.problem
    user.state.datasets.load_data("tiny")
    user.until(lambda: not user.run.data.space)
    user.settle()
    assert (user.named("pad").isVisible(), user.named("plane").isVisible()) == (True, False)


def test_validation_points_are_hollow(launch):
    user = launch(preset="blobs", data="blobs:count=10", validation=0.5, paused=True)
    user.settle()
    picture, splits = user.named("plane").grab().toImage(), user.runs.selected.splits

    def colour_in_the_middle(part):
        return [
            picture.pixelColor(spot(user, *at)).hsvSaturation() for at in splits.take(part).images
        ]

    assert max(colour_in_the_middle("validation")) < min(colour_in_the_middle("training"))
