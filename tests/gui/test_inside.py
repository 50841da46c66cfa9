"""The Network and Backprop tabs, against the trace of `Network.backprop`."""

import re
from threading import get_ident

import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QColor
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QToolTip

from cneural.explain.quantities import ACTIVATIONS as A
from cneural.explain.quantities import BIASES, SUMS, WEIGHTS, Form, Quantity
from cneural.kinds.dropout import GAINS, KEPT
from cneural.study.neurons import Neuron
from cneural.study.worked_example import WorkedExample
from gui.diagram.numbers import numbers_of
from gui.panels.sample_picker import SamplePicker
from gui.tabs.backprop.walkthrough import BackpropPanel
from gui.tabs.network.health import HealthPanel
from gui.tabs.network.layers import NetworkPanel
from gui.theme import theme
from gui.widgets.imaging import brief, scale_ends

ONE = [(0.55, 0.1), (0.5, 0.9)]


def trace_of(user):
    sample, network = user.state.focus.sample, user.runs.snapshot.network.copy(np.float64)
    return network.backprop(sample.image.ravel() / 255, network.targets(np.array([sample.label])))


def point_at(widget, point):
    QTest.mouseMove(widget, (point + QPointF(1, 0)).toPoint())
    QTest.mouseMove(widget, point.toPoint())


def number(text):
    return float(text.replace("−", "-").lstrip("≈"))


@pytest.fixture
def convolving(launch):
    layers = "conv(4), pool, conv(6), pool, dense(20)"
    small = {"layers": layers, "train_images": 3000, "batch_size": 32, "init": "he"}
    user = launch(preset="quick", learning_rate=0.05, dropout=0.2, validation=0.02, **small)
    user.settle()
    return user


def test_every_step_shows_the_traces_numbers(convolving):
    convolving.go_to("Backprop")
    panel, trace = convolving.see(BackpropPanel), trace_of(convolving)
    expected = {
        (SUMS, Form.PLAIN): trace.z,
        (A, Form.PLAIN): trace.a[1:],
        (SUMS, Form.GRADIENT): trace.delta,
        (BIASES, Form.GRADIENT): trace.nabla_b,
        (WEIGHTS, Form.GRADIENT): trace.nabla_w,
    }
    heat, sources, met = panel.sheet.arrays.maps[0], [], set()
    convolving.window.activateWindow()
    convolving.until(convolving.window.isActiveWindow)
    while panel.phases.current != "Check":
        role, layer, form = panel.steps[panel.index].result
        kind = role, form
        sources.append(panel.sheet.source.text())
        if kind in expected:
            values = expected[kind][layer - 1].ravel()
            np.testing.assert_allclose(heat.values.ravel(), values, rtol=1e-9, atol=1e-14)
            convolving.click(heat, heat.cell_box(1, heat.values.shape[1] // 2).center())
            chosen = np.ravel_multi_index(heat.cell, heat.values.shape)
            shown = float(panel.sheet.working.lines[-1].value)
            assert heat.cell[0] == 1 and shown == pytest.approx(values[chosen], rel=2e-3, abs=1e-7)
            met.add((kind, layer))
        QTest.keyClick(heat, Qt.Key.Key_Right)
        convolving.settle()
    assert len(met) == 5 * 4 and all(f"# BP{n}" in "".join(sources) for n in "1234")
    assert "differ" not in panel.gradient_view.numbers.text().replace("slope differs", "")
    convolving.press("Check every layer")
    convolving.settle()
    report = panel.gradient_view.report.text()
    assert report.count("Layer") == 4 and "DIFFER" not in report


def test_a_click_on_a_layer_goes_to_its_step_and_operands_are_boxed(convolving):
    convolving.go_to("Backprop")
    panel, arrays = convolving.see(BackpropPanel), convolving.see(BackpropPanel).sheet.arrays
    convolving.click(
        panel.diagram, panel.diagram.scene.cell_box(Quantity(SUMS, 2).at(3, 2, 5)).center()
    )
    assert "Convolution in layer 2" in panel.title.text() and panel.sheet.cell.at == (3, 2, 5)
    _, w, a, b = (heat.highlighted for heat in arrays.maps[:4])
    assert w[3].all() and w.sum() == 100 and a[:, 2:7, 5:10].all() and a.sum() == 100
    assert np.flatnonzero(b).tolist() == [3]
    convolving.press("BP4")
    assert list(arrays.maps[0].row_names) == list("0123456789")
    convolving.click(panel.diagram, panel.diagram.scene.frame(1).center())
    assert "Weight gradient of layer 1" in panel.title.text()


def test_activations_flow_right_and_errors_left(trained):
    trained.go_to("Backprop")
    panel = trained.see(BackpropPanel)

    def arrows_at(milliseconds, colour):
        panel.diagram.clock.pause()
        panel.diagram.clock.setCurrentTime(milliseconds)
        image = panel.diagram.grab().toImage()
        pixels = np.frombuffer(image.constBits(), np.uint32).reshape(image.height(), -1)
        scene, top = panel.diagram.scene, round(panel.diagram.scene.frame(1).top())
        between = pixels[top:, round(scene.frame(1).right()) + 3 : round(scene.frame(2).left()) - 3]
        return np.nonzero(between & 0xFFFFFF == int(colour[1:], 16))[1].mean()

    panel.turn(2)
    assert arrows_at(200, theme().accent) < arrows_at(600, theme().accent)
    trained.press("BP2")
    assert arrows_at(200, theme().error) > arrows_at(600, theme().error)


def test_symbols_explain_themselves(trained):
    trained.go_to("Backprop")
    trained.press("BP2")
    trained.settle()
    equation = trained.see(BackpropPanel).sheet.equation
    places = [QPointF(x, equation.height() * 0.6) for x in range(equation.width())]
    meanings = {
        equation.meaning_at(place).split()[0]: place
        for place in places
        if equation.meaning_at(place)
    }
    assert {"δ,", "⊙:", "σ′,", "(2)", "T,"} <= meanings.keys()
    point_at(equation, meanings["⊙:"] - QPointF(5, 0))
    assert "cell by cell" in QToolTip.text()
    QToolTip.hideText()


def test_a_learned_image_says_so_and_leads_to_an_earlier_moment_or_a_mistake(trained):
    trained.go_to("Backprop")
    panel, images = (
        trained.see(BackpropPanel),
        trained.runs.selected.splits.take("training").images,
    )
    surest = np.argmax([each.confidence for each in trained.run.predict(images[:200])])
    trained.state.focus.pick("training", int(surest))
    trained.settle()
    assert "Nothing left to learn" in panel.moment.message.text()
    trained.press("Earlier")
    trained.settle()
    assert trained.runs.rewound and np.abs(trace_of(trained).delta[-1]).max() > 0.3
    trained.press("Now")
    trained.press("A mistake")
    trained.press("Update")
    trained.settle()
    sample = trained.state.focus.sample
    assert trained.run.predict(sample.image)[0].label != str(sample.label)
    assert trained.see(SamplePicker)._part.currentText() == "Validation image"
    before, after = map(float, panel.update_view.summary.text().split("loss")[1].split("→"))
    assert after < before and not panel.moment.message.text()


def test_a_tiny_network_has_every_number_on_it(launch):
    user = launch(preset="tiny", paused=True)
    user.go_to("Backprop")
    panel, trace, network = user.see(BackpropPanel), trace_of(user), user.run.network
    for phase, onward, kind, arrays in (
        ("Forward", 0, (WEIGHTS, Form.PLAIN), network.weights),
        ("BP2", 0, (SUMS, Form.GRADIENT), trace.delta),
        ("BP3", 1, (BIASES, Form.GRADIENT), trace.nabla_b),
        ("BP4", 1, (WEIGHTS, Form.GRADIENT), trace.nabla_w),
    ):
        user.press(phase)
        panel.turn(onward)
        user.settle()
        numbers = list(numbers_of(panel.diagram.scene))
        shown = [number(n.text.split()[-1]) for n in numbers if n.cell.quantity[::2] == kind]
        assert shown == pytest.approx(
            np.concatenate([a.ravel() for a in arrays]), rel=0.05, abs=5e-5
        )
    user.click(panel.diagram, numbers[5].box.center())
    assert float(panel.sheet.working.lines[-1].value) == pytest.approx(
        trace.nabla_w[0].flat[5], rel=1e-3
    )


def test_the_pad_lights_the_maps_and_pointing_reads_them(convolving):
    convolving.go_to("Network")
    convolving.draw(ONE)
    convolving.settle()
    diagram, trace = convolving.see(NetworkPanel).diagram, trace_of(convolving)
    z = trace.z[0][..., 0]
    strongest = np.unravel_index(z.argmax(), z.shape)
    centre = diagram.scene.cell_box(Quantity(SUMS, 1).at(*strongest)).center()
    assert diagram.grab().toImage().pixelColor(centre.toPoint()) == theme().of_value(
        z.max() / max(1, np.abs(z).max())
    )
    point_at(diagram, diagram.scene.cell_box(Quantity(SUMS, 2).at(4, 3, 6)).center())
    where, what = diagram.readout.lines
    assert where == "map 4, row 3, column 6" and what.endswith("from 14 × 14 pixels")
    assert number(what.split()[1].strip(",")) == pytest.approx(
        trace.z[1][4, 3, 6, 0], rel=0.01, abs=1e-3
    )
    assert [column.grid.columns for column in diagram.scene.of_layer(3)] == [1]


def test_a_map_unfolds_into_its_products_and_a_filter_can_be_switched_off(convolving):
    convolving.go_to("Network")
    panel, trace = convolving.see(NetworkPanel), trace_of(convolving)
    unfolding, network = panel.inspector.unfolding, convolving.run.network
    unfolding.is_held = True
    convolving.click(
        panel.diagram, panel.diagram.scene.cell_box(Quantity(SUMS, 2).at(1, 4, 2)).center()
    )
    convolving.settle()
    products = np.stack([tile.values for tile in unfolding.unfolded().tiles[-4:]])
    expected = network.weights[1][1] * trace.a[1][:, 4:9, 2:7, 0]
    np.testing.assert_allclose(products, expected, atol=1e-5)
    assert products.sum() + network.biases[1][1, 0] == pytest.approx(
        trace.z[1][1, 4, 2, 0], abs=1e-4
    )
    QTest.keyClick(unfolding, Qt.Key.Key_Right)
    assert panel.diagram.marked == Quantity(SUMS, 2).at(1, 4, 3)

    pooled = Quantity(A, 1).at(2, 6, 5)
    convolving.click(panel.diagram, panel.diagram.scene.cell_box(pooled).center())
    convolving.settle()
    four = unfolding.unfolded().tiles[1]
    np.testing.assert_allclose(four.values, trace.z[0][2, 12:14, 10:12, 0], atol=1e-5)
    assert four.values[four.window[0][0], four.window[1][0]] == four.values.max()
    convolving.press("Switch off")
    convolving.settle()
    assert "1 off" in panel.inspector.effect.text() and "accuracy" in panel.inspector.effect.text()
    assert not panel.diagram.scene.image.trace.a[1][2].any() and trace.a[1][2].any()
    convolving.press("Close")
    convolving.settle()
    assert not panel.inspector.isVisible() and panel.diagram.scene.image.trace.a[1][2].any()


def test_dropout_shows_who_is_silent_and_they_get_no_error(convolving):
    convolving.go_to("Backprop")
    convolving.press("Dropout")
    convolving.settle()
    example = convolving.see(BackpropPanel).example
    gains, kept, errors = (
        example.values(q) for q in (Quantity(GAINS, 3), Quantity(KEPT, 3), Quantity(SUMS, 3).error)
    )
    silent = np.flatnonzero(gains == 0)
    assert set(gains) <= {0, 1.25} and not kept[silent].any() and not errors[silent].any()
    convolving.go_to("Network")
    diagram = convolving.see(NetworkPanel).diagram
    at = np.argwhere(example.values(Quantity(GAINS, 2)) == 0)[0].tolist()
    point_at(diagram, diagram.scene.cell_box(Quantity(A, 2).at(*at)).center())
    assert diagram.readout.lines[-1] == "silenced by dropout"


def test_a_neuron_can_be_inspected_and_switched_off_on_a_copy(trained):
    trained.go_to("Network")
    trained.draw(ONE)
    trained.settle()
    panel, network = trained.see(NetworkPanel), trained.run.network
    trained.click(panel.diagram, panel.diagram.scene.cell_box(Quantity(A, 1).at(5)).center())
    trained.press("Switch off")
    trained.settle()
    inspector, drawing = panel.inspector, trained.state.focus.drawing.ravel() / 255
    assert np.allclose(inspector.products.values.ravel(), network.weights[0][5] * drawing)
    assert "1 off" in inspector.effect.text() and "validation accuracy" in inspector.effect.text()
    assert len(inspector.top_images.images) == 24 and network.weights[1][:, 5].any()
    trained.press("Health")
    trained.settle()
    assert [key.name for key in trained.see(HealthPanel).gradients.keys] == ["layer 1", "output"]


def test_a_wide_layer_shows_its_most_active_part_and_says_so(launch):
    user = launch(hidden=(2000,), paused=True)
    user.go_to("Network")
    panel, a = user.see(NetworkPanel), trace_of(user).a[1][:, 0]
    shown = panel.diagram.scene.shown(panel.diagram.scene.columns[1])
    assert a[shown].min() >= np.delete(a, shown).max() - 1e-5 and "most active" in panel.hint.text()
    user.go_to("Backprop")
    assert "most active part" in user.see(BackpropPanel).sheet.arrays.titles[0].text()


def test_a_large_networks_update_is_worked_out_off_the_windows_thread(launch, monkeypatch):
    user, threads, stepped = launch(paused=True, hidden=(2048,)), set(), WorkedExample.stepped
    monkeypatch.setattr(
        WorkedExample, "stepped", lambda *given: threads.add(get_ident()) or stepped(*given)
    )
    user.go_to("Backprop")
    user.press("Update")
    panel = user.see(BackpropPanel)
    user.until(lambda: panel.steps[panel.index].title in panel.title.text())
    user.settle()
    assert panel.steps[panel.index].phase == "Update" and threads and get_ident() not in threads


def test_under_the_heading_errors_stand_errors_and_the_curve_shows_their_slope(launch):
    user = launch(paused=True, preset="classic", hidden=(16,))
    user.go_to("Backprop")
    user.press("BP1")
    panel, trace = user.see(BackpropPanel), trace_of(user)
    words = re.findall(r">([^<]+)</text>", panel.diagram.as_file(".svg").decode())
    written = [float(each.replace("−", "-")) for each in words if each.startswith("  ")]
    np.testing.assert_allclose(written, trace.delta[-1][:, 0], rtol=0.5, atol=0)

    (worst,), curve = panel.sheet.cell.at, panel.sheet.curve
    assert worst == np.abs(trace.a[-1][:, 0] - np.eye(10)[user.state.focus.sample.label]).argmax()
    z = trace.z[-1][worst, 0]
    on_the_curve = curve.place(z, 1 / (1 + np.exp(-z))).toPoint()
    picture, ink = curve.grab().toImage(), QColor(theme().error).getRgb()
    near = [picture.pixelColor(on_the_curve + QPoint(0, dy)).getRgb() for dy in (-1, 0, 1)]
    assert np.abs(np.subtract(near, ink)).max(axis=1).min() < 60  # the tangent passes through it
    user.press("BP3")
    assert not curve.isVisible()


def test_an_open_map_keeps_its_receptive_field_on_the_input(launch):
    user = launch(paused=True, preset="quick-conv")
    user.go_to("Network")
    diagram = user.see(NetworkPanel).diagram

    def is_boxed():
        room = diagram.scene.columns[0].grid.box.toRect()
        picture = diagram.grab(room).toImage()
        places = np.ndindex(picture.width(), picture.height())
        return any(picture.pixelColor(*place).name() == theme().negative for place in places)

    assert not is_boxed()
    user.state.focus.pick_neuron(Neuron(2, 0))
    user.settle()
    assert is_boxed()


def test_the_update_plot_has_the_true_loss_however_small(launch):
    user = launch(paused=True, hidden=(), label_smoothing=0)
    user.go_to("Backprop")
    user.press("Update")
    user.settle()
    view = user.see(BackpropPanel).update_view
    assert view.plot.series["this example"].y[-1] < 1e-6  # a huge step learns one image by heart


def test_the_check_takes_the_room_of_the_arithmetic(launch):
    user = launch(paused=True)
    user.go_to("Backprop")
    user.press("Check")
    user.settle()
    panel = user.see(BackpropPanel)
    assert panel.gradient_view.height() > 0.7 * panel.sheet.height()


@pytest.mark.parametrize(
    ("value", "text"), [(1234.5, "1230"), (-430, "−430"), (2e-7, "2e−7"), (3e9, "3e+09")]
)
def test_large_numbers_are_written_out(value, text):
    assert brief(value) == text and scale_ends(np.zeros(1), 432) == ("−430", "+430")


def test_no_panel_is_told_of_a_neuron_that_the_selected_network_lacks(launch):
    user = launch(paused=True, hidden=(9, 9, 9))
    user.go_to("Network/Layers")
    user.state.focus.pick_neuron(Neuron(3, 8))
    user.settle()
    seen = []
    user.runs.changed.connect(lambda: seen.append(user.state.focus.neuron))
    user.state.controller.change("hidden", (4,))
    user.settle()
    assert seen[-1] is None and not user.problem


def test_backprop_forgets_a_filters_cell_when_a_dense_run_is_selected(launch):
    user = launch(paused=True, conv=(2,))
    user.go_to("Backprop")
    panel = user.see(BackpropPanel)
    panel.sheet.arrays.chosen.emit(Quantity(SUMS, 1).at(0, 1, 1))
    user.state.controller.change("conv", ())
    user.state.controller.restart(play=False)
    user.settle()
    assert len(panel.sheet.cell.at) == 1
