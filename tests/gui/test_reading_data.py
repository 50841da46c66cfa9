"""Data that needs a choice, and an old run whose data is now read differently."""

from dataclasses import replace

import numpy as np

import cneural
from gui.panels.data_dialog import DataDialog
from gui.panels.reading_dialog import ReadingDialog
from gui.tabs.bar import TABS


def test_an_unclear_table_is_asked_about(launch, tmp_path):
    rows = np.random.default_rng(0).integers(0, 2, (60, 17))
    np.savetxt(tmp_path / "marks.csv", rows, "%d", ",")
    user = launch(paused=True)
    user.state.datasets.load_data(tmp_path / "marks.csv")
    user.settle()
    dialog = user.see(ReadingDialog)
    assert "first column or in the last" in dialog.message.text()
    dialog.label_column.setCurrentIndex(1)
    user.press("Read the data")
    user.settle()
    user.press("Read differently…")
    assert user.see(ReadingDialog).label_column.currentText() == "last"
    user.press("Read the data")
    user.settle()
    user.press("Use this data")
    user.settle()
    data = user.run.find_data()
    assert data.train.labels.sum() + data.test.labels.sum() == rows[:, -1].sum()
    assert user.run.data.choices.label_column == "last"


def test_an_old_run_stays_whole_and_a_copy_goes_on(launch, stripes, tmp_path):
    path, images, labels = tmp_path / "data.npz", stripes.train.images, stripes.train.labels
    np.savez(path, x=images // 2, y=labels)
    old = cneural.train(cneural.load_data(path), "quick", epochs=2, validation=0.2)
    replace(old, data=replace(old.data, reader_version=0)).save(tmp_path / "old.cneural")
    np.savez(path, x=images, y=labels)
    user = launch(run=tmp_path / "old.cneural")
    user.settle()
    opened = user.runs.selected
    assert "read or split differently" in user.see(DataDialog).notice.text()
    user.press("Go on with the opened run")
    user.settle()
    user.state.controller.more_epochs()
    user.settle()
    for tab in TABS:
        user.go_to(tab)
    assert user.run.latest.epoch > 2 and user.run.test is None
    assert opened in user.runs.all and opened.run.test == old.test
