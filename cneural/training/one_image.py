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
from ..nn.activations import Activation, sigmoid, sigmoid_prime
from ..nn.dense import Dense
from ..nn.layer import Layer
from ..nn.optimizers import sgd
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
        super().__init__(start, data, workers)
        self._w, b, *_ = self.network.parameters
        self._w_x = np.zeros_like(b)
        narrow_layers = (Dense(self._w_x, b), *map(_in_one_call, self.network.layers[1:]))
        self._narrow = replace(self.network, input_shape=(1,), layers=narrow_layers)
        self._shared = self.network.parameters[1:]
        self._add_outer_product = load_outer_product()

    def step(self, images: Pixels, y: Floats, rate: float, seen: int) -> Floats:
        self.steps += 1
        x = as_inputs(images)
        self._w.dot(x, out=self._w_x)
        trace = self._narrow.backprop(ONE, y)
        delta, *gradients = trace.gradients  # where the input is 1, BP4 gives δ itself
        self._add_outer_product(self._w, -rate, delta, x)
        for values, gradient in zip(self._shared, gradients, strict=True):
            sgd(values, gradient, rate, self.steps)
        return trace.nodes[-1].output


def _in_one_call(layer: Layer) -> Layer:
    """On one column the calls cost more than the sums, and our sigmoid makes five of them."""
    from scipy.special import expit

    is_sigmoid = isinstance(layer, Activation) and layer.sigma is sigmoid
    return Activation(expit, sigmoid_prime) if is_sigmoid else layer
