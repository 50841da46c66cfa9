"""Going on with a run whose data is read or split differently than when it was trained."""

from dataclasses import replace

import numpy as np

from ..arrays import Digests, Floats
from ..datasets import DataInfo, Dataset, Split
from ..runs.architecture import build_network
from ..runs.run import Run
from ..runs.snapshot import Snapshot
from .splits import divide, splits_of
from .verdict import tested


def reads_differently(run: Run, data: Dataset) -> bool:
    """Whether this is the run's data, but would now give it other images to train on."""
    if run.is_wrapped:
        return False
    if not run.has_same_images(data):
        return run.may_be_reread_as(data)
    splits = splits_of(run, data)
    if run.learned is None:
        return splits.is_regrouped
    is_as_large = splits.count("training") == run.latest.epoch_size
    return not (is_as_large and len(splits.learned) == len(run.learned))


def what_differs(run: Run, data: Dataset) -> str:
    """The sentences that tell the user what going on will mean."""
    text = (
        f"{data.name} is read or split differently than when “{run.name}” trained on it. The run "
        "can go on with the data as it is now, and no image that it may have learned is scored."
    )
    if data.class_names != run.data.class_names:
        text += " The classes have changed too, and any new one starts untrained."
    return text


def as_read_today(run: Run, data: Dataset) -> Run:
    """A copy of the run that goes on with this data. It keeps its preparation and its history."""
    splits = divide(data, run.settings, preparation=run.preparation)
    info = replace(data.info, look=run.data.look, light_background=run.data.light_background)
    # The same images under other names are the same classes, whose names had been misread.
    names = info.class_names if info.fingerprint == run.data.fingerprint else run.data.class_names

    def moved(snapshot: Snapshot) -> Snapshot:
        size = splits.count("training")
        seen, decay_from = (
            count * size // snapshot.epoch_size for count in (snapshot.seen, snapshot.decay_from)
        )
        snapshot = replace(snapshot, epoch_size=size, seen=seen, decay_from=decay_from)
        return _with_outputs_for(info, names, snapshot)

    run = replace(
        run.unscored(),
        data=info,
        start=moved(run.start),
        latest=moved(run.latest),
        timeline=tuple(map(moved, run.timeline)),
        learned=np.union1d(may_have_learned(run, data), splits.learned),
        drawings=relabelled(run.drawings, names, info.class_names) if run.drawings else None,
        references=None,
    )
    return tested(run, splits_of(run, data)) if run.latest.finished else run


def may_have_learned(run: Run, data: Dataset) -> Digests:
    """The digests that must not be scored, in data that the run trained on in an earlier state.

    A run knows its training images by their pixels. If some are not found, they may be here with
    other pixels, and then any image could be one of them.
    """
    read = data.with_colour(run.settings.colour)
    everything = np.concatenate([read.train.digests, read.test.digests])
    if run.learned is not None:
        lost = np.isin(run.learned, everything, invert=True).mean()
        were_deleted = run.data.reader_version == data.info.reader_version and lost < 0.5
        if not lost or were_deleted:
            return run.learned
    had_this_test = read.has_own_test and data.choices.test == run.data.choices.test
    if run.has_same_images(data) or (
        had_this_test and data.info.train_images == run.data.train_images
    ):
        everything = read.train.digests
    return everything if run.learned is None else np.union1d(run.learned, everything)


def relabelled(split: Split, names: tuple[str, ...], new_names: tuple[str, ...]) -> Split:
    """The images whose classes are among the new ones, with their numbers there."""
    numbers = np.array([new_names.index(name) if name in new_names else -1 for name in names])
    labels = numbers[split.labels]
    return Split(split.images, labels).take(np.flatnonzero(labels >= 0))


def _with_outputs_for(data: DataInfo, names: tuple[str, ...], snapshot: Snapshot) -> Snapshot:
    """Each class keeps its output neuron, and a new class gets one with weights of 0."""
    if names == data.class_names:
        return snapshot
    rows = [names.index(name) if name in names else len(names) for name in data.class_names]

    def chosen(array: Floats) -> Floats:
        return np.vstack([array, np.zeros_like(array[:1])])[rows]

    *hidden, w, b = snapshot.network.arrays
    network = build_network(snapshot.settings, data, [*hidden, chosen(w), chosen(b)])
    return replace(snapshot.with_fresh_optimizer(), network=network, unscored=())
