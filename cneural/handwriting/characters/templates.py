"""How much a mark looks like some digit or some sign, by comparison with generated ones.

A network cannot say, since it knows only its classes. The templates are the same for every run,
so a picture is taken apart in the same way however well the network has learned.
"""

import tomllib
from functools import cache

import numpy as np

from ...arrays import Floats, Pixels
from ...folders import RESOURCES
from ..generated.pen_styles import write_in_styles
from ..generated.skeletons import load_skeletons, parse_skeleton
from ..normaliser import normalise
from ..preparation import PEN_WIDTH, Preparation

TEMPLATES_OF_DIGIT, TEMPLATES_OF_SIGNS = 100, 250
POINTS = 150  # of a centre line are enough to draw it
DIRECTIONS = np.radians(np.arange(0, 360, 45, dtype=np.float32))[:, None, None]
PLACES = np.linspace(4, 24, 6, dtype=np.float32)[:, None]  # rows and columns of a 28 x 28 image
BLUR = 2  # pixels around each place


def distances_to_templates(centre_lines: list[Floats]) -> tuple[Floats, Floats]:
    """For each centre line, the cosine distances to the nearest digit and to the nearest sign."""
    points = np.stack(
        [line[np.linspace(0, len(line) - 1, POINTS).astype(np.intp)] for line in centre_lines]
    )
    features = _edge_directions(normalise(points, np.full(len(points), PEN_WIDTH), Preparation()))
    digits, signs = load_templates()
    return 1 - (features @ digits.T).max(axis=1), 1 - (features @ signs.T).max(axis=1)


@cache
def load_templates() -> tuple[Floats, Floats]:
    """The features of generated digits, and those of generated signs."""
    rng = np.random.default_rng(0)
    digits = [write_in_styles(each, TEMPLATES_OF_DIGIT, rng) for each in load_skeletons().values()]
    paths = tomllib.loads((RESOURCES / "signs.toml").read_text(encoding="utf-8"))["signs"]
    styles = [parse_skeleton(*style) for style in paths.values()]
    signs = write_in_styles(styles, TEMPLATES_OF_SIGNS, rng)
    return _edge_directions(np.concatenate(digits)), _edge_directions(signs)


def _edge_directions(images: Pixels) -> Floats:
    """A histogram of oriented gradients for each image, as a row of length 1."""
    down, across = np.gradient(images[:, None].astype(np.float32), axis=(2, 3))
    edges = np.maximum(across * np.cos(DIRECTIONS) + down * np.sin(DIRECTIONS), 0) ** 2
    nearness = np.exp(-(((np.arange(28, dtype=np.float32) - PLACES) / BLUR) ** 2) / 2)
    features: Floats = np.sqrt(nearness @ edges @ nearness.T).reshape(len(images), -1)
    features -= features.mean(axis=1, keepdims=True)
    features /= np.linalg.norm(features, axis=1, keepdims=True)
    return features
