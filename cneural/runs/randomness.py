"""Every random choice is keyed by the seed and its place in the run, never by earlier choices.

So there is no generator to save, and pausing, watching or resuming cannot change a run.
"""

from enum import IntEnum

import numpy as np


class Purpose(IntEnum):
    WEIGHTS = 0
    ORDER = 1
    VARIATION = 2
    TEACHING = 3
    DROPOUT = 4
    REFERENCES = 5


def generator(seed: int, purpose: Purpose, *place: int) -> np.random.Generator:
    return np.random.default_rng(np.random.SeedSequence(seed, spawn_key=(purpose, *place)))
