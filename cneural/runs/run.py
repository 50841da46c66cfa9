"""A run as the API hands it out. It never changes once made."""

from contextlib import suppress
from math import prod
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Pixels
from ..datasets import Dataset, load_data
from ..datasets.parts import some_of
from ..datasets.progress import Progress, unwatched
from ..errors import CNeuralError
from ..handwriting.preparing import prepare_alike
from .prediction import Prediction, as_images, predict
from .reading import read_picture
from .record import Record

if TYPE_CHECKING:
    from ..datasets.picture_files import Source

ENOUGH_TO_JUDGE = 1000  # validation images; on fewer, a larger test part says more


def validation_suffices(validation_images: int, test_images: int) -> bool:
    return validation_images >= max(1, min(test_images, ENOUGH_TO_JUDGE))


class Run(Record):
    def __repr__(self) -> str:
        origin = f"made by {self.made_by}" if self.is_wrapped else f"{self.latest.epoch:g} epochs"
        return f"<Run {self.name!r} on {self.data.name}, {origin}>"

    def _repr_html_(self) -> str:
        """What a notebook shows."""
        from .summary import as_html  # Pillow is slow to import

        return as_html(self)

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

    def prepare(self, images: ArrayLike) -> Pixels:
        """Images like the data set's, as the network reads them: one, or a stack."""
        ours = self.preparation
        shapes = (self.data.height, self.data.width), ours.shape
        return prepare_alike(as_images(images, *shapes), ours)

    def predict(self, images: ArrayLike) -> list[Prediction]:
        """Read images like the data set's: one, or a stack; 0 to 255, or floats from 0 to 1.

        Columns are the x of `backprop`, and so have been prepared already.
        """
        array, shape = np.asarray(images), self.preparation.shape
        is_columns = array.ndim == 2 and len(array) == prod(shape) != array.shape[1]
        if is_columns and array.shape[1] != self.data.height * self.data.width:
            pixels = as_images(array.T, shape)
        else:
            pixels = self.prepare(array)
        return predict(self.network, pixels, self.data.class_names, self.references)

    def predict_picture(self, picture: "Source") -> Prediction:
        """Read a photo or drawing of any size, with one digit or many."""
        return read_picture(self, picture)

    def save(self, path: str | PathLike[str]) -> None:
        from .file import write_record  # training alone starts sooner without it

        write_record(self, Path(path))

    def check_suits(self, data: Dataset) -> None:
        """Refuse data that this run's network cannot be scored on."""
        ours, theirs = self.data, data.info
        can_be_fitted = self.settings.fit_and_centre and theirs.look and theirs.look.is_marks
        if (ours.height, ours.width) != (theirs.height, theirs.width) and not (
            can_be_fitted or data.from_pictures
        ):
            raise CNeuralError(
                f"This run reads images of {ours.width} x {ours.height} pixels, but those of "
                f"{theirs.name} are {theirs.width} x {theirs.height}."
            )
        if not set(theirs.class_names) <= set(ours.class_names):
            raise CNeuralError(
                f"This run learned the classes {some_of(ours.class_names, 12)}, but "
                f"{theirs.name} has {some_of(theirs.class_names, 12)}."
            )

    def find_data(self, source: str | None = None, progress: Progress = unwatched) -> Dataset:
        """Load the run's own data, from where it was unless it has moved to `source`."""
        where = source or ("mnist" if self.data.is_mnist else self.data.source)
        try:
            data = load_data(where, progress, download=bool(source))
        except CNeuralError:
            if self.data.look:
                raise
            data = load_data(where, progress, download=False, as_version_1=True)
        return self.own_data(data)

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
