"""One loader for every form of data."""

import numpy as np
from isal import igzip

from ..folders import DATA
from .dataset import DataInfo, Dataset, Split, stratified_split

__all__ = ["DataInfo", "Dataset", "Split", "load_data", "stratified_split"]


def load_data() -> Dataset:
    def read(part: str) -> Split:
        images = igzip.decompress((DATA / f"{part}-images-idx3-ubyte.gz").read_bytes())
        labels = igzip.decompress((DATA / f"{part}-labels-idx1-ubyte.gz").read_bytes())
        return Split(
            np.frombuffer(images, np.uint8, offset=16).reshape(-1, 28, 28),
            np.frombuffer(labels, np.uint8, offset=8).astype(np.intp),
        )

    return Dataset("MNIST", "mnist", read("train"), read("t10k"), tuple("0123456789"))
