"""The drawings that a user has labelled, kept as PNG files in their data folder."""

import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image
from platformdirs import user_data_path

from .arrays import Pixels
from .datasets import DataInfo, Split
from .errors import CNeuralError
from .files import replacing
from .handwriting.greyscale import read_grey


@dataclass(frozen=True, eq=False)
class Drawing:
    path: Path
    image: Pixels
    label: int


class KeptDrawings:
    """Each data set has its own folder: a 7 of MNIST is not a 7 of Kannada-MNIST."""

    def __init__(self, data: DataInfo) -> None:
        self._data = data
        name = "mnist" if data.is_mnist else "".join(filter(str.isalnum, data.fingerprint))
        self.folder = user_data_path("cneural", appauthor=False) / "drawings" / name

    def keep(self, image: Pixels, label: int) -> None:
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise CNeuralError(
                f"Cannot keep drawings in {self.folder}: {error.strerror}."
            ) from error
        with replacing(self.folder / f"{time.time_ns()}-{label}.png") as file:
            Image.fromarray(image).save(file, "PNG")

    def delete(self, drawing: Drawing) -> None:
        try:
            drawing.path.unlink(missing_ok=True)
        except OSError as error:
            raise CNeuralError(f"Cannot delete {drawing.path}: {error.strerror}.") from error

    def all(self) -> list[Drawing]:
        """Oldest first. Files that are not ours, or no longer readable, are passed over."""
        drawings = []
        for path in sorted(self.folder.glob("*-*.png")):
            try:
                label = int(path.stem.rpartition("-")[2])
                image = read_grey(path, (self._data.height, self._data.width))
            except (ValueError, CNeuralError):
                continue
            if label < len(self._data.class_names):
                drawings.append(Drawing(path, image, label))
        return drawings

    def as_split(self) -> Split | None:
        if not (drawings := self.all()):
            return None
        return Split(np.stack([d.image for d in drawings]), np.array([d.label for d in drawings]))


def drawings_to_train_on(data: DataInfo) -> Split:
    if not (drawings := KeptDrawings(data).as_split()):
        raise CNeuralError(f"You have kept no drawings for {data.name}. Teach some on the pad.")
    return drawings
