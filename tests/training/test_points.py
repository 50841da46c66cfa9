import json

import numpy as np
import onnxruntime
import pytest

import cneural
from cneural.cli import main
from cneural.datasets.points import with_points
from cneural.nn.losses import LinearSquaredError
from cneural.nn.tasks import YesOrNo
from cneural.runs.export import export_onnx
from cneural.study.responses import places, responses
from cneural.training.painting import repainted


@pytest.mark.parametrize("shape", ["blobs", "xor", "circle", "spiral"])
def test_each_shape_is_learned_by_its_own_preset(shape):
    run = cneural.train(cneural.load_data(shape))
    assert run.name == shape
    assert run.test_accuracy >= 0.95


def test_one_output_says_yes_or_no():
    task = YesOrNo()
    y = task.targets(np.array([0, 1, 1]))
    assert y.tolist() == [[0, 1, 1]]
    assert task.count_correct(np.array([[-2, 3, -0.1]]), y) == 2
    assert task.votes(np.array([[0.25]])).tolist() == [[0.75], [0.25]]


def test_the_error_of_a_fitted_number_is_the_slope_of_its_loss():
    loss, z, y = LinearSquaredError(), np.array([[2.5]]), np.array([[1.0]])
    assert loss.value(z, y) == pytest.approx(1.125)
    slope = (loss.value(z + 1e-6, y) - loss.value(z - 1e-6, y)) / 2e-6
    assert loss.output_error(loss.output(z), y)[0] == pytest.approx(slope)


def test_a_curve_is_fitted_saved_and_exported_in_the_users_own_units(tmp_path):
    hours = np.linspace(100, 200, 60)
    rows = "".join(f"{each:.2f},{1000 + 3 * each:.2f}\n" for each in hours)
    (table := tmp_path / "costs.csv").write_text(f"hours,cost\n{rows}")
    cneural.train(cneural.load_data(table), hidden=()).save(tmp_path / "run.cneural")
    run = cneural.load_run(tmp_path / "run.cneural")
    assert run.test_accuracy is None
    assert [each.value for each in run.predict([120, 180])] == pytest.approx([1360, 1540], abs=2)
    export_onnx(run, tmp_path / "run.onnx")
    session = onnxruntime.InferenceSession(tmp_path / "run.onnx")
    (answers,) = session.run(None, {session.get_inputs()[0].name: np.float32([[120], [180]])})
    assert answers.ravel() == pytest.approx([1360, 1540], abs=2)


def test_painted_points_are_learned_and_travel_in_the_run_file(tmp_path):
    data = cneural.load_data("blobs:count=50")
    run, corner = cneural.train(data, "spiral", epochs=20), [2.8, 2.8]
    assert run.predict(corner)[0].label == "blue"
    painted = with_points(data, np.tile(corner, (20, 1)), np.zeros(20))
    repainted(run, painted).save(tmp_path / "run.cneural")
    opened = cneural.load_run(tmp_path / "run.cneural")
    assert np.array_equal(opened.find_data().train.images, painted.train.images)
    assert cneural.resume(opened, opened.find_data()).predict(corner)[0].label == "orange"


def test_a_neurons_response_is_its_output_at_each_place():
    network = cneural.train(cneural.load_data("xor"), epochs=1).network
    grid = places(2, 5)
    assert grid[0, 0] < 0 < grid[0, 1]  # rows begin at the top left, as a picture's do
    expected = np.tanh(network.weights[0] @ grid.T + network.biases[0])
    assert responses(network, grid, [1], 4)[0] == pytest.approx(expected, abs=1e-5)


def test_the_command_line_reports_a_loss_where_there_is_no_accuracy(capsys):
    assert main(["train", "--data", "wave", "--epochs", "2", "--json"]) == 0
    report = json.loads(capsys.readouterr().out.splitlines()[-1], parse_constant=pytest.fail)
    assert report["test_accuracy"] is None
    assert report["test_loss"] > 0


@pytest.mark.parametrize("given", [[1, 2, 3], [[np.nan, 0]], "text", np.zeros((28, 28))])
def test_what_is_not_a_point_is_refused(given):
    run = cneural.train(cneural.load_data("blobs"), epochs=1)
    with pytest.raises(cneural.CNeuralError, match="This run reads points"):
        run.predict(given)
