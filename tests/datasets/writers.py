"""Writers of each form of data, made without the code that they test."""

import gzip
import struct
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from cneural.datasets import Dataset, load_data
from cneural.errors import CNeuralError

_rng = np.random.default_rng(5)
TRAIN = _rng.integers(0, 256, (30, 6, 6), np.uint8), _rng.permutation(30) % 3
TEST = _rng.integers(0, 256, (9, 6, 6), np.uint8), _rng.permutation(9) % 3
PIXEL_NAMES = [f"pixel{number}" for number in range(36)]
IDX_TYPES = {"u1": 0x08, "i1": 0x09, ">i2": 0x0B, ">i4": 0x0C, ">f4": 0x0D, ">f8": 0x0E}


def write(path: Path, content: bytes | str) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def idx(array, dtype: str = "u1") -> bytes:
    header = struct.pack(f">2xBB{array.ndim}I", IDX_TYPES[dtype], array.ndim, *array.shape)
    return header + array.astype(dtype).tobytes()


def write_idx(folder: Path, name="{part}-{kind}-idx{axes}-ubyte.gz", pack=gzip.compress) -> Path:
    for part, arrays in (("train", TRAIN), ("t10k", TEST)):
        for kind, array in zip(("images", "labels"), arrays, strict=True):
            write(folder / name.format(part=part, kind=kind, axes=array.ndim), pack(idx(array)))
    return folder


def rows_of(images, labels) -> list[list]:
    return [[label, *image.ravel().tolist()] for image, label in zip(images, labels, strict=True)]


def table(rows, delimiter: str = ",", end: str = "\n") -> str:
    return "".join(delimiter.join(map(str, row)) + end for row in rows)


def write_pictures(folder: Path, images, labels) -> Path:
    for number, (image, label) in enumerate(zip(images, labels, strict=True)):
        (folder / str(label)).mkdir(parents=True, exist_ok=True)
        Image.fromarray(image).save(folder / str(label) / f"{number}.png")
    return folder


def assert_is_the_pair(data: Dataset) -> None:
    assert data.class_names == ("0", "1", "2")
    for split, (images, labels) in ((data.train, TRAIN), (data.test, TEST)):
        np.testing.assert_array_equal(split.images, images, strict=True)
        np.testing.assert_array_equal(split.labels, labels.astype(np.intp), strict=True)
        assert split.images.flags.c_contiguous


def assert_holds(data: Dataset, images, labels) -> None:
    """The same images with the same class names, however they were split."""
    found = [
        (data.class_names[label], image.tolist())
        for split in (data.train, data.test)
        for image, label in zip(split.images, split.labels, strict=True)
    ]
    assert sorted(found) == sorted(zip(map(str, labels), images.tolist(), strict=True))


def assert_refused(source, *phrases: str) -> None:
    with pytest.raises(CNeuralError) as caught:
        load_data(source, download=False)
    for phrase in phrases:
        assert phrase in str(caught.value)


def noted(data: Dataset, phrase: str) -> bool:
    return any(phrase in note for note in data.notes)
