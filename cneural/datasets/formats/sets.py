"""Reading the files of one set: pair each file of images with its labels, wherever they are."""

from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from pathlib import Path

from ...errors import CNeuralError
from ..files import Unlabelled
from ..naming import LABEL_WORD, Role, role_of, set_name, train_and_test
from ..pairs import read_pair
from ..parts import Part, some_of
from ..progress import Progress, stages
from ..version_1 import may_depart
from .contents import content_of, is_idx, is_table, open_array, open_file


def read_set(folder: Path, files: list[Path], progress: Progress) -> list[Part]:
    """The training part and, if there is one, the test part."""
    named = {str(file.relative_to(folder)): file for file in files}
    labels = {name: file for name, file in named.items() if _holds_labels(file)}
    images = {name: file for name, file in named.items() if name not in labels}
    if is_idx(files[0]):
        images, labels = _one_for_each_role(images, labels)
    elif not images:
        from .picture_lists import read_lists

        return read_lists(folder, labels, progress)
    elif parts := _read_class_files(folder, images, labels, progress):
        return parts
    names, notes = train_and_test(folder, images)
    steps = stages(progress, [images[name].stat().st_size for name in names])
    for name, step in zip(names, steps, strict=True):
        if name == names[0]:
            parts = _read_labelled(name, images[name], labels, step)
        elif len(parts) > 1:
            notes.append(f"{name} was left out, as {names[0]} has a test part of its own.")
        else:
            try:
                parts.append(_read_labelled(name, images[name], labels, step)[-1])
            except Unlabelled:
                notes.append(f"{name} is unlabelled, so it was left out.")
    parts[0].notes.extend(notes + ([f"Left out: {some_of(list(labels))}."] if labels else []))
    return parts


def _holds_labels(file: Path) -> bool:
    try:
        return content_of(file) == "labels"
    except CNeuralError:
        if is_idx(file):
            raise
        return False  # it gets its message if it is needed


def _one_for_each_role(*kinds: dict[str, Path]) -> list[dict[str, Path]]:
    """IDX files often lie beside their duplicates, and never come without a partner."""
    firsts: list[dict[Role, tuple[str, Path]]] = [
        {role_of(name): (name, file) for name, file in reversed(kind.items())} for kind in kinds
    ]
    images, labels = firsts
    for role in sorted(images.keys() ^ labels.keys()):
        held, lacking = ("labels", "images") if role in labels else ("images", "labels")
        lone = (images | labels)[role][1]
        raise CNeuralError(f"{lone} holds {held}, but no file beside it has their {lacking}.")
    return [dict(kind.values()) for kind in firsts]


def _read_labelled(
    name: str, file: Path, unused: dict[str, Path], progress: Progress
) -> list[Part]:
    """Reads a file of images, taking its labels out of `unused` if it has none of its own."""
    fitting = [other for other in unused if role_of(other) == role_of(name)]
    fitting = [other for other in fitting if set_name(unused[other]) == set_name(file)] or fitting
    fitting = [other for other in fitting if LABEL_WORD.search(other.lower())] or fitting
    if is_idx(file) or (fitting and content_of(file) == "images" and may_depart()):
        if len(fitting) > 1:
            raise CNeuralError(f"The labels of {file} could be any of {some_of(fitting)}.")
        part = _read_pair(file, labels := unused.pop(fitting[0]), progress)
        if set_name(file) != set_name(labels):
            part.notes.append(f"{labels.name} was taken as the labels of {name}.")
        return [replace(part, published=file.match("kmnist-*-imgs.npz"))]
    if is_table(file):
        from .csv_rows import read_csv

        return [read_csv(file, progress)]
    from .npz import read_named_arrays

    with open_file(file) as arrays:
        return read_named_arrays(file, arrays, progress)


def _read_pair(images_file: Path, labels_file: Path, progress: Progress) -> Part:
    with ExitStack() as opened:
        if is_table(images_file):
            from .csv_rows import read_csv_images

            parsing, progress = stages(progress, [19, 1])
            images = read_csv_images(images_file, parsing)
        else:
            images = opened.enter_context(open_array(images_file))
        if is_table(labels_file):
            from .csv_labels import read_csv_labels

            labels = read_csv_labels(labels_file, images, lambda _: progress(0))
        else:
            labels = opened.enter_context(open_array(labels_file))
        return read_pair(images, labels, progress, first_column_is_class=is_idx(labels_file))


def _read_class_files(
    folder: Path, images: dict[str, Path], labels: dict[str, Path], progress: Progress
) -> list[Part]:
    """Nothing, unless each file is an array that holds one class."""
    if len(images) < 2 or any(map(is_table, images.values())):
        return []
    if any(LABEL_WORD.search(name.lower()) or not is_table(labels[name]) for name in labels):
        return []
    if any(content_of(file) != "images" for file in images.values()):
        return []
    from .npz import read_classes

    arrays = {name[: -len(file.suffix)]: partial(open_array, file) for name, file in images.items()}
    return read_classes(folder, arrays, progress)
