"""One loader for every form of data."""

from pathlib import Path

import numpy as np
from isal import igzip

from ..folders import DATA
from .archive import read_arrays
from .dataset import DataInfo, Dataset, Split, stratified_split
from .limits import MAX_CLASSES, MAX_IMAGES, MAX_PIXELS, MAX_SIDE
from .named import NAMED_SETS
from .progress import Progress, unwatched
from .summary import summarise

__all__ = [
    "MAX_CLASSES",
    "MAX_IMAGES",
    "MAX_PIXELS",
    "MAX_SIDE",
    "NAMED_SETS",
    "DataInfo",
    "Dataset",
    "Progress",
    "Split",
    "load_data",
    "read_arrays",
    "stratified_split",
    "summarise",
]


def load_data(
    source: str | Path = "mnist", progress: Progress = unwatched, *, download: bool = True
) -> Dataset:
    def read(part: str) -> Split:
        images = igzip.decompress((DATA / f"{part}-images-idx3-ubyte.gz").read_bytes())
        labels = igzip.decompress((DATA / f"{part}-labels-idx1-ubyte.gz").read_bytes())
        return Split(
            np.frombuffer(images, np.uint8, offset=16).reshape(-1, 28, 28),
            np.frombuffer(labels, np.uint8, offset=8).astype(np.intp),
        )

    return Dataset("MNIST", "mnist", read("train"), read("t10k"), tuple("0123456789"))
