"""The loss as a landscape over a plane of weights, with the paths that runs took across it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import prod

import numpy as np

from ..arrays import Floats, as_inputs
from ..datasets import Split
from ..kinds.dropout import without_dropout
from ..kinds.stack import Plan
from ..nn.layer import forward_through
from ..nn.network import Network
from ..runs.architecture import count_multiplications, plan_layers
from ..runs.run import Run
from ..runs.settings import PREPARATION, differences
from ..runs.snapshot import Snapshot
from ..training.splits import DataSplits
from .plane import Plane, Shadow, fit_plane

# Runs that differ in one of these have different losses at the same weights.
LANDSCAPE = {
    "layers",
    "activation",
    "loss",
    "label_smoothing",
    "validation",
    "train_images",
    *PREPARATION,
}
FEWEST_IMAGES, MOST_IMAGES = 32, 500
MULTIPLICATIONS, FIRST_SUMS = 100_000_000, 4_000_000  # the most for the loss at one point
MOST_SNAPSHOTS = 300  # over all paths
CHEAP, COSTLY = 20_000, 5_000_000  # multiplications for one image, after the first layer
MARGINS = np.array([0.15, 0.3])  # around the paths, as shares of their width and height

Paths = Sequence[Sequence[Snapshot]]


class Terrain:
    """The mean loss of some images, at any point of a plane.

    The first layer's sums are linear in its weights. So they are worked out only for the plane's
    start and two directions, and then mixed, which saves most of a dense network's work.
    Nothing is dropped, and batch normalisation measures these very images, as it would in training.
    """

    def __init__(self, plane: Plane, split: Split) -> None:
        networks = [without_dropout(each) for each in (plane.start, plane.across, plane.up)]
        x = np.ascontiguousarray(as_inputs(split.images)).reshape(*plane.start.input_shape, -1)
        first = 1 + next(i for i, layer in enumerate(plane.start.layers) if layer.learns)
        sums = [forward_through(each.layers[:first], x, None)[-1].output for each in networks]
        self._sums, self._rng = np.array(sums), np.random.default_rng(0)
        self._rest = Plane(*(replace(each, layers=each.layers[first:]) for each in networks))
        self._y = plane.start.targets(split.labels)

    @np.errstate(all="ignore")
    def loss_at(self, x: float, y: float) -> float:
        signal = np.tensordot(np.array([1, x, y], self._sums.dtype), self._sums, 1)
        rest = self._rest.network_at(x, y)
        for layer in rest.layers:
            signal, _ = layer.forward(signal, self._rng)
        return float(rest.loss.value(signal, self._y).mean())


@dataclass(frozen=True, eq=False)
class Track:
    """One run's way through the valley, with an entry for each of its snapshots."""

    epochs: Floats
    points: Floats
    true_losses: Floats
    plane_losses: Floats  # at `points`, on the same images
    share_held: float

    def index_at(self, epoch: float) -> int:
        """The last snapshot by then."""
        return max(0, int(np.searchsorted(self.epochs, epoch, side="right")) - 1)


@dataclass(frozen=True, eq=False)
class Valley:
    tracks: list[Track]
    images: int
    corners: Floats  # the lowest x and y, and the highest
    losses: Floats  # on a grid between the corners: a row for each y
    finest: int
    terrain: Terrain | None  # let go once the grid is at its finest, since it can be large

    def sharpened(self) -> "Valley":
        """With a new point of the grid between every two."""
        assert self.terrain
        side = 2 * len(self.losses) - 1
        known = np.full((side, side), np.nan)
        known[::2, ::2] = self.losses
        losses = _filled(known, self.corners, self.terrain)
        return replace(self, losses=losses, terrain=self.terrain if side < self.finest else None)


def share_a_valley(one: Run, other: Run) -> bool:
    """Whether they began at the same weights, and the same loss leads them from there."""
    ours, theirs = one.start.network.parameters, other.start.network.parameters
    return (
        one.data.fingerprint == other.data.fingerprint
        and not LANDSCAPE.intersection(differences(one.settings, other.settings))
        and len(ours) == len(theirs)
        and all(map(np.array_equal, ours, theirs))
    )


def survey(run: Run, splits: DataSplits, paths: Paths, landmarks: Paths = ()) -> Valley | None:
    """A coarse valley for the paths of runs that share `run`'s; None if they span no plane yet.

    Given the paths of `landmarks`, it is drawn around those, whichever paths it shows.
    """
    paths, landmarks = _thinned(paths), _thinned(landmarks)
    if not (fitted := fit_plane([[each.network for each in path] for path in landmarks or paths])):
        return None
    plane, shadows = fitted
    corners = _around(shadows)
    if landmarks:
        shadows = [plane.shadow_of([each.network for each in path]) for path in paths]
        points = np.vstack([shadow.points for shadow in shadows])
        if (points < corners[0]).any() or (points > corners[1]).any():
            corners = _around([*fitted[1], *shadows])
    plans = [plan for plan in plan_layers(run.settings, run.data) if plan.multiplications]
    split = _images_for(plans, splits)
    terrain, x = Terrain(plane, split), as_inputs(split.images)
    y = plane.start.targets(split.labels)

    @np.errstate(all="ignore")
    def true_loss(network: Network) -> float:
        z = without_dropout(network).trace(x, np.random.default_rng(0)).z[-1]
        return float(network.loss.value(z, y).mean())

    tracks = [
        Track(
            np.array([snapshot.epoch for snapshot in path]),
            shadow.points,
            np.array([true_loss(snapshot.network) for snapshot in path]),
            np.array([terrain.loss_at(*point) for point in shadow.points.tolist()]),
            shadow.share_held,
        )
        for path, shadow in zip(paths, shadows, strict=True)
    ]
    first, finest = _grid_sides(plans)
    losses = _filled(np.full((first, first), np.nan), corners, terrain)
    return Valley(tracks, len(split), corners, losses, finest, terrain)


def _around(shadows: Sequence[Shadow]) -> Floats:
    """The corners of a map that has room for these paths."""
    points = np.vstack([shadow.points for shadow in shadows])
    margins = MARGINS * np.ptp(points, axis=0)
    return np.stack([points.min(axis=0) - margins, points.max(axis=0) + margins])


def _grid_sides(plans: list[Plan]) -> tuple[int, int]:
    """The points along each side of the first grid, and of the finest."""
    work = count_multiplications(plans[1:])
    if work > COSTLY:
        return 7, 13
    return 13, 49 if work < CHEAP and len(plans[0].shape) == 1 else 25


def _images_for(plans: list[Plan], splits: DataSplits) -> Split:
    """Training images, unvaried. The larger the network, the fewer."""
    first_sums = prod(plans[0].shape)
    count = max(MULTIPLICATIONS // count_multiplications(plans), FEWEST_IMAGES)
    count = min(count, MOST_IMAGES, max(1, FIRST_SUMS // first_sums))
    order = np.random.default_rng(0).permutation(splits.count("training"))
    return splits.take("training", order[:count])


def _thinned(paths: Paths) -> Paths:
    most = max(3, MOST_SNAPSHOTS // max(1, len(paths)))
    return [
        [path[round(i)] for i in np.linspace(0, len(path) - 1, min(most, len(path))).tolist()]
        for path in paths
    ]


def _filled(losses: Floats, corners: Floats, terrain: Terrain) -> Floats:
    xs, ys = np.linspace(corners[0], corners[1], len(losses)).T.tolist()
    for row, column in np.argwhere(np.isnan(losses)).tolist():
        losses[row, column] = terrain.loss_at(xs[column], ys[row])
    return losses
