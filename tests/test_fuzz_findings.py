"""What fuzzing the readers has found."""

import pytest

from cneural import load_data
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
