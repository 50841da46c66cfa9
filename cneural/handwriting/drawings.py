"""The drawings that a user has labelled, kept as PNG files in their data folder."""

import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import msgspec
import numpy as np

from ..arrays import Pixels
from ..datasets import MAX_SIDE, DataInfo, Split
from ..datasets.dataset import SEPARATED
from ..errors import CNeuralError
from ..files import make_folder, replacing
from ..folders import user_folder
from .data_images import prepare_drawing
from .preparation import Preparation

OWNER = "data.json"


@dataclass(frozen=True, eq=False)
class Drawing:
    path: Path
    image: Pixels
    label: int


class Owner(msgspec.Struct):
    """The data that a folder of drawings belongs to."""

    class_names: tuple[str, ...]  # the number in a drawing's name is a place in these
    known_as: set[str]  # every path and every fingerprint that the data has had


class KeptDrawings:
    """Each data set has its own: a 7 of MNIST is not a 7 of Kannada-MNIST.

    Data that has been added to is known by its path, and data that has moved by its fingerprint.
    """

    def __init__(self, data: DataInfo) -> None:
        self._data = data
        content = data.fingerprint.removesuffix(SEPARATED)
        self._names = {content, ascii(data.source)}
        name = "mnist" if data.is_mnist else "".join(filter(str.isalnum, content))
        self.folder = user_folder("drawings") / name

    def follow_data(self) -> dict[Path, tuple[str, ...]]:
        """The folders that are this data's, with their class names. Each notes how it is now."""
        if self._data.is_mnist:
            return {self.folder: self._data.class_names}
        folders = {}
        for folder in self.folder.parent.glob("*"):
            owner = Owner(self._data.class_names, set())  # until the folder says otherwise
            with suppress(OSError, msgspec.DecodeError):
                owner = msgspec.json.decode((folder / OWNER).read_bytes(), type=Owner)
            if folder == self.folder or owner.known_as & self._names:
                folders[folder] = owner.class_names
                if not self._names <= owner.known_as:
                    owner.known_as |= self._names
                    with suppress(CNeuralError, UnicodeError), replacing(folder / OWNER) as file:
                        file.write(msgspec.json.encode(owner))
        return folders

    def keep(self, image: Pixels, label: int) -> Drawing:
        from PIL import Image  # slow to import

        path = make_folder(self.folder) / f"{time.time_ns()}-{label}.png"
        with replacing(path) as file:
            Image.fromarray(image).save(file, "PNG")
        self.follow_data()
        return Drawing(path, image, label)

    def all(self) -> list[Drawing]:
        """Oldest first. Files that are not ours, or no longer readable, are passed over."""
        from ..datasets.picture_files import read_picture

        data, drawings = self._data, []
        for folder, class_names in self.follow_data().items():
            names = data.class_names if folder == self.folder else class_names
            for path in folder.glob("*-*.png"):
                with suppress(ValueError, IndexError, CNeuralError):
                    label = data.class_names.index(names[int(path.stem.rpartition("-")[2])])
                    drawings.append(Drawing(path, np.asarray(read_picture(path, MAX_SIDE)), label))
        return sorted(drawings, key=lambda drawing: drawing.path.name)

    def as_split(self, preparation: Preparation) -> Split | None:
        if not (drawings := self.all()):
            return None
        images = [prepare_drawing(drawing.image, preparation) for drawing in drawings]
        return Split(np.stack(images), np.array([drawing.label for drawing in drawings]))


def delete_drawing(drawing: Drawing) -> None:
    try:
        drawing.path.unlink(missing_ok=True)
    except OSError as error:
        raise CNeuralError(f"Cannot delete {drawing.path}: {error.strerror}.") from error


def drawings_to_train_on(data: DataInfo, preparation: Preparation) -> Split:
    if not (drawings := KeptDrawings(data).as_split(preparation)):
        raise CNeuralError(f"You have kept no drawings for {data.name}. Teach some on the pad.")
    return drawings


def with_drawings(earlier: Split | None, newer: Split) -> Split:
    """Both together. A drawing that is in both keeps its newer label."""
    if not earlier:
        return newer
    return earlier.take(np.flatnonzero(~np.isin(earlier.digests, newer.digests))).joined(newer)


def prepare_drawings(drawings: Split, preparation: Preparation) -> Split:
    images = [prepare_drawing(image, preparation) for image in drawings.images]
    return Split(np.stack(images), drawings.labels)
