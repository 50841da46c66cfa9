import pytest

import cneural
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
