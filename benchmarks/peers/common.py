"""What every peer needs: its recipe, MNIST, and a way to report."""

import json
import sys
import time
from pathlib import Path
from types import SimpleNamespace

import numpy as np
from isal import igzip  # the fast inflater that we use, so that loading is a fair race

DATA = Path(__file__).parents[2] / "data"
recipe = SimpleNamespace(**json.loads(sys.argv[1]))


def load(part):
    images = igzip.decompress((DATA / f"{part}-images-idx3-ubyte.gz").read_bytes())
    labels = igzip.decompress((DATA / f"{part}-labels-idx1-ubyte.gz").read_bytes())
    pixels = np.frombuffer(images, np.uint8, offset=16).reshape(-1, 784)
    return np.divide(pixels, 255, dtype=np.float32), np.frombuffer(
        labels, np.uint8, offset=8
    ).astype(int)


def timed_epochs():
    """Yields each epoch's number, and prints the clock after it, as `cneural train --json` does."""
    began = time.perf_counter()
    for epoch in range(recipe.epochs):
        yield epoch
        print(json.dumps({"seconds": (seconds := time.perf_counter() - began)}))
        if seconds > 10:
            break  # one epoch says enough


def finish(accuracy):
    print(json.dumps({"test_accuracy": float(accuracy)}))
