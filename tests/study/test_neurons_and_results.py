import math
from dataclasses import replace

import numpy as np
import pytest

from cneural.arrays import as_inputs
from cneural.datasets import Split
from cneural.nn.activations import Activation, sigmoid
from cneural.runs.prediction import outputs
from cneural.study.gradient_check import GradientCheck, Parameter
from cneural.study.health import check_health
from cneural.study.neurons import Neuron, ablate, profile_neuron
from cneural.study.results import evaluate

IMAGE = np.array([[255, 51]], np.uint8)  # x = (1, 0.2)


def test_gradient_check_agrees_explains_kinks_and_catches_faults(by_hand, make_network):
    x, y = as_inputs(IMAGE[None]), np.array([[1], [0]])
    network = by_hand("cross-entropy")
    found = GradientCheck(network, x, y).compare(Parameter(1, "w", 0, 1))
    assert (found.verdict, found.numeric) == ("agrees", pytest.approx(-0.05))
    network.biases[0][1], network.weights[0][1] = 0, 0
    assert GradientCheck(network, x, y).compare(Parameter(1, "b", 1)).verdict == "kink"
    first, _, second = (sound := make_network((2, 3, 2))).layers
    broken = replace(sound, layers=(first, Activation(sigmoid, np.ones_like), second))
    sample = GradientCheck(broken, x, y).sample(1, np.random.default_rng(0))
    assert {each.verdict for each in sample} == {"differs"}


def test_neurons_by_hand(by_hand):
    network, images = by_hand("cross-entropy"), np.array([[[0, 0]], IMAGE, [[0, 51]]], np.uint8)
    profile = profile_neuron(network, Neuron(1, 0), images, most=1)
    assert (profile.top_images.tolist(), profile.votes.tolist()) == ([1], pytest.approx([1, 0.5]))
    silenced = outputs(ablate(network, [Neuron(1, 0)]), IMAGE[None])
    assert silenced[0, 0] == pytest.approx(1 / (1 + math.exp(0.5)))
    assert network.weights[1][0, 0] == 1
    health = check_health(network, Split(IMAGE[None], np.array([0]))).layers
    assert (health.gradient_sizes, health.stuck_shares) == (pytest.approx([0.25, 0.5**0.5]), [0.5])


def test_a_filter_is_judged_on_the_sums_that_pooling_keeps(make_network):
    """Three sums in four lie where the sigmoid is steep, but the one that wins is always flat."""
    network = make_network(((2, 2), 2), layers="conv(1, size=1), pool")
    network.weights[0][...], network.biases[0][...] = 20, 0
    probe = Split(np.array([[[0, 0], [0, 255]]], np.uint8), np.array([0]))
    assert check_health(network, probe).layers.stuck_shares == [1]


def test_a_layers_spread_by_hand(by_hand):
    """Its first neuron gives 0.3 and 1, and its second 0.1 and 0."""
    probe = Split(np.array([[[0, 0]], IMAGE], np.uint8), np.array([0, 1]))
    (spread,) = check_health(by_hand("cross-entropy"), probe).layers.spreads
    assert spread == pytest.approx(math.sqrt((0.35**2 + 0.05**2) / 2))


def test_filters_can_be_checked_ablated_and_measured(conv_run, few):
    network, probe = conv_run.network, few.test.take(slice(40))
    check = GradientCheck(network, as_inputs(probe.images[:1]), network.targets(probe.labels[:1]))
    for layer in range(1, 5):
        verdicts = [each.verdict for each in check.sample(layer, np.random.default_rng(0))]
        assert "differs" not in verdicts and "agrees" in verdicts
    for layer in (0, 1):
        silent = network.copy()
        silent.biases[layer][2] = -1e3  # another way to silence it
        expected = outputs(silent, probe.images)
        found = outputs(ablate(network, [Neuron(layer + 1, 2)]), probe.images)
        np.testing.assert_allclose(found, expected, atol=1e-5)
        assert check_health(silent, probe).layers.stuck_shares[layer] >= 1 / len(
            silent.biases[layer]
        )
    trace = network.backprop(as_inputs(probe.images), network.targets(probe.labels))
    length = np.sqrt(np.square(trace.delta[0]).sum(axis=(0, 1, 2))).mean()
    assert check_health(network, probe).layers.gradient_sizes[0] == pytest.approx(length, rel=1e-3)


def test_results_count_every_image_once(quick_run, few):
    results = evaluate(quick_run.network, few.test)
    answers = [int(answer.label) for answer in quick_run.predict(few.test.images)]
    pairs = list(zip(few.test.labels.tolist(), answers, strict=True))
    assert results.confusion.tolist() == [
        [pairs.count((t, a)) for a in range(10)] for t in range(10)
    ]
    assert set(results.mistakes()) == {i for i, (true, read) in enumerate(pairs) if true != read}
    assert (np.diff(results.confidence[results.mistakes()]) <= 0).all()
