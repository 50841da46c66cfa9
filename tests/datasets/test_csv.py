import csv
import gzip
import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cneural.datasets import load_data
from cneural.datasets.formats import csv_table

from .writers import (
    PIXEL_NAMES,
    TEST,
    TRAIN,
    assert_holds,
    assert_refused,
    noted,
    rows_of,
    table,
    write,
)

ROWS = rows_of(*TRAIN)
HEADER = ["label", *PIXEL_NAMES]
FULL = [HEADER, *ROWS]
FRACTIONS = [[label, *(f"{pixel / 255:.4f}" for pixel in row)] for label, *row in ROWS]
ONE_HOT = [[*row, *np.eye(3, dtype=int)[label]] for label, *row in ROWS]
SIGNED = [[label, *(f"{pixel / 127.5 - 1:.3f}" for pixel in row)] for label, *row in ROWS]
BY_NAME = np.argsort(HEADER)


def indexed(header, rows):
    return [header, *([index, *row] for index, row in enumerate(rows))]


def changed(rows, row, column, value):
    rows = [list(each) for each in rows]
    rows[row][column] = value
    return table(rows)


SAME_DATA = {
    "no header": table(ROWS),
    "header": table(FULL),
    "no last newline": table(FULL).rstrip(),
    "semicolons": table(FULL, ";"),
    "tabs": table(ROWS, "\t"),
    "spaces": table(ROWS, " "),
    "spaces after commas": table(FULL, ", "),
    "BOM and CRLF": "\ufeff" + table(ROWS, end="\r\n"),
    "CR": table(FULL, end="\r"),
    "blank rows": "\n" + table(FULL, end="\r\r\n") + "," * 36 + "\n \n",
    "trailing commas": table(FULL, end=",\n"),
    "quoted": table([f'"{cell}"' for cell in row] for row in FULL),
    "title": "My digits, drawn in 2024, all of them\n\n" + table(FULL),
    "title with numbers": "Digits 30 6 6 3\nImages,30\n" + table(FULL),
    "padded title": "Digits" + "," * 36 + "\n" + table(ROWS),
    "joined files": table(FULL[:11] + FULL[:1] + FULL[11:]),
    "joined files from pandas": table([range(37), *ROWS[:10], range(37), *ROWS[10:]]),
    "label last": table([*row[1:], row[0]] for row in [["Class", *PIXEL_NAMES], *ROWS]),
    "label last, unnamed": table([*row[1:], row[0]] for row in ROWS),
    "label last after fractions": table([*row[1:], row[0]] for row in FRACTIONS),
    "label last from pandas": table(indexed(["", *range(37)], [[*r[1:], r[0]] for r in ROWS])),
    "one-hot last": table(ONE_HOT),
    "one-hot last from pandas": table([range(39), *ONE_HOT]),
    "get_dummies": table(
        [[*PIXEL_NAMES, "label_0", "label_1", "label_2"]]
        + [[*row[:36], *map(bool, row[36:])] for row in ONE_HOT]
    ),
    "-1 to 1, as USPS": table(SIGNED, " ", " \n"),
    "label under another name": table([["sign", *PIXEL_NAMES], *ROWS]),
    "columns sorted as text": table([row[column] for column in BY_NAME] for row in FULL),
    "other columns": table([["file", *HEADER], *(["a.png", *row] for row in ROWS)]),
    "pandas index": table(indexed(["", *HEADER], ROWS)),
    "pandas index saved twice": table(indexed(["", "Unnamed: 0", *HEADER], indexed([], ROWS)[1:])),
    "pandas numbered header": table([range(37), *ROWS]),
    "pandas numbered pixels": table([["label", *range(36)], *ROWS]),
    "pandas numbered and indexed": table(indexed(["", *range(37)], ROWS)),
    "index without header": table(indexed([], ROWS)[1:]),
    "R row names": table(indexed(HEADER, ROWS)),
    "savetxt": table([f"{cell:.18e}" for cell in row] for row in ROWS),
    "fractions": table(FRACTIONS),
    "decimal commas": table(FRACTIONS, ";").replace(".", ","),
}


@pytest.mark.parametrize("text", SAME_DATA.values(), ids=SAME_DATA)
def test_ways_of_saving_the_same_data(tmp_path, text):
    assert_holds(load_data(write(tmp_path / "data.csv", text)), *TRAIN)


BAD_DATA = {
    "is empty": "",
    "web page": "<!DOCTYPE html>\n<html>",
    "pickle": pickle.dumps(TRAIN),
    "CSV UTF-8": table(FULL).encode("utf-16"),
    "not a table": table([HEADER]),
    "cut short": gzip.compress(table(FULL).encode())[:-20],
    "row 1: expected 37 values but found 36": table([ROWS[0][:-1], *ROWS]),
    "row 5: expected 37 values but found 38": table([*FULL[:3], [], [*ROWS[0], 1], *ROWS]),
    "row 31: expected 37 values": table(FULL)[:-30],
    "row 1: a pixel is 'nan'": table([[1, *["nan"] * 36], *ROWS]),
    "row 2: a pixel is 'nan'": table([HEADER, [1, *["nan"] * 36], *ROWS]),
    "row 2: expected 37 values but found 6": table([["Digits"], ["cat", *ROWS[0][:5]], *ROWS]),
    "row 1: a pixel is 'NaN'": changed(ROWS, 0, 5, "NaN"),
    "row 8: a pixel is missing": changed(FULL, 7, 5, ""),
    "row 8: a pixel is 256": changed(FULL, 7, 5, 256),
    "row 9: a pixel is inf": changed(ROWS, 8, -1, "1e999"),
    "row 9: a pixel is -1": changed(FULL, 8, 5, -1),
    "row 4 goes above 1": changed(FRACTIONS, 3, 5, 17),
    "row 3: the label is missing": changed(FULL, 2, 0, ""),
    "row 3: the label is #DIV/0!": changed(FULL, 2, 0, "#DIV/0!"),
    "row 3: only this row has the label 'about 2'": changed(FULL, 2, 0, "about 2"),
    "others have 'cat'": changed(rows_of(TRAIN[0], ["cat", "dog"] * 15), 2, 0, "Cat."),
    "single class": table([HEADER, *rows_of(TRAIN[0], [7] * 30)]),
    "in the first column or in the last": table([row[0] // 2, *row[2:], row[0]] for row in ROWS),
    "row 5: its label is not one-hot": changed(ONE_HOT, 4, -1, 2),
    "row 2: expected 37 values but found 38": table([HEADER, *([*row, 1] for row in ROWS)]),
    "unlabelled": table(row[1:] for row in FULL),
    "square": table(row[:-4] for row in FULL),
    "row 2: it is too long": table([HEADER, [0] * 300_000]),
}


@pytest.mark.parametrize("cause", BAD_DATA)
def test_bad_files_get_their_cause(tmp_path, cause):
    assert_refused(write(tmp_path / "data.csv", BAD_DATA[cause]), "data.csv", cause)


@pytest.mark.parametrize("line", [b"not even numbers\n", b"\n"])
def test_a_bomb_is_refused_before_it_is_parsed(tmp_path, line):
    bomb = gzip.compress(line * 100_000) * 50
    assert_refused(write(tmp_path / "bomb.csv.gz", bomb), "bomb.csv.gz", "too large")


def test_kaggles_unlabelled_test_file_is_left_out(tmp_path):
    write(tmp_path / "train.csv", table(FULL))
    write(tmp_path / "test.csv", table([PIXEL_NAMES, *(row[1:] for row in rows_of(*TEST))]))
    write(tmp_path / "sample_submission.csv", "ImageId,Label\n1,0\n")
    data = load_data(tmp_path)
    assert_holds(data, *TRAIN)
    assert noted(data, "test.csv is unlabelled")


def test_files_that_are_no_pair(tmp_path):
    for name in ("a.csv", "b.csv"):
        write(tmp_path / name, table(FULL))
    assert_refused(tmp_path, "a.csv, b.csv", "Choose one")


@pytest.mark.parametrize(("last_pixel", "one_becomes"), [(1, 255), (0.5, 255), (200, 1)])
def test_the_scale_may_show_only_in_the_last_row(tmp_path, monkeypatch, last_pixel, one_becomes):
    monkeypatch.setattr(csv_table, "BLOCK_LENGTH", 100)
    marks = TRAIN[0] % 2
    data = load_data(
        write(tmp_path / "d.csv", changed(rows_of(marks, TRAIN[1]), -1, -1, last_pixel))
    )
    expected = marks * one_becomes
    expected[-1, -1, -1] = round(last_pixel * one_becomes)
    assert_holds(data, expected, TRAIN[1])


def test_a_header_is_not_mistaken_for_a_ramp_of_grey(tmp_path):
    images = np.arange(4 * 16, dtype=np.uint8).reshape(4, 4, 4)
    labels = ["cat", "dog", "cat", "dog"]
    assert_holds(
        load_data(write(tmp_path / "d.csv", table(rows_of(images, labels)))), images, labels
    )


@settings(derandomize=True, deadline=None, max_examples=60, database=None)
@given(
    seed=st.integers(0, 1000),
    side=st.integers(2, 9),
    names=st.lists(
        st.from_regex(r'[a-dé猫][a-d ,;"]{0,5}[a-d]', fullmatch=True), min_size=2, max_size=4
    ),
    delimiter=st.sampled_from(",;\t"),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL, csv.QUOTE_NONNUMERIC]),
    label_column=st.none() | st.integers(0, 4),
    white=st.sampled_from([1, 255]),
)
def test_whatever_the_csv_module_writes_comes_back(
    tmp_path_factory, seed, side, names, delimiter, quoting, label_column, white
):
    labels = [*names, "other"] * 2
    images = np.random.default_rng(seed).integers(0, 256, (len(labels), side, side), np.uint8)
    rows = rows_of(images / 255 if white == 1 else images, labels)
    if label_column is not None:
        rows.insert(0, ["label", *(f"p{number}" for number in range(side * side))])
        for row in rows:
            row.insert(label_column, row.pop(0))
    path = tmp_path_factory.mktemp("csv") / "data.csv"
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file, delimiter=delimiter, quoting=quoting).writerows(rows)
    assert_holds(load_data(path), images, labels)
