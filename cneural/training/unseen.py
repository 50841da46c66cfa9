"""The images of any data on which a run can fairly be scored."""

from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Digests, Indices
from ..datasets import Dataset, Split
from ..datasets.progress import Progress, stages, unwatched
from ..errors import CNeuralError
from ..handwriting.data_images import prepare_other
from ..runs.run import Run
from .copies import group_copies
from .rereading import may_have_learned, reads_differently, relabelled
from .splits import DataSplits, prepared, splits_of


@dataclass(frozen=True, eq=False)
class Unseen:
    split: Split  # prepared for the run, and labelled with its own class numbers
    positions: Indices  # among the images that were on offer
    left_out: int | None  # because the run may have learned them; None if that cannot be known
    sought_copies: bool = True  # False if its training images were not at hand to compare with


def unseen_images(run: Run, data: Dataset, progress: Progress = unwatched) -> Unseen:
    """The test part or, if the loader made that up from other data than the run's, all images;
    in either case less those that the run learned from, and their copies."""
    run.check_suits(data)
    if data.space and not run.has_same_images(data):
        if data.class_names != run.data.class_names:
            raise CNeuralError(f"The points of {data.name} do not have all of this run's classes.")
        positions = np.flatnonzero(
            ~np.isin(data.test.digests, [] if run.learned is None else run.learned)
        )
        _check_any_left(positions, data.test)
        return Unseen(data.test.take(positions), positions, len(data.test) - len(positions))
    if not run.has_same_images(data):
        return _in_other_data(run, data, progress)
    offered = prepared(data, run.preparation, progress)[1].split
    if run.learned is None and reads_differently(run, data):
        run = replace(run, learned=may_have_learned(run, data))
    splits = splits_of(run, data)
    positions = splits.positions["test"]
    _check_any_left(positions, offered)
    left_out = None if run.is_wrapped else len(offered) - len(positions)
    return Unseen(splits.take("test"), positions, left_out)


def find_own_splits(run: Run) -> DataSplits | None:
    """From the run's data, if that is still where it was, and as it was."""
    with suppress(CNeuralError):
        return splits_of(run, run.find_data())
    return None


def _in_other_data(run: Run, data: Dataset, progress: Progress) -> Unseen:
    names, own = run.data.class_names, _find_own_data(run, data)
    data = data.with_colour(run.settings.colour)
    whole = relabelled(data.train.joined(data.test), data.class_names, names)
    learned = _learned(run, own) if own else run.learned
    offered = whole.take(slice(len(data.train) if data.has_own_test else 0, None))
    positions = np.flatnonzero(~np.isin(offered.digests, [] if learned is None else learned))
    _check_any_left(positions, offered)
    tracing, seeking = stages(progress, [9, 1])
    loaded = offered.take(positions)
    split = _prepared_for(run, loaded, data, tracing)

    is_copy = np.isin(split.digests, run.drawings.digests if run.drawings else [])
    has_all = False
    if own and learned is not None:
        sides = prepared(own, run.preparation, lambda _: tracing(1))
        for images, known in (
            (loaded, [side.loaded for side in sides]),
            (split, [side.split for side in sides]),
        ):
            chosen = [
                relabelled(each.take(_among(side.loaded, learned)), own.class_names, names)
                for each, side in zip(known, sides, strict=True)
            ]
            is_copy |= _are_copies(images, chosen, lambda _: seeking(0))
        at_hand = np.concatenate([side.loaded.digests for side in sides])
        has_all = bool(np.isin(learned, at_hand).all())
    is_new = np.flatnonzero(~is_copy)
    _check_any_left(is_new, offered)
    left_out = None if learned is None else len(offered) - len(is_new)
    return Unseen(split.take(is_new), positions[is_new], left_out, has_all)


def _find_own_data(run: Run, other: Dataset) -> Dataset | None:
    """The run's data as it is today, which may be `other` if that has changed since."""
    if run.is_wrapped:
        return None
    if other.source != run.data.source:
        with suppress(CNeuralError):
            return run.find_data()
    if not run.resembles_its_data(other):
        return None
    if (other.info.height, other.info.width) == (run.data.height, run.data.width):
        return other
    raise CNeuralError(
        f"The images of {other.source} have another size than when this run trained on them, so "
        "it cannot tell which it learned. Give only new images, in a file or folder of their own."
    )


def _learned(run: Run, own: Dataset) -> Digests:
    if run.has_same_images(own) and not reads_differently(run, own):
        return splits_of(run, own).learned  # a version 1 file does not say, but its data can
    return may_have_learned(run, own)


def _prepared_for(run: Run, split: Split, data: Dataset, progress: Progress) -> Split:
    images = split.images
    if data.deep_white and run.data.deep_white:  # each set of deep pictures has a scale of its own
        levels = np.rint(np.arange(256) * data.deep_white / run.data.deep_white)
        images = levels.clip(max=255).astype(np.uint8)[images]
    return Split(prepare_other(images, data, run.preparation, progress), split.labels)


def _among(split: Split, digests: Digests) -> Indices:
    return np.flatnonzero(np.isin(split.digests, digests))


def _are_copies(images: Split, learned: list[Split], progress: Progress) -> np.ndarray:
    if learned[0].images.shape[1:] != images.images.shape[1:]:
        return np.zeros(len(images), bool)
    count = sum(map(len, learned))
    return group_copies([*learned, images], progress=progress)[count:] < count


def _check_any_left(positions: Indices, offered: Split) -> None:
    if not len(positions):
        raise CNeuralError(
            f"This run learned from all {len(offered):,} of these images, or may have, so none is "
            "left to test on. Give only new images, in a file or folder of their own."
        )
