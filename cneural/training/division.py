"""Which images a run trains on, and which it is judged on. No image is ever both."""

from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from ..arrays import Digests, Indices
from ..datasets import Dataset, Split, load_data, stratified_split
from ..datasets.dataset import split_with_copies
from ..errors import CNeuralError
from ..runs.run import Run, validation_suffices
from ..runs.settings import Settings

Part = Literal["training", "validation", "test"]


@dataclass(frozen=True, eq=False)
class Division:
    data: Dataset
    positions: dict[Part, Indices]  # in `data.test` for the test part, otherwise in `data.train`

    def count(self, part: Part) -> int:
        return len(self.positions[part])

    def take(self, part: Part, chosen: Indices | slice = slice(None)) -> Split:
        whole = self.data.test if part == "test" else self.data.train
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


def divide(data: Dataset, settings: Settings, drawings: Split | None = None) -> Division:
    """The parts do not depend on the seed, so that runs can be compared on the same images."""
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
    known = [] if data.published else [data.train.digests[training]]
    if drawings:  # any image can be put on the pad and taught
        known.append(drawings.digests)
    if known:
        learned = np.concatenate(known)
        validation = validation[~np.isin(data.train.digests[validation], learned)]
        test = test[~np.isin(data.test.digests, learned)]
    return Division(data, {"training": training, "validation": validation, "test": test})


@dataclass(frozen=True, eq=False)
class Unseen:
    split: Split  # labelled with the run's own class numbers
    positions: Indices  # among the images that were on offer
    left_out: int | None  # because the run learned from them; None if that cannot be known


def unseen_images(run: Run, data: Dataset) -> Unseen:
    """The images of any data that `run` can fairly be scored on.

    That is the test part or, if the loader made that up from other data than the run's, all of
    them; in either case less those that the run learned from.
    """
    run.check_suits(data)
    try:
        data = run.own_data(data)
    except CNeuralError:
        offered = data.test if data.has_own_test else data.train.joined(data.test)
        positions = _not_learned(run, data, offered)
    else:
        offered, positions = data.test, divide(data, run.settings, run.drawings).positions["test"]
    left_out = None if positions is None else len(offered) - len(positions)
    if left_out == len(offered):
        raise CNeuralError(
            f"This run learned from all {left_out:,} of these images, so none is left to test on."
        )
    positions = np.arange(len(offered)) if positions is None else positions
    numbers = np.array([run.data.class_names.index(name) for name in data.class_names])
    split = offered.take(positions) if left_out else offered
    return Unseen(Split(split.images, numbers[split.labels]), positions, left_out)


def _not_learned(run: Run, data: Dataset, offered: Split) -> Indices | None:
    learned = run.learned
    if learned is None:  # a version 1 file does not say, but its data can
        with suppress(CNeuralError):
            source = "mnist" if run.data.is_mnist else run.data.source
            learned = divide(run.own_data(load_data(source, download=False)), run.settings).learned
    if learned is None:
        if data.has_own_test or run.data.name != data.name:
            return None
        raise CNeuralError(
            f"{data.source} has changed since this run trained on it, and the run's file is too "
            "old to say which images it learned from. Train again, or give only new images."
        )
    if run.drawings:
        learned = np.concatenate([learned, run.drawings.digests])
    return np.flatnonzero(~np.isin(offered.digests, learned))
