import gzip
import pickle
import struct
import tracemalloc

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from cneural.datasets import load_data
from cneural.datasets.limits import check_size

from .writers import (
    TEST,
    TRAIN,
    assert_holds,
    assert_is_the_pair,
    assert_refused,
    idx,
    noted,
    write,
    write_idx,
)

IMAGES = "train-images-idx3-ubyte.gz"
LABELS = "train-labels-idx1-ubyte.gz"


@pytest.mark.parametrize("pack", [gzip.compress, bytes])
@pytest.mark.parametrize(
    "name",
    [
        "{part}-{kind}-idx{axes}-ubyte.gz",
        "{part}-{kind}.idx{axes}-ubyte",
        "{part}-{kind}-IDX{axes}-Ubyte.GZ",
        "{part}-{kind}-idx{axes}-ubyte (1).gz",
        "{part}-{kind}-idx{axes}-ubyte/{part}-{kind}-idx{axes}-ubyte",
        "{part}-{kind}.idx{axes}-ubyte/{part}-{kind}.idx{axes}-ubyte",
        "MNIST/raw/{part}-{kind}-idx{axes}-ubyte",
        "archive/{part}/{kind}.idx",
        "mine_{kind}_{part}.bin",
    ],
)
def test_names_and_layouts_by_folder_or_by_any_file(tmp_path, name, pack):
    write_idx(tmp_path, name, pack)
    for source in [tmp_path, *filter(lambda path: path.is_file(), tmp_path.rglob("*"))]:
        assert_is_the_pair(load_data(source))


def test_duplicates_and_strays(tmp_path):
    write_idx(tmp_path, "{part}-{kind}-idx{axes}-ubyte/{part}-{kind}-idx{axes}-ubyte", bytes)
    write_idx(tmp_path, "{part}-{kind}.idx{axes}-ubyte", bytes)
    for stray in ("README", "._" + IMAGES, IMAGES + ".part", "notes.gz", "train.csv"):
        write(tmp_path / stray, "stray")
    data = load_data(tmp_path)
    assert_is_the_pair(data)
    assert noted(data, "left out: train.csv")


def test_a_set_in_a_folder_called_test_is_not_mixed_with_one_above(tmp_path):
    write(write_idx(tmp_path) / LABELS, idx(TRAIN[1][::-1]))
    assert_is_the_pair(load_data(write_idx(tmp_path / "test") / IMAGES))


def test_several_sets_in_a_folder_are_told_apart(tmp_path):
    for name, (images, labels) in (("kannada_MNIST_test", TRAIN), ("dig_MNIST", TEST)):
        write(tmp_path / f"X_{name}-idx3-ubyte.gz", idx(images))
        write(tmp_path / f"y_{name}-idx1-ubyte.gz", idx(labels))
    assert_refused(tmp_path, "several data sets", "X_dig_MNIST")
    assert_holds(load_data(tmp_path / "y_dig_MNIST-idx1-ubyte.gz"), *TEST)
    assert_holds(load_data(tmp_path / "X_kannada_MNIST_test-idx3-ubyte.gz"), *TRAIN)


def test_a_pair_whose_names_share_nothing(tmp_path):
    write(tmp_path / "pictures", idx(TRAIN[0]))
    write(tmp_path / "answers", idx(TRAIN[1]))
    data = load_data(tmp_path)
    assert_holds(data, *TRAIN)
    assert noted(data, "answers was taken as the labels")


def test_qmnist_has_the_class_in_the_first_column(tmp_path):
    details = np.arange(30 * 7).reshape(30, 7)
    write(tmp_path / "qmnist-test-images-idx3-ubyte.gz", idx(TRAIN[0]))
    write(tmp_path / "qmnist-test-labels-idx2-int.gz", idx(np.c_[TRAIN[1], details], ">i4"))
    assert_holds(load_data(tmp_path), *TRAIN)


@pytest.mark.parametrize(
    ("subset", "numbers", "characters"),
    [
        ("letters", [1, 2, 26], "ABZ"),
        ("balanced", [9, 36, 46], "9at"),
        ("byclass", [10, 38, 61], "Acz"),
        ("digits", [0, 1, 9], "019"),
    ],
)
def test_emnist_is_turned_upright_and_named(tmp_path, subset, numbers, characters):
    images, labels = TRAIN
    write(tmp_path / f"emnist-{subset}-{IMAGES}", idx(images.transpose(0, 2, 1)))
    write(tmp_path / f"emnist-{subset}-{LABELS}", idx(np.array(numbers)[labels]))
    data = load_data(tmp_path)
    assert_holds(data, images, [characters[label] for label in labels])
    assert noted(data, "transposed")


def test_a_name_that_only_contains_emnist(tmp_path):
    assert_is_the_pair(load_data(write_idx(tmp_path, "tissuemnist-{part}-{kind}-ubyte")))


def test_all_of_emnist_is_within_the_limits(tmp_path):
    check_size(tmp_path, 814_255, 28, 28)


@settings(derandomize=True, deadline=None, max_examples=40, database=None)
@given(
    images=arrays(np.uint8, st.tuples(st.integers(4, 9), st.integers(1, 7), st.integers(1, 7))),
    dtype=st.sampled_from(["u1", ">i2", ">i4", ">f4", ">f8"]),
    pack=st.sampled_from([gzip.compress, bytes]),
)
def test_any_images_come_back(tmp_path_factory, images, dtype, pack):
    folder = tmp_path_factory.mktemp("idx")
    labels = np.arange(len(images)) % 2 * 200
    write(folder / IMAGES, pack(idx(images, dtype)))
    write(folder / LABELS, pack(idx(labels, dtype)))
    assert_holds(load_data(folder), images * 255 if images.max() == 1 else images, labels)


@pytest.mark.parametrize("pack", [gzip.compress, bytes])
def test_a_file_cut_anywhere_is_refused(tmp_path, pack):
    whole = pack(idx(TRAIN[0]))
    write_idx(tmp_path)
    for length in [*range(40), *range(40, len(whole), 97), len(whole) - 1]:
        write(tmp_path / IMAGES, whole[:length])
        assert_refused(tmp_path, IMAGES)


def with_wrong_checksum(content):
    packed = bytearray(gzip.compress(content))
    packed[-6] ^= 1
    return bytes(packed)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "is empty"),
        (b"\n<!DOCTYPE html><html>", "web page"),
        (gzip.compress(b"<html>Not found"), "web page"),
        (b"version https://git-lfs.github.com/spec/v1", "Git LFS"),
        (gzip.compress(pickle.dumps(TRAIN)), "pickle"),
        (idx(TRAIN[0])[:-1], "cut short"),
        (idx(TRAIN[0]) + b"\0", "more than its header says"),
        (with_wrong_checksum(idx(TRAIN[0])), "damaged"),
        (idx(TRAIN[0][:29]), "29 images, but"),
        (idx(TRAIN[0][:0]), "no images"),
        (idx(np.zeros((30, 129, 2))), "2 x 129"),
        (idx(TRAIN[0] * np.nan, ">f4"), "image 1: a pixel is NaN"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_images(tmp_path, content, cause):
    path = write(write_idx(tmp_path) / IMAGES, content)
    for source in (tmp_path, path):
        assert_refused(source, IMAGES, cause)


@pytest.mark.parametrize(("lost", "left"), [(IMAGES, LABELS), (LABELS, IMAGES)])
def test_a_lost_partner(tmp_path, lost, left):
    (write_idx(tmp_path) / lost).unlink()
    assert_refused(tmp_path, left, "no file beside it")


@pytest.mark.parametrize(
    ("count", "padding", "cause"), [(1_000_000, 0, "claims"), (1_500_000, 2_000_000, "too large")]
)
def test_claims_are_checked_before_memory_is_taken(tmp_path, count, padding, cause):
    header = struct.pack(">2xBB3I", 8, 3, count, 28, 28)
    write(tmp_path / IMAGES, gzip.compress(header + bytes(padding), compresslevel=0))
    write(tmp_path / LABELS, idx(np.arange(count) % 2))
    tracemalloc.start()
    try:
        assert_refused(tmp_path, IMAGES, cause)
        assert tracemalloc.get_traced_memory()[1] < 10_000_000
    finally:
        tracemalloc.stop()
