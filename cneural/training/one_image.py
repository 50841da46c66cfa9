"""A short cut for the original's way of training: plain descent, one image a step.

Nearly all of such a step goes on the first layer's gradient, δ xᵀ, which has a number for every
weight. It is formed, scaled by the rate, and subtracted. BLAS can do the three in one pass.

So backprop is given a narrow network, whose one input is 1 and whose first weights are w x. It has
the same sums and the same errors as the real one, and shares all its other parameters.
"""

from dataclasses import replace

import numpy as np

from ..arrays import Floats, Pixels, as_inputs
from ..datasets import DataInfo
from ..nn.dense import Dense
from ..runs.snapshot import Snapshot
from .descent import Descent, differs_in_training
from .threads import WorkerPool, load_outer_product

WORTH_A_SHORT_CUT = 10_000  # weights in the first layer; fewer would not repay loading SciPy
ONE = np.ones((1, 1), np.float32)


def fastest_descent(start: Snapshot, data: DataInfo, workers: WorkerPool) -> Descent:
    settings, first = start.settings, start.network.layers[0]
    if (
        (settings.batch_size, settings.optimizer, settings.weight_decay) == (1, "sgd", 0)
        and isinstance(first, Dense)
        and first.w.size >= WORTH_A_SHORT_CUT
        and not differs_in_training(start.network)
    ):
        return OneImageDescent(start, data, workers)
    return Descent(start, data, workers)


class OneImageDescent(Descent):
    """Takes the steps that `Descent` would, to within rounding."""

    def __init__(self, start: Snapshot, data: DataInfo, workers: WorkerPool) -> None:
        whole = start.network
        w, b, *_ = whole.parameters
        narrow_layers = (Dense(np.zeros_like(b), b), *whole.layers[1:])
        narrow = replace(whole, input_shape=(1,), layers=narrow_layers)
        super().__init__(replace(start, network=narrow), data, workers)

        self._narrow, self._w = self.network, np.array(w, np.float32, order="C")
        self._w_x, *shared = self._narrow.parameters
        self.network = whole.with_parameters([self._w, *shared])
        self._add_outer_product = load_outer_product()

    def step(self, images: Pixels, y: Floats, rate: float, seen: int) -> Floats:
        x = as_inputs(images)
        self._w_x[...] = self._w.dot(x)
        trace = self._narrow.backprop(ONE, y)
        self.update([self.bundles.join(trace.gradients)], rate)
        self._add_outer_product(self._w, -rate, trace.nodes[0].delta, x)  # BP4, and the step
        return trace.nodes[-1].output
