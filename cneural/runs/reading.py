"""Reading a picture or a drawing, which may hold several digits."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice
from typing import TYPE_CHECKING

import numpy as np

from ..handwriting.characters.digits import OTHER_SIGN, Rows
from ..handwriting.finding import find_in_picture, in_pixels
from .prediction import Prediction, predict
from .record import Record

if TYPE_CHECKING:
    from ..datasets.picture_files import Source

WORDS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")


def numerals(class_names: Sequence[str]) -> dict[str, str]:
    """Each class's numeral, if they are the ten digits under names like 7, class_7 or Seven."""
    found = {}
    for name in class_names:
        words = re.findall(r"\d+|[a-z]+", name.lower())
        values = {int(word) for word in words if word.isdecimal()}
        values |= {WORDS.index(word) for word in words if word in WORDS}
        found[name] = str(values.pop()) if len(values) == 1 else ""
    return found if sorted(found.values()) == list("0123456789") else {}


def reads_numbers(run: Record) -> bool:
    """Whether a picture is taken apart into digits. A doodle or a letter has pieces of its own."""
    return run.settings.fit_and_centre and bool(numerals(run.data.class_names))


def read_picture(run: Record, picture: "Source") -> Prediction:
    from ..datasets.picture_files import picture_size  # Pillow is slow to import

    rows = find_in_picture(picture, run.preparation, reads_numbers(run))
    digits, size = [digit for row in rows for digit in row], picture_size(picture)
    images = np.stack([digit.image for digit in digits])
    answers = predict(run.network, images, run.data.class_names, run.references)
    boxed = [
        replace(answer, box=in_pixels(digit.box, size))
        for answer, digit in zip(answers, digits, strict=True)
    ]
    return read_number(rows, boxed, run.data.class_names)


def read_number(rows: Rows, answers: list[Prediction], class_names: Sequence[str]) -> Prediction:
    """The answers for all the marks as one, which is as sure as its least sure digit."""
    signs = [digit.sign for row in rows for digit in row]
    digits = [answer for answer, sign in zip(answers, signs, strict=True) if not sign]
    weakest = min(digits, key=lambda answer: answer.confidence)
    numeral = numerals(class_names) if len(answers) > 1 else {}

    def text(labels: list[str]) -> str:
        characters = (
            sign or numeral.get(label, label) for label, sign in zip(labels, signs, strict=True)
        )
        return " ".join("".join(islice(characters, len(row))) for row in rows)

    return Prediction(
        text([each.label for each in answers]),
        weakest.confidence,
        text([each.runner_up if each is weakest else each.label for each in answers]),
        any(each.unsure for each in digits),
        weakest.outputs,
        any(each.unfamiliar for each in digits) or OTHER_SIGN in signs,
        digits=tuple(digits),
    )
