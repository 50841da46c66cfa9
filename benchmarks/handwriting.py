"""How well the presets read other people's handwriting, through the pad's and the pictures' code.

    python -m benchmarks.handwriting DATA [--presets standard conv best] [--seeds 3]

DATA holds strokes and real pictures; docs/handwriting.md describes them.
"""

import argparse
import io
import json
import time
from collections.abc import Callable
from dataclasses import dataclass
from difflib import SequenceMatcher
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

import cneural
from cneural.arrays import Floats
from cneural.datasets.picture_files import Source
from cneural.handwriting.characters.digits import Rows
from cneural.handwriting.pictures.reading import grey_to_input, picture_to_digits
from cneural.handwriting.preparation import Preparation
from cneural.handwriting.strokes import strokes_to_digits, strokes_to_input

TABLET = 500  # the side of the box in which the pendigits were written
PAD = 280  # screen pixels: a mouse reports only whole ones
STUDIED_WRITERS = 7  # the first in the file; nothing was tuned on the rest
USUAL_SEEDS = {"standard": 3, "conv": 3, "best": 1}
A4 = (2480, 3508)  # at 300 dpi
MNIST = Preparation()


@dataclass(frozen=True)
class Sample:
    label: str
    writer: str
    strokes: list[Floats]  # in the unit square


def read_samples(path: Path) -> list[Sample]:
    return [
        Sample(str(row["label"]), row["writer"], [np.array(s) / TABLET for s in row["strokes"]])
        for row in map(json.loads, path.read_text(encoding="utf-8").splitlines())
    ]


def on_pad(sample: Sample, size: float, in_corner: bool) -> list[list[tuple[float, float]]]:
    """The points that the pad would report, had the digit been drawn at this size and place."""
    strokes = [(stroke - 0.5) * size + 0.5 for stroke in sample.strokes]
    shift = np.concatenate(strokes).min(axis=0) if in_corner else 0
    return [(np.round((stroke - shift) * PAD) / PAD).tolist() for stroke in strokes]


def reads_strokes(
    run: cneural.Run, samples: list[Sample], size: float = 1, in_corner: bool = False
) -> Floats:
    """100 for each sample that is read correctly, and 0 for each that is not."""
    drawings = [on_pad(sample, size, in_corner) for sample in samples]
    answers = run.predict(np.array([strokes_to_input(each, run.preparation) for each in drawings]))
    return 100.0 * np.equal([each.label for each in answers], [each.label for each in samples])


def as_file(picture: Image.Image) -> io.BytesIO:
    file = io.BytesIO()
    picture.save(file, "JPEG", quality=90)
    return file


def inked(strokes: list[Floats], size: tuple[int, int], pen: int) -> io.BytesIO:
    picture = Image.new("L", size, 230)
    for stroke in strokes:
        ImageDraw.Draw(picture).line(stroke.ravel().tolist(), 50, pen, joint="curve")
    return as_file(picture)


def as_picture(sample: Sample) -> io.BytesIO:
    return inked([220 * stroke for stroke in sample.strokes], (220, 220), pen=5)


def in_tens(samples: list[Sample], cell: float) -> list[Floats]:
    """The samples' strokes, laid out in rows of ten."""
    return [
        (stroke + np.array([number % 10 * 0.8 + 1, number // 10 * 1.2 + 1])) * cell
        for number, sample in enumerate(samples)
        for stroke in sample.strokes
    ]


def digits_in(source: Source) -> Rows:
    try:
        return picture_to_digits(source, MNIST)
    except cneural.CNeuralError:
        return []


def read(run: cneural.Run, path: Path) -> str:
    try:
        return run.predict_picture(path).label.replace(" ", "")
    except cneural.CNeuralError:
        return ""


def digits_read(run: cneural.Run, path: Path, written: str) -> int:
    """How many of the digits are read in order, less any characters that were made up."""
    answer = read(run, path)
    matches = SequenceMatcher(None, answer, written, autojunk=False).get_matching_blocks()
    return max(0, sum(match.size for match in matches) - max(0, len(answer) - len(written)))


def halves(folder: Path) -> dict[str, list[Path]]:
    """Every other file, by name, was studied while the code was written; the rest are scored."""
    paths = sorted(folder.glob("[0-9]*"))
    return {"studied": paths[::2], "other": paths[1::2]}


def as_numbers(samples: list[Sample]) -> list[list[Floats]]:
    """The strokes of each three samples in a row, at one height and a quarter of that apart."""
    numbers = []
    for start in range(0, len(samples) - 2, 3):
        strokes, left = [], 0.5
        for sample in samples[start : start + 3]:
            points = np.concatenate(sample.strokes)
            width, height = np.ptp(points, axis=0)
            corner = np.array([left, 0.5])
            strokes += [(each - points.min(axis=0)) / height + corner for each in sample.strokes]
            left += width / height + 0.25
        numbers.append(strokes)
    return numbers


def sign_share(found: list[Rows]) -> float:
    return 100 * float(np.mean([bool(each.sign) for rows in found for row in rows for each in row]))


def split_share(found: list[Rows]) -> float:
    return 100 * float(np.mean([sum(map(len, rows)) > 1 for rows in found]))


def milliseconds(work: Callable[[], object], repeats: int) -> float:
    """Of CPU time, once the caches are warm."""
    work()
    began = time.process_time()
    for _ in range(repeats):
        work()
    return 1000 * (time.process_time() - began) / repeats


def measure_finding(samples: list[Sample], mnist: cneural.Dataset) -> dict[str, float]:
    """The figures that need no network."""
    enlarged = [Image.fromarray(~image).resize((84, 84)) for image in mnist.test.images[:2000]]
    ten = [stroke.tolist() for stroke in in_tens(samples[:10], cell=0.1)]
    single, page = as_picture(samples[0]), inked(in_tens(samples[:100], cell=130), A4, pen=5)
    grey = np.asarray(enlarged[0].resize((32, 32)))
    numbers = as_numbers(samples)
    return {
        "pendigits in numbers taken for signs on the pad, %": sign_share(
            [strokes_to_digits([(s / 6).tolist() for s in each], MNIST) for each in numbers]
        ),
        "pendigits in numbers taken for signs in pictures, %": sign_share(
            [digits_in(inked([60 * s for s in each], (360, 120), pen=4)) for each in numbers]
        ),
        "pendigits split on the pad, %": split_share(
            [strokes_to_digits(on_pad(sample, 1, False), MNIST) for sample in samples]
        ),
        "pendigits split in pictures, %": split_share([digits_in(as_picture(s)) for s in samples]),
        "enlarged MNIST digits split, %": split_share([digits_in(as_file(e)) for e in enlarged]),
        "digits found of 100 on an A4 page": sum(map(len, digits_in(page))),
        "ten digits on the pad, ms": milliseconds(lambda: strokes_to_digits(ten, MNIST), 50),
        "a 32-pixel grey image, ms": milliseconds(lambda: grey_to_input(grey, MNIST), 50),
        "a 220-pixel picture, ms": milliseconds(lambda: digits_in(single), 50),
        "the A4 page, ms": milliseconds(lambda: digits_in(page), 3),
    }


def measure(run: cneural.Run, samples: list[Sample], data: Path) -> dict[str, float]:
    pictures = sorted((data / "pictures").glob("[0-9]*"))
    pages = {path: path.stem.replace("_", "") for path in (data / "pages").glob("[0-9]*")}
    writers = list(dict.fromkeys(sample.writer for sample in samples))
    studied = np.isin([sample.writer for sample in samples], writers[:STUDIED_WRITERS])
    scores = reads_strokes(run, samples)
    validation = run.epochs[-1].validation
    return {
        "MNIST validation, %": 100 * validation.accuracy if validation else np.nan,
        "MNIST test, %": 100 * (run.test_accuracy or 0),
        "pendigits, %": scores.mean(),
        "first seven writers, %": scores[studied].mean(),
        "other seven writers, %": scores[~studied].mean(),
        "a third of the size, %": reads_strokes(run, samples, size=1 / 3).mean(),
        "in a corner, %": reads_strokes(run, samples, in_corner=True).mean(),
        f"pictures, of {len(pictures)}": sum(read(run, path) == path.name[0] for path in pictures),
        f"digits on pages, of {sum(map(len, pages.values()))}": sum(
            digits_read(run, path, written) for path, written in pages.items()
        ),
        **measure_halves(run, data),
        "training, s": run.latest.seconds,
    }


def measure_halves(run: cneural.Run, data: Path) -> dict[str, float]:
    figures: dict[str, float] = {}
    for half, paths in halves(data / "cells").items():
        right = sum(read(run, path) == path.name[0] for path in paths)
        figures[f"{half} cells, of {len(paths)}"] = right
    for half, paths in halves(data / "numbers").items():
        numbers = {path: path.name.partition("-")[0] for path in paths}
        right = sum(digits_read(run, path, written) for path, written in numbers.items())
        figures[f"digits of {half} numbers, of {sum(map(len, numbers.values()))}"] = right
    return figures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path, help="the folder of strokes and pictures")
    parser.add_argument("--presets", nargs="+", default=list(USUAL_SEEDS))
    parser.add_argument(
        "--seeds", type=int, help="runs to average (standard and conv: 3, others: 1)"
    )
    arguments = parser.parse_args()
    samples = read_samples(arguments.data / "strokes" / "pendigits.jsonl")
    mnist = cneural.load_data()

    print("| finding digits | |\n|---|---|")
    for name, figure in measure_finding(samples, mnist).items():
        print(f"| {name} | {figure:.3g} |", flush=True)

    for preset in arguments.presets:
        seeds = range(arguments.seeds or USUAL_SEEDS.get(preset, 1))
        runs = [
            measure(cneural.train(mnist, preset, seed=s), samples, arguments.data) for s in seeds
        ]
        print(f"\n| `{preset}` | mean | each seed |\n|---|---|---|")
        for name in runs[0]:
            figures = [run[name] for run in runs]
            each = ", ".join(f"{figure:.4g}" for figure in figures)
            print(f"| {name} | {np.mean(figures):.4g} | {each} |", flush=True)


if __name__ == "__main__":
    main()
