"""CIFAR-10's binary version: an archive of batches, in which each image follows its label."""

import tarfile
from contextlib import suppress
from pathlib import Path

import numpy as np

from ...arrays import Pixels
from ...errors import CNeuralError
from ..pairs import read_pair
from ..parts import Part
from ..progress import Progress, stages
from ..stored import in_memory

SHAPE = (3, 32, 32)
RECORD, MOST_RECORDS = 1 + 3 * 32 * 32, 10_000  # bytes, and records in a batch
TRAINING, TEST = [f"data_batch_{n}.bin" for n in range(1, 6)], ["test_batch.bin"]


def read_cifar(path: Path, progress: Progress) -> list[Part]:
    unpacking, *steps = stages(progress, [6, 5, 1])
    batches, parts = _unpack(path, unpacking), []
    if len(batches) < len(TRAINING + TEST):
        raise CNeuralError(f"{path} is damaged, or is not the binary version of CIFAR-10.")
    for names, step in zip((TRAINING, TEST), steps, strict=True):
        records = np.vstack([batches.pop(name) for name in names])
        images, labels = records[:, 1:].reshape(-1, *SHAPE), records[:, 0]
        parts.append(read_pair(in_memory(path, images), in_memory(path, labels), step))
    return parts


def _unpack(path: Path, progress: Progress) -> dict[str, Pixels]:
    """The batches that are whole, with a row for each record."""
    batches: dict[str, Pixels] = {}
    with suppress(tarfile.TarError), tarfile.open(path) as archive:
        for member in archive:
            name, (count, rest) = member.name.rpartition("/")[2], divmod(member.size, RECORD)
            is_batch = name in TRAINING + TEST and 0 < count <= MOST_RECORDS and not rest
            if is_batch and (file := archive.extractfile(member)):
                batches[name] = np.frombuffer(file.read(), np.uint8).reshape(count, RECORD)
            progress(len(batches) / len(TRAINING + TEST))
    return batches
