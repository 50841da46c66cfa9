"""Pictures of 2 x 2 pixels, small enough to follow through a network by hand.

Each has one bright bar, flat or upright. The four bars are the XOR problem in disguise: top plus
bottom lights the same pixels as left plus right, so no single neuron can tell flat from upright.
"""

from itertools import product

import numpy as np

from .dataset import Dataset, Split

TINY = "tiny"
BARS = {
    "flat": ((1, 1, 0, 0), (0, 0, 1, 1)),  # the pixels in reading order; top, and bottom
    "upright": ((1, 0, 1, 0), (0, 1, 0, 1)),  # left, and right
}
DARK, BRIGHT = (0, 51), (153, 204, 255)  # as inputs: 0 and 0.2, and 0.6, 0.8, 1
TEST_EVERY = 5


def tiny_data() -> Dataset:
    """Every bar in every mix of those greys, once. Nothing is random."""
    pictures = [
        (greys, label)
        for label, bars in enumerate(BARS.values())
        for bar in bars
        for greys in product(*(BRIGHT if is_lit else DARK for is_lit in bar))
    ]
    pixels, labels = zip(*pictures, strict=True)
    whole = Split(np.array(pixels, np.uint8).reshape(-1, 2, 2), np.array(labels, np.intp))
    # The four bars take turns, so that any few pictures in a row show them all.
    order = np.arange(len(whole)).reshape(4, -1)[[0, 2, 1, 3]].T
    is_test = np.arange(len(order)) % TEST_EVERY == 2
    train, test = whole.take(order[~is_test].ravel()), whole.take(order[is_test].ravel())
    return Dataset(TINY, TINY, train, test, tuple(BARS), published=True)
