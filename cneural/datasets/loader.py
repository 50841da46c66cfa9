"""`load_data`: see what form the data has, and hand it to that form's reader."""

import os
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..errors import CNeuralError
from .choices import NO_CHOICES, Choices
from .colour import assemble_readings, usual_reading
from .dataset import Dataset
from .files import reading
from .formats.idx import open_idx
from .named import CIFAR, NAMED_SETS
from .naming import home_of, is_named_idx, set_name
from .pairs import read_pair
from .parts import Part, without_training_images_in_test
from .points import SHAPES, PointSource
from .progress import Progress, stages, unwatched
from .stored import StoredArray, in_memory
from .tiny import TINY, tiny_data

ARRAYS_SOURCE = "<arrays"  # starts the source of data that is in no file


def load_data(
    source: str | Path | ArrayLike | tuple[Any, Any] = "mnist",
    labels: ArrayLike | Progress | None = None,
    progress: Progress = unwatched,
    *,
    download: bool = True,
    label_column: str | int = "",
    test: str | Path = "",
) -> Dataset:
    """Load a data set by name ("tiny", or see NAMED_SETS), from a file or folder, or from arrays.

    Arrays come as `images, labels`, as that pair, or as a training pair and a test pair.
    `progress`, which may take the place of `labels`, gets the share done and may raise Cancelled.
    `label_column` is a table's column of labels: its name, its number from 1, "first" or "last".
    `test` is the file or folder to test on, if the names in the data do not say.
    Every failure is a CNeuralError.
    """
    if callable(labels):
        progress, labels = labels, None
    progress(0)
    choices = Choices(str(label_column), os.fspath(test))
    name = source.lower() if isinstance(source, str) else ""
    points = PointSource.parse(source) if isinstance(source, str) else None
    is_name = points or name in (TINY, *NAMED_SETS)
    if choices != NO_CHOICES and (is_name or not isinstance(source, str | os.PathLike)):
        raise CNeuralError("A label column or test images can be chosen only for a file or folder.")
    if not isinstance(source, str | os.PathLike):
        data = _load_arrays(source if labels is None else (source, labels), progress)
    elif labels is not None:
        raise CNeuralError(f"Labels go with an array of images, but {source} is a name or path.")
    elif points:
        data = points.data()
    elif name == TINY:
        data = tiny_data()
    elif name in NAMED_SETS:
        data = _load_named(name, progress, download)
    else:
        data = _load_images_or_points(_locate(os.fspath(source)), choices, progress)
    if not data.published:
        data = _recognise(data)
    if data.has_own_test and not data.published:
        data = data.in_both_readings(without_training_images_in_test)
    progress(1)
    return usual_reading(data)


def _load_arrays(given: Any, progress: Progress) -> Dataset:
    def is_pair(thing: Any) -> bool:
        return isinstance(thing, tuple | list) and len(thing) == 2

    if not is_pair(given):
        raise CNeuralError(
            "Give load_data a name, a path, images and labels, "
            "or ((x_train, y_train), (x_test, y_test))."
        )
    pairs = {"x_train": given[0], "x_test": given[1]} if all(map(is_pair, given)) else {"x": given}
    *steps, splitting = stages(progress, [1] * (len(pairs) + 1))
    parts: list[Part] = []
    for (name, (images, labels)), step in zip(pairs.items(), steps, strict=True):
        arrays = _as_array(name, images), _as_array(name.replace("x", "y"), labels)
        parts.append(read_pair(*arrays, step))
    data = assemble_readings("arrays", "", parts, splitting)
    return _changed(data, source=f"{ARRAYS_SOURCE} {data.info.fingerprint}>")


def _as_array(name: str, given: Any) -> StoredArray:
    path = Path(f"The array {name}")
    with reading(path):
        try:
            values = np.asarray(given)
            if values.dtype.hasobject:  # as pandas keeps text, and None as a missing value
                values = np.array([np.nan if v is None else v for v in values.tolist()])
        except (ValueError, TypeError, RuntimeError) as error:
            raise CNeuralError(f"{path} cannot be read as one: {error}") from None
        if values.dtype.kind not in "biufSU":
            raise CNeuralError(f"{path} holds neither numbers nor text.")
        return in_memory(path, values)


def _load_named(key: str, progress: Progress, download: bool) -> Dataset:
    named = NAMED_SETS[key]
    with reading(named.folder):
        is_incomplete = bool(named.missing_files())
    if is_incomplete:
        if not (download and named.url):
            raise CNeuralError(f"{named.title} is not on this computer. {named.how_to_supply()}")
        from .downloads import fetch

        fetching, progress = stages(progress, [19, 1])
        fetch(named, fetching)
    opening, splitting = stages(progress, [9, 1])
    files = [named.find(name) or named.folder / name for name in named.file_names]
    with reading(files[0]):
        if key == CIFAR:
            from .formats.cifar import read_cifar  # MNIST starts sooner without it

            parts = read_cifar(files[0], opening)
        else:
            parts = list(map(_read_idx_pair, files[::2], files[1::2], stages(opening, [6, 1])))
        data = assemble_readings(named.title, key, parts, splitting)
    if data.class_names != tuple(map(str, range(len(named.class_names)))):
        raise CNeuralError(f"The files in {named.folder} do not have the classes of {named.title}.")
    return _changed(data, class_names=named.class_names, published=True)


def _read_idx_pair(images: Path, labels: Path, progress: Progress) -> Part:
    with open_idx(images) as pixels, open_idx(labels) as classes:
        return read_pair(pixels, classes, progress)


def _load_images_or_points(path: Path, choices: Choices, progress: Progress) -> Dataset:
    """A narrow table may be the labels of images beside it, so it is points only if it is not."""
    from .point_table import read_points

    def as_points() -> Dataset | None:
        if not path.is_file() or choices.test:
            return None
        with reading(path):
            points = read_points(path, _shareable(path), choices.label_column)
        return points and replace(points, choices=choices)

    try:
        data = _load_path(path, choices, progress)
    except CNeuralError:
        if points := as_points():
            return points
        raise
    return (data.train.images[0].size == 1 and as_points()) or data


def _load_path(path: Path, choices: Choices, progress: Progress) -> Dataset:
    from .forms import read_source  # MNIST starts sooner without the readers that this imports

    finding, splitting = stages(progress, [9, 1])
    # Test images inside the data are remembered by their name there, so that it can be moved.
    if choices.test and os.path.exists(os.path.expanduser(choices.test)):  # noqa: PTH110, PTH111
        test, home = _locate(choices.test), path if path.is_dir() else path.parent
        is_inside = test.is_relative_to(home)
        name = test.relative_to(home).as_posix() if is_inside else _shareable(test)
        choices = replace(choices, test=name)
    with reading(path):
        parts = read_source(path, choices, finding)
        data = assemble_readings(_title(path), _shareable(path), parts, splitting)
    return _changed(data, choices=choices)


def _changed(data: Dataset, **changes: Any) -> Dataset:
    return data.in_both_readings(partial(replace, **changes))


def _recognise(data: Dataset) -> Dataset:
    """A user's own copy of a named set gets its title and class names."""
    for named in NAMED_SETS.values():
        if data.info.fingerprint == named.fingerprint and data.class_names == tuple("0123456789"):
            return _changed(data, name=named.title, class_names=named.class_names, published=True)
    return data


def _locate(source: str) -> Path:
    if source.startswith(ARRAYS_SOURCE):
        raise CNeuralError("The data was given as arrays, so it is in no file. Give it again.")
    try:
        path = Path(source).expanduser()
        if source and path.is_dir():
            return path.resolve()
        if path.is_file():
            return path.parent.resolve() / path.name  # a link keeps its name, which says much
    except (OSError, RuntimeError, ValueError) as error:
        raise CNeuralError(f"Cannot read {source}: {error}.") from None
    names = ", ".join([*NAMED_SETS, TINY, *SHAPES])
    raise CNeuralError(f"There is no file or folder '{source}'. The names known are {names}.")


def _shareable(path: Path) -> str:
    """The path without the user's name in it, since run files are passed around."""
    home = Path(os.path.expanduser("~")).resolve()  # noqa: PTH111 (Path.home can raise)
    if home.name and path.is_relative_to(home):
        return ("~" / path.relative_to(home)).as_posix()
    return str(path)


def _title(path: Path) -> str:
    if path.is_file():
        if is_named_idx(path):
            return set_name(path.name) or _title(home_of(path))
        return Path(path.name.removesuffix(".gz")).stem.removesuffix(".tar")
    return path.parent.name if path.name.lower() == "raw" else path.name or str(path)
