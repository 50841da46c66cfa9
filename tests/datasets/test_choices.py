"""Data that could be read in several ways is refused, until a choice settles it."""

import shutil

import numpy as np
import pytest

import cneural
from cneural.datasets import Ambiguous, load_data
from cneural.datasets.naming import role_of
from cneural.datasets.protection import refuse_to_overwrite_data
from cneural.errors import CNeuralError

from .writers import (
    PIXEL_NAMES,
    TEST,
    TRAIN,
    assert_holds,
    assert_is_the_pair,
    noted,
    rows_of,
    table,
    write,
    write_pictures,
)

IMAGES, LABELS = TRAIN
MARKS = IMAGES % 2


def marks_with_labels_last(folder, labels):
    return write(folder / "marks.csv", table(np.c_[MARKS.reshape(30, 36), labels]))


def test_a_label_of_0_and_1_among_such_pixels_must_be_named(tmp_path):
    path = marks_with_labels_last(tmp_path, LABELS % 2)
    with pytest.raises(Ambiguous, match=r"first column or in the last.*--label-column"):
        load_data(path)
    for choice in ("last", "Last", 37):
        for source in (path, tmp_path):
            assert_holds(load_data(source, label_column=choice), MARKS * 255, LABELS % 2)
    with pytest.raises(Ambiguous, match="no column '38'"):
        load_data(path, label_column=38)


def test_a_column_of_one_value_before_pixels_may_be_a_label_or_a_corner(tmp_path):
    path = write(tmp_path / "d.csv", table(rows_of(IMAGES, [7] * 30)))
    with pytest.raises(Ambiguous, match="--label-column"):
        load_data(path)
    with pytest.raises(CNeuralError, match="single class"):
        load_data(path, label_column="first")


def test_the_first_column_is_the_first_after_an_index(tmp_path):
    rows = np.c_[np.arange(30), LABELS % 2, MARKS.reshape(30, 36)]
    data = load_data(write(tmp_path / "d.csv", table(rows)), label_column="first")
    assert_holds(data, MARKS * 255, LABELS % 2)


def test_more_classes_than_greys_show_where_the_label_is(tmp_path):
    assert_holds(load_data(marks_with_labels_last(tmp_path, LABELS)), MARKS * 255, LABELS)


def test_a_named_column_wins_over_the_header(tmp_path):
    rows = [[n % 2, *row] for n, row in enumerate(rows_of(*TRAIN))]
    path = write(tmp_path / "d.csv", table([["label", "Kind", *PIXEL_NAMES], *rows]))
    assert_holds(load_data(path, label_column="kind"), *TRAIN)


@pytest.mark.parametrize("name", ["sign", "class_name"])
def test_the_column_of_a_list_of_pictures(tmp_path, name):
    write_pictures(tmp_path, IMAGES, ["all"] * 30)
    rows = [(f"{n}.png", n % 2, label) for n, label in enumerate(LABELS)]
    write(tmp_path / "list.csv", table([("file", "writer", name), *rows]))
    with pytest.raises(Ambiguous, match="--label-column") as refusal:
        load_data(tmp_path)
    assert refusal.value.options == ("writer", name)
    assert_holds(load_data(tmp_path, label_column=name), *TRAIN)


@pytest.mark.parametrize("name", ["latest", "contest.csv", "Protest", "strain", "oval", "testy"])
def test_a_word_within_a_word_names_no_part(name):
    assert role_of(name) == ""


@pytest.mark.parametrize(
    "name", ["latest_test", "XTest", "xtest", "csvTestImages", "test1", "TEST"]
)
def test_ways_of_saying_test(name):
    assert role_of(name) == "test"


def test_files_that_do_not_say_which_is_the_test(tmp_path):
    folder = tmp_path / "set"
    first = write(folder / "first.csv", table(rows_of(*TRAIN)))
    latest = write(folder / "latest.csv", table(rows_of(*TEST)))
    archive = shutil.make_archive(tmp_path / "set", "zip", tmp_path, "set")
    for source in (folder, archive):
        with pytest.raises(Ambiguous, match=r"set holds first\.csv, latest\.csv.*--test"):
            load_data(source)
        assert_is_the_pair(load_data(source, test="latest.csv"))
    assert_is_the_pair(load_data(first, test=latest))
    assert load_data(folder, test=latest).choices.test == "latest.csv"
    for wrong, cause in (("lost.csv", "no file or folder"), (first, "cannot be both")):
        with pytest.raises(CNeuralError, match=cause):
            load_data(first, test=wrong)


@pytest.mark.parametrize("place", ["set/later", "elsewhere"])
def test_a_folder_of_test_pictures_is_scaled_to_the_others(tmp_path, place):
    write_pictures(tmp_path / "set", *TRAIN)
    greys = np.arange(9, dtype=np.uint8)[:, None, None]
    write_pictures(tmp_path / place, greys * np.ones((12, 12), np.uint8), TEST[1])
    data = load_data(tmp_path / "set", test=tmp_path / place)
    np.testing.assert_array_equal(data.train.images, IMAGES)
    np.testing.assert_array_equal(data.test.images, np.broadcast_to(greys, (9, 6, 6)))
    with pytest.raises(CNeuralError, match="overwrite"):
        refuse_to_overwrite_data(tmp_path / place / str(TEST[1][0]) / "0.png", data.info)


def test_the_named_test_takes_the_place_of_another(tmp_path):
    write(tmp_path / "train.csv", table(rows_of(*TRAIN)))
    write(tmp_path / "test.csv", table(rows_of(255 - TEST[0], TEST[1])))
    write(tmp_path / "val.csv", table(rows_of(*TEST)))
    assert_is_the_pair(data := load_data(tmp_path, test="val.csv"))
    assert noted(data, "test.csv were left out")


@pytest.mark.parametrize("source", ["mnist", TRAIN])
def test_choices_need_a_file(source):
    with pytest.raises(CNeuralError, match="only for a file or folder"):
        load_data(source, label_column="last")


def test_a_run_remembers_its_choices_even_when_the_data_moves(command, tmp_path):
    marks_with_labels_last(tmp_path / "set", LABELS % 2)
    write(tmp_path / "set" / "new.csv", table(np.c_[TEST[0].reshape(9, 36) % 2, TEST[1] % 2]))
    assert command("train --data set")[0] == 2
    flags = "--label-column last --test set/new.csv"
    assert "30 to train on and 9 to test on" in command(f"data set {flags}")[1]
    assert command(f"train --data set {flags} --epochs 1 --out run")[0] == 0
    assert "on 9 images" in command("evaluate run")[1]
    assert "on 9 images" in command("evaluate run --data set")[1]
    shutil.move("set", "moved")
    assert command("train --resume run --data moved --epochs 2 --out new")[0] == 0
    assert len(cneural.load_run("new").find_data().test) == 9
