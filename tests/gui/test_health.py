import numpy as np
import pytest

from cneural.arrays import as_inputs
from gui.tabs.network.health import HealthPanel


def test_health_is_measured_on_the_runs_own_images(launch):
    user = launch(hidden=(32,), train_images=50, epochs=150, label_smoothing=0, learning_rate=0.1)
    user.go_to("Network")
    user.press("Health")
    user.settle()
    own, network = user.runs.selected.splits.take("training"), user.run.network
    delta = network.backprop(as_inputs(own.images), network.targets(own.labels)).delta[-1]
    shown = user.see(HealthPanel).healths[user.run.latest.seen].layers.gradient_sizes[-1]
    assert len(own) == 50 and shown == pytest.approx(np.linalg.norm(delta, axis=0).mean(), rel=1e-3)


def test_the_oldest_histogram_is_faint_but_not_invisible(trained):
    trained.go_to("Network")
    trained.press("Health")
    trained.settle()
    opacities = [key.colour.alphaF() for key in trained.see(HealthPanel).histogram.keys]
    assert len(opacities) > 2 and opacities == sorted(opacities)
    assert opacities[0] > 0.25 and opacities[-1] == 1
