"""The workshop's pieces, put together to take a step of gradient descent."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from itertools import chain
from types import SimpleNamespace
from typing import Any, NamedTuple

import numpy as np

from ..arrays import Floats, Pixels, as_inputs
from ..datasets import DataInfo
from ..nn.network import Network
from ..runs.settings import Settings
from ..runs.snapshot import Snapshot
from ..training.descent import Descent
from ..training.threads import WorkerPool
from .source import Mistake

Pieces = dict[str, Callable[..., Any]]  # by the name of the exercise


def pieces_for(settings: Settings) -> dict[str, str]:
    """Which exercise fills each role in such a network."""
    hidden, batch = settings.activation, "batch_" if settings.batch_size > 1 else ""
    is_softmax = settings.loss == "cross-entropy"
    roles = {
        "hidden": hidden,
        "slope": f"{hidden}_prime",
        "output": "softmax" if is_softmax else "sigmoid",
        "forward": "forward",
        "bp1": "softmax_bp1" if is_softmax else "bp1",
        "bp2": "bp2",
        "bp3": f"{batch}bp3",
        "bp4": f"{batch}bp4",
        "update": "momentum" if settings.optimizer == "momentum" else "update",
    }
    for_filters = ("convolve", "max_pool", "unpool", "kernel_gradient") if settings.conv else ()
    return roles | {name: name for name in for_filters}


class Working(NamedTuple):
    """What the pieces worked out, under the names that our own `Trace` has."""

    z: list[Floats]
    a: list[Floats]
    delta: list[Floats]
    nabla_b: list[Floats]
    nabla_w: list[Floats]


class Assembly:
    def __init__(self, pieces: Pieces, settings: Settings) -> None:
        self._settings = settings
        self.use = SimpleNamespace(**{k: pieces[v] for k, v in pieces_for(settings).items()})

    def backprop(self, network: Network, x: Floats, y: Floats) -> Working:
        """Return the mean gradients. For a convolution, `z`, `a` and `delta` are left out."""
        if not self._settings.conv:
            return self._dense(network.weights, network.biases, x, y)
        use, (kernels, *weights), (offsets, *biases) = self.use, network.weights, network.biases
        images = x.T.reshape(-1, *network.input_shape[1:])
        filters = list(zip(kernels[:, 0], offsets, strict=True))
        maps = [[use.convolve(image, kernel) + b for kernel, b in filters] for image in images]
        pooled = np.array([[use.max_pool(each) for each in row] for row in maps], np.float32)
        z = pooled.reshape(len(images), -1).T
        trace = self._dense(weights, biases, use.hidden(z), y)

        delta = np.transpose(use.bp2(weights[0], trace.delta[0], z, use.slope))
        nabla_w, nabla_b = np.zeros_like(kernels), np.zeros_like(offsets)
        for image, row, errors in zip(images, maps, delta.reshape(pooled.shape), strict=True):
            for i, (before_pooling, error) in enumerate(zip(row, errors, strict=True)):
                spread = np.asarray(use.unpool(before_pooling, error))
                nabla_w[i, 0] += use.kernel_gradient(image, spread)
                nabla_b[i] += spread.sum()
        trace.nabla_w.insert(0, nabla_w / len(images))
        trace.nabla_b.insert(0, nabla_b / len(images))
        return trace

    def _dense(self, weights: list[Floats], biases: list[Floats], x: Floats, y: Floats) -> Working:
        use = self.use
        sigmas = [use.hidden] * (len(weights) - 1) + [use.output]
        z, a = use.forward(weights, biases, x, sigmas)
        is_softmax = self._settings.loss == "cross-entropy"
        deltas = [use.bp1(a[-1], y) if is_softmax else use.bp1(a[-1], y, z[-1])]
        for i in reversed(range(len(weights) - 1)):
            deltas.insert(0, use.bp2(weights[i + 1], deltas[0], z[i], use.slope))
        nabla_b = [use.bp3(delta) for delta in deltas]
        nabla_w = [use.bp4(delta, inputs) for delta, inputs in zip(deltas, a, strict=False)]
        return Working(z, a, deltas, nabla_b, nabla_w)


class AssembledDescent(Descent):
    """Takes the place of our own `Descent` in the trainer, which keeps the books as ever."""

    def __init__(
        self,
        start: Snapshot,
        data: DataInfo,
        workers: WorkerPool,
        pieces: Pieces,
        guard: Callable[[], AbstractContextManager[object]] = nullcontext,
    ) -> None:
        """Each step is taken inside `guard`."""
        super().__init__(start, data, workers)
        self._assembly, self._guard = Assembly(pieces, start.settings), guard

    def step(self, images: Pixels, y: Floats, rate: float, seen: int) -> Floats:
        self.steps += 1
        update, network = self._assembly.use.update, self.network
        with self._guard():
            trace = self._assembly.backprop(network, as_inputs(images), y.copy())
            gradients = chain(*zip(trace.nabla_w, trace.nabla_b, strict=True))
            pairs = zip(network.parameters, gradients, strict=True)
            for i, (values, gradient) in enumerate(pairs):
                if (velocity := self.optimizer_state.get(f"velocity_{i}")) is None:
                    moved = update(values, gradient, rate)
                else:
                    moved, velocity[...] = update(values, velocity, gradient, rate)
                values[...] = _shaped(moved, values, "The update")
            return np.array(_shaped(trace.z[-1], y, "The forward pass"), np.float32)


def _shaped(array: Any, like: Floats, maker: str) -> Any:
    if np.shape(array) != like.shape:
        found = "nothing" if array is None else f"the shape {np.shape(array)}"
        raise Mistake(f"{maker} gave {found}, where training needs the shape {like.shape}.")
    return array
