"""The two ways to begin a run: from random weights, or as a fork from a moment of another."""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from .activations import ACTIVATIONS
from .datasets import DataInfo, Dataset, Split
from .errors import CNeuralError
from .feed import divide
from .initialisers import INITIALISERS
from .losses import LOSSES
from .network import Network
from .randomness import Purpose, generator
from .run import Run, Snapshot
from .scoring import Score
from .settings import SPECS, Settings, differences

MAX_PARAMETERS = 25_000_000
MAX_BATCH_VALUES = 100_000_000  # batch size times inputs and neurons

# A fork inherits its weights, and must not validate on images that they were trained on.
FIXED_IN_A_FORK = ("hidden", "init", "validation", "train_images")


def new_run(name: str, data: Dataset, settings: Settings, drawings: Split | None = None) -> Run:
    epoch_size = len(divide(data, settings)[0])
    check_feasible(settings, data.info, epoch_size)
    rng = generator(settings.seed, Purpose.WEIGHTS)
    sizes = layer_sizes(settings, data.info)
    network = Network(
        [INITIALISERS[settings.init](rng, outputs, inputs) for inputs, outputs in pairwise(sizes)],
        [np.zeros((outputs, 1), np.float32) for outputs in sizes[1:]],
        ACTIVATIONS[settings.activation],
        LOSSES[settings.loss],
    )
    start = Snapshot(network, settings, epoch_size)
    return Run(name, data.info, start, start, drawings=drawings)


def fork(name: str, parent: Run, moment: Snapshot, settings: Settings) -> Run:
    """A run that carries on from `moment`. With the same settings it repeats its parent."""
    changed = set(differences(moment.settings, settings))
    if fixed := changed.intersection(FIXED_IN_A_FORK):
        raise CNeuralError(f"A fork cannot change its {SPECS[min(fixed)].label.lower()}.")
    if settings.epochs <= moment.epoch:
        raise CNeuralError(f"A fork from here needs more than {int(moment.epoch)} epochs.")
    check_feasible(settings, parent.data, moment.epoch_size)
    network = replace(
        moment.network, activation=ACTIVATIONS[settings.activation], loss=LOSSES[settings.loss]
    )
    start = replace(moment, network=network, settings=settings)
    if changed & {"epochs", "schedule"}:
        start = replace(start, decay_from=moment.seen)
    if changed & {"optimizer", "loss"}:
        start = replace(start, steps=0, tally=Score(), memory={})
    elif changed - {"learning_rate", "epochs", "schedule"}:
        # Updates that were held back belong to images that will now come differently.
        start = replace(start, memory=moment.memory_without_weights)
    return Run(name, parent.data, start, start, drawings=parent.drawings)


def layer_sizes(settings: Settings, data: DataInfo) -> tuple[int, ...]:
    return (data.height * data.width, *settings.hidden, len(data.class_names))


def count_parameters(sizes: tuple[int, ...]) -> int:
    return sum((inputs + 1) * outputs for inputs, outputs in pairwise(sizes))


def is_digits(data: DataInfo) -> bool:
    """Whether generated digits could pass for this data's images."""
    form = (data.height, data.width, data.class_names, data.light_background)
    return form == (28, 28, tuple("0123456789"), False)


def check_feasible(settings: Settings, data: DataInfo, epoch_size: int) -> None:
    """Refuse settings that are each allowed, but not together or not for this data."""
    sizes = layer_sizes(settings, data)
    if (parameters := count_parameters(sizes)) > MAX_PARAMETERS:
        raise CNeuralError(
            f"These layers have {parameters:,} weights and biases; the limit is {MAX_PARAMETERS:,}."
        )
    if min(settings.batch_size, epoch_size) > (most := MAX_BATCH_VALUES // sum(sizes)):
        raise CNeuralError(f"With layers this large, the limit on the batch size is {most:,}.")
    if settings.pen_styles and not is_digits(data):
        raise CNeuralError(
            f"Pen styles are light digits 0-9 on a dark 28 x 28 ground, which {data.name} is not. "
            "Set pen styles to 0."
        )
