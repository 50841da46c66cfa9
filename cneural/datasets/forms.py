"""Telling what form a file or folder has."""

from dataclasses import dataclass, replace
from glob import escape
from pathlib import Path

from ..errors import CNeuralError
from .choices import Choices
from .files import advice_on, first_bytes, is_picture, visible
from .formats.finding import Item, is_idx, items_in, only_set, set_of
from .formats.picture_folders import list_by_name, list_classes
from .formats.picture_lists import list_from_tables
from .formats.pictures import read_listings
from .formats.sets import read_set, without_images
from .naming import home_of
from .parts import Part, some_of
from .progress import Progress, stages
from .unpacking import as_folder

MAX_DEPTH = 3  # of folders that only wrap the data, as unpacked archives have


def read_source(source: Path, choices: Choices, progress: Progress) -> list[Part]:
    """The training part and, if there is one, the test part."""
    return Reader(choices.label_column).read(source, progress, choices.test)


@dataclass(frozen=True)
class Reader:
    label_column: str
    left_out: Path | None = None  # the test images that the user named, which are read apart
    like: Part | None = None  # pictures are read at the size and depth of these

    def read(self, source: Path, progress: Progress, test: str = "") -> list[Part]:
        if source.is_file() and _is_archive(source):
            return self._read_archive(source, progress, test)
        if test:
            return self._read_with_test(source, _locate_test(source, test), progress)
        if source.is_dir():
            if parts := self._search(source, progress, MAX_DEPTH):
                return parts
            if labels := items_in(source, self.left_out):
                raise without_images(labels[0])
            raise CNeuralError(
                f"{source} holds no IDX, CSV, npy or npz files, and no labelled pictures of more "
                "than a single class. Pictures need a subfolder for each class, a CSV that lists "
                "them, or names such as cat_12.png. Choose an archive or any other file itself."
            )
        if is_picture(source.name) and not is_idx(source):
            raise CNeuralError(f"{source} is one picture. Choose a folder of labelled pictures.")
        items = set_of(source, self.left_out)
        if parts := self._read_items(home_of(source), items, progress):
            return parts
        raise without_images(items[0])

    def _read_archive(self, archive: Path, progress: Progress, test: str) -> list[Part]:
        unpacking, reading = stages(progress, [1, 2])
        with as_folder(archive, unpacking) as (folder, notes):
            parts = self.read(folder, reading, test)
        parts[0].notes.extend(notes)
        return [
            replace(part, path=Path(str(part.path).replace(str(folder), str(archive))))
            for part in parts
        ]

    def _read_with_test(self, source: Path, test: Path, progress: Progress) -> list[Part]:
        training, testing = stages(progress, [4, 1])
        train, *own_test = replace(self, left_out=test).read(source, training)
        if own_test:
            train.notes.append(f"The test images in {own_test[0].path.name} were left out.")
        return [train, replace(self, left_out=source, like=train).read(test, testing)[-1]]

    def _search(self, folder: Path, progress: Progress, depth: int) -> list[Part]:
        """Nothing if the folder holds no data. The order decides between several forms."""
        items = items_in(folder, self.left_out)
        if idx_items := [item for item in items if is_idx(item.path)]:
            parts = read_set(folder, only_set(folder, idx_items), self.label_column, progress)
            return _noting([item for item in items if item not in idx_items], "IDX files", parts)
        if listings := list_classes(folder, self.left_out, 1, progress):
            parts = read_listings(listings, self.like, progress)
            return _noting(items, "folders of pictures", parts)
        if parts := self._read_items(folder, items, progress):
            return parts
        wrapped = _wrapped(folder, self.left_out) if depth else None
        if not (wrapped and (parts := self._search(wrapped, progress, depth - 1))):
            listings = list_by_name(folder, self.left_out, progress)
            listings = listings or list_classes(folder, self.left_out, 2, progress)
            parts = read_listings(listings, self.like, progress) if listings else []
        return _noting(items, "other files", parts)

    def _read_items(self, folder: Path, items: list[Item], progress: Progress) -> list[Part]:
        """Nothing if they hold no images and name no pictures, as a list of the classes does."""
        if any(item.content != "labels" for item in items):
            return read_set(folder, items, self.label_column, progress)
        listings = list_from_tables(folder, items, self.label_column, progress)
        return read_listings(listings, self.like, progress) if listings else []


def _locate_test(source: Path, test: str) -> Path:
    """A bare name is looked for in the data, as messages give it."""
    home = source if source.is_dir() else source.parent
    places = [home / Path(test).expanduser()]
    if not places[0].exists() and not Path(test).anchor:
        places += home.glob(f"*/{escape(test)}")
    if not (found := next(filter(Path.exists, places), None)):
        raise CNeuralError(f"There is no file or folder of test images '{test}'.")
    if found.samefile(source):
        raise CNeuralError(f"{source} cannot be both the training and the test images.")
    return found


def _wrapped(folder: Path, left_out: Path | None) -> Path | None:
    """The only subfolder, or torchvision's MNIST/raw, which has other folders beside it."""
    subfolders = visible(folder, left_out)[1]
    raw = [sub for sub in subfolders if sub.name == "raw" or (sub / "raw").is_dir()]
    if len(raw) > 1:
        names = some_of([subfolder.name for subfolder in raw])
        raise CNeuralError(f"{folder} holds several data sets. Choose one: {names}.")
    return (raw or subfolders)[0] if len(raw or subfolders) == 1 else None


def _noting(unread: list[Item], what: str, parts: list[Part]) -> list[Part]:
    if unread and parts:
        names = some_of([item.name for item in unread])
        parts[0].notes.append(f"The {what} were read, and these left out: {names}.")
    return parts


def _is_archive(file: Path) -> bool:
    start = first_bytes(file)
    if start.startswith(b"PK\3\4"):
        return not (file.suffix.lower() == ".npz" or advice_on(file))
    is_tar = start[257:262] == b"ustar"
    return is_tar or file.name.lower().endswith((".tar.bz2", ".tar.xz"))
