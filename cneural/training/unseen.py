"""The images of any data on which a run can fairly be scored."""

from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from ..arrays import Digests, Indices
from ..datasets import Dataset, Split
from ..datasets.progress import Progress, unwatched
from ..errors import CNeuralError
from ..handwriting.preparing import prepare_other, prepare_own
from ..runs.run import Run
from .splits import DataSplits, splits_of


@dataclass(frozen=True, eq=False)
class Unseen:
    split: Split  # prepared for the run, and labelled with its own class numbers
    positions: Indices  # among the images that were on offer
    left_out: int | None  # because the run learned from them; None if that cannot be known


def unseen_images(run: Run, data: Dataset, progress: Progress = unwatched) -> Unseen:
    """The test part or, if the loader made that up from other data than the run's, all images;
    in either case less those that the run learned from."""
    run.check_suits(data)
    try:
        splits = splits_of(run, data)
    except CNeuralError:
        offered = data.test if data.has_own_test else data.train.joined(data.test)
        learned = _learned(run, data)
        is_known = learned is not None
        positions = np.flatnonzero(~np.isin(offered.digests, [] if learned is None else learned))
        _check_any_left(positions, offered)
        images = prepare_other(offered.images[positions], data, run.preparation, progress)
    else:
        offered, positions = splits.data.test, splits.positions["test"]
        is_known = not run.is_wrapped
        _check_any_left(positions, offered)
        images = prepare_own(offered.images[positions], run.preparation, progress)
    numbers = np.array([run.data.class_names.index(name) for name in data.class_names])
    split = Split(images, numbers[offered.labels[positions]])
    if run.drawings:
        is_new = np.flatnonzero(~np.isin(split.digests, run.drawings.digests))
        _check_any_left(is_new, offered)
        split, positions = split.take(is_new), positions[is_new]
    return Unseen(split, positions, len(offered) - len(positions) if is_known else None)


def find_own_splits(run: Run) -> DataSplits | None:
    """From the run's data, if that is still where it was."""
    with suppress(CNeuralError):
        return splits_of(run, run.find_data())
    return None


def _check_any_left(positions: Indices, offered: Split) -> None:
    if not len(positions):
        raise CNeuralError(
            f"This run learned from all {len(offered):,} of these images, so none is left to test "
            "on."
        )


def _learned(run: Run, other: Dataset) -> Digests | None:
    if run.learned is not None or run.is_wrapped:
        return run.learned
    if splits := find_own_splits(run):  # a version 1 file does not say, but its data can
        return splits.learned
    if other.has_own_test or run.data.name != other.name:
        return None
    raise CNeuralError(
        f"{other.source} has changed since this run trained on it, and the run's file is too old "
        "to say which images it learned from. Train again, or give only new images."
    )
