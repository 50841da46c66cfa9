"""Lesson files that are absurd, or past the limits."""

import pytest

from cneural import CNeuralError, load_data
from cneural.course.findings import rehearse
from cneural.course.reading import read_lesson

STEP = '[[steps]]\nruns = ["a"]\ntext = "x"\n'


@pytest.fixture
def lesson(tmp_path):
    def read(text):
        (path := tmp_path / "mine.toml").write_text(f'title = "Mine"\n{text}', "utf-8")
        return read_lesson(path)

    return read


@pytest.mark.parametrize("measure", ["middle_0", "ring_0", "likeness"])
def test_a_measure_with_no_value_fails_and_is_never_quoted_as_nan(lesson, measure):
    run = '[runs.a]\ndata = "tiny"\nhidden = 1\nepochs = 1\n'
    mine = lesson(f'{run}{STEP}result = "{{a.{measure}}}"')
    (findings,) = rehearse(mine, mine.load_data(load_data), 0, lambda _: None)
    assert not findings.result and findings.failures[0].startswith(f"a.{measure}, but it")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a." * 3000 + "a = 1", "nested too deeply"),
        ("[" + "'a' . \"b\"." * 3000 + "a]", "nested too deeply"),
        ("a = " + "[" * 3000, "nested too deeply"),
        ("a = " + "1" * 5000, "a number is far too long"),
        ("k" * 5000 + " = 1", "no such key"),
        ("[runs.a]\n" + STEP.replace('"a"', '"a", "a"'), "step 1, it lists a run twice"),
    ],
    ids=["key", "table", "list", "number", "word", "twice"],
)
def test_an_absurd_lesson_gets_a_short_plain_refusal(lesson, text, cause):
    with pytest.raises(CNeuralError, match=cause) as refusal:
        lesson(text)
    assert len(str(refusal.value)) < 1100


def test_a_lessons_runs_share_the_limit_on_one_network(lesson, mnist):
    wide = "hidden = [4096, 4096]\n"
    assert lesson(f"[runs.a]\n{wide}{STEP}").load_data(lambda _: mnist)
    with pytest.raises(CNeuralError, match="have 40,075,284 weights and biases between them"):
        lesson(f"[runs.a]\n{wide}[runs.b]\n{wide}{STEP}").load_data(lambda _: mnist)


def test_a_named_set_may_be_in_capitals_as_it_may_everywhere_else(lesson):
    assert lesson(f'[runs.a]\ndata = "MNIST"\n{STEP}').load_data(load_data)["a"].info.is_mnist
