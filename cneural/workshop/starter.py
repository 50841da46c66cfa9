"""The file that a learner fills in."""

from pathlib import Path
from textwrap import fill, indent

import numpy as np

from ..arrays import Floats
from ..files import make_folder
from ..folders import RESOURCES
from .exercises import Exercise, load_exercises
from .source import write_new

FILE_NAME = "workshop.py"


def workshop_file(place: Path) -> Path:
    """`place` is the workshop's folder, or the file itself."""
    return place if place.suffix.lower() == ".py" and not place.is_dir() else place / FILE_NAME


def write_starter(path: Path) -> bool:
    """Says whether it did: a file that is there already is left as it is."""
    make_folder(path.parent)
    return write_new(path, starter_text())


def starter_text() -> str:
    opening = (RESOURCES / "workshop_starter.txt").read_text("utf-8")
    return "\n\n".join([opening, *map(_stub, load_exercises().values())])


def written(array: Floats) -> str:
    """As one would type it, to four decimals."""
    if array.ndim:
        return f"[{', '.join(map(written, array))}]"
    return f"{np.round(array, 4) + 0 if abs(array) < 1e9 else array:g}"


def _stub(exercise: Exercise) -> str:
    given = [f"{name} = {value}".replace("'", "") for name, value in exercise.example.items()]
    answer = [f"{k} = {written(v)}" for k, v in exercise.answer(exercise.trials()[0]).items()]
    docstring = [
        f'"""{exercise.number}. {exercise.title}\n',
        "\n\n".join(fill(paragraph, 92) for paragraph in exercise.paragraphs),
        "\nGiven     " + "\n          ".join(given),
        fill(f"By hand   {exercise.by_hand}", 92, subsequent_indent=" " * 10),
        "Gives     " + "\n          ".join(answer).removeprefix("answer = "),
        '"""',
        "raise NotImplementedError\n",
    ]
    heading = f"# {'=' * 8} {exercise.part} {'=' * 8}\n\n\n" if exercise.part else ""
    body = indent("\n".join(docstring), "    ")
    return f"{heading}def {exercise.name}({', '.join(exercise.example)}):\n{body}"
