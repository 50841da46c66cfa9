"""From what a reader found to a data set: one list of classes, and something to test on."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from ..arrays import Indices, Pixels
from ..errors import CNeuralError
from .dataset import Dataset, Split, count_copies, split_with_copies, stratified_split
from .labels import check_class_count, class_order
from .progress import Progress, pieces, unwatched

TEST_SHARE = 0.2
PLANES, GREY = 4, 3  # that a reader gives a colour image, and the place of the grey one


@dataclass(frozen=True, eq=False)
class Part:
    """The training or the test images, as a reader found them."""

    path: Path
    images: Pixels  # in grey, or with a last axis for the planes
    labels: Indices  # positions in this part's own class names
    class_names: list[str]
    notes: list[str] = field(default_factory=list)
    published: bool = False
    from_pictures: bool = False
    deep_white: int = 0  # the level that was white in pictures of more than 8 bits, if any


def assemble(name: str, source: str, parts: list[Part], progress: Progress) -> Dataset:
    """A data set from a training part and, if there is one, a test part."""
    first, last = parts[0], parts[-1]
    if len(set(first.class_names)) < 2:
        raise CNeuralError(
            f"{first.path} has a single class ({first.class_names[0]!r}); "
            "there must be at least two to tell apart."
        )
    if first.images.shape[1:] != last.images.shape[1:]:
        raise CNeuralError(
            f"The training images in {first.path} are {_size(first)} pixels, "
            f"but the test images in {last.path} are {_size(last)}."
        )
    if not set(first.class_names) & set(last.class_names):
        raise CNeuralError(
            f"The test images in {last.path} have no class in common "
            f"with the training images in {first.path}."
        )
    class_names = sorted({*first.class_names, *last.class_names}, key=class_order)
    check_class_count(last.path, len(class_names))
    notes = list(dict.fromkeys(first.notes + last.notes))
    train, copies = _renumber(first, class_names), 0
    if len(parts) > 1:
        test = _renumber(last, class_names)
    else:
        copies = count_copies(train)
        train, test = _hold_back(first.path, train, bool(copies), progress)
        notes.append(
            f"The data has no test part, so {len(test):,} of its images ({TEST_SHARE:.0%} of "
            "each class) were held back for testing, by a seeded, stratified split."
        )
    if copies:
        notes.append(_copies_note(copies))
    for split, purpose in ((train, "training"), (test, "test")):
        counts = np.bincount(split.labels, minlength=len(class_names))
        if absent := [class_names[label] for label in np.flatnonzero(counts == 0)]:
            notes.append(f"These classes have no {purpose} images: {some_of(absent)}.")
    has_own_test = len(parts) > 1
    return Dataset(
        *(name, source, train, test, tuple(class_names), tuple(notes), has_own_test),
        from_pictures=first.from_pictures,
        published=has_own_test and first.published,
        copies_separated=bool(copies),
        deep_white=first.deep_white,
    )


def without_training_images_in_test(data: Dataset) -> Dataset:
    """For data that came with a test part. A test on what was learned would flatter any network."""
    is_new = ~np.isin(data.test.digests, data.train.digests)
    notes, test = [], data.test
    if not is_new.any():
        note = "Every test image is a copy of a training image, so the test part was left out."
        part = Part(Path(data.source), data.train.images, data.train.labels, [*data.class_names])
        new = assemble(data.name, data.source, [part], unwatched)
        data = replace(data, train=new.train, test=new.test, has_own_test=False)
        return replace(data, notes=(note, *new.notes), copies_separated=True)
    if left_out := np.count_nonzero(~is_new):
        test = test.take(np.flatnonzero(is_new))
        notes.append(f"{left_out:,} test images are copies of training images, and were left out.")
    if copies := count_copies(data.train):
        notes.append(_copies_note(copies))
    return replace(data, test=test, notes=(*data.notes, *notes), copies_separated=bool(notes))


def _copies_note(copies: int) -> str:
    return (
        f"{copies:,} images are copies of others. No copy of a training image is used for "
        "validation or testing."
    )


def some_of(names: Sequence[str], most: int = 8) -> str:
    """A list short enough for a message."""
    shown = ", ".join(names[:most])
    return shown if len(names) <= most else f"{shown} and {len(names) - most:,} more"


def _size(part: Part) -> str:
    return f"{part.images.shape[2]} x {part.images.shape[1]}"


def _renumber(part: Part, class_names: list[str]) -> Split:
    position = {name: index for index, name in enumerate(class_names)}
    new_labels = np.array([position[name] for name in part.class_names], np.intp)
    return Split(part.images, new_labels[part.labels])


def _hold_back(
    path: Path, whole: Split, has_copies: bool, progress: Progress
) -> tuple[Split, Split]:
    """Copy the test images out and close the gaps, which needs no second copy of the rest."""
    kept, held = stratified_split(whole.labels, TEST_SHARE)
    if has_copies and len((apart := split_with_copies(whole, TEST_SHARE))[1]):
        kept, held = apart  # otherwise all are copies, and a run will have no test score
    if len(held) == 0:
        raise CNeuralError(f"{path} has only one image of each class, so none is left to test on.")
    images = whole.images
    test_images = np.empty_like(images[: len(held)])
    for piece in pieces(len(held), images[0].nbytes, lambda _: progress(0)):
        test_images[piece] = images[held[piece]]
    for piece in pieces(len(kept), images[0].nbytes, progress):
        images[piece] = images[kept[piece]]  # each moves towards the front, never onto one to come
    return Split(images[: len(kept)], whole.labels[kept]), Split(test_images, whole.labels[held])
