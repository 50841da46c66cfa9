import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from cneural.arrays import as_inputs
from cneural.study.neurons import Neuron
from gui.pad.reading import ReadingPanel
from gui.panels.sample_picker import SamplePicker
from gui.panels.timeline import TimelinePanel
from gui.tabs.backprop.walkthrough import BackpropPanel
from gui.tabs.network.health import HealthPanel
from gui.tabs.network.neurons import NetworkPanel
from gui.tabs.results.class_map import ClassMapPanel
from gui.tabs.results.mistakes import ResultsPanel

ONE = [(0.55, 0.1), (0.5, 0.9)]


def test_arrow_keys_walk_through_backprop_and_cells_show_their_arithmetic(trained):
    trained.go_to("Backprop")
    panel, network = trained.see(BackpropPanel), trained.run.network
    sums = panel.arrays.maps[0]
    trained.click(sums, sums.cell_box(9, 0).center())
    trained.settle()
    expected = (
        network.weights[0][9] @ as_inputs(trained.state.focus.sample.image[None])
        + network.biases[0][9]
    )
    assert abs(float(panel.working.lines[-1].value) - expected[0]) < 1e-3

    trained.window.activateWindow()
    trained.until(trained.window.isActiveWindow)
    sources = []
    while panel.phases.current != "Check":
        sources.append(panel.source.text())
        QTest.keyClick(sums, Qt.Key.Key_Right)
        trained.settle()
    assert all(f"# BP{n}" in "".join(sources) for n in "1234") and trained.run.network is network
    assert "They agree" in panel.gradient_view.numbers.text()
    trained.press("Check every layer")
    trained.settle()
    assert panel.gradient_view.report.text().count("12 of 12 agree") == 2


def test_the_worst_mistake_is_one_and_a_step_on_it_helps(trained):
    trained.go_to("Backprop")
    trained.press("Worst mistake")
    trained.press("Update")
    trained.settle()
    sample = trained.state.focus.sample
    assert trained.run.predict(sample.image)[0].label != str(sample.label)
    assert trained.see(SamplePicker)._part.currentText() == "Validation image"
    summary = trained.see(BackpropPanel).update_view.summary.text()
    before, after = map(float, summary.split("loss")[1].split("→"))
    assert after < before


def test_a_neuron_can_be_inspected_and_switched_off_on_a_copy(trained):
    trained.go_to("Network")
    trained.draw(ONE)
    panel, network = trained.see(NetworkPanel), trained.run.network
    trained.click(panel.diagram, panel.diagram.neuron_box(Neuron(0, 5)).center())
    trained.press("Switch off")
    trained.settle()
    drawing = as_inputs(trained.state.focus.drawing[None])
    assert np.allclose(panel.products.values, network.weights[0][5][:, None] * drawing)
    assert "1 off" in panel.effect.text() and "validation accuracy" in panel.effect.text()
    assert len(panel.favourites.images) == 48 and network.weights[1][:, 5].any()
    trained.press("Health")
    trained.settle()
    assert [key.name for key in trained.see(HealthPanel).gradients.keys] == ["layer 1", "output"]


def test_a_confusion_cell_filters_the_gallery_and_an_image_goes_to_the_pad(trained):
    trained.go_to("Results")
    panel = trained.see(ResultsPanel)
    trained.click(panel.matrix, panel.matrix.grid().cell(33).center())
    assert {caption[0] for caption in panel.gallery.captions} == {"3 → 3"}
    trained.click(panel.gallery, panel.gallery.grid().cell(0).center())
    trained.settle()
    assert trained.named("prediction").text() == "3" and trained.state.focus.sample.label == 3
    assert np.array_equal(trained.state.focus.sample.image, panel.gallery.images[0])
    assert trained.see(ClassMapPanel).scatter.star is not None


def test_the_timeline_rewinds_the_pad_and_forks(trained):
    trained.draw(ONE)
    reading, slider = trained.see(ReadingPanel), trained.see(TimelinePanel).slider
    assert dict(reading.outputs.rows)["1"] > 0.6
    slider.setValue(0)
    trained.settle()
    assert dict(reading.outputs.rows)["1"] < 0.5
    slider.setValue(5)
    snapshot = trained.runs.snapshot
    trained.press("Fork…")
    trained.press("Fork and train")
    trained.settle()
    parent, child = (entry.run for entry in trained.runs.all)
    assert 0 < child.start.seen == snapshot.seen and child.test == parent.test


def test_why_colours_the_input(trained):
    trained.draw(ONE)
    view = trained.see(ReadingPanel).input
    assert view.image.allGray()
    trained.press("Why?")
    trained.settle()
    assert not view.image.allGray()
