"""Weights from a learner's own program, as a run that can be saved and studied."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import chain

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Floats
from ..datasets import Dataset
from ..errors import CNeuralError, check_kind
from ..runs.architecture import build_network, check_feasible
from ..runs.run import Run
from ..runs.settings import Settings
from ..runs.snapshot import Snapshot
from .references import with_references
from .splits import divide
from .verdict import tested


def from_weights(
    weights: Sequence[ArrayLike],
    biases: Sequence[ArrayLike],
    data: Dataset,
    *,
    activation: str = "sigmoid",
    loss: str = "squared-error",
    name: str = "my weights",
) -> Run:
    """A dense network that reads `data`'s pixels, divided by 255, with an output for each class.

    Weights are shaped outputs x inputs, or all the other way round. The loss decides the outputs:
    softmax for "cross-entropy", and otherwise sigmoid.
    """
    check_kind("data", data, Dataset, "cneural.load_data")
    info = data.info
    arrays, pixels = _as_arrays("weights", weights), info.height * info.width
    colour = info.has_colour and (3 * pixels in arrays[0].shape or pixels not in arrays[0].shape)
    matrices = _as_matrices(arrays, 3 * pixels if colour else pixels)
    if colour:  # an image has its channels last, and our networks take them first
        matrices[0] = matrices[0].reshape(-1, pixels, 3).swapaxes(1, 2).reshape(-1, 3 * pixels)
    columns = [b.reshape(-1, 1) for b in _as_arrays("biases", biases)]
    sizes = [len(w) for w in matrices]
    if [len(b) for b in columns] != sizes:
        found = [len(b) for b in columns]
        raise CNeuralError(f"The layers have {sizes} neurons, but there are {found} biases.")
    if sizes[-1] != len(info.class_names):
        raise CNeuralError(
            f"The last layer has {sizes[-1]} neurons, but {info.name} has "
            f"{len(info.class_names)} classes."
        )
    settings = Settings.of(
        hidden=tuple(sizes[:-1]),
        activation=activation,
        loss=loss,
        schedule="constant",
        colour=colour,
        fit_and_centre=info.is_mnist,
    )
    splits = divide(data, settings)
    check_feasible(settings, info, splits.count("training"))
    network = build_network(settings, info, chain(*zip(matrices, columns, strict=True)))
    snapshot = Snapshot(network, settings, splits.count("training"))
    run = Run(str(name), info, snapshot, snapshot, made_by="your program")
    run = tested(run, splits)
    if run.test and not np.isfinite(run.test.loss):
        raise CNeuralError("These weights are so large that the network's sums overflow.")
    return with_references(run, splits)


def _as_arrays(name: str, given: Sequence[ArrayLike]) -> list[Floats]:
    with suppress(TypeError, ValueError), np.errstate(over="ignore"):
        arrays: list[Floats] = [np.array(each, np.float32) for each in given]
        if arrays and all(np.isfinite(each).all() for each in arrays):
            return arrays
    raise CNeuralError(f"The {name} must be a list with an array of finite numbers for each layer.")


def _as_matrices(weights: list[Floats], pixels: int) -> list[Floats]:
    """In our layout: the one in which each layer reads what the one before it gives."""
    if all(w.ndim == 2 for w in weights):
        for matrices in (weights, [w.T for w in weights]):
            if [w.shape[1] for w in matrices] == [pixels, *map(len, matrices[:-1])]:
                return [np.ascontiguousarray(w) for w in matrices]
    shapes = ", ".join(str(w.shape) for w in weights[:13])
    raise CNeuralError(
        f"The weights are shaped {shapes}. The first must be (neurons, {pixels}), for the pixels, "
        "and each later one (neurons, neurons of the layer before)."
    )
