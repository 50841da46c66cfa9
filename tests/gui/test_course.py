import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QComboBox, QPushButton

from cneural.course.catalogue import course, find_lesson, tour
from gui.course.glossary_dialog import GlossaryDialog
from gui.tabs.backprop.walkthrough import BackpropPanel
from gui.worker import Goal

ONE = [(0.55, 0.1), (0.5, 0.9)]
LESSON = """
title = "<b>Mine"
[runs.a]
name = "<i>a"
data = "tiny"
preset = "tiny"
[[steps]]
runs = ["a"]
text = "A <s>sigmoid</s> & more."
result = "It reads {a.test_accuracy}."
claims = ["a.test_accuracy < 10%"]
"""


def begin(user, lesson):
    course_menu = user.window.course_menu
    course_menu.guide.open(lesson)
    user.until(lambda: course_menu.guide.lesson is lesson)
    return course_menu


def from_the_menu(user, words):
    menu = user.window.menus.learn
    menu.aboutToShow.emit()
    action = next(each for each in menu.actions() if words in each.text())
    action.trigger()
    user.until(lambda: not user.state.jobs.running)
    return action.text()


def do_the_task(user, target):
    if target.accessibleName() == "Drawing pad":
        user.draw(ONE)
    elif isinstance(target, QPushButton):
        user.click(target)
    else:
        if isinstance(target, QComboBox):
            QTest.keyClick(target, Qt.Key.Key_Shift)
            assert not user.window.course_menu.guide.is_task_done  # nothing has been chosen yet
        QTest.keyClick(target, Qt.Key.Key_Down)


@pytest.mark.parametrize("lesson", [tour(), *course()], ids=lambda lesson: lesson.name)
def test_every_step_sets_its_scene_and_its_claims_hold(launch, lesson):
    user = launch(paused=True, hidden=(16,))
    course_menu = begin(user, lesson)
    guide, card, pointer = course_menu.guide, course_menu.card, course_menu.navigator.pointer
    for number, step in enumerate(lesson.steps):
        assert guide.number == number and user.window.tabs.place.startswith(step.view)
        if step.runs:
            shown = [entry.name for entry in user.runs.all if entry.visible]
            assert sorted(shown) == sorted(lesson.plans[key].name for key in step.runs)
        if step.point:
            user.until(lambda: pointer.catch_up() or pointer.target)
        if step.view == "Backprop":
            user.until(
                lambda step=step: (
                    f"Step {step.backprop_step} " in user.see(BackpropPanel).title.text()
                )
            )
        if step.task:
            assert not card.result.isVisible()
            do_the_task(user, pointer.target)
            assert card.task.text().startswith("✓")
        user.until(lambda: guide.findings and guide.findings.is_complete)
        user.window.grab()
        course_menu.navigator.look_for_straying()
        assert guide.findings.failures == [] and not user.problem and not guide.has_strayed
        assert card.result.isVisible() == bool(step.result)
        assert not set("…{*") & set(card.text.text() + card.result.text())
        if number and lesson.steps[number - 1].choices:
            assert "You were right" in card.verdict.text()
        if step.epoch is not None:
            user.until(lambda: user.runs.rewound)
        if step.choices:
            user.click(card.choices[step.answer - 1])
        elif number < len(lesson.steps) - 1:
            user.click(card.next)
    user.press("Leave")
    assert user.window.size().toTuple() == (1280, 720)


def test_the_learners_own_work_is_untouched_and_goes_on(launch):
    user = launch(hidden=(16,), epochs=500, train_images=2000)
    user.state.controller.sweep("learning_rate", [0.01, 0.02, 0.03])
    user.window.tabs.go_to("Network/Health")
    own, selected = [(entry, entry.visible) for entry in user.runs.all], user.runs.selected
    queue = list(user.state.player.queue)
    course_menu = begin(user, find_lesson("hidden"))
    user.click(course_menu.card.next)
    user.until(course_menu.card.result.isVisible)
    assert not any(entry.visible for entry, _ in own) and len(user.runs.all) == len(own) + 2
    user.click(course_menu.card.back)
    assert user.runs.selected.untouched  # as it was when the question was asked
    user.press("Leave")
    assert [(entry, entry.visible) for entry in user.runs.all] == own
    assert user.runs.selected is selected is user.state.player.active and user.state.player.playing
    assert user.state.player.queue == queue and user.window.tabs.place == "Network/Health"
    assert user.window.columns.folded == (False, False) and not course_menu.card.isVisible()


def test_the_tour_is_offered_once_and_progress_is_remembered(launch):
    user = launch(epochs=500, hidden=(16,))
    assert user.state.player.playing
    user.press("Take the tour")
    user.until(user.window.course_menu.card.isVisible)
    assert user.state.player.playing and not user.window.invitation.isVisible()
    course_menu = begin(user, find_lesson("backprop"))
    for _ in range(2):
        user.click(course_menu.card.next)
    user.press("Leave")
    user.state.player.pause()

    later = launch(paused=True)
    assert not later.window.invitation.isVisible()
    assert from_the_menu(later, "Backpropagation by hand").endswith("step 3")
    later.until(lambda: "step 3 of" in later.window.course_menu.card.place.text())


def test_a_step_that_the_learner_spoils_can_be_set_up_again(launch):
    user = launch(paused=True)
    course_menu = begin(user, find_lesson("backprop"))
    course_menu.guide.go_to(8)
    user.until(course_menu.card.result.isVisible)
    user.state.controller.delete(user.runs.selected)
    assert not course_menu.card.result.isVisible()
    user.press("Set this step up again")
    user.until(course_menu.card.result.isVisible)
    assert user.runs.selected.name == "tiny"


def test_the_card_says_when_its_text_is_about_something_else_and_leads_back(launch):
    user = launch(paused=True)
    course_menu = begin(user, find_lesson("backprop"))
    course_menu.guide.go_to(3)
    for stray in ("→", "Worst mistake", "Training"):
        user.settle()
        assert not course_menu.guide.has_strayed
        if stray == "Training":
            user.go_to(stray)
        else:
            user.press(stray)
        user.press("Show it again")
        user.until(lambda: "Step 5 " in user.see(BackpropPanel).title.text())
        sample = user.state.focus.sample
        assert (sample.part, sample.position) == ("training", 1)


def test_back_keeps_its_place_and_a_guess_leaves_the_focus_on_next(launch):
    user = launch(paused=True)
    course_menu = begin(user, find_lesson("backprop"))
    card = course_menu.card
    course_menu.guide.go_to(3)
    user.until(card.choices[0].isVisible)
    place = card.back.geometry()
    user.click(card.choices[0])
    assert user.window.focusWidget() is card.next
    course_menu.guide.go_to(8)
    user.settle()
    assert card.next.text() == "Next lesson" and card.back.geometry() == place


def test_a_steps_moment_is_the_same_however_far_its_run_has_got(launch, tmp_path):
    user, path = launch(paused=True), tmp_path / "early.toml"
    path.write_text(
        'title = "Early"\n[runs.a]\n[[steps]]\nruns = ["a"]\ntext = "So."\nepoch = 0.01'
    )
    player = user.state.player
    player.worker.set_pace(1e-4)  # it waits after a batch, so that the window sees every one
    begin(user, find_lesson(str(path)))
    entry = user.runs.selected
    while entry.run.latest.epoch < 0.02:
        player.train(entry, Goal.BATCH)
        user.until(lambda: player.is_answered)
    # The step asks for image 570, and the snapshots on either side are at 512 and 640.
    assert user.runs.snapshot.seen == 512


def test_a_dropped_lesson_keeps_its_text_as_text_and_never_says_what_is_not_so(launch, tmp_path):
    user, offer = launch(paused=True), QMimeData()
    offer.setUrls([QUrl.fromLocalFile(str(tmp_path / "mine.toml"))])
    keys = (Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier)
    drop = QDropEvent(QPointF(400, 300), Qt.DropAction.CopyAction, offer, *keys)
    (tmp_path / "mine.toml").write_text(LESSON.replace("claims", "claim"))
    user.window.dropEvent(drop)
    assert "in step 1, there is no such key as claim" in user.problem
    (tmp_path / "mine.toml").write_text(LESSON)
    user.window.dropEvent(drop)
    card = user.window.course_menu.card
    user.until(card.failure.isVisible)
    assert "a.test_accuracy < 10%, where" in card.failure.text() and not card.result.isVisible()
    assert (card.title.text(), card.text.text()) == ("<b>Mine", "A <s>sigmoid</s> & more.")
    meanings = {card.text.meaning_at(QPointF(x, 10)) for x in range(card.text.width())}
    assert any(meaning.startswith("Sigmoid: An S-shaped") for meaning in meanings)


def test_the_visible_runs_can_be_saved_as_a_lesson_that_opens(trained, answer, tmp_path):
    from_the_menu(trained, "Save the visible runs")
    own = trained.run
    trained.window.course_menu.open_file(tmp_path / "chosen.toml")
    trained.until(trained.window.course_menu.card.result.isVisible)
    assert trained.run is not own and trained.run.test == own.test


def test_the_glossary_can_be_searched(launch):
    user = launch(paused=True)
    from_the_menu(user, "Glossary")
    dialog = user.see(GlossaryDialog)
    QTest.keyClicks(dialog.search, "kern")
    assert (
        dialog.page.toPlainText().split()[0] == "filter"
        and "epoch" not in dialog.page.toPlainText()
    )
    dialog.close()
