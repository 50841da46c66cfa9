"""The four views of the Results tab."""

import numpy as np
import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor
from PySide6.QtTest import QTest

from cneural.runs.prediction import saliency
from cneural.study.results import Results
from gui.panels.timeline import TimelinePanel
from gui.state import Recipe
from gui.tabs.results.class_map import ClassMapPanel
from gui.tabs.results.contours import BANDS, SIDE, contours_of
from gui.tabs.results.fool_it import FoolPanel
from gui.tabs.results.mistakes import ResultsPanel
from gui.tabs.results.valley import ValleyPanel
from gui.tabs.results.why import WhyPanel

SEVEN = [(0.2, 0.2), (0.5, 0.2), (0.78, 0.2), (0.6, 0.5), (0.42, 0.85)]


def colour_at(widget, point):
    return widget.grab().toImage().pixelColor(point.toPoint())


def fool_it(user):
    panel = user.see(FoolPanel)
    user.press("Fool it")
    user.settle()
    user.until(lambda: not panel.playing.isActive())
    return panel


def test_the_gallery_scrolls_to_the_last_mistake(launch):
    user = launch(hidden=(8,), paused=True)
    user.go_to("Results/Mistakes")
    gallery, held_out = user.see(ResultsPanel).gallery, user.runs.selected.held_out
    answers = user.run.predict(held_out.images)
    wrong = [
        a.confidence for a, y in zip(answers, held_out.labels, strict=True) if a.label != str(y)
    ]
    assert len(wrong) > 5000
    QTest.keyClick(gallery, Qt.Key.Key_End)
    user.click(gallery, gallery.grid().cell(len(gallery.images) - 1).center())
    sample = user.state.focus.sample
    assert np.array_equal(sample.image, gallery.images[-1])
    assert answers[sample.position].confidence == pytest.approx(min(wrong))

    bottom = gallery.bar.value()
    for _ in range(gallery.grid().rows):
        QTest.keyClick(gallery, Qt.Key.Key_Up)
    assert gallery.bar.value() == bottom - 1


def test_only_a_frequent_confusion_is_orange(trained):
    trained.go_to("Results")
    matrix, counts = (
        trained.see(ResultsPanel).matrix,
        np.full((10, 10), 5) + 950 * np.eye(10, dtype=int),
    )
    counts[4, 9] = 100
    matrix.show_results(Results(None, None, None, counts), tuple("0123456789"))
    rare, frequent = (
        colour_at(matrix, matrix.grid().cell(i).topLeft() + QPointF(4, 4)) for i in (1, 49)
    )
    assert rare.saturationF() < 0.1 and frequent.saturationF() > 0.7


def test_the_map_glides_to_another_layer_and_a_dot_goes_to_the_pad(trained):
    trained.go_to("Results/Map")
    panel = trained.see(ClassMapPanel)
    scatter, hidden = panel.scatter, panel.mapped
    assert panel.layer.currentText() == "Layer 1: dense" and scatter.star is None
    trained.click(scatter, QPointF(*scatter.places()[scatter.places()[:, 0].argmin()]))
    trained.settle()
    assert np.array_equal(panel.mapped.split.images[scatter.star], trained.state.focus.drawing)

    before, seen = scatter.places(), []
    scatter.gliding.timeout.connect(lambda: seen.append(scatter.places()))
    trained.choose(panel.layer, "Outputs")
    trained.until(lambda: panel.mapped is not hidden and not scatter.gliding.isActive())
    assert panel.mapped.embedding.features.shape == (1000, 10)
    assert seen and not np.allclose(before, scatter.places(), atol=5)


def test_contours_lie_at_the_losses_on_their_scale():
    contours = contours_of(np.tile(np.geomspace(0.1, 10, 25), (25, 1)))
    assert contours.levels[[0, -1]] == pytest.approx([0.1, 10])
    edges = (np.log10(contours.levels) + 1) / 2 * SIDE
    for band in range(2, BANDS - 1):
        before, first, last = (
            contours.image.pixelColor(round(x), 400)
            for x in (edges[band] - 4, edges[band] + 4, edges[band + 1] - 4)
        )
        assert before != first == last


def test_the_valley_has_the_runs_from_one_start_and_follows_the_timeline(trained):
    first = trained.runs.selected
    for change in ({"seed": 5}, {"learning_rate": 0.02}):
        trained.state.controller.begin(first.recipe.changing(**change), play=True)
        trained.settle()
    trained.go_to("Results/Valley")
    panel, slow = trained.see(ValleyPanel), trained.runs.selected
    valley = panel.surveyed.valley
    assert [key.name for key in panel.map.keys] == ["start", first.name, slow.name]
    assert len(valley.losses) == 49 and "another start, loss or data: 1" in panel.holding.text()

    trained.see(TimelinePanel).slider.setValue(trained.see(TimelinePanel).slider.maximum() // 2)
    trained.settle()
    track = valley.tracks[1]
    (index,) = np.flatnonzero(track.epochs == trained.runs.snapshot.epoch)
    assert f"loss is {track.true_losses[index]:.3g};" in panel.reading.text()
    assert panel.surveyed.valley is valley
    view = panel.map.view
    marker = view.mapFromScene(view.getViewBox().mapViewToScene(QPointF(*track.points[index])))
    assert colour_at(view, QPointF(marker) + QPointF(0, 4)) == QColor(panel.map.keys[2].colour)
    assert b"<image" in panel.map.as_file(".svg")

    trained.runs.show(first, False)
    trained.settle()
    assert [key.name for key in panel.map.keys] == ["start", slow.name]


def test_the_pads_why_leads_to_its_saliency_and_to_fooling(trained):
    trained.draw(SEVEN)
    trained.press("Why?")
    trained.settle()
    why, drawing = trained.see(WhyPanel), trained.state.focus.drawing
    assert why.title.text() == "Why does it say 7?"
    assert np.allclose(why.for_answer.values, saliency(trained.run.network, drawing, 7))

    choice = trained.see(FoolPanel).choice
    QTest.keyClick(choice, Qt.Key.Key_Home)
    trained.choose(choice, "2")
    panel = fool_it(trained)
    result = panel.result.values
    assert trained.run.predict(result)[0].label == "2" and why.for_target.heading.endswith("2")
    assert np.array_equal(panel.original.values + panel.change.values, result)
    assert f"by {abs(result.astype(int) - drawing).max()} at most" in panel.verdict.text()
    assert panel.verdict.text().startswith("It now says 2") and dict(panel.outputs.rows)["2"] >= 0.8

    trained.draw([(0.3, 0.5), (0.7, 0.5)])
    trained.settle()
    assert panel.result.values is None and "now says" not in panel.verdict.text()


def test_every_view_copes_with_other_data_and_a_network_that_cannot_be_fooled(launch, stripes):
    user = launch(paused=True)
    user.state.controller.begin(
        Recipe("classic", {"init": "zeros", "hidden": 3}), stripes, play=False
    )
    for view in ("Mistakes", "Map", "Valley", "Why?"):
        user.go_to(f"Results/{view}")
        user.window.grab()
    panel = fool_it(user)
    assert panel.verdict.text().startswith("It was not fooled") and not user.problem
    assert panel.result.foot == "<b>left: 0.500"


def test_a_slide_keeps_its_score_and_says_if_it_is_of_an_earlier_moment(trained):
    trained.go_to("Results/Mistakes")
    panel = trained.see(ResultsPanel)
    assert "at epoch" not in panel.matrix.as_file(".svg").decode()
    trained.runs.rewind(trained.run.start)
    trained.settle()
    title = f"<title>Confusion matrix, {panel.score.text()}, at epoch 0</title>"
    assert title in panel.matrix.as_file(".svg").decode()
