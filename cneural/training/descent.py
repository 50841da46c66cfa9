"""One step of gradient descent: backprop on the parts of a batch, then the optimiser's update."""

from functools import partial
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Pixels, as_inputs
from ..datasets import DataInfo
from ..kinds import kind_of
from ..nn.optimizers import OPTIMIZERS, decay, momentum
from ..nn.trace import Trace
from ..runs.architecture import count_multiplications, plan_layers
from ..runs.randomness import Purpose, generator
from ..runs.settings import Settings
from ..runs.snapshot import Snapshot
from .threads import WorkerPool

# Multiplications in a part's forward pass. With fewer, threads wait longer than they work.
WORTH_A_THREAD, WORTH_TWO_MORE = 8_000_000, 100_000_000
SMALLEST_PART = 8  # images
CHEAP_AS_AUGMENTING = 300_000  # multiplications an image: the data loader then needs a core itself
PIECE = 100_000  # parameters updated at a time, so that the optimiser's passes stay in the cache


def count_parts(settings: Settings, data: DataInfo) -> int:
    """Parts are summed in order, so their number affects the last bits. Cores have no say in it."""
    for_one = count_multiplications(plan_layers(settings, data))
    for_batch = for_one * settings.batch_size
    if for_batch < 2 * WORTH_A_THREAD or (settings.augments and for_one < CHEAP_AS_AUGMENTING):
        return 1
    return 4 if settings.conv and for_batch >= 4 * WORTH_TWO_MORE else 2


def parts_of_batch(usual: int, images: int) -> int:
    """An epoch's last batch may be too small to be cut as the others are."""
    return max(1, min(usual, images // SMALLEST_PART))


class Piece(NamedTuple):
    """Some rows of one array of parameters, with the optimiser's state for them."""

    parameter: int
    rows: slice
    values: Floats
    state: list[Floats]
    decays: bool


class Descent:
    """Owns the one network that changes: a copy of a snapshot's."""

    def __init__(
        self, start: Snapshot, data: DataInfo, workers: WorkerPool, as_in_training: bool = True
    ) -> None:
        """Unless `as_in_training`, nothing is dropped, and running statistics stay as they are."""
        self.network, self.steps = start.network.copy(), start.steps
        self._settings, self._workers = start.settings, workers
        self._optimizer, layers = OPTIMIZERS[start.settings.optimizer], self.network.all_layers
        self._update = self._optimizer.update
        if self._update is momentum:
            self._update = partial(momentum, mu=start.settings.momentum)
        # Making a generator takes as long as a small network's whole step.
        self._needs_rng = as_in_training and any(
            kind_of(each).differs_in_training for each in layers
        )
        self._parts = count_parts(start.settings, data)
        self.optimizer_state: dict[str, Floats] = {}
        self._pieces: list[Piece] = []
        names = [name for layer in layers for name in layer.learns]
        for i, values in enumerate(self.network.parameters):
            state = {f"{name}_{i}": np.zeros_like(values) for name in self._optimizer.state}
            for name in state.keys() & start.optimizer_state.keys():
                state[name][...] = start.optimizer_state[name]
            self.optimizer_state |= state
            decays = bool(self._settings.weight_decay) and names[i] == "w"
            count = -(-len(values) // max(1, round(values.size / PIECE)))
            for rows in (slice(first, first + count) for first in range(0, len(values), count)):
                own_state = [array[rows] for array in state.values()]
                self._pieces.append(Piece(i, rows, values[rows], own_state, decays))
        self._shares_update = sum(w.size for w in self.network.weights) > 3 * PIECE

    def step(self, images: Pixels, y: Floats, rate: float, seen: int) -> Floats:
        """Learn from a batch. Gives the output layer's sums, as they were before the step."""
        settings, size = self._settings, len(images)
        parts = parts_of_batch(self._parts, size)

        def backprop(part: int) -> Trace:
            own = slice(size * part // parts, size * (part + 1) // parts)
            rng = generator(settings.seed, Purpose.DROPOUT, seen, part) if self._needs_rng else None
            return self.network.backprop(as_inputs(images[own]), y[:, own], rng, mean_of=size)

        traces = self._workers.map(backprop, range(parts))
        self.update([trace.gradients for trace in traces], rate)
        if self._needs_rng:
            _renew_statistics(traces)
        sums = [trace.nodes[-1].output for trace in traces]
        return sums[0] if parts == 1 else np.hstack(sums)

    def update(self, gradients: list[list[Floats]], rate: float) -> None:
        """`gradients` has a list for each part of the batch, in the order of the parameters."""
        self.steps += 1
        first, *others = gradients

        def update_piece(piece: Piece) -> None:
            parameter, rows, values, state, decays = piece
            gradient = first[parameter][rows]
            for other in others:
                gradient += other[parameter][rows]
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


def _renew_statistics(traces: list[Trace]) -> None:
    """Each part of the batch was measured by itself, and they all count alike."""
    for nodes in zip(*(trace.all_nodes for trace in traces), strict=True):
        if (layer := nodes[0].layer).tracks:
            renewed = [layer.new_statistics(node.saved) for node in nodes]
            for name in layer.tracks:
                getattr(layer, name)[...] = sum(each[name] for each in renewed) / len(nodes)
