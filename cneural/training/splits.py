"""Which images a run trains on, and which it is judged on. No image is ever both."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal
from weakref import WeakKeyDictionary

import numpy as np

from ..arrays import Digests, Indices
from ..datasets import Dataset, Split, stratified_split
from ..datasets.dataset import split_with_copies
from ..datasets.progress import Progress, stages, unwatched
from ..handwriting.data_images import prepare_own
from ..handwriting.preparation import Preparation
from ..runs.architecture import preparation_for
from ..runs.run import Run, validation_suffices
from ..runs.settings import Settings
from .copies import group_copies, keep_together

Part = Literal["training", "validation", "test"]


@dataclass(frozen=True, eq=False)
class Prepared:
    """One side of a data set's split, with what is needed to tell which images a run learned."""

    split: Split  # as the network reads it
    loaded: Split  # the same images before preparation
    groups: Indices | None  # copies have the same number; None in a published set


@dataclass(frozen=True, eq=False)
class DataSplits:
    data: Dataset
    preparation: Preparation
    positions: dict[Part, Indices]  # in the test side for the test part, otherwise in the other
    learned_before: Digests | None = None  # by the run, perhaps from another split of the data

    def count(self, part: Part) -> int:
        return len(self.positions[part])

    def take(self, part: Part, chosen: Indices | slice = slice(None)) -> Split:
        """Images of a part, as the network reads them."""
        train, test = prepared(self.data, self.preparation)
        whole = (test if part == "test" else train).split
        return whole.take(
            chosen if self.count(part) == len(whole) else self.positions[part][chosen]
        )

    def spread(self, part: Part, count: int) -> Split:
        """At most `count` images, from all over the part."""
        return self.take(part, slice(None, None, -(-max(1, self.count(part)) // count)))

    @cached_property
    def held_out(self) -> Part:
        """The part to judge the run by."""
        enough = validation_suffices(self.count("validation"), self.count("test"))
        return "validation" if enough else "test"

    @property
    def is_regrouped(self) -> bool:
        """Whether there are copies that the loader could not see, which may have moved images."""
        train, test = prepared(self.data, self.preparation)
        if train.groups is None or test.groups is None:
            return False
        digests = np.union1d(train.loaded.digests, test.loaded.digests)
        return len(np.union1d(train.groups, test.groups)) < len(digests)

    @property
    def learned(self) -> Digests:
        digests: Digests = prepared(self.data, self.preparation)[0].loaded.digests
        if self.count("training") < len(digests):
            digests = digests[self.positions["training"]]
        if self.learned_before is None or np.array_equal(self.learned_before, digests):
            return digests
        return np.concatenate([self.learned_before, np.setdiff1d(digests, self.learned_before)])


MOST_UNTRACED = 3  # each may be a whole copy of the data, and is quick to make again
QUICK_TO_SEARCH = 3_000_000  # pixels, in which copies are found before anyone would notice
Sides = tuple[Prepared, Prepared]
_prepared: WeakKeyDictionary[Dataset, dict[Preparation, Sides]] = WeakKeyDictionary()


def prepared(data: Dataset, preparation: Preparation, progress: Progress = unwatched) -> Sides:
    """The training and the test images. Tracing and seeking copies are slow, so are done once."""
    known = _prepared.setdefault(data, {})
    if not (sides := known.get(preparation)):
        sides = known[preparation] = _prepare(data, preparation, progress)
        for old in [each for each in list(known) if not each.traces_data][:-MOST_UNTRACED]:
            known.pop(old, None)
    return sides


def is_prepared(data: Dataset, preparation: Preparation) -> bool:
    """Whether `prepared` will answer at once."""
    is_quick = data.published or data.train.images.size <= QUICK_TO_SEARCH
    return (is_quick and not preparation.traces_data) or preparation in _prepared.get(data, {})


def splits_of(run: Run, data: Dataset) -> DataSplits:
    return divide(run.own_data(data), run.settings, run.drawings, run.preparation, run.learned)


def divide(
    data: Dataset,
    settings: Settings,
    drawings: Split | None = None,
    preparation: Preparation | None = None,
    learned_before: Digests | None = None,
) -> DataSplits:
    """The parts do not depend on the seed, so that runs can be compared on the same images."""
    preparation = preparation or preparation_for(settings, data.info)
    train_side, test_side = prepared(data, preparation)
    training, validation = _hold_back(train_side, settings.validation)
    if 0 < settings.train_images < len(training):
        # At random, because the file may be sorted by class.
        training = np.sort(np.random.default_rng(0).permutation(training)[: settings.train_images])

    test = np.arange(len(test_side.split))
    if train_side.groups is not None and test_side.groups is not None:
        learned = [train_side.groups[training]]
        if learned_before is not None:
            learned.append(train_side.groups[np.isin(train_side.loaded.digests, learned_before)])
            learned.append(test_side.groups[np.isin(test_side.loaded.digests, learned_before)])
        validation = _without(np.concatenate(learned), train_side.groups, validation)
        test = _without(np.concatenate(learned), test_side.groups, test)
    elif data.space and learned_before is not None:  # painting deals the validation points anew
        validation = _without(learned_before, train_side.split.digests, validation)
    if drawings:  # any image can be put on the pad and taught
        validation = _without(drawings.digests, train_side.split.digests, validation)
        test = _without(drawings.digests, test_side.split.digests, test)
    positions: dict[Part, Indices] = {"training": training, "validation": validation, "test": test}
    return DataSplits(data, preparation, positions, learned_before)


def _prepare(data: Dataset, preparation: Preparation, progress: Progress) -> Sides:
    data = data.with_colour(preparation.colour)
    loaded = data.train, data.test
    weights = [len(data.train), len(data.test)] if preparation.traces_data else [0, 0]
    *steps, seeking = stages(progress, [*weights, len(data.train) / 50])
    train, test = (
        Split(prepare_own(split.images, preparation, step), split.labels)
        for split, step in zip(loaded, steps, strict=True)
    )
    if data.published:
        return Prepared(train, data.train, None), Prepared(test, data.test, None)
    may_merge = preparation.traces_data or preparation.white < 255  # inverting makes no new copies
    groups = group_copies(loaded, *([(train, test)] if may_merge else []), progress=seeking)
    was_held = np.arange(len(groups)) >= len(train)
    is_held = keep_together(groups, np.concatenate([train.labels, test.labels]), was_held)
    if data.has_own_test or not is_held.any() or np.array_equal(is_held, was_held):
        kept, held = groups[~was_held], groups[was_held]
        return Prepared(train, data.train, kept), Prepared(test, data.test, held)
    whole = data.train.joined(data.test)
    as_read = whole if train.images is data.train.images else train.joined(test)

    def side(positions: Indices) -> Prepared:
        images = whole.take(positions)
        split = images if as_read is whole else as_read.take(positions)
        return Prepared(split, images, groups[positions])

    return side(np.flatnonzero(~is_held)), side(np.flatnonzero(is_held))


def _hold_back(side: Prepared, share: float) -> tuple[Indices, Indices]:
    """The positions for training and for validation, with each group of copies on one side."""
    labels = side.split.strata
    if not share:
        return np.arange(len(labels)), np.arange(0)
    if side.groups is None:
        return stratified_split(labels, share)
    is_held = np.isin(np.arange(len(labels)), split_with_copies(side.loaded, share)[1])
    _, firsts, groups = np.unique(side.groups, return_index=True, return_inverse=True)
    is_held = keep_together(firsts[groups], labels, is_held)
    return np.flatnonzero(~is_held), np.flatnonzero(is_held)


def _without(known: np.ndarray, marks: np.ndarray, positions: Indices) -> Indices:
    return positions[~np.isin(marks[positions], known)]
