import csv

import numpy as np
import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent, QTextCursor
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QComboBox, QPushButton, QWidget

from cneural.course.answers import right_answer
from cneural.course.catalogue import course, find_lesson, tour
from cneural.course.findings import solve
from gui.course.glossary_dialog import GlossaryDialog
from gui.course.home import CourseHome
from gui.course.prose import Prose
from gui.pad.plane_view import PlaneView
from gui.panels.status import StatusPanel
from gui.state import Entry, Recipe
from gui.tabs.backprop.walkthrough import BackpropPanel
from gui.tabs.network.weight_card import WeightCard
from gui.tabs.results.valley import ValleyPanel
from gui.tabs.workshop.building import BuildPanel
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
BY_HAND = """
title = "Mine"
[shared]
data = "tiny"
preset = "tiny"
[runs.a]
[runs.b]
hidden = 2
[[steps]]
runs = ["a"]
text = "One."
question = "Twice one?"
answer = 2
hint = "Add."
result = "It reads {a.accuracy}."
[[steps]]
runs = ["b"]
train = false
columns = ["settings"]
controls = ["hidden", "batch_size", "Step batch"]
text = "Two."
task = "Take two steps with three neurons."
goal = ["steps >= 2", "neurons >= 3"]
solution = { settings = { hidden = 3 }, train = 2 }
result = "That was {steps}."
"""


def begin(user, lesson):
    course_menu = user.window.course_menu
    course_menu.guide.open(lesson)
    user.until(lambda: course_menu.guide.lesson is lesson)
    return course_menu


def from_the_menu(user, words):
    menu = user.window.menus.learn
    menu.aboutToShow.emit()
    actions = [
        a for each in menu.actions() for a in (each.menu().actions() if each.menu() else [each])
    ]
    action = next(each for each in actions if words in each.text())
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


def meet_the_goal(user, guide):
    """With the worked solution, whichever controls it would take."""
    step, entry = guide.step, user.runs.selected
    if step.solution.strokes:
        user.draw(*step.solution.strokes)
        if step.solution.label is not None:
            part(user, "What it was").setCurrentIndex(step.solution.label)
        return
    plan = guide.lesson.plans[step.runs[-1]]
    run, data, _ = solve(step, plan, entry.run, entry.data, 0, lambda _: None)
    user.runs.add(Entry("solved", run, data, Recipe.of(run)))


def part(user, name):
    return next(w for w in user.window.findChildren(QWidget) if w.accessibleName() == name)


def answer_rightly(user, guide, box):
    user.until(box.isVisible)
    if guide.step.choices:
        user.click(box.choices[int(guide.step.answer) - 1])
    else:
        user.until(lambda: guide.findings)
        user.type(box.entry, right_answer(guide.step, guide.findings.numbers))


@pytest.mark.parametrize("lesson", [tour(), *course()], ids=lambda lesson: lesson.name)
def test_every_step_sets_its_scene_can_be_done_and_its_claims_hold(launch, lesson):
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
            user.until(lambda: any(p.isVisible() for p in user.window.findChildren(BackpropPanel)))
            user.until(
                lambda step=step: (
                    f"Step {step.backprop_step} " in user.see(BackpropPanel).title.text()
                )
            )
        if step.goal:
            user.until(lambda: guide.attempt)
        assert guide.is_solved or not card.result.isVisible()
        if step.goal:
            assert not guide.is_task_done
            meet_the_goal(user, guide)
        elif step.task:
            do_the_task(user, pointer.target)
        if step.question and not step.is_prediction:
            answer_rightly(user, guide, card.question)
        user.until(lambda: guide.is_solved and guide.findings and guide.findings.is_complete)
        user.window.grab()
        course_menu.navigator.look_for_straying()
        assert guide.findings.failures == [] and not user.problem and not guide.has_strayed
        assert card.result.isVisible() == bool(step.result)
        assert "…" not in card.text.text() + card.result.text() or "…" in step.text + step.result
        if number and lesson.steps[number - 1].is_prediction:
            assert "You were right" in card.verdict.text()
        if step.epoch is not None and not step.goal:
            user.until(lambda: user.runs.rewound)
        if step.is_prediction:
            answer_rightly(user, guide, card.question)
        elif number < len(lesson.steps) - 1:
            user.click(card.next)
    user.press("Leave")
    assert user.window.size().toTuple() == (1280, 720)


@pytest.fixture
def by_hand(launch, tmp_path):
    (tmp_path / "mine.toml").write_text(BY_HAND)
    user = launch(paused=True)
    return user, begin(user, find_lesson(str(tmp_path / "mine.toml")))


def test_a_wrong_answer_gets_another_try_and_nothing_trains_until_the_right_one(by_hand):
    user, course_menu = by_hand
    box, card = course_menu.card.question, course_menu.card
    for typed, reason in (("two", "Type one number"), ("3", "Add.")):
        user.type(box.entry, typed)
        user.settle()
        assert box.reason.text().startswith(reason) and user.runs.selected.untouched
    assert card.next.text() == "Skip" and not card.result.isVisible()
    user.type(box.entry, "2")
    user.until(card.result.isVisible)
    user.settle()
    assert card.next.text() == "Next" and not box.reason.isVisible()
    assert "accuracy" not in user.see(StatusPanel).text.text()


def test_a_goal_is_ticked_only_when_the_learners_own_run_meets_all_of_it(by_hand):
    user, course_menu = by_hand
    user.click(course_menu.card.next)

    def step():
        user.press("Step batch")
        user.settle()
        return course_menu.guide.is_task_done

    assert [step(), step()] == [False, False]
    user.type(user.named("hidden"), "3")
    user.settle()
    assert [step(), step()] == [False, True] and course_menu.card.result.text() == "That was 2."


def test_a_step_shows_only_its_controls_and_leaving_brings_the_rest_back(by_hand):
    user, course_menu = by_hand
    user.click(course_menu.card.next)

    def shown():
        return [user.named(name).isVisible() for name in ("hidden", "batch_size", "train")]

    assert shown() == [True, True, False]
    user.press("Leave")
    assert shown() == [True, False, True]


def test_a_misread_drawing_counts_only_once_the_learner_says_that_it_was_another(launch, tmp_path):
    (path := tmp_path / "mine.toml").write_text(
        'title = "Mine"\n[runs.a]\ntrain_images = 500\n[[steps]]\nruns = ["a"]\ntext = "So."\n'
        'columns = ["pad"]\ntask = "Fool it."\ngoal = ["misread > 0"]\nsolution = {}'
    )
    user = launch(paused=True)
    guide = begin(user, find_lesson(str(path))).guide
    user.settle()
    user.draw(ONE)
    read = int(user.run.predict(user.state.focus.drawing)[0].label)
    for label, is_done in ((-1, False), (read, False), ((read + 1) % 10, True)):
        part(user, "What it was").setCurrentIndex(label)
        user.settle()
        assert guide.is_task_done == is_done


def test_the_valley_keeps_its_shape_from_step_to_step(launch, tmp_path):
    (path := tmp_path / "mine.toml").write_text(
        'title = "Mine"\n[shared]\ndata = "tiny"\npreset = "tiny"\nepochs = 9\n[runs.a]\n[runs.b]\n'
        'learning_rate = 5\n[[steps]]\nruns = ["a"]\nview = "Results/Valley"\ntext = "One."\n'
        '[[steps]]\nruns = ["b", "a"]\ntext = "Two."'
    )
    user, valleys = launch(paused=True), []
    guide = begin(user, find_lesson(str(path))).guide
    for number in range(2):
        guide.go_to(number)
        user.settle()
        valleys.append(user.see(ValleyPanel).surveyed.valley)
    assert [len(valley.tracks) for valley in valleys] == [1, 2]
    np.testing.assert_array_equal(valleys[0].losses, valleys[1].losses)
    track = valleys[0].tracks[0]
    assert track.plane_losses[0] == pytest.approx(track.true_losses[0], rel=1e-4)


def test_the_home_page_asks_again_and_exports_what_was_solved(launch, answer, tmp_path):
    user, lesson = launch(paused=True), find_lesson("slope")
    course_menu = begin(user, lesson)
    guide, box = course_menu.guide, course_menu.card.question
    missed, solved = (
        next(n for n in lesson.exercises if lesson.steps[n].asks == kind)
        for kind in ("number", "choice")
    )
    guide.go_to(missed)
    user.until(box.isVisible)
    user.type(box.entry, "123456")
    answer_rightly(user, guide, box)
    guide.go_to(solved)
    answer_rightly(user, guide, box)
    guide.go_to(last := len(lesson.steps) - 1)
    progress = course_menu._progress
    assert not progress.is_done(lesson)  # two of its eight are too few
    for goal in (last - 1, last):
        progress.note(lesson, goal, is_right=True)
    user.click(course_menu.card.next)
    user.press("Open the workshop")
    user.settle()
    assert lesson.workshop[0] in user.see(BuildPanel).pieces.currentItem().text()

    from_the_menu(user, "The &course")
    home = user.see(CourseHome)
    assert home.questions and all(each.words.text() for each in home.questions)
    user.press("Export progress…")
    user.settle()
    with (tmp_path / "chosen.csv").open(encoding="utf-8-sig") as file:
        rows = {row["lesson"]: row for row in csv.DictReader(file)}
    assert [rows["slope"][key] for key in ("done", "solved", "first_try")] == ["yes", "4", "1"]
    assert [row["done"] for row in rows.values()].count("yes") == 1
    home.close()


def test_a_terms_meaning_is_under_its_own_letters_on_any_line(qtbot):
    qtbot.addWidget(prose := Prose("Text"))
    prose.say("Some words to fill a line or two. " * 5 + "\n\nMore of them. " * 5 + "A sigmoid.")
    prose.resize(260, prose.heightForWidth(260))
    cursor = QTextCursor(prose.page)
    cursor.setPosition(prose.text().index("sigmoid") + 3)
    layout = cursor.block().layout()
    line = layout.lineForTextPosition(cursor.positionInBlock())
    x = line.cursorToX(cursor.positionInBlock())[0]
    middle = layout.position() + QPointF(x, line.y() + line.height() / 2)
    prose.heightForWidth(100)  # as a layout may ask at any time
    meanings = [prose.meaning_at(middle + QPointF(0, dy))[:7] for dy in (-16, -6, 6)]
    assert meanings == ["", "Sigmoid", "Sigmoid"]


def test_the_learners_own_work_is_untouched_and_goes_on(launch):
    user = launch(hidden=(16,), epochs=500, train_images=2000)
    user.state.controller.sweep("learning_rate", [0.01, 0.02, 0.03])
    user.window.tabs.go_to("Network/Health")
    own, selected = [(entry, entry.visible) for entry in user.runs.all], user.runs.selected
    queue = list(user.state.player.queue)
    course_menu = begin(user, find_lesson("hidden"))
    user.click(course_menu.card.next)
    user.until(lambda: user.runs.selected.ended)
    assert not any(entry.visible for entry, _ in own) and len(user.runs.all) == len(own) + 1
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
    later.until(lambda: "Step 3 of" in later.window.course_menu.card.place.text())


def test_a_step_that_the_learner_spoils_can_be_set_up_again(launch):
    user = launch(paused=True)
    course_menu = begin(user, find_lesson("hidden"))
    guide, card = course_menu.guide, course_menu.card
    guide.go_to(1)
    answer_rightly(user, guide, card.question)
    user.until(card.result.isVisible)
    user.state.controller.delete(user.runs.selected)
    assert not card.result.isVisible()
    user.press("Set this step up again")
    answer_rightly(user, guide, card.question)
    user.until(card.result.isVisible)
    assert user.runs.selected.name == "one neuron"


def test_the_card_says_when_its_text_is_about_something_else_and_leads_back(launch):
    user = launch(paused=True)
    course_menu = begin(user, find_lesson("backprop"))
    course_menu.guide.go_to(1)
    for stray in ("→", "Random", "Training"):
        user.settle()
        assert not course_menu.guide.has_strayed
        if stray == "Training":
            user.go_to(stray)
        else:
            user.press(stray)
        user.press("Show it again")
        user.until(lambda: "Step 6 " in user.see(BackpropPanel).title.text())
        sample = user.state.focus.sample
        assert (sample.part, sample.position) == ("training", 1170)


def test_a_step_can_open_the_nudge_and_put_the_brush_away(launch):
    user = launch(paused=True)
    course_menu = begin(user, find_lesson("chain"))
    course_menu.guide.go_to(4)
    user.settle()
    assert user.see(WeightCard).chain.chain.total == pytest.approx(0.1 * 2 * 3 * 4)
    begin(user, find_lesson("neuron"))
    user.settle()
    user.click(user.see(PlaneView))
    user.settle()
    assert user.run.data.source.startswith("blobs")


def test_back_keeps_its_place_and_a_guess_leaves_the_focus_on_next(launch):
    user = launch(paused=True)
    course_menu = begin(user, find_lesson("hidden"))
    card = course_menu.card
    user.until(card.question.choices[0].isVisible)
    place = card.back.geometry()
    user.click(card.question.choices[0])
    assert user.window.focusWidget() is card.next
    course_menu.guide.go_to(len(course_menu.guide.lesson.steps) - 1)
    user.click(card.next)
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


def test_a_goal_follows_an_edit_by_hand_and_the_timeline(launch, tmp_path):
    (path := tmp_path / "mine.toml").write_text(
        'title = "Mine"\n[runs.a]\ndata = "tiny"\npreset = "tiny"\nepochs = 5\n[[steps]]\n'
        'runs = ["a"]\ntext = "One."\ntask = "Rewind."\ngoal = ["epochs < 1"]\nsolution = {}\n'
        '[[steps]]\ntext = "Two."\nview = "Network/Layers"\nparameter = [1, "b", 0, 0]\n'
        'task = "Set it."\ngoal = ["bias_1_0 > 6"]\nsolution = {}'
    )
    user = launch(paused=True)
    guide = begin(user, find_lesson(str(path))).guide
    user.settle()
    assert not guide.is_task_done
    QTest.keyClick(part(user, "Timeline"), Qt.Key.Key_Home)
    user.until(lambda: guide.is_task_done)
    guide.go_to(1)
    user.settle()
    assert not guide.is_task_done
    user.type(part(user, "Weight value"), "7")
    user.until(lambda: guide.is_task_done)


def test_the_settings_for_images_stay_out_of_a_step_that_does_not_name_them(launch, tmp_path):
    (path := tmp_path / "mine.toml").write_text(
        'title = "Mine"\n[runs.a]\ntrain_images = 500\n[[steps]]\nruns = ["a"]\ntext = "So."\n'
        'columns = ["settings"]\ncontrols = ["batch_size"]'
    )
    user = launch(paused=True)
    begin(user, find_lesson(str(path)))
    user.settle()
    assert user.named("warp").visibleRegion().isEmpty()
    assert not user.named("batch_size").visibleRegion().isEmpty()
