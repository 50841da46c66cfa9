import math
from decimal import Decimal

import numpy as np
import pytest

from cneural.explain.quantities import ACTIVATIONS as A
from cneural.explain.quantities import BIASES, SUMS, WEIGHTS, Quantity
from cneural.folders import RESOURCES
from cneural.kinds.pooling import POOLED
from cneural.nn.convolution import Convolution
from cneural.study.excerpt import Excerpt, shown_units
from cneural.study.forward_pass import ForwardPass
from cneural.study.gradient_check import GradientCheck
from cneural.study.neurons import Neuron, profile_neuron, strongest_links
from cneural.study.worked_example import WorkedExample

IMAGE = np.array([[255, 51]], np.uint8)  # x = (1, 0.2)
DIGITS = tuple("0123456789")


def explain(example, cell):
    return example.work_out(cell).lines


@pytest.mark.parametrize(
    ("wanted", "expected"),
    [
        (
            Quantity(SUMS, 1).at(1),
            [("(−1) × 1", "-1"), ("2 × 0.2", "0.4"), ("", "0.1"), ("", "-0.5")],
        ),
        (Quantity(A, 1).at(1), [("", "-0.5"), ("max(0, (−0.5))", "0")]),
        (
            Quantity(SUMS, 2).error.at(0),
            [("0.5 × (1 − 0.5)", "0.25"), ("(0.5 − 1) × 0.25", "-0.125")],
        ),
        (
            Quantity(WEIGHTS, 1).gradient.at(0, 1),
            [("", "-0.0625"), ("", "0.2"), ("(−0.0625) × 0.2", "-0.0125")],
        ),
        (Quantity(BIASES, 2).new.at(0), [("(−1) − 2 × (−0.125)", "-0.75")]),
    ],
)
def test_shown_arithmetic_by_hand(by_hand, wanted, expected):
    lines = explain(WorkedExample(by_hand("squared-error"), IMAGE, DIGITS, label=0, rate=2), wanted)
    assert [(line.working, line.value) for line in lines] == [(w, Decimal(v)) for w, v in expected]


def test_steps_cover_each_layer_and_quote_the_source(make_network, few):
    network = make_network(((28, 28), 3, 3, 2), "tanh", "cross-entropy", conv=(2, 2))
    steps = WorkedExample(network, few.train.images[0], DIGITS, 0, 1).steps
    layers = {phase: [s.layer for s in steps if s.phase == phase] for phase in ("BP2", "BP4")}
    assert layers == {"BP2": [4, 3, 2, 2, 1, 1], "BP4": [5, 4, 3, 2, 1]}
    (bp1,) = (step for step in steps if step.phase == "BP1")
    assert "σ′" not in bp1.equation and bp1.source[1].text.startswith("return a - y")
    for step in steps:
        for line in step.source:
            text = (RESOURCES.parent / "cneural" / "nn" / line.file).read_text("utf-8").splitlines()
            assert text[line.number - 1].strip() == line.text
        if step.phase in ("BP3", "BP4"):
            assert (step.source[0].file == "convolution.py") == (step.layer <= 2)


def test_the_update_is_tried_on_a_copy(by_hand):
    network = by_hand("cross-entropy")
    example = WorkedExample(network, IMAGE, DIGITS, label=0, rate=1)
    assert example.updated.biases[1].ravel().tolist() == pytest.approx([-0.5, -1])
    assert network.biases[1].ravel().tolist() == [-1, -0.5]


def test_a_confident_answer_keeps_its_digits(by_hand):
    network = by_hand("cross-entropy")
    network.biases[1][0] += 16  # the outputs' sums are then (16, 0)
    example = WorkedExample(network, IMAGE, DIGITS, label=0, rate=0.01)
    (error,) = explain(example, Quantity(SUMS, 2).error.at(0))
    assert example.is_learned and error.working.startswith("0.99999988")
    assert float(error.value) == pytest.approx(-1 / (1 + math.exp(16)), rel=1e-4)
    check = GradientCheck(example.network, example.x, example.y)
    found = check.compare(check.steepest())
    assert found.analytic == example.value(Quantity(WEIGHTS, 2).gradient.at(*found.parameter[2:]))
    assert found.numeric == pytest.approx(found.analytic, rel=1e-3)
    (update,) = explain(example, Quantity(WEIGHTS, 2).new.at(0, 0))
    assert update.value > 1 and not WorkedExample(network, IMAGE, DIGITS, 1, 0.01).is_learned


@pytest.mark.parametrize(
    "layers",
    [
        "conv(2, size=2), pool, conv(3, size=2)",
        "conv(2, size=3, padding=2), conv(3, size=4, stride=3, padding=1)",
    ],
)
def test_a_receptive_field_is_just_what_can_change_the_cell(make_network, layers):
    network = make_network(((15, 17), 2), "tanh", layers=layers)
    pixels = np.full((15, 17), 100, np.uint8)
    plain = ForwardPass(network, pixels, DIGITS)
    for chosen in (Quantity(SUMS, 1).at(1, 3, 9), Quantity(SUMS, 2).at(0, 4, 0)):
        matters, field = np.zeros((2, 1, 15, 17), bool)
        field[plain.receptive_field(chosen)[-1].mesh] = True
        for place in np.ndindex(pixels.shape):
            for grey in (0, 255):  # one way or the other, it wins its pooling
                changed = pixels.copy()
                changed[place] = grey
                moved = ForwardPass(network, changed, DIGITS).value(chosen) - plain.value(chosen)
                matters[0][place] |= abs(moved) > 1e-9
        assert np.array_equal(matters, field)


def test_the_winner_shown_is_the_cell_that_gets_the_error(conv_run, few):
    example = WorkedExample(conv_run.network, few.test.images[0], DIGITS, 3, 1)
    errors, delta = (example.values(Quantity(role, 1).error) for role in (POOLED, SUMS))
    pooling = example.maker_of(Quantity(POOLED, 1))
    places = [Quantity(POOLED, 1).at(*at) for at in np.argwhere(errors).tolist()]
    assert len(places) > 20
    for pooled in places:
        assert delta[pooling.winner(*pooled.at).at] == errors[pooled.at]
        assert np.count_nonzero(delta[pooling.square(*pooled.at).mesh]) == 1


def test_links_by_hand(by_hand):
    example, both = WorkedExample(by_hand("cross-entropy"), IMAGE, DIGITS, 0, 1), np.arange(2)
    forwards = strongest_links(example, 1, both, both, backwards=False, most=9)
    assert sorted(forwards) == [(0, 0, 1), (1, 0, pytest.approx(0.4))]
    backwards = strongest_links(example, 2, both, both, backwards=True, most=2)
    assert sorted(backwards) == [(1, 0, 1), (1, 1, pytest.approx(2 / 3))]


def test_a_filters_favourite_patches_give_its_largest_sums(conv_run, few):
    network, images = conv_run.network, few.test.images[:50]
    profile = profile_neuron(network, Neuron(1, 2), images, most=3)
    sums = (profile.patches / 255 * network.weights[0][2, 0]).sum(axis=(1, 2))
    z = network.forward(images.reshape(50, -1).T / 255)[0][0][2] - network.biases[0][2]
    np.testing.assert_allclose(sums, np.sort(z.max(axis=(0, 1)))[:-4:-1], rtol=1e-4)
    assert profile_neuron(network, Neuron(2, 0), images).patches.shape[1:] == (14, 14)


def test_of_a_large_layer_the_most_active_part_is_shown(make_network, few):
    network = make_network(((28, 28), 600, 10), "relu", conv=20)
    example = WorkedExample(network, few.train.images[0], DIGITS, 0, 1)
    shown, a = shown_units(example), example.values(Quantity(A, 2))
    assert a[shown[example.units(2)]].min() >= np.delete(a, shown[example.units(2)]).max()
    excerpt = Excerpt.of(example, Quantity(WEIGHTS, 2), shown)
    row, column = excerpt.cell(1000).at
    assert not excerpt.is_whole and column // 144 in shown[example.units(1)]
    assert excerpt.values.flat[1000] == network.weights[1][row, column]


def test_bp2_for_a_filter_is_the_equation_that_is_shown():
    """flip(wᵀ) ∗ pad(δ), where ∗ is the forward pass's own sliding."""
    rng = np.random.default_rng(0)
    w, delta = rng.normal(size=(4, 2, 3, 3)), rng.normal(size=(4, 5, 6, 1))
    flipped = Convolution(w.swapaxes(0, 1)[:, :, ::-1, ::-1], np.zeros((2, 1)))
    shown, _ = flipped.forward(np.pad(delta, [(0, 0), (2, 2), (2, 2), (0, 0)]), None)
    np.testing.assert_allclose(
        shown, Convolution(w, np.zeros((4, 1))).backward((None, (2, 7, 8, 1)), delta)
    )
