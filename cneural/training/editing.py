"""Setting weights and biases by hand, in a copy of a run that can train on from them."""

from collections.abc import Mapping
from dataclasses import replace

from ..errors import CNeuralError
from ..runs.parameters import Parameter, with_values
from ..runs.run import Run
from ..runs.settings import SPECS
from ..runs.snapshot import Score, Snapshot

LARGEST = 1_000_000  # well short of the size at which the trainer says that a run has diverged


def edited(run: Run, snapshot: Snapshot, changes: Mapping[Parameter, float]) -> Run:
    """A copy of `run` that begins at `snapshot`, with these parameters given these values.

    The run's curves, scores and momentum belong to other weights, so the copy has none of them.
    """
    run.check_is_ours()
    if not all(abs(value) <= LARGEST for value in changes.values()):
        raise CNeuralError(f"A weight or bias is a number from −{LARGEST:,} to {LARGEST:,}.")
    network = with_values(snapshot.network, changes)
    start = replace(snapshot.with_fresh_optimizer(), network=network, tally=Score(), unscored=())
    if start.finished:
        start = _prolonged(start)
    return Run(
        run.name, run.data, start, start, learned=run.learned, drawings=run.drawings, edited=True
    )


def _prolonged(ended: Snapshot) -> Snapshot:
    """With as many epochs to come as its last schedule had, so that it has room to train on."""
    done = int(ended.epoch)
    more = max(1, done - ended.decay_from // ended.epoch_size)
    epochs = min(done + more, int(SPECS["epochs"].limits[1]))
    if epochs == done:
        return ended
    settings = replace(ended.settings, epochs=epochs)
    return replace(ended, settings=settings, decay_from=ended.seen, stopped_early=False)
