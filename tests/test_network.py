import math

import numpy as np
import pytest
from numpy.testing import assert_allclose

from cneural.activations import ACTIVATIONS, sigmoid, softmax
from cneural.losses import LOSSES
from cneural.network import as_inputs, as_targets
from cneural.optimizers import OPTIMIZERS, SGD
from cneural.outer import Outer
from cneural.prediction import evidence, predict
from cneural.shortcuts import HeldBackWeights, LitWeights, lit_batches

X, Y = np.array([[1], [0.2]], np.float32), np.array([[1], [0]], np.float32)


def close(found, expected):
    assert_allclose(np.asarray(found), expected, atol=1e-6)


def test_functions_by_hand():
    close(sigmoid(np.array([0, math.log(3)])), [0.5, 0.75])
    close(softmax(np.log([[1.0], [3.0]]) + 1000), [[0.25], [0.75]])
    close(Outer(np.array([[1.0], [2.0]]), np.array([[3.0], [4.0]])) * 2, [[6, 8], [12, 16]])
    close(as_inputs(np.array([[[0, 255], [51, 102]]], np.uint8)), [[0], [1], [0.2], [0.4]])
    close(as_targets(np.array([2, 0]), 3), [[0, 1], [0, 0], [1, 0]])


@pytest.mark.parametrize(
    ("loss", "cost", "error"), [("squared-error", 0.25, 0.125), ("cross-entropy", math.log(2), 0.5)]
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


@pytest.mark.parametrize("activation", ACTIVATIONS)
@pytest.mark.parametrize("loss", LOSSES)
@pytest.mark.parametrize(("sizes", "batch"), [((4, 3, 2), 1), ((5, 4, 6, 3, 3), 7)])
def test_every_gradient_matches_finite_differences(make_network, activation, loss, sizes, batch):
    network, rng = make_network(sizes, activation, loss), np.random.default_rng(2)
    x, y = rng.random((sizes[0], batch)), as_targets(rng.integers(0, 2, batch), sizes[-1])
    trace = network.backprop(x, y)
    pairs = zip(network.weights + network.biases, trace.nabla_w + trace.nabla_b, strict=True)
    for parameter, gradient in pairs:
        numeric = np.zeros_like(parameter)
        for place, value in np.ndenumerate(parameter):
            for sign in (1, -1):
                parameter[place] = value + sign * 1e-6
                numeric[place] += (
                    sign * network.loss.value(network.forward(x)[0][-1], y).sum() / 2e-6
                )
            parameter[place] = value
        assert_allclose(np.asarray(gradient), numeric, atol=1e-7)


@pytest.mark.parametrize("rule", OPTIMIZERS)
def test_optimisers_follow_their_textbook_formulas(make_network, rule):
    ours, plain = (make_network((300, 120, 3), dtype=t) for t in (np.float32, np.float64))
    optimizer, rng, rate = OPTIMIZERS[rule](ours, weight_decay=0.1), np.random.default_rng(3), 0.01
    m, v = [0] * 4, [0] * 4
    for step in range(1, 6):
        x, y = rng.random((300, 4), np.float32), as_targets(rng.integers(0, 3, 4), 3)
        trace = ours.backprop(x, y)
        gradients = [np.array(g, np.float64) / 4 for g in trace.nabla_w + trace.nabla_b]
        optimizer.step(trace, rate)
        for i, (p, g) in enumerate(zip(plain.weights + plain.biases, gradients, strict=True)):
            p *= 1 - rate * 0.1 * (i < 2)
            if rule == "adam":
                m[i], v[i] = 0.9 * m[i] + 0.1 * g, 0.999 * v[i] + 0.001 * g * g
                p -= rate * m[i] / (1 - 0.9**step) / (np.sqrt(v[i] / (1 - 0.999**step)) + 1e-8)
            else:
                m[i] = 0.9 * m[i] * (rule == "momentum") + g
                p -= rate * m[i]
    for found, expected in zip(
        ours.weights + ours.biases, plain.weights + plain.biases, strict=True
    ):
        assert found.dtype == np.float32
        assert_allclose(found, expected, atol=2e-5)


@pytest.mark.parametrize("rule", ["momentum", "adam"])
def test_memory_of_blank_pixels_never_becomes_subnormal(make_network, rule):
    network = make_network((2, 2, 2), dtype=np.float32)
    optimizer = OPTIMIZERS[rule](network)
    optimizer.step(network.backprop(X, Y), 0.01)
    for _ in range(1200):
        optimizer.step(network.backprop(0 * X, Y), 0.01)
        for array in optimizer.memory.values():
            assert (np.abs(array[array != 0]) >= np.finfo(np.float32).tiny).all()


@pytest.mark.parametrize(("batch", "decay"), [(1, 0), (1, 0.01), (25, 0), (16, 0.01)])
def test_shortcuts_equal_the_plain_update(make_network, few, batch, decay):
    plain, short = (make_network((784, 9, 10), dtype=np.float32) for _ in range(2))
    x, y = as_inputs(few.train.images[:160]), as_targets(few.train.labels[:160], 10)
    size = 64 if batch == 1 and not decay else batch
    batches = zip(
        lit_batches(few.train.images[:160], size), np.hsplit(y, range(size, 160, size)), strict=True
    )
    if size == 64:
        short.weights[0] = HeldBackWeights(short.weights[0], {})
        batches = short.weights[0].one_by_one(batches, 0)
    else:
        short.weights[0] = LitWeights(short.weights[0])
    first = plain.weights[0].copy()
    for start, lit_batch in zip(range(0, 160, batch), batches, strict=True):
        columns = slice(start, start + batch)
        SGD(plain, decay).step(plain.backprop(x[:, columns], y[:, columns]), 0.5)
        SGD(short, decay).step(short.backprop(*lit_batch), 0.5)
        assert_allclose(np.array(short.weights[0]), plain.weights[0], atol=1e-5)
    assert np.abs(plain.weights[0] - first).max() > 0.01


def test_evidence_points_the_way_that_lowers_the_loss(make_network):
    network = make_network((4, 5, 3), "tanh", "cross-entropy")
    image, y = np.array([[10, 200], [90, 0]], np.uint8), as_targets(np.array([1]), 3)
    x = as_inputs(image[None]).astype(float)
    losses = [
        network.loss.value(network.forward(x + h * np.eye(4))[0][-1], y) for h in (-1e-6, 1e-6)
    ]
    numeric = losses[0] - losses[1]
    assert_allclose(evidence(network, image, 1).ravel(), numeric / abs(numeric).max(), atol=1e-4)


def test_close_outputs_are_unsure_and_name_the_runner_up(by_hand, quick_run, mnist):
    (answer,) = predict(by_hand("cross-entropy"), np.array([[[255, 60]]], np.uint8), ("a", "b"))
    assert (answer.label, answer.runner_up, answer.unsure) == ("a", "b", True)
    assert not quick_run.predict(mnist.test.images[0])[0].unsure
