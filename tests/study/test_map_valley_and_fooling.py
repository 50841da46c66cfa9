"""The maths behind the map, the valley and Fool it."""

from itertools import chain

import numpy as np
import pytest
from numpy.testing import assert_allclose

import cneural
from cneural.arrays import as_inputs
from cneural.runs.prediction import outputs
from cneural.study import plane as plane_module
from cneural.study.embedding import embed, features_of, layer_names
from cneural.study.fooling import fool
from cneural.study.plane import fit_plane
from cneural.study.valley import Terrain, share_a_valley, survey
from cneural.training.scoring import score
from cneural.training.splits import splits_of
from cneural.training.starting import new_run

PLAIN = {"optimizer": "sgd", "schedule": "constant", "label_smoothing": 0, "batch_size": 100}


def flat(network):
    return np.concatenate([array.ravel() for array in network.parameters])


def scaled(network, factor):
    return network.with_parameters(
        chain(*((factor * w, b) for w, b in zip(network.weights, network.biases, strict=True)))
    )


def path_of(run):
    return [run.start, *run.timeline, run.latest]


def nearest_agrees(points, labels):
    distances = np.linalg.norm(points[:, None] - points, axis=2) + 1e9 * np.eye(len(points))
    return np.mean(labels[distances.argmin(axis=1)] == labels)


def test_the_map_keeps_neighbours_and_forgets_where_it_started(quick_run, mnist):
    split, network = mnist.test.take(slice(400)), quick_run.network
    hidden = embed(network, 1, split.images)
    activations = network.forward(as_inputs(split.images))[1][1].T
    expected = [nearest_agrees(each, split.labels) for each in (activations, hidden.points)]
    assert hidden.agreement(split.labels) == pytest.approx(expected, abs=0.01)
    assert expected[1] > expected[0] - 0.08 > 0.7
    assert hidden.nearest(split.images[7]) == 7

    blind = embed(scaled(network, 0), 1, split.images, start=hidden.points)
    assert nearest_agrees(blind.points, split.labels) < 0.3


@pytest.mark.parametrize("count", [1, 2, 5])
def test_the_map_copes_with_few_images_and_broken_weights(quick_run, mnist, count):
    for factor in (1, np.nan, 1e30):
        points = embed(scaled(quick_run.network, factor), 1, mnist.test.images[:count]).points
        assert points.shape == (count, 2) and np.isfinite(points).all()


def test_a_wide_layer_is_folded_with_its_distances_kept(make_network):
    network = make_network([(80, 90), 5, 3], conv=(2,))
    images = np.random.default_rng(0).integers(0, 256, (6, 80, 90), dtype=np.uint8)
    folded, whole = features_of(network, 0, images), as_inputs(images).T
    assert folded.shape == (6, 4096)
    lengths = [np.linalg.norm(np.diff(each, axis=0), axis=1) for each in (folded, whole)]
    assert_allclose(*lengths, rtol=0.1)
    assert layer_names(network) == ["Pixels", "Layer 1: convolution", "Layer 2: dense", "Outputs"]


def test_the_plane_finds_a_zigzag_and_says_how_much_it_misses(make_network, monkeypatch):
    monkeypatch.setattr(plane_module, "AT_A_TIME", 20)
    start = make_network([4, 3, 2])

    def moved(forward, aside, away):
        weights, biases = [w.copy() for w in start.weights], [b.copy() for b in start.biases]
        weights[0][2, 3] += forward
        biases[1][1] += aside
        weights[1][0, 0] += away
        return start.with_parameters(chain(*zip(weights, biases, strict=True)))

    # Mirror images, so that the three directions are unrelated.
    ways = [
        np.array([(0, 0, 0), (10, a, b), (20, -a, b), (30, a, b)]) for a in (2, -2) for b in (1, -1)
    ]
    plane, shadows = fit_plane([[moved(*place) for place in way] for way in ways])
    assert_allclose(abs(shadows[0].points), abs(ways[0][:, :2]), atol=1e-6)
    assert shadows[0].share_held == pytest.approx(1412 / 1415)
    on_plane = plane.network_at(*shadows[0].points[2])
    assert_allclose(flat(on_plane), flat(moved(20, -2, 0)), atol=1e-6)
    assert (
        fit_plane([[start, start]]) is fit_plane([[start, moved(1, 1, 1), moved(2, 2, 2)]]) is None
    )


@pytest.mark.parametrize("layers", [{"hidden": ()}, {"hidden": (7, 5)}, {"conv": 3, "kernel": 3}])
def test_the_terrain_is_the_loss_of_the_whole_network_there(stripes, layers):
    run = cneural.train(stripes, "quick", epochs=4, **layers)
    plane, _ = fit_plane([[snapshot.network for snapshot in path_of(run)]])
    expected = score(plane.network_at(0.7, -0.4), stripes.test).loss
    assert Terrain(plane, stripes.test).loss_at(0.7, -0.4) == pytest.approx(expected, rel=1e-4)


def test_the_valley_shows_crawling_and_bouncing(few):
    same = {"hidden": (), "epochs": 8, "train_images": 500, **PLAIN}
    runs = [cneural.train(few, "quick", learning_rate=rate, **same) for rate in (0.01, 0.3, 2)]
    splits = splits_of(runs[0], few)
    valley = survey(runs[0], splits, [path_of(run) for run in runs])
    low, right, high = valley.tracks
    assert 0 < low.points[-1, 0] < right.points[-1, 0] / 3
    sideways = [abs(np.diff(track.points[:, 1])).sum() for track in valley.tracks]
    assert sideways[2] > 3 * sideways[1]
    assert high.true_losses.max() > 1.5 * high.true_losses[0]
    assert right.true_losses[-1] == pytest.approx(
        score(runs[1].network, splits.take("training")).loss, rel=1e-4
    )
    assert right.plane_losses[0] == pytest.approx(right.true_losses[0], rel=1e-4)

    sharper, (left, bottom), (right_edge, _) = valley.sharpened(), *valley.corners.tolist()
    x = left + (right_edge - left) / (len(sharper.losses) - 1)
    assert sharper.losses[0, 1] == pytest.approx(valley.terrain.loss_at(x, bottom), rel=1e-4)
    assert sharper.sharpened().terrain is None


def test_only_runs_on_one_landscape_share_a_valley(few, quick_run):
    def shares(**changes):
        pair = quick_run.settings, quick_run.settings.changing(**changes)
        return share_a_valley(*(new_run("", few, settings) for settings in pair))

    assert shares(learning_rate=0.01, optimizer="adam", batch_size=7)
    others = {"seed": 1, "activation": "tanh", "label_smoothing": 0, "hidden": 9, "validation": 0.1}
    assert not any(shares(**{name: value}) for name, value in others.items())


def test_fooling_changes_the_answer_by_as_little_as_it_says(quick_run, mnist):
    seven = mnist.test.images[0]
    attempts = fool(quick_run.network, seven, 3)
    last = attempts[-1]
    assert [quick_run.predict(each.image)[0].label for each in (attempts[0], last)] == ["7", "3"]
    assert last.has_fooled and not attempts[0].has_fooled
    assert last.largest_change == abs(last.image.astype(int) - seven).max() < 64
    assert np.array_equal(last.outputs, outputs(quick_run.network, last.image[None])[0])


@pytest.mark.parametrize("factor", [0, np.nan])
def test_a_network_without_gradients_is_not_fooled(quick_run, mnist, factor):
    network = scaled(quick_run.network, factor)
    target = (outputs(network, mnist.test.images[:1]).argmax() + 1) % 10
    (only,) = fool(network, mnist.test.images[0], target)
    assert not only.has_fooled
