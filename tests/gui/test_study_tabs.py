import numpy as np

from gui.pad.reading import ReadingPanel
from gui.panels.timeline import TimelinePanel
from gui.tabs.results.class_map import ClassMapPanel
from gui.tabs.results.mistakes import ResultsPanel

ONE = [(0.55, 0.1), (0.5, 0.9)]


def test_a_confusion_cell_filters_the_gallery_and_an_image_goes_to_the_pad(trained):
    trained.go_to("Results")
    panel = trained.see(ResultsPanel)
    trained.click(panel.matrix, panel.matrix.grid().cell(33).center())
    assert {caption[0] for caption in panel.gallery.captions} == {"3 → 3"}
    trained.click(panel.gallery, panel.gallery.grid().cell(0).center())
    trained.settle()
    assert trained.named("prediction").text() == "3" and trained.state.focus.sample.label == 3
    assert np.array_equal(trained.state.focus.sample.image, panel.gallery.images[0])
    trained.go_to("Results/Map")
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
