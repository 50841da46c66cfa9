"""Nothing that CNeural writes may take the place of a run's data."""

from contextlib import suppress
from pathlib import Path

from ..errors import CNeuralError
from .dataset import DataInfo
from .files import first_bytes, is_picture
from .formats.idx import starts_as_idx
from .loader import load_data
from .named import NAMED_SETS
from .naming import home_of
from .tiny import TINY

NEVER_DATA = (".cneural", ".onnx", ".svg")
CURVES_START = "\ufeffrun,curve,".encode()  # how an earlier export of curves begins


def refuse_to_overwrite_data(target: Path, *data: DataInfo) -> None:
    for each in dict.fromkeys(data):
        with suppress(OSError, RuntimeError, ValueError):  # the write itself will say what is wrong
            sources = _sources(each) if target.is_file() and each.source != TINY else []
            if any(_is_part_of(target, source, each) for source in sources):
                raise CNeuralError(
                    f"{target} is among the files of {each.name}, and writing it could overwrite "
                    "the data. Choose another name."
                )


def _sources(data: DataInfo) -> list[Path]:
    named = NAMED_SETS.get(data.source)
    source = named.folder if named else Path(data.source).expanduser()
    home = source if source.is_dir() else source.parent
    return [source, home / Path(data.choices.test).expanduser()] if data.choices.test else [source]


def _is_part_of(file: Path, source: Path, data: DataInfo) -> bool:
    if source.is_file() and file.samefile(source):
        return True
    if file.resolve().suffix.lower() in NEVER_DATA:
        return False
    with suppress(CNeuralError):
        start = first_bytes(file)
        if start.startswith(CURVES_START) or b"header.npy" in start[:64]:  # our own files
            return False
        places = (file.resolve(), file.parent.resolve())
        if starts_as_idx(start) or any(each.is_relative_to(source.resolve()) for each in places):
            return True
        if source.is_file() and _is_read_with(source, file):
            return True
    with suppress(CNeuralError):  # the data may have been moved or renamed since the run was made
        moved = load_data(file, label_column=data.choices.label_column).info
        is_older = data.reader_version != moved.reader_version  # and so it may read differently
        return moved.fingerprint == data.fingerprint or (is_older and moved.images == data.images)
    return False


def _is_read_with(source: Path, file: Path) -> bool:
    """A list of pictures is taken to name every picture in its folder and below."""
    from .formats.finding import set_of

    items = set_of(source)
    if is_picture(file.name) and all(item.content == "labels" for item in items):
        return file.resolve().is_relative_to(home_of(source).resolve())
    return any(file.samefile(item.path) for item in items)
