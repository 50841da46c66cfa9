import numpy as np
import pytest
from numpy.testing import assert_allclose

import cneural
from cneural.nn.normalisation import BatchNorm, LayerNorm

ONE, RNG = np.ones((1, 1)), np.random.default_rng(0)
Z, ROOT = np.array([[1.0, 2, 3]]), 1.5**0.5


def test_batch_normalisation_by_hand():
    """The example in docs/maths.md."""
    layer = BatchNorm(2 * ONE, 5 * ONE, running_mean=12 * ONE, running_variance=4 * ONE)
    n, saved = layer.forward(Z, RNG)
    assert_allclose(n, [[5 - 2 * ROOT, 5, 5 + 2 * ROOT]], rtol=1e-4)
    error = layer.backward(saved, np.array([[0.5, 0, 0]]))
    assert_allclose(error, [[0.204, -0.408, 0.204]], atol=1e-3)
    renewed = layer.new_statistics(saved)
    assert (renewed["running_mean"], renewed["running_variance"]) == pytest.approx(
        (11, 3.6 + 0.2 / 3)
    )
    assert_allclose(layer.forward(Z, None)[0], [[-6, -5, -4]], rtol=1e-4)
    assert_allclose(layer.forward(Z[:, :1], RNG)[0], [[-6]], rtol=1e-4)  # an epoch's odd last image


def test_layer_normalisation_by_hand():
    n, _ = LayerNorm(np.ones((3, 1)), np.zeros((3, 1))).forward(np.hstack([Z.T, 10 * Z.T]), None)
    assert_allclose(n, [[-ROOT] * 2, [0, 0], [ROOT] * 2], atol=1e-4)


def test_running_statistics_follow_the_data_and_each_snapshot_has_its_own(stripes):
    run = cneural.train(stripes, "quick", layers="dense(4), batchnorm", batch_size=60, epochs=40)
    z = run.network.forward(stripes.train.images.reshape(240, -1).T / 255)[0][0]
    first, middle, last = (
        each.network.layers[1] for each in (run.start, run.timeline[0], run.latest)
    )
    assert_allclose(last.running_mean[:, 0], z.mean(axis=1), atol=0.1 * z.std(axis=1).max())
    assert_allclose(last.running_variance[:, 0], z.var(axis=1), rtol=0.15)
    assert not first.running_mean.any() and not np.allclose(
        middle.running_variance, last.running_variance
    )


def test_eight_sigmoid_layers_learn_only_when_normalised(few):
    def accuracy(layers):
        plain = {"activation": "sigmoid", "learning_rate": 0.1, "epochs": 6, "batch_size": 50}
        return cneural.train(few, "quick", layers=layers, **plain).test_accuracy

    assert accuracy("8*dense(32)") < 0.25 and accuracy("8*(dense(32), batchnorm)") > 0.6
