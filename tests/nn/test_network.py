import math

import numpy as np
import pytest
from numpy.testing import assert_allclose

from cneural.arrays import as_inputs
from cneural.kinds.activation import FUNCTIONS
from cneural.kinds.losses import LOSS_KINDS
from cneural.nn.activations import ACTIVATIONS, sigmoid, softmax
from cneural.nn.convolution import Convolution
from cneural.nn.dropout import Dropout
from cneural.nn.initialisers import INITIALISERS
from cneural.nn.losses import LOSSES, LinearSquaredError
from cneural.nn.optimizers import adam, decay, momentum, sgd
from cneural.nn.pooling import MaxPool
from cneural.runs.prediction import predict, saliency

X, Y = np.array([[1], [0.2]], np.float32), np.array([[1], [0]], np.float32)


def close(found, expected):
    assert_allclose(np.asarray(found), expected, atol=1e-6)


def test_functions_by_hand():
    close(sigmoid(np.array([0, math.log(3)])), [0.5, 0.75])
    close(softmax(np.log([[1.0], [3.0]]) + 1000), [[0.25], [0.75]])
    close(as_inputs(np.array([[[0, 255], [51, 102]]], np.uint8)), [[0], [1], [0.2], [0.4]])
    leaky = ACTIVATIONS["leaky-relu"]
    close(leaky.sigma(np.array([-2.0, 3])), [-0.02, 3])
    close(leaky.sigma_prime(np.array([-2.0, 3])), [0.01, 1])


def test_sigmoid_does_not_overflow():
    close(sigmoid(np.array([-1e30, -200, 200, 1e30], np.float32)), [0, 0, 1, 1])


def test_targets_by_hand(make_network):
    close(make_network((2, 3)).targets(np.array([2, 0])), [[0, 1], [0, 0], [1, 0]])
    smoothed = make_network((2, 4), label_smoothing=0.2).targets(np.array([1]))
    close(smoothed, [[0.05], [0.85], [0.05], [0.05]])


def test_a_flat_vector_is_one_image_and_other_shapes_are_refused(by_hand):
    network = by_hand("cross-entropy")
    close(network.forward(X.ravel())[0][0], [[1], [-0.5]])
    close(network.backprop(X.ravel(), Y.ravel()).delta[1], [[-0.5], [0.5]])
    for x, y in ((X.T, Y), (X, Y.T), (np.hstack([X, X]), Y), (X[None], Y)):
        with pytest.raises(ValueError, match="column of 2 numbers"):
            network.backprop(x, y)


def test_every_activation_and_loss_says_what_it_is():
    assert FUNCTIONS.keys() == {each.sigma for each in ACTIVATIONS.values()}
    assert LOSS_KINDS.keys() == {*map(type, LOSSES.values()), LinearSquaredError}


@pytest.mark.parametrize(
    ("loss", "cost", "error"),
    [
        ("squared-error", 0.25, 0.125),
        ("cross-entropy", math.log(2), 0.5),
        ("sigmoid-cross-entropy", 2 * math.log(2), 0.5),
    ],
)
def test_backprop_by_hand(by_hand, loss, cost, error):
    network = by_hand(loss)
    trace = network.backprop(X, Y)
    close(trace.z[0], [[1], [-0.5]])
    close(trace.a[1], [[1], [0]])
    close(trace.a[2], [[0.5], [0.5]])
    close(network.loss.value(trace.z[1], Y), [cost])
    close(trace.delta[1], [[-error], [error]])
    close(trace.delta[0], [[-error + 0.5 * error], [0]])
    close(trace.nabla_b[0], [[-0.5 * error], [0]])
    close(trace.nabla_w[1], [[-error, 0], [error, 0]])
    close(trace.nabla_w[0], [[-0.5 * error, -0.1 * error], [0, 0]])


def one_image(*maps):
    return np.array(maps, float)[..., None]


def test_convolution_by_hand():
    """The example in docs/maths.md."""
    layer = Convolution(np.array([[[[1.0, 2], [3, 4]]]]), np.array([[10.0]]))
    z, patches = layer.forward(one_image([[1, 0, 2], [0, 1, 3]]), None)
    close(z, one_image([[1 + 4 + 10, 4 + 3 + 12 + 10]]))
    delta = one_image([[1, -2]])
    nabla_w, nabla_b = layer.gradients(patches, delta).values()
    close(nabla_w, [[[[1 - 0, 0 - 4], [0 - 2, 1 - 6]]]])
    close(nabla_b, [[-1]])
    close(layer.backward(patches, delta), one_image([[1, 2 - 2, -4], [3, 4 - 6, -8]]))


def test_convolution_equals_its_definition():
    rng = np.random.default_rng(0)
    w, b, a = rng.random((4, 3, 2, 2)), rng.random((4, 1)), rng.random((3, 5, 7, 2))
    z = Convolution(w, b).forward(a, None)[0]
    assert z.shape == (4, 4, 6, 2)
    for (f, i, j, n), found in np.ndenumerate(z):
        assert found == pytest.approx((w[f] * a[:, i : i + 2, j : j + 2, n]).sum() + b[f, 0])


def test_pooling_by_hand_with_a_tie_and_odd_sides():
    pooled, saved = MaxPool().forward(one_image([[1, 2, 7, 7, 9], [5, 3, 7, 7, 9], [9] * 5]), None)
    close(pooled, one_image([[5, 7]]))
    error = MaxPool().backward(saved, one_image([[10, 20]]))
    close(error, one_image([[0, 0, 20, 0, 0], [10, 0, 0, 0, 0], [0] * 5]))


def test_dropout_silences_its_share_in_training_only():
    layer, a = Dropout(0.25), np.full((200, 100), 3, np.float32)
    dropped, gain = layer.forward(a, np.random.default_rng(0))
    assert set(dropped.ravel()) == {0, 4} and dropped.dtype == np.float32
    assert (dropped == 0).mean() == pytest.approx(0.25, abs=0.02)  # six standard deviations
    close(layer.backward(gain, a), dropped)
    close(layer.forward(a, None)[0], a)


@pytest.mark.parametrize("activation", ACTIVATIONS)
@pytest.mark.parametrize("loss", LOSSES)
@pytest.mark.parametrize(
    ("sizes", "batch", "more"),
    [
        ((4, 3, 2), 1, {}),
        ((4, 3), 2, {}),
        ((5, 4, 6, 3, 3), 7, {"dropout": 0.3, "label_smoothing": 0.1}),
        (((7, 10), 3, 2), 3, {"conv": 2, "kernel": 3}),
        (((12, 9), 2), 2, {"conv": (2, 3), "kernel": 2, "dropout": 0.2}),
        (((4, 5), 2), 1, {"conv": (2, 2), "kernel": 1}),
    ],
)
def test_every_gradient_matches_finite_differences(
    make_network, activation, loss, sizes, batch, more
):
    network, rng = make_network(sizes, activation, loss, **more), np.random.default_rng(2)
    x, y = rng.random((np.prod(sizes[0]), batch)), network.targets(rng.integers(0, 2, batch))

    def backprop():
        return network.backprop(x, y, np.random.default_rng(3), mean_of=batch)  # one dropout mask

    trace = backprop()
    pairs = zip(network.weights + network.biases, trace.nabla_w + trace.nabla_b, strict=True)
    for parameter, gradient in pairs:
        numeric = np.zeros_like(parameter)
        for place, value in np.ndenumerate(parameter):
            for sign in (1, -1):
                parameter[place] = value + sign * 1e-6
                numeric[place] += sign * network.loss.value(backprop().z[-1], y).mean() / 2e-6
            parameter[place] = value
        assert type(gradient) is np.ndarray and gradient.shape == parameter.shape
        assert_allclose(gradient, numeric, atol=1e-7)


def test_optimisers_by_hand():
    w, v = np.array([1.0]), np.zeros(1)
    sgd(w, np.array([2.0]), 0.1, 1)
    close(w, [0.8])
    decay(w, rate=0.5, strength=0.5)
    close(w, [0.6])
    for t, gradient in enumerate((2.0, -1.0), start=1):
        momentum(w, np.array([gradient]), 0.1, t, v)
    close([w, v], [[0.6 - 0.2 - 0.08], [-0.18 + 0.1]])

    w, m, v = np.zeros((3, 1))
    adam(w, np.array([2.0]), 0.1, 1, m, v)
    close(w, [-0.1])  # the first step is the rate, whatever the gradient
    adam(w, np.array([-1.0]), 0.1, 2, m, v)
    close(w, [-0.1 - 0.1 * (0.08 / 0.19) / math.sqrt(0.004996 / 0.001999)])


@pytest.mark.parametrize(
    ("name", "weights", "biases"),
    [("he", 2 / 200, 0), ("xavier", 2 / 50_200, 0), ("normal", 1, 1), ("scaled", 1 / 200, 1)],
)
def test_initial_variances(name, weights, biases):
    w, b = INITIALISERS[name](np.random.default_rng(0), (2000, 8, 5, 5))
    assert w.dtype == b.dtype == np.float32 and b.shape == (2000, 1)
    assert (w.var(), b.var()) == (pytest.approx(weights, rel=0.02), pytest.approx(biases, rel=0.2))


@pytest.mark.parametrize("more", [{}, {"conv": 2, "kernel": 2}])
def test_saliency_points_the_way_that_lowers_the_loss(make_network, more):
    network = make_network(((3, 4), 5, 3), "tanh", "cross-entropy", **more)
    image = np.random.default_rng(0).integers(0, 256, (3, 4), np.uint8)
    x, y = as_inputs(image[None]).astype(float), network.targets(np.array([1]))
    losses = [
        network.loss.value(network.forward(x + h * np.eye(12))[0][-1], y) for h in (-1e-6, 1e-6)
    ]
    numeric = losses[0] - losses[1]
    assert_allclose(saliency(network, image, 1).ravel(), numeric / abs(numeric).max(), atol=1e-4)


def test_close_outputs_are_unsure_and_name_the_runner_up(by_hand, quick_run, mnist):
    (answer,) = predict(by_hand("cross-entropy"), np.array([[[255, 60]]], np.uint8), ("a", "b"))
    assert (answer.label, answer.runner_up, answer.unsure) == ("a", "b", True)
    assert not quick_run.predict(mnist.test.images[0])[0].unsure
