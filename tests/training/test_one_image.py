from contextlib import closing

import numpy as np
import pytest

from cneural.runs.presets import choose_settings
from cneural.training.descent import Descent
from cneural.training.one_image import OneImageDescent, fastest_descent
from cneural.training.starting import new_run
from cneural.training.threads import WorkerPool


@pytest.mark.parametrize(
    ("changes", "is_cut_short"),
    [
        ({}, True),
        ({"layers": "dense(16), layernorm, residual(dense, dense)"}, True),
        ({"hidden": 4}, False),
        ({"dropout": 0.2}, False),
        ({"weight_decay": 0.1}, False),
        ({"optimizer": "momentum"}, False),
        ({"conv": 4}, False),
    ],
)
def test_the_short_cut_takes_the_ordinary_steps(few, changes, is_cut_short):
    start = new_run("run", few, choose_settings("classic", **changes)).start
    before, y = start.network.copy(), start.network.targets(few.train.labels)
    with closing(WorkerPool()) as workers:
        fast, plain = (make(start, few.info, workers) for make in (fastest_descent, Descent))
        for i in range(20):
            batch = few.train.images[i : i + 1], y[:, i : i + 1], 0.1, i
            np.testing.assert_allclose(fast.step(*batch), plain.step(*batch), atol=1e-4)
    assert isinstance(fast, OneImageDescent) == is_cut_short and fast.steps == 20
    for found, wanted in zip(fast.network.arrays, plain.network.arrays, strict=True):
        np.testing.assert_allclose(found, wanted, atol=1e-4)
    assert not np.allclose(fast.network.weights[0], before.weights[0], atol=1e-3)
    assert all(map(np.array_equal, start.network.arrays, before.arrays))
