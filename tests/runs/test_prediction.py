"""Numbers, and things that are not digits."""

import json
import zipfile
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image, ImageDraw

import cneural
from cneural.handwriting.characters.digits import Digit
from cneural.runs.familiarity import References, directions_of, in_bytes
from cneural.runs.prediction import Prediction
from cneural.runs.reading import numerals, read_number

SHAPES = {
    "7": lambda pen, x, y: pen.line([(x, y), (x + 50, y), (x + 18, y + 80)], "black", 6),
    "0": lambda pen, x, y: pen.ellipse([x, y, x + 50, y + 80], None, "black", 6),
    "-": lambda pen, x, y: pen.line([(x + 5, y + 42), (x + 45, y + 42)], "black", 6),
    ".": lambda pen, x, y: pen.circle((x + 25, y + 76), 4, "black"),
    "+": lambda pen, x, y: [
        pen.line([(x, y + 40), (x + 50, y + 40)], "black", 6),
        pen.line([(x + 25, y + 15), (x + 25, y + 65)], "black", 6),
    ],
}


def page(*rows):
    picture = Image.new("RGB", (400, 300), "white")
    for down, row in enumerate(rows):
        for across, digit in enumerate(row):
            SHAPES[digit](ImageDraw.Draw(picture), 40 + 80 * across, 30 + 140 * down)
    return picture


def test_a_page_is_read_row_by_row_with_a_box_for_each_digit(command, quick_run):
    quick_run.save("run")
    page("707", "00").save("page.png")
    report = json.loads(command("predict run page.png --json")[1])
    assert report["label"] == "707 00" and len(report["digits"]) == 5
    assert report["confidence"] == min(digit["confidence"] for digit in report["digits"])
    assert report["digits"][4]["box"] == pytest.approx([120, 170, 171, 251], abs=4)
    assert "   707 00   " in command("predict run page.png")[1]
    answer = quick_run.predict_picture(page("0"))
    assert (answer.label, [digit.label for digit in answer.digits]) == ("0", ["0"])


def test_signs_are_in_the_label_and_digits_holds_only_digits(quick_run):
    answer = quick_run.predict_picture(page("-0.7", "7+0"))
    assert answer.label == "-0.7 7?0" and answer.unfamiliar
    assert [digit.label for digit in answer.digits] == list("0770")
    weakest = min(answer.digits, key=lambda digit: digit.confidence)
    assert answer.confidence == weakest.confidence and answer.outputs is weakest.outputs


def test_the_ten_digits_under_other_names_read_numbers(quick_run):
    names = tuple(f"class_{digit}" for digit in range(10))
    run = replace(quick_run, data=replace(quick_run.data, class_names=names))
    answer = run.predict_picture(page("70"))
    assert answer.label == "70" and answer.digits[0].label == "class_7"
    assert run.predict_picture(page("7")).label == "class_7"


def test_which_class_names_are_digits():
    words = ["Eight", "Five", "Four", "Nine", "One", "Seven", "Six", "Three", "Two", "Zero"]
    assert "".join(numerals(words).values()) == "8549176320"
    assert numerals([f"{digit:02}" for digit in range(10)])["07"] == "7"
    assert not numerals([f"class_{number}" for number in range(1, 11)])
    assert not numerals([*"0123456789", "plus"])


def test_a_run_on_other_classes_never_takes_a_picture_apart(quick_run):
    doodles = replace(quick_run, data=replace(quick_run.data, class_names=tuple("abcdefghij")))
    assert len(doodles.predict_picture(page("70")).digits) == 1


def test_a_number_is_as_sure_as_its_least_sure_digit():
    answers = [
        Prediction(label, confidence, "9", confidence < 0.6, np.zeros(1), label == "3")
        for label, confidence in (("1", 0.9), ("2", 0.5), ("3", 0.8))
    ]
    digit = Digit(np.zeros((28, 28), np.uint8), (0, 0, 1, 1))
    whole = read_number([[digit, digit], [digit]], answers, "0123456789")
    assert (whole.label, whole.confidence, whole.runner_up) == ("12 3", 0.5, "19 3")
    assert whole.unsure and whole.unfamiliar


def test_distances_by_hand():
    references = References(in_bytes(np.array([[0.6, 0.8], [0, -1]])), limit=0.3)
    inputs = np.array([[1.0, 0], [0, 1]])
    np.testing.assert_allclose(references.distances(inputs), [[0.4, 1], [0.2, 2]], atol=0.01)
    assert references.are_unfamiliar(inputs).tolist() == [True, False]


def test_a_linear_classifier_keeps_no_pixels(few):
    run = cneural.train(few, "quick", hidden="none", epochs=1)
    assert run.references.directions.shape == (2500, 10)
    assert directions_of(run.network.trace(np.ones(784))).shape == (1, 10)


def test_scribbles_are_unfamiliar_and_digits_are_not_even_without_the_data(conv_run, few, tmp_path):
    conv_run.save(tmp_path / "run")
    run, rng, scribbles = cneural.load_run(tmp_path / "run"), np.random.default_rng(0), []
    for _ in range(60):
        scribble = Image.new("L", (28, 28))
        ImageDraw.Draw(scribble).line(rng.integers(4, 24, 14).tolist(), 255, 1)
        scribbles.append(np.asarray(scribble))
    assert np.mean([answer.unfamiliar for answer in run.predict(scribbles)]) > 0.3
    assert np.mean([answer.unfamiliar for answer in run.predict(few.test.images)]) < 0.05
    with zipfile.ZipFile(tmp_path / "run") as file:
        contents = b"".join(map(file.read, file.namelist()))
    assert not any(image[10:18].tobytes() in contents for image in few.train.images[:20])
