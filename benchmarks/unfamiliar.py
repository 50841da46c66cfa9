"""How many letters and scribbles are called unfamiliar, and how many real digits.

    python -m benchmarks.unfamiliar DATA [--presets standard conv]

DATA is that of `benchmarks.handwriting`. The letters are set in the handwriting fonts of Debian's
fonts-breip, -comic-neue, -dkg-handwriting, -femkeklaver, -humor-sans, -rufscript and -sjfonts.
"""

import argparse
import json
import re
from pathlib import Path
from string import ascii_letters

import numpy as np
from PIL import Image, ImageDraw, ImageFont

import cneural
from cneural.handwriting.pictures.reading import picture_to_input
from cneural.handwriting.preparation import Preparation
from cneural.handwriting.strokes import strokes_to_input

FONTS = re.compile(
    r"Breip\.|ComicNeue-Regular|dkg\.|femke|Humor|Rufscript|Delphine|SteveHand", re.I
)
LIKE_DIGITS = "OoIlijZzSsbgq"  # a person would read these as digits too


def letters() -> dict[str, np.ndarray]:
    fonts = [path for path in Path("/usr/share/fonts").rglob("*.?tf") if FONTS.search(path.name)]
    images = {letter: [] for letter in ascii_letters}
    for font in (ImageFont.truetype(path, 120) for path in sorted(fonts)):
        for letter, found in images.items():
            picture = Image.new("L", (260, 260), 255)
            ImageDraw.Draw(picture).text((130, 130), letter, 0, font, "mm")
            found.append(picture_to_input(picture, Preparation()))
    unlike = [each for letter, each in images.items() if letter not in LIKE_DIGITS]
    return {
        "all letters": np.concatenate(list(images.values())),
        "letters unlike digits": np.concatenate(unlike),
    }


def scribbles(count: int = 500) -> np.ndarray:
    rng, t = np.random.default_rng(0), np.linspace(0, 1, 80)[:, None, None]
    waves = (rng.uniform(3, 22, (4, 2)) * t + rng.uniform(0, 7, (4, 2)) for _ in range(count))
    paths = (0.5 + np.sin(each).mean(axis=1) / 2 for each in waves)
    return np.array([strokes_to_input([path.tolist()], Preparation()) for path in paths])


def digits(folder: Path) -> dict[str, np.ndarray]:
    rows = list(map(json.loads, (folder / "strokes/pendigits.jsonl").read_text().splitlines()))
    first = list(dict.fromkeys(row["writer"] for row in rows))[:7]
    strokes = ([(np.array(each) / 500).tolist() for each in row["strokes"]] for row in rows)
    images = np.array([strokes_to_input(each, Preparation()) for each in strokes])
    is_first = np.isin([row["writer"] for row in rows], first)
    pictures = [picture_to_input(path, Preparation()) for path in folder.glob("pictures/[0-9]*")]
    return {
        "pendigits, first seven writers": images[is_first],
        "pendigits, other seven": images[~is_first],
        "pictures": np.array(pictures),
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("--presets", nargs="+", default=["standard", "conv"])
    options, mnist = parser.parse_args(), cneural.load_data()
    sets = letters() | {"scribbles": scribbles()} | digits(options.data)
    for preset in options.presets:
        run = cneural.train(mnist, preset)
        for name, images in (sets | {"MNIST test": mnist.test.images}).items():
            share = np.mean([answer.unfamiliar for answer in run.predict(images)])
            print(f"{preset}, {name} ({len(images):,}): {share:.1%} unfamiliar", flush=True)
