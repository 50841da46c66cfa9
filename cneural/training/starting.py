"""The two ways to begin a run: from random weights, or as a fork from a snapshot of another."""

from dataclasses import replace

from ..datasets import Dataset, Split
from ..errors import CNeuralError
from ..handwriting.drawings import prepare_drawings
from ..runs.architecture import build_network, check_feasible, untrained_network
from ..runs.run import Run
from ..runs.settings import PREPARATION, SHORTHAND, SPECS, Settings, differences
from ..runs.snapshot import Score, Snapshot
from .splits import divide

# A fork inherits its weights, and must not validate on images that they were trained on.
FIXED_IN_A_FORK = (
    *SHORTHAND,
    "layers",
    "kernel",
    "init",
    *PREPARATION,
    "validation",
    "train_images",
)


def new_run(name: str, data: Dataset, settings: Settings, drawings: Split | None = None) -> Run:
    splits = divide(data, settings)
    if drawings:
        drawings = prepare_drawings(drawings, splits.preparation)
    check_feasible(settings, data.info, splits.count("training"))
    network = untrained_network(settings, data.info)
    start = Snapshot(network, settings, splits.count("training"))
    return Run(name, data.info, start, start, learned=splits.learned, drawings=drawings)


def fork(name: str, parent: Run, snapshot: Snapshot, settings: Settings) -> Run:
    """A run that carries on from `snapshot`. With the same settings it repeats its parent."""
    parent.check_is_ours()
    changed = set(differences(snapshot.settings, settings))
    if fixed := changed.intersection(FIXED_IN_A_FORK):
        raise CNeuralError(f"A fork cannot change its {SPECS[min(fixed)].label.lower()}.")
    if settings.epochs <= snapshot.epoch:
        raise CNeuralError(f"A fork from here needs more than {int(snapshot.epoch)} epochs.")
    check_feasible(settings, parent.data, snapshot.epoch_size)
    network = build_network(settings, parent.data, snapshot.network.arrays)
    start = replace(snapshot, network=network, settings=settings, stopped_early=False)
    if changed & {"epochs", "schedule"} or snapshot.stopped_early:
        start = replace(start, decay_from=snapshot.seen)
    if changed & {"optimizer", "loss"}:
        start = start.with_fresh_optimizer()
    if changed & {"loss", "label_smoothing"}:
        start = replace(start, tally=Score(), unscored=())
    return Run(
        name,
        parent.data,
        start,
        start,
        learned=parent.learned,
        drawings=parent.drawings,
        edited=parent.edited,
    )
