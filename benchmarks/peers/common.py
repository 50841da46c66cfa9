"""What every peer needs: its recipe, MNIST, and a way to report."""

import json
import sys
import time
from pathlib import Path
from types import SimpleNamespace

import numpy as np
from isal import igzip  # the fast inflater that we use, so that loading is a fair race

DATA = Path(__file__).parents[2] / "data"
recipe = json.loads(sys.argv[1], object_hook=lambda fields: SimpleNamespace(**fields))


def load(part):
    images = igzip.decompress((DATA / f"{part}-images-idx3-ubyte.gz").read_bytes())
    labels = igzip.decompress((DATA / f"{part}-labels-idx1-ubyte.gz").read_bytes())
    pixels = np.frombuffer(images, np.uint8, offset=16).reshape(-1, 784)
    return np.divide(pixels, 255, dtype=np.float32), np.frombuffer(
        labels, np.uint8, offset=8
    ).astype(int)


def rates(steps):
    """The learning rate for each step of each epoch."""
    done = np.arange(recipe.epochs * steps) / (recipe.epochs * steps)
    shares = {
        "constant": np.ones_like(done),
        "decay": 1 - done,
        "warm-up": np.minimum((done + done[1]) / 0.1, (1 - done) / 0.9).clip(0, 1),
    }
    return (recipe.learning_rate * shares[recipe.schedule]).reshape(recipe.epochs, steps)


def initial_weights(layer, rng):
    """They are shaped outputs first, as ours are."""
    shape = layer.weights
    if recipe.init == "uniform":
        return rng.uniform(-0.5, 0.5, shape).astype(np.float32)
    inputs, outputs = np.prod(shape[1:]), shape[0] * np.prod(shape[2:])
    variance = {"he": 2 / inputs, "xavier": 2 / (inputs + outputs)}[recipe.init]
    return rng.normal(0, layer.gain * variance**0.5, shape).astype(np.float32)


def timed_epochs():
    """Yields each epoch's number, and prints the clock after it, as `cneural train --json` does."""
    began = time.perf_counter()
    for epoch in range(recipe.epochs):
        yield epoch
        print(json.dumps({"seconds": (seconds := time.perf_counter() - began)}))
        if seconds > 10 and recipe.batch_size == 1:
            break  # one epoch says enough


def finish(accuracy):
    print(json.dumps({"test_accuracy": float(accuracy)}))
