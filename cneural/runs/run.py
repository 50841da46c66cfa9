"""A run as the API hands it out. It never changes once made."""

from math import prod
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Examples, as_pictures
from ..datasets import DataInfo, Dataset, load_data
from ..datasets.parts import some_of
from ..datasets.points import PAINTED, painted_data
from ..datasets.progress import Progress, unwatched
from ..errors import CNeuralError
from ..handwriting.data_images import prepare_alike
from .prediction import Prediction, as_images, predict
from .reading import read_picture
from .reading_points import as_points, read_points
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
        return self.test.accuracy if self.test and self.data.class_names else None

    def prepare(self, images: ArrayLike) -> Examples:
        """Images like the data set's, as the network reads them: one, or a stack."""
        if self.data.space:
            return as_points(images, self.data.space)
        ours, size = self.preparation, (self.data.height, self.data.width)
        shapes = [(*size, 3), size] if ours.colour else [size, ours.shape, (*size, 3)]
        return prepare_alike(as_images(images, *shapes), ours)

    def predict(self, images: ArrayLike) -> list[Prediction]:
        """Read images like the data set's: one, or a stack; 0 to 255, or floats from 0 to 1.

        Columns are the x of `backprop`, and so have been prepared already.
        """
        if self.data.space:
            return read_points(self, images, self.data.space)
        array, shape = np.asarray(images), self.preparation.shape
        is_columns = array.ndim == 2 and len(array) == prod(shape) != array.shape[1]
        if is_columns and array.shape[1] != self.data.height * self.data.width:
            pixels = as_images(as_pictures(array.T, shape), shape)
        else:
            pixels = self.prepare(array)
        return predict(self.network, pixels, self.data.class_names, self.references)

    def predict_picture(self, picture: "Source") -> Prediction:
        """Read a photo or drawing of any size, with one digit or many."""
        if self.data.space:
            raise CNeuralError("This run learned points in a plane, so it cannot read pictures.")
        if self.data.deep_white:  # a picture of more than 8 bits goes on the scale of the data's
            from ..datasets import picture_files  # Pillow is slow to import

            picture = picture_files.read_picture(picture, deep_white=self.data.deep_white)
        return read_picture(self, picture)

    def save(self, path: str | PathLike[str]) -> None:
        from .file import write_record  # training alone starts sooner without it

        write_record(self, Path(path))

    def check_suits(self, data: Dataset) -> None:
        """Refuse data that this run's network cannot be scored on."""
        ours, theirs = self.data, data.info
        if (ours.space or theirs.space) and _axes(ours) != _axes(theirs):
            raise CNeuralError(
                f"This run reads {ours.noun}s like those of {ours.name}, and {theirs.name} has "
                f"{theirs.noun}s of another kind or scale."
            )
        can_be_fitted = self.settings.fit_and_centre and theirs.is_marks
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

    def find_data(
        self,
        source: str | None = None,
        progress: Progress = unwatched,
        *,
        label_column: str = "",
        test: str = "",
    ) -> Dataset:
        """Load the run's own data as it did, from where it was unless it has moved to `source`."""
        if self.data.source == PAINTED and self.data.space and not source:
            return self.own_data(painted_data(self.data))
        chosen = self.data.choices
        data = load_data(
            source or ("mnist" if self.data.is_mnist else self.data.source),
            progress,
            download=bool(source),
            label_column=label_column or ("" if self.data.is_mnist else chosen.label_column),
            test=test or ("" if self.data.is_mnist else chosen.test),
        )
        return data if self.may_be_reread_as(data) else self.own_data(data)

    def has_same_images(self, data: Dataset) -> bool:
        """Whether these are the run's very images and classes, wherever they were found."""
        return self.has_same_pixels(data.info) and self.data.class_names == data.info.class_names

    def has_same_pixels(self, theirs: DataInfo) -> bool:
        """A run that reads grey cannot tell what colours the images have."""
        if self.settings.colour and self.data.colour_fingerprint != theirs.colour_fingerprint:
            return False
        return self.data.fingerprint == theirs.fingerprint

    def resembles_its_data(self, data: Dataset) -> bool:
        """Whether this may be the run's own data, though changed or read differently since."""
        ours, theirs = self.data, data.info
        if ours.source == theirs.source or ours.name == theirs.name:
            return True
        is_older = ours.reader_version != theirs.reader_version and not data.published
        return is_older and ours.images == theirs.images  # as after it was renamed

    def may_be_reread_as(self, data: Dataset) -> bool:
        """Whether an older loader, which read some files differently, may have had this data."""
        ours, theirs = self.data, data.info
        is_older = ours.reader_version != theirs.reader_version and not ours.is_mnist
        has_its_size = (ours.height, ours.width) == (theirs.height, theirs.width)
        return is_older and has_its_size and self.resembles_its_data(data)

    def own_data(self, data: Dataset) -> Dataset:
        """Return `data` if it has the run's very images, and refuse any other."""
        self.check_suits(data)
        if not self.has_same_pixels(data.info):
            raise CNeuralError(
                f"This run trained on {self.data.name} ({self.data.source}), and can only go on "
                f"with the same images; those in {data.source} differ."
            )
        return data


def _axes(data: DataInfo) -> object:
    return data.space and (data.space.inputs, data.space.target)


def load_run(path: str | PathLike[str]) -> Run:
    from .file import read_record

    return Run(**vars(read_record(Path(path))))
