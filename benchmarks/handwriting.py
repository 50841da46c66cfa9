"""How well the presets read other people's handwriting, through the pad's and the pictures' code.

    python -m benchmarks.handwriting DATA [--presets standard best] [--seeds 3]

DATA holds `strokes/pendigits.jsonl` and `pictures/`; docs/handwriting.md describes both.
"""

import argparse
import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np

import cneural
from cneural.arrays import Floats
from cneural.handwriting.pictures import picture_to_input
from cneural.handwriting.strokes import strokes_to_input

TABLET = 500  # the side of the box in which the pendigits were written
PAD = 280  # screen pixels: a mouse reports only whole ones
STUDIED_WRITERS = 7  # the first in the file; nothing was tuned on the rest
USUAL_SEEDS = {"standard": 3, "best": 1}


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


def reads_picture(run: cneural.Run, path: Path) -> bool:
    try:
        return run.predict(picture_to_input(path, run.preparation))[0].label == path.name[0]
    except cneural.CNeuralError:
        return False


def measure(run: cneural.Run, samples: list[Sample], pictures: list[Path]) -> dict[str, float]:
    writers = list(dict.fromkeys(sample.writer for sample in samples))
    studied = np.isin([sample.writer for sample in samples], writers[:STUDIED_WRITERS])
    scores = reads_strokes(run, samples)
    return {
        "MNIST test, %": 100 * (run.test_accuracy or 0),
        "pendigits, %": scores.mean(),
        "first seven writers, %": scores[studied].mean(),
        "other seven writers, %": scores[~studied].mean(),
        "a third of the size, %": reads_strokes(run, samples, size=1 / 3).mean(),
        "in a corner, %": reads_strokes(run, samples, in_corner=True).mean(),
        f"pictures, of {len(pictures)}": sum(reads_picture(run, path) for path in pictures),
        "training, s": run.latest.seconds,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path, help="the folder that holds strokes/ and pictures/")
    parser.add_argument("--presets", nargs="+", default=list(USUAL_SEEDS))
    parser.add_argument("--seeds", type=int, help="runs to average (standard: 3, others: 1)")
    arguments = parser.parse_args()
    samples = read_samples(arguments.data / "strokes" / "pendigits.jsonl")
    pictures = sorted((arguments.data / "pictures").glob("[0-9]*"))
    mnist = cneural.load_data()

    for preset in arguments.presets:
        seeds = range(arguments.seeds or USUAL_SEEDS.get(preset, 1))
        runs = [measure(cneural.train(mnist, preset, seed=s), samples, pictures) for s in seeds]
        print(f"\n| `{preset}` | mean | each seed |\n|---|---|---|")
        for name in runs[0]:
            figures = [run[name] for run in runs]
            each = ", ".join(f"{figure:.4g}" for figure in figures)
            print(f"| {name} | {np.mean(figures):.4g} | {each} |", flush=True)


if __name__ == "__main__":
    main()
