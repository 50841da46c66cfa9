"""Carrying a run on with points that the user has painted or erased meanwhile."""

from dataclasses import replace

from ..datasets import Dataset
from ..errors import CNeuralError
from ..runs.record import Change
from ..runs.run import Run
from ..runs.settings import SPECS
from ..runs.snapshot import Snapshot
from .splits import divide

EPOCHS_AHEAD = 200  # that a run gets, at least, to take in what was painted
FRESH_EPOCHS = 10


def repainted(run: Run, data: Dataset) -> Run:
    """The run at the same epoch of the new points, with time to learn them and its rate afresh."""
    run.check_is_ours()
    splits, most = divide(data, run.settings, learned_before=run.learned), SPECS["epochs"].limits[1]
    size = splits.count("training")
    now = with_epoch_size(run.latest, size)
    epochs = int(min(max(run.settings.epochs, now.seen // size + EPOCHS_AHEAD), most))
    if epochs <= now.epoch:
        raise CNeuralError(f"This run has done all of {most:,} epochs. Restart it to paint on.")
    settings = replace(run.settings, epochs=epochs)
    now = replace(now, settings=settings, decay_from=now.seen, stopped_early=False)
    change = Change(now.epoch, now.seconds, settings.learning_rate, epochs, painted=True)
    earlier = run.changes
    if is_fresh_paint(run, FRESH_EPOCHS / 2):  # a stroke is many points, marked where it began
        earlier, change = earlier[:-1], replace(earlier[-1], epochs=epochs)
    return replace(
        run.unscored(),
        data=data.info,
        start=with_epoch_size(run.start, size),
        timeline=tuple(with_epoch_size(each, size) for each in run.timeline),
        latest=now,
        changes=(*earlier, change),
        learned=splits.learned,
        diverged=False,
    )


def is_fresh_paint(run: Run, epochs: float = FRESH_EPOCHS) -> bool:
    """Whether its points were changed within its last few epochs."""
    last = run.changes[-1] if run.changes else None
    return bool(last and last.painted and run.latest.epoch - last.epoch < epochs)


def with_epoch_size(snapshot: Snapshot, size: int) -> Snapshot:
    """The same place in the run, for epochs of another number of points."""
    if size == snapshot.epoch_size:
        return snapshot
    seen, decay_from = (
        n * size // snapshot.epoch_size for n in (snapshot.seen, snapshot.decay_from)
    )
    return replace(snapshot, epoch_size=size, seen=seen, decay_from=decay_from)
