"""The JSON header of a run file. msgspec checks every type and bound that is declared here."""

from typing import Annotated

from msgspec import Meta, Struct

from ..datasets import DataInfo
from .record import Change, EpochResult
from .settings import Settings
from .snapshot import Amount, Count, Score

FORMAT, VERSION = "cneural-run", 3


class Envelope(Struct):
    """What every version has."""

    format: str = ""
    version: Annotated[int, Meta(ge=1)] = 1


class SnapshotHeader(Struct):
    settings: Settings
    epoch_size: Annotated[int, Meta(ge=1, le=2**31)]
    seen: Count
    steps: Count
    seconds: Amount
    decay_from: Count
    stopped_early: bool
    tally: Score

    def __post_init__(self) -> None:
        end = self.settings.epochs * self.epoch_size
        if not (self.decay_from <= self.seen <= end and self.decay_from < end):
            raise ValueError("its position is impossible")


class Header(Struct):
    name: str
    data: DataInfo
    start: SnapshotHeader
    latest: SnapshotHeader
    timeline: Annotated[tuple[SnapshotHeader, ...], Meta(max_length=1000)]
    epochs: tuple[EpochResult, ...]
    changes: tuple[Change, ...]
    test: Score | None
    remarks: tuple[str, ...]
    guessing: bool
    taught: bool
    diverged: bool
    unfamiliar_past: Amount | None = None
    made_by: Annotated[str, Meta(max_length=200)] = ""
    edited: bool = False

    def __post_init__(self) -> None:
        data = self.data
        fits_a_curve = bool(data.space and data.space.target)
        has_answers = not data.class_names if fits_a_curve else len(data.class_names) >= 2
        if (
            not (has_answers and _has_sound_points(data))
            or min(data.height, data.width, data.train_images) < 1
        ):
            raise ValueError("its data is described wrongly")
        scores = [self.test, *(s for each in self.epochs for s in (each.training, each.validation))]
        if any(score and not score.images for score in scores):
            raise ValueError("a score counts no images")
        seen = [each.seen for each in (self.start, *self.timeline, self.latest)]
        if seen != sorted(seen):
            raise ValueError("its timeline is out of order")


def _has_sound_points(data: DataInfo) -> bool:
    if not (space := data.space):
        return True
    rows, classes = space.painted_training + space.painted_test, range(len(data.class_names))
    return (data.height, data.width) == (1, len(space.inputs)) and all(
        len(row) == data.width + 1
        and all(abs(number) < 100 for number in row)
        and (not classes or row[-1] in classes)
        for row in rows
    )
