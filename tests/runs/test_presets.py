import pytest

import cneural
from cneural.runs.architecture import blank_network
from cneural.runs.presets import choose_settings


@pytest.mark.parametrize(
    ("preset", "optimizer", "rate"),
    [
        ("quick", "momentum", 0.55),
        ("quick", "adam", 0.022),
        ("quick", "sgd", 1),
        ("standard", "adam", 0.008),
        ("standard", "sgd", 0.8),
        ("quick-conv", "sgd", 0.4),
        ("classic", "adam", 0.001),
    ],
)
def test_another_optimiser_gets_the_presets_rate_converted(preset, optimizer, rate):
    assert choose_settings(preset, optimizer=optimizer).learning_rate == rate


def test_adam_is_as_good_as_momentum_with_the_quick_preset(mnist, quick_run):
    adam = cneural.train(mnist, "quick", optimizer="adam")
    assert adam.test_accuracy == pytest.approx(quick_run.test_accuracy, abs=0.008)


@pytest.mark.parametrize(
    ("preset", "layers"),
    [
        ("quick", "dense(32), 12*residual(dense, batchnorm, dense)"),
        ("quick", "dense(32), 12*residual(dense, dense), layernorm"),
        ("deep", "dense(32), 12*residual(dense, dense)"),
        ("classic", "dense(32), 6*residual(dense, dense)"),
    ],
)
def test_blocks_get_a_rate_and_weights_that_learn(few, preset, layers):
    epochs = 1 if preset == "classic" else 8
    assert cneural.train(few, preset, layers=layers, epochs=epochs).test_accuracy > 0.5


def test_deep_has_fifty_hidden_layers_of_64(mnist):
    weights = blank_network(choose_settings("deep"), mnist.info).weights
    assert [len(w) for w in weights] == 50 * [64] + [10]


def test_quick_convs_strides_are_only_for_images_that_they_fit(mnist, stripes):
    for data, strided in ((mnist, True), (stripes, False)):
        assert ("pool" not in choose_settings("quick-conv", data.info).layers) == strided
