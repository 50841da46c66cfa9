"""An array that is still in its file. IDX and npy both put a header before plain values."""

import sys
from dataclasses import dataclass
from io import BufferedIOBase, BytesIO
from math import prod
from pathlib import Path
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import NDArray

from ..errors import CNeuralError
from .files import reading
from .progress import Progress, pieces, unwatched

DEFLATE_BEST_RATIO = 1032  # no gzip or zip file unpacks to more than this many times its size


@dataclass(frozen=True)
class StoredArray:
    """What the header claims, so that it can be checked before any value is read."""

    path: Path
    stream: BufferedIOBase  # at the first value
    shape: tuple[int, ...]
    dtype: np.dtype[Any]
    order: Literal["C", "F"] = "C"

    @property
    def nbytes(self) -> int:
        return prod(self.shape) * self.dtype.itemsize

    def check_room(self) -> Self:
        if self.nbytes > self.path.stat().st_size * DEFLATE_BEST_RATIO:
            raise CNeuralError(f"{self.path} is cut short: it claims {self.nbytes:,} bytes.")
        return self

    def read(self, progress: Progress = unwatched) -> NDArray[Any]:
        values = self.read_next(prod(self.shape), progress)
        self.expect_end()
        if self.dtype.kind == "U":  # numpy takes any number for a character; Python does not
            codes = values.view(self.dtype.str[0] + "u4")
            if codes.max(initial=0) > sys.maxunicode:
                raise CNeuralError(f"{self.path} is damaged: its text is not Unicode.")
        return values.reshape(self.shape, order=self.order)

    def read_next(self, count: int, progress: Progress = unwatched) -> NDArray[Any]:
        """The next `count` values, unpacked straight into their array."""
        with reading(self.path):
            memory = np.empty(count * self.dtype.itemsize, np.uint8)
            for piece in pieces(len(memory), 1, progress):
                if self.stream.readinto(memory[piece].data) < piece.stop - piece.start:
                    raise EOFError
        return memory.view(self.dtype)

    def expect_end(self) -> None:
        """Reading past the last value is also what makes gzip test its checksum."""
        with reading(self.path):
            if self.stream.read(1):
                raise CNeuralError(f"{self.path} is damaged: it holds more than its header says.")


def in_memory(path: Path, values: NDArray[Any]) -> StoredArray:
    """A copy of `values`, to be checked and read as any other array is."""
    return StoredArray(path, BytesIO(values.tobytes()), values.shape, values.dtype)
