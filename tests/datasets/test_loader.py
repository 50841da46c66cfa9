"""What holds for every form: the same arrays, the split, progress, the source and the summary."""

import gzip
import hashlib
import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from cneural.datasets import MAX_CLASSES, load_data, summarise
from cneural.errors import Cancelled
from cneural.folders import DATA

from .writers import (
    TEST,
    TRAIN,
    assert_holds,
    assert_is_the_pair,
    assert_refused,
    idx,
    noted,
    rows_of,
    table,
    write,
    write_idx,
    write_pictures,
)


def write_csv_pair(folder):
    write(folder / "digits_train.csv", table(rows_of(*TRAIN)))
    write(folder / "digits_test.csv.gz", gzip.compress(table(rows_of(*TEST)).encode()))


def write_keras(folder):
    np.savez(folder / "k.npz", x_test=TEST[0], x_train=TRAIN[0], y_train=TRAIN[1], y_test=TEST[1])


def write_npz_pair(folder):
    np.savez_compressed(folder / "train.npz", TRAIN[0] / 255, TRAIN[1])
    np.savez_compressed(folder / "test.npz", TEST[1], TEST[0].reshape(9, 36))


def write_picture_pair(folder):
    write_pictures(folder / "training", *TRAIN)
    write_pictures(folder / "testing", *TEST)


every_form = pytest.mark.parametrize(
    "write_form", [write_idx, write_csv_pair, write_keras, write_npz_pair, write_picture_pair]
)


def load_arrays(folder, images, labels):
    np.savez(folder / "data.npz", images=images, labels=labels)
    return load_data(folder / "data.npz")


@every_form
def test_every_form_gives_identical_arrays(tmp_path, write_form, capfd):
    write_form(tmp_path)
    assert_is_the_pair(load_data(tmp_path))
    assert capfd.readouterr() == ("", "")


@every_form
def test_progress_rises_to_one_and_can_cancel_at_any_point(tmp_path, write_form):
    write_form(tmp_path)
    shares = []
    load_data(tmp_path, shares.append)
    assert shares == sorted(shares) and shares[0] == 0 and shares[-1] == 1
    for last in range(0, len(shares), 3):
        calls = iter(range(last))

        def cancel_later(_, calls=calls):
            if next(calls, None) is None:
                raise Cancelled

        with pytest.raises(Cancelled):
            load_data(tmp_path, cancel_later)


def test_mnist_matches_its_published_checksums():
    data = load_data("MNIST")
    arrays = data.train.images, data.train.labels, data.test.images, data.test.labels
    assert [hashlib.md5(idx(array)).hexdigest() for array in arrays] == [
        "6bbc9ace898e44ae57da46a324031adb",
        "a25bea736e30d166cdddb491f175f624",
        "2646ac647ad5339dbf082846283269ea",
        "27ae3e4e09519cfbb04c329615203637",
    ]
    assert (data.name, data.source, data.notes) == ("MNIST", "mnist", ())
    assert data.info.is_mnist


def test_a_copy_of_mnist_is_known_for_what_it_is():
    data = load_data(DATA / "t10k-labels-idx1-ubyte.gz")
    assert data.name == "MNIST" and data.info.is_mnist


def test_mnist_needs_none_of_the_slow_imports():
    code = "import sys, cneural.datasets as d; d.load_data(); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], cwd=DATA.parent, text=True)
    slow = {"PIL", "urllib.request", "platformdirs", "cneural.datasets.forms"}
    assert not slow & set(modules.split())


def test_the_split_holds_up_with_sorted_rows_and_tiny_classes(tmp_path):
    labels = np.repeat([0, 1, 2, 3], [5000, 50, 2, 1])
    images = np.random.default_rng(0).integers(0, 256, (len(labels), 12, 12), np.uint8)
    data = load_arrays(tmp_path, images, labels)
    assert np.bincount(data.train.labels).tolist() == [4000, 40, 1, 1]
    assert np.bincount(data.test.labels).tolist() == [1000, 10, 1]
    assert_holds(data, images, labels)
    assert noted(data, "seeded, stratified") and noted(data, "no test images: 3")
    assert load_data(data.source).info == data.info


def test_classes_sort_as_numbers_then_as_names(tmp_path):
    names = ["-1", "2", "10", "apple", "Bee", "size 9", "size 10"]
    data = load_arrays(tmp_path, TRAIN[0][:14], names[::-1] * 2)
    assert list(data.class_names) == names


def test_a_class_missing_from_one_part_keeps_the_others_in_step(tmp_path):
    np.savez(
        tmp_path / "k.npz", x_train=TRAIN[0][:2], y_train=[1, 2], x_test=TEST[0][:2], y_test=[2, 0]
    )
    data = load_data(tmp_path)
    assert (data.train.labels.tolist(), data.test.labels.tolist()) == ([1, 2], [2, 0])
    assert noted(data, "no training images: 0")


@pytest.mark.parametrize(
    ("labels", "cause"),
    [
        ([4, 4, 4], "single class"),
        ([0, 1, 2], "only one image of each class"),
        ([0, np.nan, 1], "image 2: the label is nan"),
        ([0, 1, 0.5], "image 3: the label 0.5"),
        (range(MAX_CLASSES + 1), "more than 1,000 classes"),
    ],
)
def test_labels_that_cannot_be_learnt(tmp_path, labels, cause):
    np.savez(tmp_path / "d.npz", images=np.full((len(labels), 2, 2), 9), labels=labels)
    assert_refused(tmp_path, "d.npz", cause)


def test_parts_of_different_sizes(tmp_path):
    write(write_idx(tmp_path) / "t10k-images-idx3-ubyte.gz", idx(TEST[0][:, :5]))
    assert_refused(tmp_path, "6 x 6", "t10k-images", "6 x 5")


def test_the_source_hides_the_home_folder_and_works_from_anywhere(tmp_path, monkeypatch):
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(tmp_path))
    monkeypatch.chdir(write_idx(tmp_path / "sets" / "mnist").parent)
    assert load_data("./mnist").source == load_data(Path("mnist")).source == "~/sets/mnist"
    monkeypatch.chdir(tmp_path)
    assert_is_the_pair(load_data("~/sets/mnist"))


@pytest.mark.parametrize("source", ["", "fashion", "a\0b", "x" * 5000, "~nobody-at-all/data"])
def test_a_source_that_is_not_there(source):
    assert_refused(source)


def test_an_empty_folder(tmp_path):
    assert_refused(tmp_path, str(tmp_path), "no IDX, CSV, npy or npz")


def test_the_summary(tmp_path):
    summary = json.loads(json.dumps(summarise(load_data(write_idx(tmp_path / "six")))))
    assert summary == {
        "name": "six",
        "images": 39,
        "train_images": 30,
        "test_images": 9,
        "height": 6,
        "width": 6,
        "colour": False,
        "class_counts": {"0": 13, "1": 13, "2": 13},
        "pixel_mean": pytest.approx(np.concatenate([TRAIN[0], TEST[0]]).mean()),
        "notes": [],
    }
