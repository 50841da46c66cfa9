"""CNeural from Python: progress, a run's summary, columns, and weights from another program."""

import re
import sys
from base64 import b64decode
from dataclasses import replace
from io import BytesIO
from unittest.mock import Mock

import numpy as np
import pytest
from PIL import Image

import cneural
from cneural.training.fine_tuning import teach
from cneural.training.starting import fork


def test_training_shows_progress_in_a_notebook_but_not_in_a_pipe(few, capsys, monkeypatch):
    monkeypatch.setitem(sys.modules, "IPython", ipython := Mock(get_ipython=lambda: None))
    cneural.train(few, "quick", epochs=1)
    assert capsys.readouterr() == ("", "")
    ipython.get_ipython = lambda: Mock(["kernel"])
    monkeypatch.setattr("tqdm.tqdm.monitor_interval", 0)
    monkeypatch.setitem(sys.modules, "IPython.display", notebook := Mock())
    cneural.train(few, "quick", epochs=1, progress=False)
    assert not notebook.display.called
    cneural.train(few, "quick", epochs=1)
    assert notebook.display.call_count == 1 and capsys.readouterr() == ("", "")
    last_frame = notebook.display.return_value.update.call_args.args[0]["text/plain"]
    assert re.fullmatch(r"quick 100%.*epoch 1.0 of 1, training accuracy [\d.]+%", last_frame)


def test_data_shows_as_one_line(mnist):
    assert repr(mnist) == (
        "<Dataset 'MNIST': 60,000 training and 10,000 test images of 28 x 28 pixels, 10 classes>"
    )


def test_a_name_in_place_of_data_or_a_run_is_told_how_to_load_it(quick_run, mnist):
    for attempt, remedy in (
        (lambda: cneural.train("mnist", "quick"), "load_data"),
        (lambda: cneural.resume(quick_run, "mnist"), "load_data"),
        (lambda: cneural.resume("digits.cneural", mnist), "load_run"),
        (lambda: cneural.from_weights([], [], mnist.train), "load_data"),
    ):
        with pytest.raises(cneural.CNeuralError, match=remedy):
            attempt()


def test_a_run_shows_as_a_summary_with_curves_and_weight_images(quick_run, conv_run):
    for run in (quick_run, conv_run):
        html = replace(run, name="<b>x")._repr_html_()
        assert "&lt;b&gt;x" in html and f"{run.test_accuracy:.{1 + (run is quick_run)}%}" in html
        assert html.count("<polyline") == 2 and len(repr(run.network)) < 200
        sheet = Image.open(BytesIO(b64decode(re.search(r'base64,(.*?)"', html)[1])))
        red, _, blue, _ = np.asarray(sheet)[:44, :44].reshape(-1, 4).T.astype(int)
        assert (blue - red).max() > 50 and (red - blue).max() > 50


def test_predict_takes_the_columns_that_backprop_takes(quick_run, mnist):
    x = mnist.test.images[:3].reshape(3, 784).T / 255
    assert [each.label for each in quick_run.predict(x)] == ["7", "2", "1"]
    (one,) = quick_run.predict(x[:, :1])
    np.testing.assert_allclose(one.outputs, quick_run.network.forward(x)[1][-1][:, 0], atol=1e-5)


@pytest.mark.parametrize("turned", [False, True])
def test_wrapped_weights_answer_as_their_own_program_does(stripes, turned):
    rng = np.random.default_rng(0)
    weights = [rng.normal(size=(5, 54)), rng.normal(size=(3, 5))]
    biases = [rng.normal(size=5), rng.normal(size=3)]
    given = [w.T for w in weights] if turned else weights
    run = cneural.from_weights(given, biases, stripes, activation="tanh")
    x = stripes.test.images.reshape(-1, 54) / 255
    z = np.tanh(x @ weights[0].T + biases[0]) @ weights[1].T + biases[1]
    found = [each.outputs for each in run.predict(stripes.test.images)]
    np.testing.assert_allclose(found, 1 / (1 + np.exp(-z)), atol=1e-4)
    assert run.test_accuracy == np.mean(z.argmax(axis=1) == stripes.test.labels)


def test_wrapped_weights_are_saved_scored_with_a_warning_and_never_trained(command, mnist):
    cneural.from_weights([np.eye(10, 784)], [np.zeros((10, 1))], mnist).save("mine")
    run = cneural.load_run("mine")
    assert run.made_by and "cannot know" in run.remarks[0] and "<img" in run._repr_html_()
    assert "cannot know" in command("evaluate mine")[1]
    for attempt in (
        lambda: cneural.resume(run, mnist),
        lambda: fork("fork", run, run.latest, run.settings),
        lambda: teach(run, run.latest, mnist, mnist.test.images[0], 7),
    ):
        with pytest.raises(cneural.CNeuralError, match="made by your program"):
            attempt()


@pytest.mark.parametrize(
    ("weights", "biases", "cause"),
    [
        ([np.ones((3, 50))], [np.ones(3)], "54"),
        ([np.ones((4, 54))], [np.ones(4)], "3 classes"),
        ([np.ones((3, 54))], [np.ones(2)], "biases"),
        ([np.full((3, 54), np.nan)], [np.ones(3)], "finite"),
        (np.ones((3, 54)), [np.ones(3)], "shaped"),
        (None, None, "a list"),
    ],
)
def test_weights_that_do_not_fit_are_refused(stripes, weights, biases, cause):
    with pytest.raises(cneural.CNeuralError, match=cause):
        cneural.from_weights(weights, biases, stripes)


def test_a_thousand_epochs_are_written_out(quick_run):
    curve = quick_run.curve.copy()
    curve["epoch"] = np.linspace(0, 1000, len(curve))
    assert ">1000</text>" in replace(quick_run, curve=curve)._repr_html_()
