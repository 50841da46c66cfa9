import numpy as np
import pytest

import cneural
from cneural.errors import CNeuralError
from cneural.runs.parameters import Parameter, value_of, with_values
from cneural.training.editing import edited
from cneural.training.starting import fork
from cneural.training.trainer import Trainer

WEIGHT, BIAS = Parameter(1, "w", 2, 5), Parameter(2, "b", 1)


@pytest.fixture(scope="module")
def run(stripes):
    return cneural.train(stripes, hidden=4, epochs=2, optimizer="adam")


def test_an_edit_changes_those_numbers_alone_and_only_in_a_copy(run):
    before = [array.copy() for array in run.network.parameters]
    copy = edited(run, run.latest, {WEIGHT: 1.5, BIAS: -2})
    assert all(map(np.array_equal, before, run.network.parameters))
    before[0][2, 5], before[3][1, 0] = 1.5, -2
    assert all(map(np.array_equal, before, copy.network.parameters))
    assert copy.edited and not run.edited


def test_a_filters_weights_count_in_reading_order(make_network):
    network = make_network([(8, 8), 3], layers="conv(2)", kernel=3)
    changed = with_values(network, {Parameter(1, "w", 1, 5): 7})
    assert changed.weights[0][1, 0, 1, 2] == value_of(changed, Parameter(1, "w", 1, 5)) == 7


def test_the_copy_has_no_score_or_curve_of_other_weights(run):
    copy = edited(run, run.latest, {WEIGHT: 1.5})
    assert run.test and len(run.curve)
    assert not (copy.test or len(copy.curve) or copy.epochs or copy.latest.optimizer_state)


def test_the_copy_of_a_finished_run_reopens_and_trains_on_from_the_edit(run, stripes, tmp_path):
    edited(run, run.latest, {BIAS: 9}).save(tmp_path / "edited.cneural")
    copy = cneural.load_run(tmp_path / "edited.cneural")
    assert copy.edited and value_of(copy.network, BIAS) == 9
    trainer = Trainer(stripes, copy)
    trainer.advance(lambda: True)
    trainer.close()
    trained = trainer.run()
    assert trained.edited and trained.test and trained.curve["epoch"][[0, -1]].tolist() == [2, 4]
    assert 7 < value_of(trained.network, BIAS) < 9
    assert fork("fork", trained, trained.start, trained.settings).edited


@pytest.mark.parametrize(
    "changes",
    [{WEIGHT: np.nan}, {WEIGHT: 1e30}, {Parameter(3, "w", 0): 1}, {Parameter(1, "w", -1): 1}],
)
def test_impossible_edits_are_refused(run, changes):
    with pytest.raises(CNeuralError, match=r"is a number from|has no “w”"):
        edited(run, run.latest, changes)
