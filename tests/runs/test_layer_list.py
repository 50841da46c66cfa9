"""The list of layers: its notation, its shorthand, and the stacks that are refused."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cneural import CNeuralError
from cneural.runs.architecture import blank_network, check_feasible
from cneural.runs.settings import SPECS, Settings, differences, show


def names(layers, data, **more):
    network = blank_network(Settings(layers=layers, **more), data.info)
    return " ".join(type(layer).__name__ for layer in network.all_layers)


@pytest.mark.parametrize(
    ("typed", "shown"),
    [
        ("None", "none"),
        (" Conv(filters=8, stride=2),\n pool ,dense( 16 )", "conv(8, stride=2), pool, dense(16)"),
        (["conv(8, 3, 1, 1)", "2*dense(4)"], "conv(8, size=3, padding=1), 2*dense(4)"),
        ("dense(9), batchnorm, dense(9), batchnorm, dense", "2*(dense(9), batchnorm), dense"),
        ("dense(9), 3*residual(2*dense)", "dense(9), 3*residual(dense, dense)"),
    ],
)
def test_a_list_is_read_as_typed_and_written_one_way(typed, shown):
    layers = Settings(layers=typed).layers
    assert show(layers) == shown and SPECS["layers"].parse(shown) == layers


def test_activations_flattening_and_dropout_are_put_in(few):
    assert names("conv(2), batchnorm, pool, dense(3)", few, dropout=0.1) == (
        "Convolution BatchNorm MaxPool Activation Flatten Dropout Dense Activation Dropout Dense"
    )
    assert names("patches, dense(4), residual(attention, dense)", few) == (
        "Patches Dense Activation Dense Attention Dense Residual MeanOfPatches Dense"
    )


@pytest.mark.parametrize(
    ("layers", "changes", "expected"),
    [
        ("dense(128)", {"conv": (4, 8), "hidden": ()}, "conv(4), pool, conv(8), pool"),
        ("conv(4), pool, conv(8), pool, dense(9)", {"conv": 6}, "conv(6), pool, dense(9)"),
        ("conv(4, 6, 2), dense(9)", {"conv": 5, "kernel": 3}, "conv(5, stride=2), dense(9)"),
        ("dense(4), residual(dense)", {"hidden": (7, 5)}, "dense(7), residual(dense), dense(5)"),
        ("dense(4), batchnorm, dense(3), batchnorm", {"hidden": 6}, "dense(6), batchnorm"),
    ],
)
def test_the_shorthand_edits_the_list(layers, changes, expected):
    changed = Settings(layers=layers).changing(**changes)
    assert show(changed.layers) == expected
    assert all(getattr(changed, name) == SPECS[name].check(changes[name]) for name in changes)


def test_a_difference_goes_by_its_plainest_name():
    assert differences(Settings(), Settings.of(hidden=(9, 9))) == ["hidden"]
    assert differences(Settings(), Settings(layers="dense(9), batchnorm")) == ["layers"]


@pytest.mark.parametrize(
    ("layers", "cause"),
    [
        ("dense(8) pool", "a list with commas"),
        ("__import__('os')", "There is no layer “__import__”"),
        ("dense(0)", "neurons must be a whole number from 1 to 4,096"),
        ("conv(8, step=2)", "takes filters, size, stride, padding"),
        ("99999999999*(9999*dense)", "may have 300 entries"),
        ("dense(2), 101*dense", "102 hidden layers; the limit is 100"),
        ("dense(8), residual(residual(dense))", "layers that are not blocks"),
        ("dense(8), conv(2)", "“conv(2)” does not fit after layer 1: it reads the maps"),
        ("batchnorm", "at the start: it needs a dense or conv layer"),
        ("conv(2, size=3, padding=3)", "padding must be less"),
        ("dense(8), residual(dense(9))", "it gets 8 numbers and makes 9"),
        ("conv(2), residual(conv)", "gets 2 x 24 x 24 numbers and makes 2 x 20 x 20"),
        ("dense(8), residual(batchnorm)", "a block needs a dense"),
        ("dense(8), attention", "“attention” does not fit after layer 1: it reads patches"),
        ("patches, dense(9), attention(2)", "9 features cannot be shared among 2 heads"),
        ("patches(1)", "into 784, and there must be 2 to 256"),
        ("conv(2), patches", "only the image itself"),
        ("dense(8), batchnorm, layernorm", "Layer 1 has “layernorm” after another"),
        ("3*dense(4096)", "the limit is 25,000,000"),
    ],
)
def test_an_impossible_stack_is_refused_with_the_layer_and_the_reason(few, layers, cause):
    with pytest.raises(CNeuralError) as refusal:
        check_feasible(Settings(layers=layers), few.info, 100)
    assert cause in str(refusal.value)


def test_batch_normalisation_needs_a_batch(few):
    with pytest.raises(
        CNeuralError, match="Layer 2's batch normalisation needs batches of at least 2"
    ):
        check_feasible(Settings(layers="2*dense(8), batchnorm", batch_size=1), few.info, 100)


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.lists(st.sampled_from([*"(),*= 2-.'\0", "dense", "conv", "residual", "size", "none"])))
def test_any_text_is_a_list_or_a_refusal(pieces):
    try:
        layers = SPECS["layers"].parse("".join(pieces))
    except CNeuralError as refusal:
        assert len(str(refusal)) < 200
    else:
        assert SPECS["layers"].parse(show(layers)) == layers
