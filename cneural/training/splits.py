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
from ..handwriting.preparation import Preparation
from ..handwriting.preparing import prepare_own
from ..runs.architecture import preparation_for
from ..runs.run import Run, validation_suffices
from ..runs.settings import Settings

Part = Literal["training", "validation", "test"]


@dataclass(frozen=True, eq=False)
class DataSplits:
    data: Dataset
    preparation: Preparation
    positions: dict[Part, Indices]  # in `data.test` for the test part, otherwise in `data.train`

    def count(self, part: Part) -> int:
        return len(self.positions[part])

    def take(self, part: Part, chosen: Indices | slice = slice(None)) -> Split:
        """Images of a part, as the network reads them."""
        train, test = prepared(self.data, self.preparation)
        whole = test if part == "test" else train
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
    def learned(self) -> Digests:
        digests: Digests = self.data.train.digests
        if self.count("training") == len(digests):
            return digests
        return digests[self.positions["training"]]


MOST_UNTRACED = 3  # each may be a whole copy of the data, and is quick to make again
_prepared: WeakKeyDictionary[Dataset, dict[Preparation, tuple[Split, Split]]] = WeakKeyDictionary()


def prepared(
    data: Dataset, preparation: Preparation, progress: Progress = unwatched
) -> tuple[Split, Split]:
    """The training and the test images. Tracing is slow, so it is done once for a data set."""
    known = _prepared.setdefault(data, {})
    if not (both := known.get(preparation)):
        splits = (data.train, data.test)
        train, test = (
            Split(prepare_own(split.images, preparation, step), split.labels)
            for split, step in zip(splits, stages(progress, list(map(len, splits))), strict=True)
        )
        both = known[preparation] = train, test
        for old in [each for each in list(known) if not each.traces_data][:-MOST_UNTRACED]:
            known.pop(old, None)
    return both


def is_prepared(data: Dataset, preparation: Preparation) -> bool:
    return not preparation.traces_data or preparation in _prepared.get(data, {})


def splits_of(run: Run, data: Dataset) -> DataSplits:
    return divide(run.own_data(data), run.settings, run.drawings, run.preparation)


def divide(
    data: Dataset,
    settings: Settings,
    drawings: Split | None = None,
    preparation: Preparation | None = None,
) -> DataSplits:
    """The parts do not depend on the seed, so that runs can be compared on the same images."""
    preparation = preparation or preparation_for(settings, data.info)
    if not settings.validation:
        training, validation = np.arange(len(data.train)), np.arange(0)
    elif data.copies_separated:
        training, validation = split_with_copies(data.train, settings.validation)
    else:
        training, validation = stratified_split(data.train.labels, settings.validation)
    if 0 < settings.train_images < len(training):
        # At random, because the file may be sorted by class.
        training = np.sort(np.random.default_rng(0).permutation(training)[: settings.train_images])

    test = np.arange(len(data.test))
    if not data.published:
        learned = data.train.digests[training]
        validation, test = (
            _without(learned, data.train, validation),
            _without(learned, data.test, test),
        )
    if drawings:  # any image can be put on the pad and taught
        as_seen = prepared(data, preparation)
        validation = _without(drawings.digests, as_seen[0], validation)
        test = _without(drawings.digests, as_seen[1], test)
    positions: dict[Part, Indices] = {"training": training, "validation": validation, "test": test}
    return DataSplits(data, preparation, positions)


def _without(learned: Digests, split: Split, positions: Indices) -> Indices:
    return positions[~np.isin(split.digests[positions], learned)]
