"""Labelled images, whatever form they came in."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_64_intdigest

from ..arrays import Digests, Examples, Indices, with_colour
from .choices import NO_CHOICES, Choices
from .packing import crc32
from .point_space import PointSpace
from .statistics import ImageStatistics, has_light_ground, measure_images

MNIST_FINGERPRINT = "60000-10000-13a47ca1"
READER_VERSION = 1  # goes up whenever the same file may give other images than it did before
SEPARATED = "-separated"  # ends the fingerprint of data whose split was changed for its copies


@dataclass(frozen=True, eq=False)
class Split:
    images: Examples  # count x height x width, and x 3 in colour; for points, count x inputs
    labels: NDArray[Any]  # positions in the data set's class names, or numbers to fit

    def __len__(self) -> int:
        return len(self.labels)

    def take(self, chosen: Indices | slice) -> "Split":
        return Split(self.images[chosen], self.labels[chosen])

    @cached_property
    def digests(self) -> Digests:
        rows = np.ascontiguousarray(self.images)
        # A generator, since `map` would hold Python's lock to the end and stall the window.
        return np.fromiter((xxh3_64_intdigest(row) for row in rows), np.uint64, len(self))

    @property
    def strata(self) -> Indices:
        """The groups of which a split keeps equal shares: the classes, if there are any."""
        return np.zeros(len(self), np.intp) if self.labels.dtype.kind == "f" else self.labels

    def joined(self, other: "Split") -> "Split":
        images = np.concatenate([self.images, other.images])
        return Split(images, np.concatenate([self.labels, other.labels]))


@dataclass(frozen=True)
class DataInfo:
    """What a run remembers of its data: enough to find it again and to know it when found."""

    name: str
    source: str  # what to give `load_data`
    fingerprint: str  # of the images in grey, even if they have colour too
    height: int
    width: int
    class_names: tuple[str, ...]
    light_background: bool  # dark marks on a light ground, unlike MNIST
    train_images: int
    look: ImageStatistics | None = None  # without it, images are taken as they come
    choices: Choices = NO_CHOICES  # what else to give `load_data`
    deep_white: int = 0  # the level that was white in its pictures of more than 8 bits, if any
    reader_version: int = 0
    colour_fingerprint: str = ""  # of the images in colour, if they have any

    @property
    def images(self) -> int:
        """How many there were in both parts together, with which the fingerprint begins."""
        return sum(int(count) for count in self.fingerprint.split("-")[:2] if count.isdecimal())

    space: PointSpace | None = None  # if its examples are points: then `width` counts their inputs

    @property
    def noun(self) -> str:
        """What one example is called."""
        return "point" if self.space else "image"

    @property
    def has_colour(self) -> bool:
        return bool(self.colour_fingerprint)

    @property
    def is_marks(self) -> bool:
        """Whether the images are strokes on a plain ground, such as ink on paper."""
        return bool(self.look and self.look.is_marks)

    @property
    def is_mnist(self) -> bool:
        return self.fingerprint == MNIST_FINGERPRINT


@dataclass(frozen=True, eq=False)
class Dataset:
    name: str
    source: str
    train: Split
    test: Split
    class_names: tuple[str, ...]
    notes: tuple[str, ...] = ()  # what the loader decided and the user should know
    has_own_test: bool = True  # False if the loader had to hold images back for testing
    from_pictures: bool = False  # picture files, and not arrays or tables
    published: bool = False  # then its split stays as it is, so that scores can be compared
    copies_separated: bool = False  # some images are there twice, and none on both sides
    choices: Choices = NO_CHOICES
    deep_white: int = 0
    other: "Dataset | None" = None  # the same data in grey if this is in colour, or the reverse
    space: PointSpace | None = None  # if its examples are points

    def __repr__(self) -> str:
        if self.space:
            counts = f"{len(self.train):,} training and {len(self.test):,} test points"
            return f"<Dataset {self.name!r}: {counts}>"
        height, width = self.train.images.shape[1:3]
        return (
            f"<Dataset {self.name!r}: {len(self.train):,} training and {len(self.test):,} test "
            f"{'colour ' * self.is_in_colour}images of {width} x {height} pixels, "
            f"{len(self.class_names)} classes>"
        )

    @property
    def is_in_colour(self) -> bool:
        return self.train.images.ndim == 4

    def with_colour(self, wanted: bool) -> "Dataset":
        """The data in colour or in grey, if it can be had so.

        Each has its own split, since images that differ in colour may be copies in grey.
        """
        return self.other if self.other and wanted != self.is_in_colour else self

    def in_both_readings(self, change: Callable[["Dataset"], "Dataset"]) -> "Dataset":
        return replace(change(self), other=change(self.other)) if self.other else change(self)

    @cached_property
    def fingerprint(self) -> str:
        checksum = 0
        for split in (self.train, self.test):
            checksum = crc32(np.ascontiguousarray(split.images).data, checksum)
            checksum = crc32(
                split.labels.astype("<i4" if self.class_names else "<f4").data, checksum
            )
        ending = SEPARATED if self.copies_separated else ""
        return f"{len(self.train)}-{len(self.test)}-{checksum:08x}{ending}"

    @cached_property
    def info(self) -> DataInfo:
        if self.space:
            known_by = (self.name, self.source, self.fingerprint, 1, len(self.space.inputs))
            return DataInfo(
                *known_by,
                self.class_names,
                light_background=False,
                train_images=len(self.train),
                choices=self.choices,
                reader_version=READER_VERSION,
                space=self.space,
            )
        grey, colour = self.with_colour(False), self.with_colour(True)
        height, width = self.train.images.shape[1:3]
        spread = with_colour(grey.train.images[:: max(1, len(grey.train) // 200)], False)
        brightest = int(spread.max())
        if brightest < 128:  # the scale may be a short one, or pure blue may only look dark
            brightest = int(colour.train.images.max())
        look = measure_images(spread, brightest)
        is_light = spread[:, [0, 0, -1, -1], [0, -1, 0, -1]].mean() > look.white / 2
        if look.is_marks:  # paper in a dim photo is dark, but still lighter than its ink
            is_light = has_light_ground(spread).mean() > 0.5
        return DataInfo(
            name=self.name,
            source=self.source,
            fingerprint=grey.fingerprint,
            height=height,
            width=width,
            class_names=self.class_names,
            light_background=bool(is_light),
            train_images=len(grey.train),
            look=look,
            choices=self.choices,
            deep_white=self.deep_white,
            reader_version=READER_VERSION,
            colour_fingerprint=colour.fingerprint if colour.is_in_colour else "",
        )


def stratified_split(labels: Indices, share: float) -> tuple[Indices, Indices]:
    """The positions to keep and to hold back: `share` of each class, the same on every call.

    Every class keeps at least one image. Both parts stay in their original order.
    """
    shuffled = np.random.default_rng(0).permutation(len(labels))
    by_class = shuffled[np.argsort(labels[shuffled], kind="stable")]
    held = np.zeros(len(labels), dtype=bool)
    for members in np.split(by_class, np.cumsum(np.bincount(labels))[:-1]):
        wanted = max(1, round(share * len(members))) if share else 0
        held[members[: min(wanted, len(members) - 1)]] = True
    return np.flatnonzero(~held), np.flatnonzero(held)


def split_with_copies(whole: Split, share: float) -> tuple[Indices, Indices]:
    """As `stratified_split`, with each image and its copies on the same side."""
    originals = np.sort(np.unique(whole.digests, return_index=True)[1])
    _, held = stratified_split(whole.labels[originals], share)
    is_held = np.isin(whole.digests, whole.digests[originals[held]])
    return np.flatnonzero(~is_held), np.flatnonzero(is_held)


def count_copies(split: Split) -> int:
    """The images that equal an earlier one."""
    return int(np.count_nonzero(np.diff(np.sort(split.digests)) == 0))
