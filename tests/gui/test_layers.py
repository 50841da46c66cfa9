"""Normalisation, blocks and attention in the window: the stack, the diagram and the tabs."""

import numpy as np
import pytest
from PySide6.QtCore import QPointF
from PySide6.QtGui import QColor
from PySide6.QtTest import QTest

from cneural.explain.quantities import SUMS, Quantity
from cneural.runs.settings import show
from gui.diagram.painting import curve_of
from gui.panels.layers import LayersPanel
from gui.tabs.backprop.walkthrough import BackpropPanel
from gui.tabs.network.health import HealthPanel
from gui.tabs.network.layers import NetworkPanel
from gui.theme import theme

from ..kinds.test_contract import NETWORKS

DEEP = "dense(8), 12*residual(dense, batchnorm, dense)"
ATTENDING = "patches, dense(8), positions, 2*residual(layernorm, attention(2), dense)"


def rows(user):
    return [row for row in user.see(LayersPanel).rows if row.isVisible()]


def drafted(user):
    return show(user.runs.selected.next_settings.layers)


def pick(menu, title):
    next(action for action in menu.actions() if action.text() == title).trigger()
    menu.hide()


def point_at(widget, point):
    QTest.mouseMove(widget, (point + QPointF(1, 0)).toPoint())
    QTest.mouseMove(widget, point.toPoint())


def test_a_layers_options_are_a_click_on_it(launch):
    user = launch(paused=True, conv=(4,), hidden=(6,))
    for place, title in ((1, "Pooling"), (1, "Stride"), (1, "Padding"), (2, "Batch normalisation")):
        user.click(rows(user)[place], QPointF(80, 10))
        pick(rows(user)[place].menu, title)
    assert drafted(user) == "conv(4, stride=2, padding=2), dense(6), batchnorm"
    assert [row.tier.shape for row in rows(user)[1:3]] == ["4 × 14 × 14", "784→6, norm"]
    user.press("Start new run")
    user.settle()
    assert user.run.network.layers[0].stride == 2 and not user.problem


def test_blocks_are_added_and_counted_and_the_list_can_be_typed(launch):
    user = launch(paused=True, hidden=(6,))
    pick(user.see(LayersPanel).blocks, "Residual")
    for _ in range(3):
        user.click(rows(user)[2].buttons[1])
    user.click(rows(user)[2].buttons[-1])
    assert drafted(user) == "dense(6), 3*residual(dense, dense)"
    assert rows(user)[2].tier.title == "3 blocks"
    pick(user.see(LayersPanel).blocks, "Attention")
    assert drafted(user).startswith("patches, dense(48), positions, residual(layernorm, attention")
    user.press("More settings")
    user.type(user.named("layers"), "dense(5), pool")
    assert "“pool” does not fit after layer 1" in user.problem
    user.type(user.named("layers"), "9*dense(5)")
    user.settle()
    assert [row.tier.title for row in rows(user)] == ["Input", "9 layers", "10 outputs"]


def test_blocks_fold_and_each_can_be_opened_in_turn(launch):
    user = launch(paused=True, layers=DEEP)
    user.go_to("Network")
    diagram = user.see(NetworkPanel).diagram

    def spans():
        return [(frame.layers[0], frame.layer) for frame in diagram.scene.frames]

    assert spans() == [(1, 1), (2, 2), (3, 3), (4, 25), (26, 26)]
    user.click(diagram, diagram.scene.frame(25).center())
    user.settle()
    assert spans() == [(1, 1), (2, 3), (4, 4), (5, 5), (6, 25), (26, 26)]
    user.click(diagram, diagram.scene.frame(3).center())
    user.settle()
    assert spans()[:3] == [(1, 1), (2, 2), (3, 3)] and not user.problem


def test_the_error_comes_back_along_the_skip(launch):
    user = launch(paused=True, layers=DEEP, activation="tanh")
    user.go_to("Backprop")
    panel = user.see(BackpropPanel)

    def skip_is(colour):
        line = panel.diagram.scene.skips[range(6, 8)]
        x, y = curve_of(line).pointAtPercent(0.3).toPoint().toTuple()
        picture = panel.diagram.grab().toImage()
        near = [picture.pixelColor(x, y + dy).getRgb() for dy in (-1, 0, 1)]
        return np.abs(np.subtract(near, QColor(colour).getRgb())).max(axis=1).min() < 70

    titles = [step.title for step in panel.steps]
    panel.turn(titles.index("Back along the skip, to layer 5") - 1)
    assert skip_is(theme().accent) and not skip_is(theme().error)
    panel.turn(1)
    assert skip_is(theme().error)
    along, through, total = (
        float(line.value) for line in panel.sheet.working.lines if line.name != "rounding"
    )
    block, (neuron,) = panel.example.trace.nodes[4], panel.sheet.cell.at
    assert along == pytest.approx(block.delta[neuron, 0], abs=1e-4 * abs(total))
    assert total == pytest.approx(block.input_error()[neuron, 0], rel=1e-3) and through


def test_pointing_at_a_patch_shows_where_it_looks_and_a_click_works_it_out(launch):
    user = launch(paused=True, layers=ATTENDING)
    user.go_to("Network")
    user.draw([(0.3, 0.2), (0.7, 0.2), (0.4, 0.9)])
    user.settle()
    view, network = user.see(NetworkPanel).attention, user.run.network
    z = network.forward(user.state.focus.drawing.ravel() / 255)[0][3]  # layer 4's
    scores = z[8 + 4 : 8 + 8].T @ z[4:8, 9] / 2  # head 1's keys, against patch 9's query
    shares = np.exp(scores) / np.exp(scores).sum()

    point_at(view, view.patches(3).cell(9).center())
    assert (
        "layer 4, head 1, patch 9" in view.conclusion()
        and f"{shares.max():.0%}." in view.conclusion()
    )
    picture = view.grab().toImage()
    corners = (
        view.patches(3).cell(int(p)).topLeft() + QPointF(6, 14)
        for p in (shares.argmax(), shares.argmin())
    )
    most, least = (picture.pixelColor(corner.toPoint()) for corner in corners)
    assert most.blue() - most.red() > least.blue() - least.red()

    user.click(view, view.patches(3).cell(9).center())
    user.settle()
    panel = user.see(BackpropPanel)
    assert "Scores of layer 4" in panel.title.text()
    panel.turn(1)  # the same key and query are followed into the softmax, and back
    assert panel.sheet.cell.at == (1, shares.argmax(), 9)
    panel.turn(-1)
    assert float(panel.sheet.working.lines[-1].value) == pytest.approx(scores.max(), rel=1e-3)


def test_health_plots_the_spread_and_no_two_layers_share_a_colour(launch):
    user = launch(paused=True, layers="14*dense(12)", activation="sigmoid")
    user.go_to("Network/Health")
    panel = user.see(HealthPanel)
    assert (
        len({key.colour.name() for key in panel.gradients.keys}) == len(panel.gradients.keys) == 10
    )
    spreads = [series.y[0] for series in panel.spreads.series.values()]
    assert spreads[0] > 100 * spreads[4]  # sigmoids soon say the same for every image


@pytest.mark.parametrize("layers", NETWORKS[2:])
def test_every_step_can_be_shown_and_every_column_pointed_at_and_opened(launch, layers):
    user = launch(
        paused=True,
        layers=layers.replace("patches(4)", "patches").replace("patches(3)", "patches(9)"),
        dropout=0.2,
    )
    user.go_to("Backprop")
    user.press("Dropout")
    user.settle()
    panel = user.see(BackpropPanel)
    for step in panel.steps:
        assert step.title in panel.title.text() and panel.sheet.working.lines
        point_at(panel.diagram, panel.diagram.scene.columns[-2].slot(0).center())
        panel.diagram.grab()
        panel.turn(1)
    user.go_to("Network")
    network = user.see(NetworkPanel)
    for layer in range(1, len(user.run.network.weights) + 1):
        network.diagram.chosen.emit(
            network.diagram.scene.image.strongest_cell(Quantity(SUMS, layer), 0)
        )
        user.settle()
        for column in network.diagram.scene.of_layer(layer):
            point_at(network.diagram, column.slot(column.grid.count - 1).center())
            assert network.diagram.readout.lines
            user.click(network.diagram, column.slot(column.grid.count - 1).center())
            user.settle()
            user.window.grab()
    assert not user.problem
