import numpy as np
import pytest

from cneural.arrays import as_matrix
from cneural.kinds import layer_numbers
from cneural.runs.parameters import Parameter, value_of, with_values
from cneural.study.chain import NUDGE, chain_of
from cneural.study.worked_example import WorkedExample


def example_of(network, image, label=0):
    return WorkedExample(network, image, tuple("abcdefghij"[: network.task.outputs]), label, 0)


def numbers(links):
    return [(link.factor, link.change) for link in links]


def test_a_nudge_fans_out_and_adds_up_as_on_paper(by_hand):
    example = example_of(by_hand("squared-error"), np.uint8([[255, 51]]))
    chain = chain_of(example, Parameter(1, "w", 0, 1))
    assert numbers(chain.trunk) == [(1, 0.1), (0.2, 0.02), (1, 0.02)]
    assert [numbers(branch) for branch in chain.branches] == [
        [(1, 0.02), (0.25, 0.005), (-0.5, -0.0025)],
        [(0.5, 0.01), (0.25, 0.0025), (0.5, 0.00125)],
    ]
    assert [link.reaches for link in chain.branches[1]] == ["sum b", "output b", "loss"]
    assert chain.total == -0.00125
    a, b = 1 / (1 + np.exp([-0.02, -0.01]))
    assert chain.measured == pytest.approx(((1 - a) ** 2 + b**2) / 2 - 0.25, rel=0.005)


def test_under_softmax_the_change_goes_through_the_right_answers_output(by_hand):
    example = example_of(by_hand("cross-entropy"), np.uint8([[255, 51]]))
    chain = chain_of(example, Parameter(2, "b", 1))
    assert numbers(chain.trunk) == [(1, 0.1), (1, 0.1), (-0.25, -0.025), (-2, 0.05)]
    assert chain.trunk[2].reaches == "output a" and not chain.branches


def test_a_relu_that_is_off_stops_the_change(by_hand):
    example = example_of(by_hand("squared-error"), np.uint8([[255, 51]]))
    chain = chain_of(example, Parameter(1, "w", 1, 0))
    assert numbers(chain.trunk)[-1] == (0, 0) and chain.total == chain.measured == 0


@pytest.mark.parametrize(
    "design",
    [
        {"layers": "none", "loss": "sigmoid-cross-entropy"},
        {"layers": "dense(3), dense(1), dense(9)", "loss": "cross-entropy", "label_smoothing": 0.1},
        {"layers": "conv(2), batchnorm, pool, dense(4)", "kernel": 3},
        {"layers": "dense(5), residual(dense(5)), layernorm"},
        {"layers": "patches(4), dense(4), positions, residual(layernorm, attention(2), dense)"},
    ],
)
def test_the_chain_comes_to_the_finite_difference_for_every_kind_of_parameter(make_network, design):
    network, rng = make_network([(8, 8), 6], **design), np.random.default_rng(0)
    example = example_of(network, rng.integers(0, 256, (8, 8), np.uint8), label=2)
    for number, layer in zip(layer_numbers(network), network.all_layers, strict=True):
        for name in layer.learns:
            place = map(int, rng.integers(as_matrix(getattr(layer, name)).shape))
            parameter = Parameter(number, name, *place)
            assert example.parameter_at(example.cell_of(parameter)) == parameter
            value = value_of(network, parameter)
            below, above = (
                example_of(with_values(network, {parameter: value + h}), example.image, 2).loss
                for h in (-1e-6, 1e-6)
            )
            chain = chain_of(example, parameter)
            ends = [links[-1].change for links in chain.branches or [chain.trunk]]
            rounding = 0.02 * sum(map(abs, [*ends, chain.from_others])) + 1e-9
            assert chain.total == pytest.approx(NUDGE * (above - below) / 2e-6, abs=rounding)
