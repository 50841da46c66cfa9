"""The window, with data in colour."""

import numpy as np
import pytest
from PySide6.QtTest import QTest

from cneural.explain.quantities import INPUT
from cneural.study.neurons import Neuron
from gui.diagram.diagram import Diagram
from gui.pad.ink_button import InkButton
from gui.tabs.backprop.walkthrough import BackpropPanel
from gui.tabs.results.fool_it import FoolPanel
from gui.tabs.training.weights import WeightsPanel
from gui.widgets.imaging import sheet_image


@pytest.fixture
def open_hues(launch, hues, tmp_path):
    def open_one(**flags):
        labels = np.array(hues.class_names)[hues.train.labels]
        np.savez(tmp_path / "hues.npz", images=hues.train.images, labels=labels)
        user = launch(data=str(tmp_path / "hues.npz"), epochs=20, **flags)
        user.settle()
        return user

    return open_one


def test_a_colour_tile_shows_each_weight_as_that_much_of_its_light():
    tiles = np.array([[[(2, 0, -2), (1, 9, 0)]], [[(0, 0, 0), (-1, -1, -1)]]], float)
    sheet = sheet_image(tiles, limit=2, columns=2, gap=1)
    colours = [sheet.pixelColor(x, 0).getRgb() for x in (0, 1, 3, 4)]
    assert [each[:3] for each in colours] == [(255, 128, 0), (191, 255, 128), (128,) * 3, (64,) * 3]
    assert sheet.pixelColor(2, 0).alpha() == 0


def test_the_tile_of_a_class_has_its_colour_and_the_ink_decides_the_answer(open_hues):
    user = open_hues(hidden=())
    sheet, ink = user.see(WeightsPanel).sheet, user.see(InkButton)
    for number, name in enumerate(user.run.data.class_names):
        box = sheet.tile_box(number).toRect().adjusted(4, 4, -20, -20)
        shown = sheet.grab(box).toImage()
        pixels = [shown.pixelColor(x, x).getRgb()[:3] for x in range(shown.height())]
        assert ("red", "green", "blue")[np.mean(pixels, axis=0).argmax()] == name

    user.draw(*[[(0.02, y), (0.98, y)] for y in np.linspace(0.02, 0.98, 20)])
    for action in ink.choices.actions():
        if action.text() in ("Red", "Green", "Blue"):
            action.trigger()
            user.settle()
            assert user.named("prediction").text() == action.text().lower()


def test_there_is_no_ink_to_choose_in_grey(open_hues):
    assert not open_hues(colour=False).window.findChild(InkButton).isVisible()


@pytest.mark.parametrize("layers", ["dense(5)", "conv(3, size=2), pool", "patches(3), dense(4)"])
def test_every_view_shows_a_network_that_reads_colour(open_hues, layers):
    user = open_hues(layers=layers)
    user.press("+5 epochs")
    user.settle()
    user.state.focus.pick_neuron(Neuron(1, 0))
    user.go_to("Network")
    diagram = user.see(Diagram)
    picture = diagram.scene.columns[0].grid.box
    QTest.mouseMove(diagram, picture.center().toPoint())
    blue = diagram.scene.image.part(INPUT).cell(2 * 6 * 9)
    assert diagram.scene.cell_box(blue).topLeft() == picture.topLeft()
    user.go_to("Backprop")
    panel = user.see(BackpropPanel)
    for _ in panel.steps:
        panel.turn(1)
        user.window.grab()
    for tab in ("Network/Health", "Results/Mistakes", "Results/Map", "Results/Why?"):
        user.go_to(tab)
        user.window.grab()
    user.press("Fool it")
    fooling = user.see(FoolPanel)
    user.until(lambda: fooling.change.values is not None)
    assert fooling.change.values.shape == (6, 9, 3) and not user.problem
