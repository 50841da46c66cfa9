"""Runs on data that has colour, and the variations that suit photos."""

from dataclasses import replace

import numpy as np
import onnxruntime
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image

import cneural
from cneural.arrays import as_inputs
from cneural.datasets import Dataset, Split
from cneural.errors import CNeuralError
from cneural.handwriting.augmentation.augmenter import Augmenter
from cneural.handwriting.finding import find_on_pad
from cneural.runs.export import export_onnx, onnx_notice
from cneural.runs.presets import PRESETS, choose_settings
from cneural.study.fooling import fool
from cneural.training.flips_and_shifts import flipped, shifted
from cneural.training.rereading import reads_differently
from cneural.training.unseen import unseen_images

PHOTOS = np.random.default_rng(0).integers(0, 256, (200, 32, 32, 3), np.uint8)


@pytest.fixture(scope="module")
def run(hues):
    return cneural.train(hues, "quick", hidden=8, epochs=20)


def test_colour_is_learned_unless_it_is_turned_off(hues, run):
    grey = cneural.train(hues, "quick", hidden=8, epochs=20, colour=False)
    assert run.test_accuracy == 1 and grey.test_accuracy < 0.6
    assert grey.network.input_shape == (6 * 9,) and "0.299 red" in onnx_notice(grey)
    assert_array_equal(grey.prepare(hues.test.images), hues.with_colour(False).test.images)


def test_the_inputs_are_all_the_red_then_the_green_then_the_blue():
    image = np.array([[[(1, 2, 3), (4, 5, 6)]]], np.uint8)
    assert_allclose(255 * as_inputs(image)[:, 0], [1, 4, 2, 5, 3, 6])


def test_it_reads_arrays_in_every_layout_and_pictures_of_any_size(hues, run):
    images = hues.test.images
    truth = [hues.class_names[label] for label in hues.test.labels]
    for given in (images, images / 255, images.reshape(len(images), -1), as_inputs(images)):
        assert [answer.label for answer in run.predict(given)] == truth
    assert len(run.predict(images[0])) == len(run.predict(images[0, ..., 0])) == 1
    for name in hues.class_names:
        assert run.predict_picture(Image.new("RGB", (90, 70), name)).label == name


@pytest.mark.parametrize("invert", [False, True])
def test_a_drawing_reaches_it_in_its_ink(run, invert):
    preparation = replace(run.preparation, invert=invert, light_background=invert, pen_width=0.5)
    ((digit,),) = find_on_pad([[(0.2, 0.5), (0.8, 0.5)]], preparation, False, (200, 0, 50))
    as_drawn = ~digit.image if invert else digit.image
    assert as_drawn[3, 4].tolist() == [200, 0, 50] and not as_drawn[0, 0].any()


def test_fooling_changes_each_channel_its_own_way(hues, run):
    red, green = (hues.class_names.index(name) for name in ("red", "green"))
    last = fool(run.network, hues.test.images[hues.test.labels == red][0], green)[-1]
    assert last.has_fooled and last.change[..., 0].mean() < 0 < last.change[..., 1].mean()


def test_a_run_that_was_saved_when_colour_was_lost_goes_on_in_grey(tmp_path):
    sizes = [(12, 10)] * 9 + [(31, 17)]  # grey must come before scaling, as it did then
    for i, photo in enumerate(PHOTOS[:40]):
        picture = Image.fromarray(photo).resize(sizes[i % 10])
        for folder, mode in (("colour", "RGB"), ("grey", "L")):
            (tmp_path / folder / str(i % 2)).mkdir(parents=True, exist_ok=True)
            picture.convert(mode).save(tmp_path / folder / str(i % 2) / f"{i}.png")
    grey = cneural.load_data(tmp_path / "grey")
    old = cneural.train(grey, "quick", hidden=4, epochs=2)
    old = replace(old, data=replace(old.data, source=str(tmp_path / "colour"), reader_version=0))
    data = old.find_data()
    assert data.is_in_colour and not reads_differently(old, data)
    assert_array_equal(unseen_images(old, data).split.images, grey.test.images)
    ours, theirs = (cneural.resume(old, each, epochs=3) for each in (data, grey))
    assert_array_equal(ours.network.weights[0], theirs.network.weights[0])

    with pytest.raises(CNeuralError, match="same images"):
        cneural.resume(cneural.train(data, "quick", hidden=4, epochs=1), grey, epochs=2)


def test_other_data_is_scored_in_colour_without_what_the_run_learned(hues, run):
    known, new = hues.train.take(slice(30)), hues.test
    both = known.joined(new)
    other = cneural.load_data(both.images, np.array(hues.class_names)[both.labels])
    unseen = unseen_images(replace(run, learned=known.digests), replace(other, name="other"))
    assert sorted(unseen.split.digests) == sorted(new.digests)


def test_weights_from_another_program_read_images_as_numpy_flattens_them(hues, tmp_path):
    w = np.random.default_rng(0).normal(size=(3, 6 * 9 * 3))
    wrapped = cneural.from_weights([w], [np.zeros(3)], hues)
    x = hues.test.images.reshape(len(hues.test), -1).astype(np.float32) / 255
    expected = 1 / (1 + np.exp(-x @ w.T))
    assert_allclose([each.outputs for each in wrapped.predict(x)], expected, atol=1e-5)
    export_onnx(wrapped, tmp_path / "net.onnx")
    (theirs,) = onnxruntime.InferenceSession(tmp_path / "net.onnx").run(None, {"pixels": x})
    assert_allclose(theirs, expected, atol=1e-5)


def test_settings_that_cannot_go_together_are_refused(hues, stripes):
    for data, changes, reason in (
        (stripes, {"colour": True}, "have no colour"),
        (hues, {"colour": True, "fit_and_centre": True}, "redraws marks in grey"),
        (hues, {"shift": 4}, "limit on the shift is 3"),
    ):
        with pytest.raises(CNeuralError, match=reason):
            cneural.train(data, "quick", **changes)
    assert not choose_settings("quick", hues.info, fit_and_centre=True).colour


@pytest.mark.parametrize(
    ("names", "is_safe"),
    [("Cat Dog", True), ("2 5", False), ("b d", False), ("left right", False), ("cat 3", False)],
)
def test_photos_are_flipped_only_if_their_classes_are_known_to_allow_it(names, is_safe):
    photos = Split(PHOTOS, np.arange(200) % 2)
    info = Dataset("photos", "photos", photos, photos, tuple(names.split())).info
    assert choose_settings("best", info).shift == 2
    assert any(choose_settings(name, info).flip for name in PRESETS) == is_safe
    assert not choose_settings("quick", info).augments


def test_best_normalises_photos_and_so_keeps_its_rate_however_bright_they_are():
    def settings(images, **changes):
        photos = Split(images, np.arange(200) % 2)
        return choose_settings("best", Dataset("", "", photos, photos, ("a", "b")).info, **changes)

    dim, bright = PHOTOS, PHOTOS | 192
    assert settings(dim).learning_rate == settings(bright).learning_rate == 0.12
    plain = {"layers": "conv(8), pool"}
    assert settings(dim, **plain).learning_rate > settings(bright, **plain).learning_rate
    assert settings(dim, colour=False).layers == PRESETS["best"].settings.layers


def test_a_flip_mirrors_about_half_of_the_images():
    varied = flipped(PHOTOS, np.random.default_rng(0))
    mirrored, same = ((varied == x).all(axis=(1, 2, 3)) for x in (PHOTOS[:, :, ::-1], PHOTOS))
    assert (mirrored ^ same).all() and 60 < mirrored.sum() < 140


@pytest.mark.parametrize("shape", [(7, 9), (7, 9, 3)])
def test_a_shift_moves_a_dot_to_every_place_within_reach(shape):
    dots = np.full((500, *shape), 9, np.uint8)
    dots[:, 3, 4] = 200
    varied = shifted(dots, 2, np.random.default_rng(0))
    places = {tuple(place[1:3]) for place in np.argwhere(varied == 200).tolist()}
    assert places == {(row, column) for row in range(1, 6) for column in range(2, 7)}
    assert varied.sum() == dots.sum()


def test_a_warp_moves_the_three_channels_alike():
    def warp(images):
        augmenter = Augmenter(warp=1, thickness=1, pen_styles=0, seed=0)
        return augmenter(images, np.zeros(30, int), np.random.default_rng(0))

    together = warp(PHOTOS[:30])
    for channel in range(3):
        assert_array_equal(together[..., channel], warp(PHOTOS[:30, ..., channel]))
