"""Warps, stroke thickness and generated digits."""

import numpy as np
import pytest

from cneural.datasets import load_data
from cneural.handwriting.augmentation.augmenter import Augmenter, sample, thicken
from cneural.handwriting.generated.pen_styles import write_digits
from cneural.handwriting.generated.skeletons import parse_skeleton
from cneural.handwriting.normaliser import centres_of_mass


@pytest.fixture(scope="module")
def digits():
    return load_data().train.take(slice(2000))


def vary(images, labels=None, *, rng=0, **strengths):
    augmenter = Augmenter(**{"warp": 0, "thickness": 0, "pen_styles": 0, "seed": 0} | strengths)
    labels = np.zeros(len(images), np.intp) if labels is None else labels
    varied = augmenter(images, labels, np.random.default_rng(rng))
    return varied.reshape(len(images), -1) / np.float32(255)


@pytest.mark.parametrize("count", [1, 13, 2000])
def test_at_no_strength_images_are_unchanged(digits, count):
    inputs = vary(digits.images[:count])
    assert np.array_equal(inputs, digits.images[:count].reshape(count, -1) / np.float32(255))


@pytest.mark.parametrize("shape", [(256, 1, 1), (256, 1, 9), (256, 70, 50), (2, 900, 900)])
def test_plain_images_keep_their_order_and_their_background(shape):
    levels = np.linspace(0, 255, shape[0]).round().astype(np.uint8)
    inputs = vary(np.broadcast_to(levels[:, None, None], shape), warp=2, thickness=2)
    assert (inputs == levels[:, None] / np.float32(255)).all()


def test_neighbours_are_warped_differently_and_more_at_greater_strength(digits):
    copies = np.repeat(digits.images[:1], 2048, axis=0)
    gentle, strong = (vary(copies, warp=warp) for warp in (0.3, 1.5))
    assert len(np.unique(gentle[:32], axis=0)) == 32
    assert 0 < np.abs(gentle - vary(copies)).mean() < np.abs(strong - vary(copies)).mean() / 2


def test_the_result_does_not_depend_on_earlier_calls(digits):
    strengths = {"warp": 1, "thickness": 1, "pen_styles": 0.5, "seed": 3}
    images, labels = digits.images[:50], digits.labels[:50]
    used = Augmenter(**strengths)
    for earlier in (1, 2):
        used(images, labels, np.random.default_rng(earlier))
    fresh = vary(images, labels, rng=7, **strengths)
    assert np.allclose(used(images, labels, np.random.default_rng(7)).reshape(50, -1) / 255, fresh)


def test_sampling_worked_by_hand():
    image = np.array([[0, 100], [200, 40]], np.uint8).reshape(1, 2, 2, 1)
    x, y = np.array([[[0.5, 0.25], [-3, 9]]]), np.array([[[0.5, 0], [1, 0.5]]])
    assert sample(image, x, y).ravel().tolist() == [85, 25, 200, 70]


def test_thickening_worked_by_hand():
    lines = np.tile(np.array([0, 0, 200, 200, 200, 0], np.uint8), (2, 3, 1))[..., None]
    thicker, thinner = thicken(lines, np.array([0.5, -0.25]))[:, 1, :, 0].tolist()
    assert thicker == [0, 100, 200, 200, 200, 100]
    assert thinner == [0, 0, 150, 200, 150, 0]


def test_pen_styles_replace_their_share(digits):
    blank = np.zeros_like(digits.images)
    replaced = vary(blank, digits.labels, pen_styles=0.3).any(axis=1)
    assert replaced.mean() == pytest.approx(0.3, abs=0.04)
    assert not blank.any()


def test_generated_digits_look_like_real_ones_of_their_label(digits):
    generated = vary(digits.images[:500], digits.labels[:500], pen_styles=1)
    real = vary(digits.images)
    nearest = np.argmin((real**2).sum(axis=1) - 2 * generated @ real.T, axis=1)
    for label in range(10):
        assert np.bincount(digits.labels[nearest][digits.labels[:500] == label]).argmax() == label


@pytest.mark.parametrize("label", range(10))
def test_generated_digits_are_distinct_and_centred(label):
    images = write_digits(label, 40, np.random.default_rng(0))
    assert len(np.unique(images, axis=0)) == 40
    assert np.abs(centres_of_mass(images) - 14).max() < 0.5


def test_a_skeleton_keeps_its_corners_and_lifts_the_pen():
    path = "0,0 100,0! 100,100 | 0,50 0,100"
    skeleton = parse_skeleton(1, path, path)
    x, y = (skeleton.spline @ skeleton.forms[0]).round(6).T
    assert ((y == 0) | (x == 1) | ((x == 0) & (y >= 0.5))).all()
    assert (x[0], y[0], x[-1], y[-1]) == (0, 0, 0, 1)
