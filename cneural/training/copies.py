"""Finding the images that are copies of one another, though their pixels may differ a little.

Saving a picture again as a JPEG adds a fine noise, which averaging nearly removes. Two people's 1s
differ along the edge of the stroke, and that survives averaging.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from ..arrays import Floats, Indices, Pixels
from ..datasets import Split
from ..datasets.progress import Progress, pieces, stages, unwatched

TOLERANCE = 0.08  # of the contrast: the most that a mean of 2 x 2 pixels differs between copies
MOST_COPIES = 12  # that are not exact; any more are just what their class looks like
THUMBNAIL = 8  # pixels a side; a smaller image has only exact copies
ALIKE = 0.98  # the correlation between thumbnails above which their images are compared
NEIGHBOURS = 3  # compared with each image
BUCKET = 512  # the most thumbnails that are all compared with one another
HALF = 0.55  # of the thumbnails: the halves overlap, so that a cut seldom parts two copies


def group_copies(*views: Sequence[Split], progress: Progress = unwatched) -> Indices:
    """Number the images so that copies, and only copies, have the same number.

    A view is all the images, in several splits: as they were loaded, say, or as they are prepared.
    Copies in any one view count.
    """
    steps = stages(progress, [1] * len(views))
    links = [_links(view, step) for view, step in zip(views, steps, strict=True)]
    return _connect(sum(map(len, views[0])), np.vstack(links))


def keep_together(groups: Indices, labels: Indices, is_held: np.ndarray) -> np.ndarray:
    """Change which images are held back, as little as it takes to part no group of copies.

    Each class still has about as many held back as before.
    """
    sizes, held = np.bincount(groups), np.bincount(groups, is_held)
    is_group_held = held > 0
    # A group's number is the place of its first image.
    parted = np.random.default_rng(0).permutation(np.flatnonzero(is_group_held & (held < sizes)))
    for label in np.unique(labels[parted]):
        ours = parted[labels[parted] == label]
        is_group_held[ours] = np.cumsum(sizes[ours]) - sizes[ours] / 2 < held[ours].sum()
    return is_group_held[groups]


def _links(view: Sequence[Split], progress: Progress) -> Indices:
    """Pairs of positions: exact copies, and near copies that have the same label."""
    digests = np.concatenate([split.digests for split in view])
    labels = np.concatenate([split.labels for split in view])
    _, firsts, same_as = np.unique(digests, return_index=True, return_inverse=True)
    everyone = np.arange(len(labels))
    links = [np.column_stack([everyone, firsts[same_as]])]
    if min(view[0].images.shape[1:3]) >= THUMBNAIL:
        counts = np.bincount(labels)
        for label, step in enumerate(stages(progress, counts.tolist())):
            members = everyone[labels == label]
            is_first = firsts[same_as[members]] == members
            images = np.concatenate([split.images[split.labels == label] for split in view])
            if np.count_nonzero(is_first) > 1:
                links.append(members[is_first][_near_copies(images[is_first], step)])
    return np.vstack(links)


def _near_copies(images: Pixels, progress: Progress) -> Indices:
    parts = pieces(len(images), images[0].nbytes, lambda _: progress(0))
    thumbnails = np.vstack([_thumbnails(images[part]) for part in parts])
    found = []
    for bucket in _buckets(thumbnails, np.arange(len(images))):
        found.append(bucket[_likest(thumbnails[bucket])])
        progress(0)
    pairs = np.unique(np.sort(np.vstack(found), axis=1), axis=0)
    are_copies = np.zeros(len(pairs), bool)
    for part in pieces(len(pairs), images[0].nbytes, progress):
        are_copies[part] = _differ_only_by_noise(images[pairs[part, 0]], images[pairs[part, 1]])
    pairs = pairs[are_copies]
    groups = _connect(len(images), pairs)
    few: Indices = pairs[np.bincount(groups)[groups[pairs[:, 0]]] <= MOST_COPIES]
    return few


def _thumbnails(images: Pixels) -> Floats:
    """A row for each image, scaled so that the product of two rows is their correlation."""
    means = images.astype(np.float32)
    for _ in ("height", "width"):
        side = means.shape[1]
        cells = np.eye(THUMBNAIL, dtype=np.float32)[np.arange(side) * THUMBNAIL // side]
        means = np.tensordot(means, cells / cells.sum(axis=0), axes=(1, 0))
    rows = means.reshape(len(images), -1)
    rows -= rows.mean(axis=1, keepdims=True)
    scaled: Floats = rows / (np.linalg.norm(rows, axis=1, keepdims=True) + 1e-3)
    return scaled


def _buckets(thumbnails: Floats, members: Indices) -> Iterator[Indices]:
    """Cut the thumbnails in two by the pixel that varies most, until the parts are small."""
    if len(members) <= BUCKET:
        yield members
        return
    pixel = thumbnails[members[:: len(members) // BUCKET]].var(axis=0).argmax()
    members = members[np.argsort(thumbnails[members, pixel], kind="stable")]
    half = int(HALF * len(members))
    yield from _buckets(thumbnails, members[:half])
    yield from _buckets(thumbnails, members[-half:])


def _likest(thumbnails: Floats) -> Indices:
    """Pairs of each thumbnail with the few that are most like it, if they are alike at all."""
    likeness, everyone, pairs = thumbnails @ thumbnails.T, np.arange(len(thumbnails)), []
    np.fill_diagonal(likeness, 0)
    for _ in range(NEIGHBOURS):
        best = likeness.argmax(axis=1)
        pairs.append(np.column_stack([everyone, best])[likeness[everyone, best] > ALIKE])
        likeness[everyone, best] = 0
    return np.vstack(pairs)


def _differ_only_by_noise(ones: Pixels, others: Pixels) -> np.ndarray:
    count, height, width = ones.shape[:3]
    gaps = (ones.astype(np.int16) - others)[:, : height // 2 * 2, : width // 2 * 2]
    gaps = gaps[:, ::2] + gaps[:, 1::2]
    means = (gaps[:, :, ::2] + gaps[:, :, 1::2]).reshape(count, -1) / 4
    is_noise: np.ndarray = abs(means).max(axis=1) <= TOLERANCE * np.ptp(ones.reshape(count, -1), 1)
    return is_noise


def _connect(count: int, links: Indices) -> Indices:
    """For each of `count` things, the first that it is linked to, however distantly."""
    groups = np.arange(count)
    while len(links := links[groups[links[:, 0]] != groups[links[:, 1]]]):
        ends = groups[links]
        np.minimum.at(groups, ends.max(axis=1), ends.min(axis=1))
        while (groups[groups] != groups).any():
            groups = groups[groups]
    return groups
