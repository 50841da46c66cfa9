import math
from dataclasses import replace
from decimal import Decimal

import numpy as np
import pytest

import cneural
from cneural.arrays import as_inputs
from cneural.course.lessons import load_lessons
from cneural.datasets import Split
from cneural.folders import RESOURCES
from cneural.nn.activations import ACTIVATIONS, sigmoid
from cneural.nn.layers import Activation
from cneural.nn.losses import LOSSES
from cneural.runs.prediction import outputs
from cneural.study.arithmetic import explain
from cneural.study.calculator import written
from cneural.study.embedding import embed
from cneural.study.gradient_check import GradientCheck, Parameter
from cneural.study.health import check_health
from cneural.study.neurons import Neuron, ablate, portray, strongest_links
from cneural.study.results import evaluate
from cneural.study.steps import steps_of
from cneural.study.worked_example import Kind, Quantity, WorkedExample
from cneural.training.starting import new_run

IMAGE = np.array([[255, 51]], np.uint8)  # x = (1, 0.2)


def calculate(working):
    for sign, python in (("−", "-"), ("×", "*"), ("²", "**2")):
        working = working.replace(sign, python)
    return eval(working, {"exp": math.exp, "ln": math.log, "tanh": math.tanh})


@pytest.mark.parametrize(
    ("kind", "layer", "cell", "expected"),
    [
        (Kind.SUMS, 1, (1, 0), [("(−1) × 1", "-1"), ("2 × 0.2", "0.4"), ("", "0.1"), ("", "-0.5")]),
        (Kind.ACTIVATIONS, 1, (1, 0), [("", "-0.5"), ("max(0, (−0.5))", "0")]),
        (Kind.ERRORS, 2, (0, 0), [("0.5 × (1 − 0.5)", "0.25"), ("(0.5 − 1) × 0.25", "-0.125")]),
        (
            Kind.WEIGHT_GRADIENT,
            1,
            (0, 1),
            [("", "-0.0625"), ("", "0.2"), ("(−0.0625) × 0.2", "-0.0125")],
        ),
        (Kind.NEW_BIASES, 2, (0, 0), [("(−1) − 2 × (−0.125)", "-0.75")]),
    ],
)
def test_shown_arithmetic_by_hand(by_hand, kind, layer, cell, expected):
    example = WorkedExample(by_hand("squared-error"), IMAGE, label=0, rate=2)
    lines = explain(example, Quantity(kind, layer), *cell)
    assert [(line.working, line.value) for line in lines] == [(w, Decimal(v)) for w, v in expected]


@pytest.mark.parametrize("activation", ACTIVATIONS)
@pytest.mark.parametrize("loss", LOSSES)
@pytest.mark.parametrize(
    ("gain", "more"), [(1, {}), (6, {}), (2, {"conv": 3, "label_smoothing": 0.1, "dropout": 0.5})]
)
def test_every_step_checks_on_a_calculator(make_network, few, activation, loss, gain, more):
    network = make_network(((28, 28), 20, 4, 10), activation, loss, np.float32, **more)
    network = network.with_parameters([gain * w for w in network.weights], network.biases)
    example = WorkedExample(network, few.train.images[0], label=5, rate=0.3)
    rng = np.random.default_rng(0)
    for quantity in {each for step in steps_of(network) for each in step.quantities}:
        values = example.values(quantity)
        for index in (np.abs(values).argmax(), *rng.integers(0, values.size, 4)):
            cell = divmod(int(index), values.shape[1])
            lines, terms = explain(example, quantity, *cell), []
            for line in lines:
                shown = Decimal(written(line.value).replace("−", "-"))
                if line.working:
                    last_digit = 10.0 ** line.value.as_tuple().exponent
                    assert calculate(line.working) == pytest.approx(
                        float(shown), abs=0.51 * last_digit
                    )
                if line.role == "total":
                    assert sum(terms) == shown
                terms = [*terms, shown] if line.role == "term" else []
            assert float(lines[-1].value) == pytest.approx(values[cell], rel=2e-3, abs=1e-6)


def test_steps_cover_each_layer_and_quote_the_source(make_network):
    steps = steps_of(make_network((4, 3, 3, 3, 2), "tanh", "cross-entropy"))
    assert [step.phase for step in steps].count("BP2") == 3
    (bp1,) = (step for step in steps if step.phase == "BP1")
    assert "σ′" not in bp1.equation and bp1.source[1].text.startswith("return a - y")
    for step in steps:
        for line in step.source:
            text = (RESOURCES.parent / "cneural" / "nn" / line.file).read_text("utf-8").splitlines()
            assert text[line.number - 1].strip() == line.text
        assert not step.phase.startswith("BP") or f"# {step.phase}" in step.source[0].text


def test_the_update_is_tried_on_a_copy(by_hand):
    network = by_hand("cross-entropy")
    example = WorkedExample(network, IMAGE, label=0, rate=1)
    assert example.updated.biases[1].ravel().tolist() == pytest.approx([-0.5, -1])
    assert network.biases[1].ravel().tolist() == [-1, -0.5]


def test_gradient_check_agrees_explains_kinks_and_catches_faults(by_hand, make_network):
    x, y = as_inputs(IMAGE[None]), np.array([[1], [0]])
    network = by_hand("cross-entropy")
    found = GradientCheck(network, x, y).compare(Parameter(0, 0, 1))
    assert (found.verdict, found.numeric) == ("agrees", pytest.approx(-0.05))
    network.biases[0][1], network.weights[0][1] = 0, 0
    assert GradientCheck(network, x, y).compare(Parameter(0, 1, None)).verdict == "kink"
    first, _, second = (sound := make_network((2, 3, 2))).layers
    broken = replace(sound, layers=(first, Activation(sigmoid, np.ones_like), second))
    sample = GradientCheck(broken, x, y).sample(0, np.random.default_rng(0))
    assert {each.verdict for each in sample} == {"differs"}


def test_neurons_by_hand(by_hand):
    network, images = by_hand("cross-entropy"), np.array([[[0, 0]], IMAGE, [[0, 51]]], np.uint8)
    portrait = portray(network, Neuron(0, 0), images, count=1)
    assert (portrait.favourites.tolist(), portrait.votes.tolist()) == ([1], pytest.approx([1, 0.5]))
    silenced = outputs(ablate(network, [Neuron(0, 0)]), IMAGE[None])
    assert silenced[0, 0] == pytest.approx(1 / (1 + math.exp(0.5)))
    assert network.weights[1][0, 0] == 1
    links = strongest_links(network, [np.array(a) for a in ([1, 0.2], [1, 0], [0.6, 0.4])])
    assert links == [(1, 0, 0, 1), (0, 0, 0, 1), (0, 1, 0, pytest.approx(0.4))]
    health = check_health(network, Split(IMAGE[None], np.array([0]))).vitals
    assert (health.gradient_sizes, health.stuck_shares) == (pytest.approx([0.25, 0.5**0.5]), [0.5])


def test_filters_can_be_checked_ablated_and_measured(conv_run, few):
    network, probe = conv_run.network, few.test.take(slice(40))
    check = GradientCheck(network, as_inputs(probe.images[:1]), network.targets(probe.labels[:1]))
    for layer in range(4):
        verdicts = [each.verdict for each in check.sample(layer, np.random.default_rng(0))]
        assert "differs" not in verdicts and "agrees" in verdicts
    for layer in (0, 1):
        biases = [b.copy() for b in network.biases]
        biases[layer][2] = -1e3  # another way to silence it
        silent = network.with_parameters(network.weights, biases)
        expected = outputs(silent, probe.images)
        found = outputs(ablate(network, [Neuron(layer, 2)]), probe.images)
        np.testing.assert_allclose(found, expected, atol=1e-5)
        assert check_health(silent, probe).vitals.stuck_shares[layer] >= 1 / len(biases[layer])
    trace = network.backprop(as_inputs(probe.images), network.targets(probe.labels))
    length = np.sqrt(np.square(trace.delta[0]).sum(axis=(0, 1, 2))).mean()
    assert check_health(network, probe).vitals.gradient_sizes[0] == pytest.approx(length, rel=1e-3)


def test_results_count_every_image_once(quick_run, few):
    results = evaluate(quick_run.network, few.test)
    answers = [int(answer.label) for answer in quick_run.predict(few.test.images)]
    pairs = list(zip(few.test.labels.tolist(), answers, strict=True))
    assert results.confusion.tolist() == [
        [pairs.count((t, a)) for a in range(10)] for t in range(10)
    ]
    assert set(results.mistakes()) == {i for i, (true, read) in enumerate(pairs) if true != read}
    assert (np.diff(results.confidence[results.mistakes()]) <= 0).all()


def test_the_map_is_the_principal_plane_and_holds_steady(quick_run, few):
    network, images = quick_run.network, few.test.images
    first = embed(network, images)
    hidden = network.forward(as_inputs(images))[1][1].T
    principal = np.linalg.svd(hidden - hidden.mean(axis=0), full_matrices=False).U[:, :2]
    assert np.linalg.norm(principal.T @ first.points) / np.linalg.norm(first.points) > 0.99
    mirrored = replace(first, points=first.points * [1, -1])
    np.testing.assert_allclose(embed(network, images, mirrored).points, mirrored.points, atol=0.1)
    np.testing.assert_allclose(first.place(network, images[7]), first.points[7], atol=1e-4)


def lesson(mnist, word):
    (chosen,) = (each for each in load_lessons() if word in each.title)
    return {n: cneural.resume(new_run(n, mnist, s), mnist) for n, s in chosen.runs.items()}


def test_lesson_on_the_rate(mnist):
    runs = lesson(mnist, "Rate")
    losses = {name: run.epochs[-1].training.loss for name, run in runs.items()}
    assert min(losses["too low"], losses["too high"]) > 2 * losses["about right"]


def test_lesson_on_the_slow_start(mnist):
    first = {name: run.epochs[0].training.accuracy for name, run in lesson(mnist, "slow").items()}
    assert first["squared error"] < first["cross-entropy"] - 0.15


def test_lesson_on_vanishing_gradients(mnist, few):
    runs = lesson(mnist, "Vanishing")
    assert runs["sigmoid"].test_accuracy < 0.2 < 0.9 < runs["ReLU"].test_accuracy
    sizes = np.array(check_health(runs["sigmoid"].network, few.test).vitals.gradient_sizes)
    assert (sizes[1:] > 2 * sizes[:-1]).all()
    assert "gradients vanish" in runs["sigmoid"].remarks[-1]
    assert "rate" not in " ".join(runs["sigmoid"].remarks)


def test_lesson_on_overfitting(mnist):
    runs = lesson(mnist, "Overfitting")
    plain = runs["unchanged images"]
    held = [result.validation.loss for result in plain.epochs]
    assert plain.epochs[-1].training.accuracy == 1 and held[-1] > 1.1 * min(held)
    assert runs["augmented"].test_accuracy > plain.test_accuracy + 0.04


def test_lesson_on_zero_weights(mnist):
    runs = lesson(mnist, "zero")
    weights = runs["all zero"].network.weights[0]
    assert np.ptp(weights, axis=0).max() < 0.05 * np.abs(weights).max()
    assert runs["all zero"].test_accuracy < 0.5 < 0.8 < runs["random"].test_accuracy
