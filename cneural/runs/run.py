"""A run as the API hands it out. It never changes once made."""

from contextlib import suppress
from os import PathLike
from pathlib import Path
from typing import BinaryIO

from numpy.typing import ArrayLike

from ..datasets import Dataset, load_data
from ..datasets.parts import some_of
from ..errors import CNeuralError
from ..handwriting.preparation import Preparation
from .prediction import Prediction, as_images, predict
from .record import Record

ENOUGH_TO_JUDGE = 1000  # validation images; on fewer, a larger test part says more


def validation_suffices(validation_images: int, test_images: int) -> bool:
    return validation_images >= max(1, min(test_images, ENOUGH_TO_JUDGE))


class Run(Record):
    def __repr__(self) -> str:
        return f"<Run {self.name!r} on {self.data.name}, {self.latest.epoch:g} epochs>"

    @property
    def test_accuracy(self) -> float | None:
        return self.test.accuracy if self.test else None

    @property
    def result(self) -> tuple[str, float] | None:
        """The accuracy by which to choose between finished runs, and which images it is of."""
        if not self.test:
            return None
        validation = self.epochs[-1].validation if self.epochs and not self.taught else None
        if validation and validation_suffices(validation.images, self.test.images):
            return "validation", validation.accuracy
        return "test", self.test.accuracy

    @property
    def preparation(self) -> Preparation:
        data, fit = self.data, self.settings.fit_and_centre
        return Preparation(data.height, data.width, fit, data.light_background)

    def predict(self, images: ArrayLike) -> list[Prediction]:
        """Read images like the training set's: one, or a stack; uint8, or floats from 0 to 1."""
        return predict(self.network, as_images(images, self.data), self.data.class_names)

    def predict_picture(self, picture: str | Path | BinaryIO) -> Prediction:
        """Read a photo or drawing of any size."""
        from ..handwriting.pictures import picture_to_input  # Pillow is slow to import

        return self.predict(picture_to_input(picture, self.preparation))[0]

    def save(self, path: str | PathLike[str]) -> None:
        from .file import write_record  # training alone starts sooner without it

        write_record(self, Path(path))

    def check_suits(self, data: Dataset) -> None:
        """Refuse data that this run's network cannot be scored on."""
        ours, theirs = self.data, data.info
        if (ours.height, ours.width) != (theirs.height, theirs.width):
            raise CNeuralError(
                f"This run reads images of {ours.width} x {ours.height} pixels, but those of "
                f"{theirs.name} are {theirs.width} x {theirs.height}."
            )
        if not set(theirs.class_names) <= set(ours.class_names):
            raise CNeuralError(
                f"This run learned the classes {some_of(ours.class_names, 12)}, but "
                f"{theirs.name} has {some_of(theirs.class_names, 12)}."
            )

    def own_data(self, data: Dataset) -> Dataset:
        """`data`, split as this run had it. Other images than its own are refused."""
        self.check_suits(data)
        if self.data.fingerprint != data.info.fingerprint and data.differs_in_version_1:
            with suppress(CNeuralError):  # the run may have begun in a version 1 file
                data = load_data(data.source, download=False, as_version_1=True)
        if self.data.fingerprint != data.info.fingerprint:
            raise CNeuralError(
                f"This run trained on {self.data.name} ({self.data.source}), and can only go on "
                f"with the same images; those in {data.source} differ."
            )
        return data


def load_run(path: str | PathLike[str]) -> Run:
    from .file import read_record

    return Run(**vars(read_record(Path(path))))
