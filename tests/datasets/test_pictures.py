import numpy as np
from PIL import Image

from cneural.datasets import MAX_SIDE, load_data

from .writers import (
    TEST,
    TRAIN,
    assert_holds,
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
    assert noted(data, "no classes: test")


def test_train_and_test_are_not_taken_for_classes(tmp_path):
    assert_refused(write_pictures(tmp_path, TRAIN[0], ["train", "test"] * 15), "for each class")


def test_a_broken_picture_is_named(tmp_path):
    write(write_pictures(tmp_path, *TRAIN) / "2" / "broken.png", "<html>")
    assert_refused(tmp_path, "broken.png", "not a picture")


def test_one_class_or_one_picture(tmp_path):
    write_pictures(tmp_path, TRAIN[0], ["cat"] * 30)
    assert_refused(tmp_path, "single class")
    assert_refused(tmp_path / "cat" / "0.png", "one picture")
