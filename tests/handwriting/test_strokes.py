"""The normaliser, and the pad's strokes through it."""

import numpy as np
import pytest

from cneural.handwriting.normaliser import centres_of_mass, draw
from cneural.handwriting.preparation import Preparation
from cneural.handwriting.strokes import strokes_to_input

MNIST = Preparation()
SEVEN = [[(0.2, 0.1), (0.7, 0.1), (0.4, 0.9)], [(0.35, 0.5), (0.75, 0.5)]]


def inked_size(image):
    return tuple(np.ptp(np.argwhere(image > 100), axis=0) + 1)


def difference(first, second):
    return np.abs(first.astype(int) - second).max()


def test_centre_of_mass_worked_by_hand():
    image = np.zeros((1, 4, 6), np.uint8)
    image[0, 0, 1], image[0, 3, 5] = 200, 100
    assert centres_of_mass(image)[0] == pytest.approx([7 / 3, 1])


def test_ink_follows_the_true_distance_to_the_nearest_point():
    points = np.random.default_rng(0).uniform(0, 27, (30, 2))
    y, x = np.mgrid[:28, :28]
    nearest = np.min([np.hypot(x - px, y - py) for px, py in points], axis=0)
    drawn = draw(points[None], np.array([3.0]), MNIST)[0]
    assert drawn == pytest.approx((2 - nearest).clip(0, 1), abs=0.06)
    assert not drawn[nearest > 2.1].any()


@pytest.mark.parametrize("strokes", [[], [[]]])
def test_no_strokes_give_no_image(strokes):
    assert strokes_to_input(strokes, MNIST) is None


def test_a_digit_is_fitted_and_centred_as_in_mnist():
    image = strokes_to_input(SEVEN, MNIST)
    assert (image.shape, image.dtype, image.max()) == ((28, 28), np.uint8, 255)
    assert inked_size(image)[0] in (20, 21)
    for axis in (0, 1):
        assert np.average(range(28), weights=image.sum(axis)) == pytest.approx(14, abs=0.1)


@pytest.mark.parametrize(("size", "shift"), [(1 / 3, 0), (0.1, 0.85), (3, -1)])
def test_size_and_place_do_not_matter(size, shift):
    moved = [np.array(stroke) * size + shift for stroke in SEVEN]
    assert difference(strokes_to_input(moved, MNIST), strokes_to_input(SEVEN, MNIST)) < 20


def test_a_slow_jittery_hand_draws_much_the_same():
    slow = [np.linspace((0.1, 0.1), (0.15, 0.2), 3000)]
    on_screen = [np.round(slow[0] * 280) / 280]
    assert difference(strokes_to_input(on_screen, MNIST), strokes_to_input(slow, MNIST)) < 110


def test_going_over_a_stroke_again_moves_nothing():
    retraced = SEVEN + [SEVEN[1]] * 50
    assert difference(strokes_to_input(retraced, MNIST), strokes_to_input(SEVEN, MNIST)) < 20


@pytest.mark.parametrize("click", [[(0.9, 0.1)], [(0.5, 0.5)] * 3, [(0.5, 0.5), (0.503, 0.5)]])
def test_a_click_is_a_dot_in_the_middle(click):
    image = strokes_to_input([click], MNIST)
    assert image[14, 14] == 255
    assert inked_size(image) == (3, 3)


def test_a_flat_line_stays_flat():
    height, width = inked_size(strokes_to_input([[(0.1, 0.3), (0.4, 0.3)]], MNIST))
    assert height == 3
    assert width in (20, 21)


@pytest.mark.parametrize("light", [False, True])
def test_without_fitting_the_pad_is_the_frame(light):
    preparation = Preparation(10, 40, fit_and_centre=False, light_background=light)
    image = strokes_to_input([[(-2, 0.25), (0.5, 0.25)]], preparation)
    ink = 255 - image if light else image
    assert ink.shape == (10, 40)
    assert ink[2, :20].min() > 200
    assert not ink[4:].any()
    assert not ink[:, 22:].any()


def test_a_stroke_beside_the_pad_leaves_the_frame_blank():
    assert not strokes_to_input([[(2, 2), (3, 2)]], Preparation(fit_and_centre=False)).any()


@pytest.mark.parametrize("shape", [(1, 30), (2, 2), (8, 8), (64, 40)])
def test_any_frame_can_be_fitted(shape):
    image = strokes_to_input(SEVEN, Preparation(*shape))
    assert image.shape == shape
    assert image.any()
