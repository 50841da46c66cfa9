import numpy as np
import pytest
from PIL import Image

import cneural
from cneural.datasets import MAX_SIDE, load_data

from .writers import (
    TEST,
    TRAIN,
    assert_holds,
    assert_is_the_pair,
    assert_refused,
    noted,
    write,
    write_pictures,
)


def test_strays_are_ignored(tmp_path):
    names = np.array(["car", "plane", "train"])[TRAIN[1]]
    write_pictures(tmp_path / "vehicles", TRAIN[0], names)
    for stray in (
        ".DS_Store",
        "labels.csv",
        "car/Thumbs.db",
        "car/._0.png",
        "__MACOSX/car/0.png",
        "docs/read.me",
    ):
        write(tmp_path / "vehicles" / stray, "stray")
    for source in (tmp_path, tmp_path / "vehicles"):
        assert_holds(load_data(source), TRAIN[0], names)


def test_an_odd_picture_is_scaled_to_the_usual_size(tmp_path):
    write_pictures(tmp_path, *TRAIN)
    Image.new("RGB", (40, 50), (90, 90, 90)).save(tmp_path / "1" / "0 odd.BMP")
    data = load_data(tmp_path)
    assert_holds(data, np.concatenate([TRAIN[0], np.full((1, 6, 6), 90)]), [*TRAIN[1], 1])
    assert noted(data, "scaled to 6 x 6")


def test_large_pictures_are_shrunk_and_keep_their_shape(tmp_path):
    data = load_data(write_pictures(tmp_path, np.zeros((4, 200, 400), np.uint8), "abab"))
    assert data.train.images.shape[1:] == (MAX_SIDE // 2, MAX_SIDE)


def test_a_test_folder_without_classes_is_left_out(tmp_path):
    write_pictures(tmp_path / "train", *TRAIN)
    write_pictures(tmp_path, TEST[0], ["test"] * 9)
    data = load_data(tmp_path)
    assert_holds(data, *TRAIN)
    assert noted(data, "left out: test")


def test_train_and_test_are_not_taken_for_classes(tmp_path):
    assert_refused(write_pictures(tmp_path, TRAIN[0], ["train", "test"] * 15), "for each class")


def test_a_broken_picture_is_named(tmp_path):
    write(write_pictures(tmp_path, *TRAIN) / "2" / "broken.png", "<html>")
    assert_refused(tmp_path, "broken.png", "not a picture")


def test_one_class_or_one_picture(tmp_path):
    write_pictures(tmp_path, TRAIN[0], ["cat"] * 30)
    assert_refused(tmp_path, "single class")
    assert_refused(tmp_path / "cat" / "0.png", "one picture")


@pytest.mark.parametrize("stray", ["validation_data", "val", "Test images", "valid", "train"])
def test_a_stray_part_is_no_class(tmp_path, stray):
    write_pictures(tmp_path, *TRAIN)
    write_pictures(tmp_path, TEST[0], [stray] * 9)
    assert_holds(data := load_data(tmp_path), *TRAIN)
    assert noted(data, f"left out: {stray}")


@pytest.mark.parametrize("names", [("valid", "invalid", "odd"), ("test tube", "flask", "latest")])
def test_classes_whose_names_are_like_those_of_parts(tmp_path, names):
    labels = np.array(names)[TRAIN[1]]
    assert_holds(load_data(write_pictures(tmp_path, TRAIN[0], labels)), TRAIN[0], labels)


@pytest.mark.parametrize("place", ["", "photos"])
def test_a_test_folder_beside_the_classes(tmp_path, place):
    write_pictures(tmp_path / place, *TRAIN)
    write_pictures(tmp_path / "test", *TEST)
    assert_is_the_pair(load_data(tmp_path))


@pytest.mark.parametrize("place", ["", "set", "set/train"])
def test_classes_two_folders_deep(tmp_path, place):
    labels = np.array(["greek/1", "greek/2", "latin/1"])[TRAIN[1]]
    write_pictures(tmp_path / place, TRAIN[0], labels)
    assert_holds(load_data(tmp_path), TRAIN[0], labels)


def test_a_class_keeps_its_subfolders_beside_classes_that_have_none(tmp_path):
    places = np.array(["ant", "cat", "dog/old", "dog/young"])[np.arange(30) % 4]
    labels = [place[:3] for place in places]
    assert_holds(load_data(write_pictures(tmp_path, TRAIN[0], places)), TRAIN[0], labels)


@pytest.mark.parametrize("name", ["{}_{}.png", "{}.{}.png", "{} ({}).png", "{}_left{}.png"])
def test_a_number_may_be_part_of_a_label(tmp_path, name):
    labels = np.array(["cat", "class1", "class2"])[TRAIN[1]]
    for number, (image, label) in enumerate(zip(TRAIN[0], labels, strict=True)):
        Image.fromarray(image).save(tmp_path / name.format(label, number))
    assert_holds(load_data(tmp_path), TRAIN[0], labels)


@pytest.mark.parametrize(("white", "kind"), [(255, "u2"), (4095, "u2"), (65535, "u2"), (1, "f4")])
def test_deep_pictures_share_one_scale(tmp_path, white, kind):
    greys = TRAIN[0] // np.array([1, 4, 64], np.uint8)[TRAIN[1], None, None]  # bright to dark
    for number, (image, label) in enumerate(zip(greys, TRAIN[1], strict=True)):
        part = "test" if number > 20 and label else "train"
        (tmp_path / part / str(label)).mkdir(parents=True, exist_ok=True)
        levels = (image / 255 * white + (0.5 if kind == "u2" else 0)).astype(kind)
        Image.fromarray(levels).save(last := tmp_path / part / str(label) / f"{number}.tif")
    assert_holds(data := load_data(tmp_path), greys, TRAIN[1])
    run = cneural.train(data, "quick", epochs=1, fit_and_centre=False)
    assert run.predict_picture(last).confidence == pytest.approx(run.predict(image)[0].confidence)
