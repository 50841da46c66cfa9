"""Steps that ask for a choice, a number or a goal."""

import json
import math
import re

import pytest

from cneural import CNeuralError, load_data
from cneural.course.answers import mark, read_number
from cneural.course.catalogue import course
from cneural.course.claims import Claim, standing
from cneural.course.reading import read_lesson

LESSON = """
title = "By hand"
goal = "Set a weight."
workshop = ["sigmoid"]

[shared]
data = "tiny"
preset = "tiny"
hidden = []
epochs = 20

[runs.zero]
weights = { w1 = [[0, 0, 0, 0], [0, 0, 0, 0]], b1 = [0, 0] }

[runs.best]
learning_rate = 2

[[steps]]
runs = ["zero"]
train = false
text = "Its loss is {zero.loss@0}."
task = "Lower the first output."
goal = ["output_0 < 0.2", "steps <= 0"]
solution = { weights = { b1 = [-2, 0] } }
result = "Now it is {output_0}, with a bias of {bias_1_0}."

[[steps]]
runs = ["best"]
text = "Count."
question = "How many parameters?"
answer = "best.parameters"
wrong.8 = "Count the biases too."
hint = "Count again."

[[steps]]
text = "Choose."
question = "Which?"
choices = ["One", "Two"]
answer = 2
wrong.1 = "Too few."

[[steps]]
text = "The end."
"""


@pytest.fixture
def written(tmp_path):
    def write(old="", new=""):
        assert old in LESSON
        (tmp_path / "mine.toml").write_text(LESSON.replace(old, new, 1), "utf-8")
        return tmp_path / "mine.toml"

    return write


def test_the_command_solves_the_goal_and_prints_questions_and_answers(command, written):
    written()
    status, said, _ = command("lesson mine.toml --json")
    steps = json.loads(said)["steps"]
    assert status == 0 and [step["asks"] for step in steps] == ["goal", "number", "choice", None]
    assert steps[0]["text"] == "Its loss is 0.25."  # half of 0.5² + 0.5²
    assert steps[0]["result"] == f"Now it is {1 / (1 + math.exp(2)):.3f}, with a bias of −2."
    assert [step["answer"] for step in steps] == ["", "10", "Two", ""]
    assert "question: How many parameters?\n  answer: 10" in command("lesson mine.toml")[1]


@pytest.mark.parametrize(
    ("old", "new", "failure"),
    [
        ("< 0.2", "< 0.6", "the goal fails at the start on 0 of 5 seeds"),
        ("[-2, 0] }", "[-2, 0] }, train = true", "the solution meets the goal on 0 of 5 seeds"),
        ('"steps <= 0"', '"seed < 3"', "the solution meets the goal on 3 of 5 seeds (seed 3"),
    ],
)
def test_a_goal_that_is_free_or_unsolved_on_any_seed_fails(command, written, old, new, failure):
    written(old, new)
    status, said, _ = command("lesson mine.toml")
    assert status == 1 and f"FAILS: {failure}" in said


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"The end."', '"x"\nimage = 9999', "step 4, there is no image 9999"),
        ('"The end."', '"x"\nneuron = [1, 2]', "step 4, there is no neuron 2 in layer 1"),
        ('"The end."', '"x"\nneuron = [2, 0]', "step 4, there is no neuron 0 in layer 2"),
        ('"The end."', '"![a](gone.png)"', "“gone.png” is not a PNG"),
        ('"The end."', '"{loss}"', "“loss” needs a run"),
        ('"The end."', '"x"\ncontrols = ["rate"]', "there is no control “rate”"),
        ("b1 = [0, 0]", "b1 = [0]", "b1 must be a list of 2 numbers"),
        ("b1 = [0, 0]", "b2 = [0, 0]", "not “b2”"),
        ("solution = {", "# {", "go together"),
        ('"best.parameters"', '"best.loss"', "needs a tolerance"),
        ("wrong.1", "wrong.3", "must be the number of a choice"),
        ("wrong.1", "wrong.2", "a reason for the right answer"),
        ('["sigmoid"]', '["sigmund"]', "no exercise “sigmund”"),
    ],
)
def test_what_does_not_exist_or_fit_is_refused(command, written, old, new, message):
    written(old, new)
    status, said, complaint = command("lesson mine.toml")
    assert (status, said) == (2, "") and message in complaint


def test_a_solution_can_paint_points(command, tmp_path):
    (tmp_path / "paint.toml").write_text(
        'title = "Paint"\n[runs.a]\ndata = "blobs"\n[[steps]]\nruns = ["a"]\ntrain = false\n'
        'text = "So."\ntask = "Paint."\ngoal = ["painted > 0", "images > a.images"]\n'
        "solution.points = [[0.5, 0.5, 1], [0.4, 0.5, 1]]"
    )
    assert command("lesson paint.toml")[0] == 0


def test_each_wrong_answer_has_its_own_reason(written):
    step = read_lesson(written("hint =", "tolerance = 0.5\nhint =")).steps[1]
    marks = [mark(step, typed, {"best.parameters": 10}) for typed in ("10.4", "8", "10.6")]
    assert [each.is_right for each in marks] == [True, False, False]
    assert [each.reason for each in marks[1:]] == ["Count the biases too.", "Count again."]


def test_a_try_is_told_which_of_its_figures_fall_short():
    goal = [Claim.parse(each) for each in ("accuracy > 72%", "steps <= 100", "epochs >= 1")]
    numbers = {"accuracy": 0.85, "steps": 200, "epochs": 1}
    assert standing(goal, numbers) == "accuracy 85.0% ✓, steps 200 ✗"


def test_numbers_are_read_as_people_type_them():
    typed = [" −0.5", "0,125", "1/4", "50 %", "25,450", ".5"]
    assert list(map(read_number, typed)) == [-0.5, 0.125, 0.25, 0.5, 25450, 0.5]
    assert read_number("90", is_share=True) == read_number("0.9", is_share=True)
    for text in ("", "nan", "1/0", "two"):
        with pytest.raises(CNeuralError, match="Type one number"):
            read_number(text)


def test_neither_a_curve_nor_a_name_gives_an_answer_away(written):
    lesson = read_lesson(written())
    assert [lesson.untrained(1, is_answered) for is_answered in (False, True)] == [{"best"}, set()]
    assert lesson.untrained(2, is_answered=False) == set()  # it has been seen by then
    assert lesson.plans["best"].name == "learning rate 2"


def test_the_rate_follows_the_optimiser_and_layers_replace_a_shared_size(written):
    path = written("learning_rate = 2", 'optimizer = "adam"\nlayers = "dense(5), batchnorm"')
    path.write_text(path.read_text().replace('preset = "tiny"', ""))
    settings = read_lesson(path).plans["best"].settings(load_data("tiny"))
    assert settings.learning_rate < 0.01 and settings.layers == ("dense(5)", "batchnorm")


def test_no_run_of_the_course_is_named_after_its_outcome():
    for lesson in course():
        names = " ".join(plan.name for plan in lesson.plans.values())
        assert not re.search(r"\b(right|wrong|too|best|better|worse|good|bad)\b", names)
