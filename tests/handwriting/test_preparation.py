"""One preparation for a run: worked out from its data, and applied at every door."""

import json
from dataclasses import replace
from pathlib import Path
from weakref import ref

import numpy as np
import pytest
from PIL import Image, ImageDraw

import cneural
from cneural.datasets import Dataset, Split
from cneural.handwriting.drawings import KeptDrawings
from cneural.handwriting.strokes import strokes_to_input
from cneural.runs.architecture import preparation_for
from cneural.runs.presets import choose_settings
from cneural.runs.settings import Settings
from cneural.training.splits import prepared, splits_of


def anywhere(image, rng):
    """Dark on light, at any size and place in a larger frame."""
    side, page = int(rng.integers(36, 64)), Image.new("L", (72, 72), 255)
    page.paste(
        Image.fromarray(~image).resize((side, side)), tuple(rng.integers(0, 72 - side, 2).tolist())
    )
    return np.asarray(page)


def changed(data, change, train=None, test=None):
    splits = (data.train.take(slice(train)), data.test.take(slice(test)))
    train, test = (Split(np.stack([change(i) for i in s.images]), s.labels) for s in splits)
    return replace(data, train=train, test=test)


def default_preparation(data):
    return preparation_for(choose_settings("standard", data.info), data.info)


@pytest.fixture(scope="module")
def drawings(few):
    rng = np.random.default_rng(0)
    return changed(few, lambda image: anywhere(image, rng), train=200, test=100)


def test_marks_that_are_fitted_already_are_only_scaled_and_inverted(few):
    plain = default_preparation(few)
    assert (plain.fit_and_centre, plain.invert, plain.white, plain.traces_data) == (
        True,
        False,
        255,
        False,
    )
    assert (plain.mark_size, plain.pen_width) == pytest.approx((20 / 28, 0.12), abs=0.03)
    faint = changed(few, lambda image: 16 - (image / 255 * 16).round().astype(np.uint8))
    run = cneural.train(faint, "quick", hidden=16, epochs=3)
    assert (run.preparation.invert, run.preparation.white) == (True, 16)
    seen = splits_of(run, faint).take("test").images
    assert np.abs(seen.astype(int) - few.test.images).max() <= 8
    assert np.array_equal(run.prepare(faint.test.images), seen)
    assert np.array_equal(run.prepare(few.test.images), few.test.images)
    assert np.array_equal(run.prepare(~few.test.images), few.test.images)


def test_drawings_are_made_as_large_as_the_datas_marks(few):
    cropped = changed(few, lambda image: image[4:24, 4:24])
    image = strokes_to_input([[(0.5, 0.2), (0.5, 0.4)]], default_preparation(cropped))
    assert image.shape == (20, 20) and image.any(axis=1).sum() >= 19


def test_photos_and_solid_shapes_are_never_traced(stripes):
    rng, shapes = np.random.default_rng(0), []
    for _ in range(60):
        shape = Image.new("L", (28, 28))
        ImageDraw.Draw(shape).rectangle([*rng.integers(1, 7, 2), *rng.integers(21, 27, 2)], 200)
        shapes.append(np.asarray(shape))
    grain = rng.integers(0, 256, (60, 6, 6), np.uint8)
    photos = [np.asarray(Image.fromarray(each).resize((48, 48))) for each in grain]
    for images in (shapes, photos, stripes.train.images[:60]):
        split = Split(np.stack(images), np.arange(60) % 2)
        data = Dataset("", "", split, split, ("a", "b"))
        settings = choose_settings("standard", data.info)
        assert not (settings.fit_and_centre or settings.invert or settings.augments)


def test_a_few_drawings_anywhere_are_traced_and_every_door_agrees(drawings, command):
    run = cneural.train(drawings)
    assert run.preparation.traces_data and run.settings.warp and run.test_accuracy > 0.7
    assert run.network.weights[0].shape == (128, 784)
    run.save("run")
    run, labels = cneural.load_run("run"), list(map(str, drawings.test.labels))
    by_array = [answer.label for answer in run.predict(drawings.test.images)]
    assert np.mean(np.equal(by_array, labels)) == run.test_accuracy
    pictures = [run.predict_picture(Image.fromarray(each)).label for each in drawings.test.images]
    assert np.mean(np.equal(pictures, by_array)) > 0.9
    np.savez("other.npz", images=~drawings.test.images, labels=drawings.test.labels)
    report = json.loads(command("evaluate run --data other.npz --json")[1])
    assert report["test_accuracy"] == pytest.approx(run.test_accuracy, abs=0.05)
    with pytest.raises(cneural.CNeuralError, match="ink"):
        run.predict_picture(Image.new("L", (200, 200), 255))


def test_the_user_can_overrule_it(drawings):
    run = cneural.train(drawings, hidden=4, epochs=1, fit_and_centre=False, invert=False)
    assert np.array_equal(splits_of(run, drawings).take("test").images, drawings.test.images)
    assert run.preparation.light_background and run.preparation.shape == (72, 72)


@pytest.mark.parametrize("kind", ["inverted", "off centre", "anywhere"])
def test_an_mnist_run_evaluates_a_folder_as_it_predicts_it(command, quick_run, few, drawings, kind):
    quick_run.save("run")
    images = ~few.test.images[:60] if kind == "inverted" else drawings.test.images[:60]
    if kind == "off centre":
        images = np.roll(~few.test.images[:60], 2, axis=2)
    right = 0
    for i, (image, label) in enumerate(zip(images, few.test.labels, strict=False)):
        Path("folder", str(label)).mkdir(parents=True, exist_ok=True)
        Image.fromarray(image).save(path := Path("folder", str(label), f"{i}.png"))
        right += quick_run.predict_picture(path).label == str(label)
    report = json.loads(command("evaluate run --data folder --json")[1])
    assert report["images"] == 60 and right >= 50
    assert report["test_accuracy"] * 60 == pytest.approx(right, abs=1)


def test_a_version_1_run_keeps_the_preparation_that_it_had(drawings):
    run = cneural.train(drawings, hidden=4, epochs=1, fit_and_centre=False, invert=False)
    settings = replace(run.settings, fit_and_centre=True)
    old = replace(
        run, data=replace(run.data, look=None), latest=replace(run.latest, settings=settings)
    )
    assert old.preparation.shape == (72, 72) and old.preparation.light_background
    assert np.array_equal(splits_of(old, drawings).take("test").images, drawings.test.images)


def test_a_drawing_kept_for_another_preparation_is_made_to_suit(drawings):
    KeptDrawings(drawings.info).keep(drawings.test.images[0], 7)
    (image,) = KeptDrawings(drawings.info).as_split(default_preparation(drawings)).images
    assert image.shape == (28, 28) and image[0].max() == 0 and image.max() > 200


def test_trying_many_white_levels_does_not_keep_a_copy_of_the_data_for_each(few):
    plain = preparation_for(Settings(), few.info)
    copies = [ref(prepared(few, replace(plain, white=white))[0]) for white in range(100, 120)]
    assert [copy() is not None for copy in copies] == [False] * 17 + [True] * 3
