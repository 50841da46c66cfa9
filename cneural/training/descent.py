"""One step of gradient descent: backprop on the parts of a batch, then the optimiser's update."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Pixels, as_inputs
from ..datasets import DataInfo
from ..kinds import kind_of
from ..nn.network import Network
from ..nn.optimizers import OPTIMIZERS, decay, momentum
from ..nn.trace import Trace
from ..runs.architecture import count_multiplications, plan_layers
from ..runs.randomness import Purpose, generator
from ..runs.settings import Settings
from ..runs.snapshot import Snapshot
from .bundles import Bundles
from .threads import WorkerPool

# Multiplications in a part's forward pass. With fewer, threads wait longer than they work.
WORTH_A_THREAD, WORTH_TWO_MORE = 8_000_000, 100_000_000
WORTH_A_CALL = 1_500_000  # the same for its average layer: many small ones queue for Python's lock
SMALLEST_PART = 8  # images
CHEAP_AS_AUGMENTING = 300_000  # multiplications an image: the data loader then needs a core itself
PIECE = 100_000  # parameters updated at a time, so that the optimiser's passes stay in the cache
# To add a bias to rows shorter than its buffer, numpy first copies it out along them. With a small
# buffer it works on the rows as they are.
BUFFER = 512  # numbers

Backprop = tuple[Trace, list[Floats]]  # a part's trace, and its gradients in bundles


def count_parts(settings: Settings, data: DataInfo) -> int:
    """Parts are summed in order, so their number affects the last bits. Cores have no say in it."""
    plans = plan_layers(settings, data)
    for_one = count_multiplications(plans)
    for_batch = for_one * settings.batch_size
    if for_batch < 2 * WORTH_A_THREAD or (settings.augments and for_one < CHEAP_AS_AUGMENTING):
        return 1
    if for_batch < 2 * WORTH_A_CALL * sum(bool(plan.multiplications) for plan in plans):
        return 1
    return 4 if settings.conv and for_batch >= 4 * WORTH_TWO_MORE else 2


def parts_of_batch(usual: int, images: int) -> int:
    """An epoch's last batch may be too small to be cut as the others are."""
    return max(1, min(usual, images // SMALLEST_PART))


def differs_in_training(network: Network) -> bool:
    return any(kind_of(layer).differs_in_training for layer in network.all_layers)


class Piece(NamedTuple):
    """A stretch of one bundle of parameters, with the optimiser's state for it."""

    bundle: int
    stretch: slice
    values: Floats
    state: list[Floats]
    decays: bool


class Descent:
    """Owns the one network that changes: a copy of a snapshot's."""

    def __init__(
        self, start: Snapshot, data: DataInfo, workers: WorkerPool, as_in_training: bool = True
    ) -> None:
        """Unless `as_in_training`, nothing is dropped, and running statistics stay as they are."""
        network, settings = start.network.copy(), start.settings
        self.steps, self._settings, self._workers = start.steps, settings, workers
        optimizer = OPTIMIZERS[settings.optimizer]
        self._update = optimizer.update
        if self._update is momentum:
            self._update = partial(momentum, mu=settings.momentum)
        # Making a generator takes as long as a small network's whole step.
        self._needs_rng = as_in_training and differs_in_training(network)
        self._parts = count_parts(settings, data)

        names = [name for layer in network.all_layers for name in layer.learns]
        decays = [name == "w" and settings.weight_decay > 0 for name in names]
        self._bundles = Bundles(network.parameters, decays)
        values = self._bundles.join(network.parameters)
        self.network = network.with_parameters(self._bundles.split(values))

        state = {name: [np.zeros_like(each) for each in values] for name in optimizer.state}
        self.optimizer_state = {
            f"{name}_{i}": array
            for name, bundles in state.items()
            for i, array in enumerate(self._bundles.split(bundles))
        }
        for name in self.optimizer_state.keys() & start.optimizer_state.keys():
            self.optimizer_state[name][...] = start.optimizer_state[name]

        self._pieces: list[Piece] = []
        for i, bundle in enumerate(values):
            for stretch in _stretches(bundle.size):
                own_state = [bundles[i][stretch] for bundles in state.values()]
                self._pieces.append(
                    Piece(i, stretch, bundle[stretch], own_state, self._bundles.decays[i])
                )
        self._shares_update = sum(bundle.size for bundle in values) > 3 * PIECE

    def step(self, images: Pixels, y: Floats, rate: float, seen: int) -> Floats:
        """Learn from a batch. Gives the output layer's sums, as they were before the step."""
        settings, size = self._settings, len(images)
        parts = parts_of_batch(self._parts, size)

        def backprop(part: int) -> Backprop:
            own = slice(size * part // parts, size * (part + 1) // parts)
            rng = generator(settings.seed, Purpose.DROPOUT, seen, part) if self._needs_rng else None
            trace = self.network.backprop(as_inputs(images[own]), y[:, own], rng, mean_of=size)
            return trace, self._bundles.join(trace.gradients)

        done = (
            self._workers.map(partial(_with_small_buffer, backprop), range(parts))
            if parts > 1
            else [backprop(0)]
        )
        self._update_all([gradients for _, gradients in done], rate)
        if self._needs_rng:
            _renew_statistics([trace for trace, _ in done])
        sums = [trace.nodes[-1].output for trace, _ in done]
        return sums[0] if parts == 1 else np.hstack(sums)

    def _update_all(self, gradients: Sequence[list[Floats]], rate: float) -> None:
        """`gradients` has a list for each part of the batch, with an array for each bundle."""
        self.steps += 1
        first, *others = gradients

        def update_piece(piece: Piece) -> None:
            bundle, stretch, values, state, decays = piece
            gradient = first[bundle][stretch]
            for other in others:
                gradient += other[bundle][stretch]
            if decays:
                decay(values, rate, self._settings.weight_decay)
            self._update(values, gradient, rate, self.steps, *state)
            if self.steps % 128 == 0:
                # What belongs to blank pixels only ever shrinks, and subnormal floats are slow.
                for array in (*state, values) if decays else state:
                    array *= np.abs(array) > 1e-25

        if self._shares_update:
            self._workers.map(update_piece, self._pieces)
        else:
            for piece in self._pieces:
                update_piece(piece)


def _with_small_buffer(backprop: Callable[[int], Backprop], part: int) -> Backprop:
    with np.errstate():  # which puts the usual buffer back
        np.setbufsize(BUFFER)
        return backprop(part)


def _stretches(size: int) -> list[slice]:
    """Equal stretches of about `PIECE` numbers."""
    length = math.ceil(size / max(1, round(size / PIECE)))
    return [slice(first, first + length) for first in range(0, size, length)]


def _renew_statistics(traces: Sequence[Trace]) -> None:
    """Each part of the batch was measured by itself, and they all count alike."""
    for nodes in zip(*(trace.all_nodes for trace in traces), strict=True):
        if (layer := nodes[0].layer).tracks:
            renewed = [layer.new_statistics(node.saved) for node in nodes]
            for name in layer.tracks:
                getattr(layer, name)[...] = sum(each[name] for each in renewed) / len(nodes)
