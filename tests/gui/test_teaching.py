import io
import re
import xml.etree.ElementTree as ET

import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import QEvent, QPoint, Qt
from PySide6.QtGui import QColor, QContextMenuEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QMenu

from gui.preferences import Preferences
from gui.teaching.worksheet_dialog import WorksheetDialog
from gui.teaching.zoom import set_zoom
from gui.widgets.basics import button, column, label, row
from gui.widgets.figure import Figure

Key, CTRL = Qt.Key, Qt.KeyboardModifier.ControlModifier


@pytest.fixture
def user(launch):
    user = launch(preset="tiny", paused=True)
    user.settle()
    yield user
    set_zoom(user.window, 1)


def press(user, key, modifier=Qt.KeyboardModifier.NoModifier):
    user.window.activateWindow()
    user.until(user.window.isActiveWindow)
    QTest.keyClick(user.window.focusWidget() or user.window, key, modifier)
    user.settle()


def open_columns(user):
    columns = user.window.columns
    return [side.room.width() > 0 for side in (columns.left, columns.right)]


class Disc(Figure):
    def draw(self, painter):
        painter.setBrush(QColor("red"))
        painter.drawEllipse(self.rect())


def add_composite(user):
    whole, part = Figure("Whole & all", "x"), Disc("Part", "x")
    whole.setLayout(column(row(label("odd\x07name"), button("Next", "x", None)), (part, 1)))
    user.window.tabs.currentWidget().layout().addWidget(whole, 1)
    user.settle()
    return whole, part


def test_tiny_comes_with_its_preset_and_is_found_again(launch, tmp_path):
    user = launch(preset=None, data="tiny", epochs=2)
    user.settle()
    assert (user.run.data.name, user.run.settings.hidden) == ("tiny", (3,))
    user.state.library.save_run(user.runs.selected, tmp_path / "tiny.cneural")
    user.settle()
    again = launch(run=tmp_path / "tiny.cneural")
    again.until(lambda: again.runs.selected.data)
    again.settle()
    again.draw([(0.1, 0.25), (0.9, 0.25)])
    again.settle()
    assert (again.state.focus.sample.image > 127).tolist() == [[True, True], [False, False]]


def test_the_data_menu_brings_the_tiny_preset(launch):
    user = launch(paused=True)
    next(each for each in user.window.menus.data.actions() if "Tiny" in each.text()).trigger()
    user.until(lambda: user.run.data.name == "tiny")
    assert user.runs.selected.recipe.preset == "tiny"


def test_a_worksheet_has_three_pages_for_each_student(user, answer, tmp_path):
    user.export("Worksheet")
    dialog = user.window.findChild(WorksheetDialog)
    dialog.students.setValue(4)
    user.click(dialog.save)
    user.settle()
    assert len(re.findall(rb"/Type /Page\b", (tmp_path / "chosen.pdf").read_bytes())) == 12


def test_zoom_enlarges_everything_in_the_same_window_and_is_remembered(user):
    press(user, Key.Key_Plus, CTRL)
    assert user.window.size().toTuple() == (1024, 576)
    assert user.window.grab().size().toTuple() == (1280, 720)
    assert Preferences().zoom == 1.25
    press(user, Key.Key_0, CTRL)
    press(user, Key.Key_Minus, CTRL)
    assert user.window.size().toTuple() == user.window.grab().size().toTuple() == (1280, 720)


@pytest.mark.parametrize(("stored", "zoom"), [("1.25", 1.25), ("99", 1.25), ("nan", 1), ("x", 1)])
def test_a_remembered_zoom_is_kept_within_the_screen(launch, stored, zoom):
    Preferences().remember("zoom", stored)
    window = launch(preset="tiny", paused=True).window  # on a screen of 800 x 800
    ratio = window.devicePixelRatioF()
    set_zoom(window, 1)
    assert ratio == zoom


def test_columns_fold_by_hand_and_for_want_of_room(user):
    user.click(user.window.columns.left)
    user.settle()
    assert open_columns(user) == [False, True]
    press(user, Key.Key_F7)
    press(user, Key.Key_F8)
    assert open_columns(user) == [True, False]
    user.window.columns.fold(False, False)
    for size, expected in [((640, 360), [0, 0]), ((1280, 720), [1, 1]), ((853, 480), [0, 1])]:
        user.window.resize(*size)
        user.settle()
        assert (user.window.size().toTuple(), open_columns(user)) == (size, expected)
    press(user, Key.Key_F7)
    assert open_columns(user) == [True, False]
    user.go_to("Backprop")
    assert user.window.size().toTuple() == (853, 480)


def test_an_enlarged_figure_is_live_and_escape_puts_it_back(user):
    user.draw([(0.1, 0.25), (0.9, 0.25)])
    user.settle()
    press(user, Key.Key_L, CTRL)
    figure = user.window.presenter.stage.figure
    assert figure.width() > 1200
    assert figure.height() > 550
    before = figure.grab().toImage()
    press(user, Key.Key_E, CTRL)
    assert figure.grab().toImage() != before
    press(user, Key.Key_Escape)
    assert user.window.tabs.isAncestorOf(figure)
    assert figure.isVisible()
    assert figure.width() < 800
    assert user.window.pad.canvas.content
    press(user, Key.Key_Escape)
    assert not user.window.pad.canvas.content


def test_the_stage_is_left_when_its_figure_goes(user, qapp):
    stage, (whole, part) = user.window.presenter.stage, add_composite(user)
    place = part.geometry()
    stage.enlarge(part)
    user.go_to("Results")
    user.until(stage.isHidden)
    user.go_to("Training")
    assert (part.isVisible(), part.geometry()) == (True, place)
    stage.enlarge(part)
    whole.deleteLater()
    qapp.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    user.until(stage.isHidden)


def test_a_composite_fills_a_slide_as_vectors(user):
    whole, part = add_composite(user)
    place = part.geometry()
    svg = ET.fromstring(whole.as_file(".svg"))
    assert {"Whole & all", "odd\ufffdname"} <= (texts := {each.strip() for each in svg.itertext()})
    assert "Next" not in texts
    assert not svg.findall(".//{*}image")
    picture = np.asarray(Image.open(io.BytesIO(whole.as_file(".png"))).convert("RGB"))
    is_red = (picture == (255, 0, 0)).all(axis=2)
    assert is_red.shape == (1080, 1920)
    assert is_red.any(axis=0).mean() > 0.9
    assert is_red.any(axis=1).mean() > 0.7
    assert part.geometry() == place


def test_a_nested_figure_offers_the_whole_too(user, qapp):
    _, part = add_composite(user)
    user.window.menus.export.aboutToShow.emit()
    listed = [each.text() for each in user.window.menus.export.actions()]
    assert "Whole && all as a picture…" in listed
    assert "Part as a picture…" not in listed
    qapp.sendEvent(part, QContextMenuEvent(QContextMenuEvent.Reason.Mouse, QPoint(), QPoint()))
    menu = part.findChild(QMenu)
    [each for each in menu.actions() if each.text() == "Copy picture"][1].trigger()
    menu.close()
    assert qapp.clipboard().image() == part.parent().as_slide().image()
    qapp.clipboard().clear()


def test_the_tiny_preset_brings_its_data_and_takes_it_away(user):
    for preset, data in [("quick", "MNIST"), ("tiny", "tiny")]:
        user.state.datasets.choose_preset(user.runs.selected, preset)
        user.until(lambda data=data: user.run.data.name == data)
        assert user.runs.selected.name == preset


def test_a_lessons_ring_lets_go_of_a_figure_while_it_is_enlarged(launch):
    user = launch(paused=True)
    pointer, stage = user.window.course_menu.navigator.pointer, user.window.presenter.stage
    pointer.point_at("Weight images", is_task=False)
    stage.enlarge(figure := pointer.target)
    pointer.catch_up()
    assert pointer.target is None
    stage.leave()
    pointer.catch_up()
    assert pointer.target is figure
