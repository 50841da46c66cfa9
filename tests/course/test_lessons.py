import json
import re
from dataclasses import replace

import pytest

import cneural
from cneural.course.catalogue import book, course, find_lesson
from cneural.course.claims import Claim, filled
from cneural.course.findings import rehearse
from cneural.course.reading import read_lesson
from cneural.course.writing import as_lesson
from cneural.errors import CNeuralError
from cneural.glossary import find_terms, terms

LESSON = """
title = "Two rates"

[shared]
data = "tiny"
preset = "tiny"
epochs = 40

[runs.fast]
name = "rate one"

[runs.slow]
learning_rate = 0.001

[[steps]]
runs = ["slow", "fast"]
text = "Both have {fast.parameters} parameters."

[[steps]]
view = "Experiments"
text = "Look."
result = "The fast one reads {fast.test_accuracy}."
claims = ["2 * fast.training_loss < slow.training_loss@3 - 0.01"]
"""


@pytest.fixture
def written(tmp_path):
    def write(old="", new="", encoding="utf-8"):
        assert old in LESSON
        (tmp_path / "mine.toml").write_text(LESSON.replace(old, new, 1), encoding)
        return tmp_path / "mine.toml"

    return write


@pytest.mark.parametrize(
    ("claim", "holds"),
    [
        ("a.test_accuracy > 89%", True),
        ("a.test_accuracy > b.test_accuracy + 11%", False),
        ("a.test_accuracy>b.test_accuracy+.09", True),
        ("0.5 * a.test_accuracy < b.test_accuracy - 0.3", True),
        ("0.95 < a.test_accuracy", False),
    ],
)
def test_claims_by_hand(claim, holds):
    assert Claim.parse(claim).holds({"a.test_accuracy": 0.9, "b.test_accuracy": 0.8}) is holds


def test_numbers_are_filled_in_as_they_become_known():
    text = "{a.test_accuracy} after { a.steps }"
    assert filled(text, {"a.steps": 12345}) == "… after 12,345"


def test_a_lessons_numbers_are_those_of_its_runs(command, written):
    written(encoding="utf-8-sig")
    status, said, _ = command("lesson mine.toml --json --seed 3")
    run = cneural.train(cneural.load_data("tiny"), "tiny", epochs=40, seed=3)
    first, second = json.loads(said)["steps"]
    assert status == 0 and first["text"] == "Both have 23 parameters."
    assert second["result"] == f"The fast one reads {run.test_accuracy:.1%}."
    assert (
        f"fast.training_loss is {run.epochs[-1].training.loss:.3g}" in second["claims"][0]["claim"]
    )


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        ("2 * fast", "2000 * fast", "FAILS: 2000 * fast.training_loss <"),
        ("@3", "@41", "no such epoch"),
        ("{fast.test_accuracy}", "{fast.validation_loss}", "no validation images"),
    ],
)
def test_a_claim_that_fails_exits_1_and_its_result_goes_unsaid(command, written, old, new, reason):
    written(old, new)
    status, said, _ = command("lesson mine.toml")
    assert status == 1 and reason in said and "The fast one" not in said


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"Look."', "“Look.”", "line 21"),
        ('view = "Experiments"', 'view = "Experiment"', "step 2 view, 'Experiment' is not one of"),
        ('view = "Experiments"', "veiw = 1", "step 2, there is no such key as veiw"),
        ('text = "Look."', "", "step 2, it lacks the key text"),
        ('text = "Look."', "text = 3", "step 2 text, expected str, got int"),
        ("0.001", "-1", "[runs.slow], Learning rate must be"),
        ("epochs = 40", "epoch = 40", "[shared], There is no setting “epoch”"),
        ('preset = "tiny"', "preset = [1]", "[shared], name, data and preset must be text"),
        ('"slow", "fast"', '"slow", "fats"', "step 1, there is no run “fats”"),
        ('"slow", "fast"', '"fast"', "step 2, slow.training_loss@3 is of a run that the step does"),
        ("{fast.parameters}", "{fast.size}", "step 1, there is no measure “size”"),
        ("< slow", "= slow", "step 2, “2 * fast.training_loss = slow"),
        ('view = "Experiments"', 'task = "Do it"', "step 2, a task needs point"),
        ('view = "Experiments"', 'switches = ["Delete"]', "'Delete' is not one of Log scale"),
        ('view = "Experiments"', "train = false", "step 2, fast.test_accuracy needs training"),
        ("epochs = 40", "conv = 4", "The lesson's run “rate one” cannot be made"),
        ('data = "tiny"', 'data = "gone.csv"', "gone.csv"),
    ],
)
def test_a_mistake_is_named_with_its_place(command, written, old, new, message):
    written(old, new)
    status, said, complaint = command("lesson mine.toml")
    assert (status, said) == (2, "") and message in complaint and complaint.count("\n") == 1


def test_other_files_and_names_are_refused(command, written):
    written(encoding="utf-16")
    assert "UTF-8" in command("lesson mine.toml")[2]
    assert "cneural lesson" in command("lesson nueron")[2] and command("lesson no.toml")[0] == 2
    assert "book-1-30 " in command("lesson")[1]


def test_a_saved_comparison_trains_the_same_runs(tmp_path):
    tiny, names = cneural.load_data("tiny"), ('say "{hi}"\\ \x7f', "**é**")
    runs = [
        replace(cneural.train(tiny, "tiny", epochs=30, learning_rate=rate), name=name)
        for rate, name in zip((1e-6, 1), names, strict=True)
    ]
    (tmp_path / "saved.toml").write_text(as_lesson(runs, "Results/Valley", "Mine"), "utf-8")
    lesson = read_lesson(tmp_path / "saved.toml")
    assert [(p.name, p.settings(tiny)) for p in lesson.plans.values()] == [
        (run.name, run.settings) for run in runs
    ]
    (findings,) = rehearse(lesson, lesson.load_data(cneural.load_data), 0, lambda _: None)
    assert findings.verdicts and findings.result.endswith(f"{runs[1].test_accuracy:.2%}")
    with pytest.raises(CNeuralError, match="changed on its way"):
        as_lesson([cneural.resume(runs[1], tiny, epochs=31)], "Training", "Mine")


def test_the_books_experiments_have_its_settings(mnist):
    plan = find_lesson("book-3-decay-100").plans["seed1"]
    settings, images = plan.settings(mnist), plan.begin(mnist).latest.epoch_size
    assert images == pytest.approx(50_000, abs=5) and settings.weight_decay * 50_000 == 5
    assert (settings.hidden, settings.learning_rate, settings.batch_size) == ((100,), 0.5, 10)
    assert (settings.optimizer, settings.schedule, settings.init) == ("sgd", "constant", "normal")
    assert sum(map(len, book().values())) == 24


def test_scaled_weights_start_as_in_the_book(command):
    result = json.loads(command("lesson book-3-scaled-start --json")[1])["steps"][0]["result"]
    assert [91 < float(each) < 94 for each in re.findall(r"([\d.]+)%", result)] == [True] * 3


def test_a_term_is_found_once_and_the_longest_counts():
    found = find_terms(
        "Biases and the learning rate; a bias, squared error, a weighty error-free run."
    )
    assert [(match[0], term.name) for match, term in found] == [
        ("Biases", "bias"),
        ("learning rate", "learning rate"),
        ("squared error", "squared error"),
        ("run", "run"),
    ]


def test_what_a_lesson_stresses_is_in_the_glossary_and_no_result_quotes_a_fixed_score():
    known = {form.lower() for term in terms() for form in (term.name, *term.forms)}
    for lesson in course():
        for step in lesson.steps:
            stressed = re.findall(r"\*\*([A-Za-z -]+)\*\*", step.text + step.result)
            assert {each.lower() for each in stressed} <= known | {"workshop"}
            is_measured = step.references and lesson.name != "original"
            assert not (is_measured and re.search(r"\d%", step.result))
            assert (
                step.claims
                or step.goal
                or not re.search(r"\{\w+\.\w+_(loss|accuracy)", step.result)
            )
