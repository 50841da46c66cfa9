"""Reading a picture or a drawing, which may hold several digits."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from typing import TYPE_CHECKING

import numpy as np

from ..handwriting.finding import find_in_picture, in_pixels
from .prediction import Prediction, predict
from .record import Record

if TYPE_CHECKING:
    from ..datasets.picture_files import Source


def reads_numbers(run: Record) -> bool:
    """Only then is a picture taken apart: a doodle or a letter may have pieces of its own."""
    names = run.data.class_names
    return run.settings.fit_and_centre and sorted(names) == list("0123456789")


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
    return read_together(boxed, [len(row) for row in rows])


def read_together(answers: list[Prediction], row_lengths: list[int]) -> Prediction:
    """Several digits as one answer, which is as sure as the least sure of them."""
    weakest = min(answers, key=lambda answer: answer.confidence)

    def text(labels: Iterator[str]) -> str:
        return " ".join("".join(islice(labels, length)) for length in row_lengths)

    return Prediction(
        text(each.label for each in answers),
        weakest.confidence,
        text(each.runner_up if each is weakest else each.label for each in answers),
        any(each.unsure for each in answers),
        weakest.outputs,
        any(each.unfamiliar for each in answers),
        digits=tuple(answers),
    )
