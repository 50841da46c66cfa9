"""The text of a learner's script or notebook. Reading it runs nothing."""

import json
import re
from dataclasses import dataclass
from importlib.util import decode_source
from pathlib import Path

from ..errors import CNeuralError

SUFFIXES = (".py", ".ipynb")
FILENAME = "<your code>"  # what tracebacks call it
MOST_BYTES = 100 * 2**20  # a notebook holds its pictures too
NOT_A_SANDBOX = (
    "The code runs in a process of its own, with limits on time and memory. That is not a "
    "sandbox: it can do whatever you can, so run only files that you trust."
)


class Mistake(Exception):
    """What is wrong with the learner's code, in words for the learner."""


@dataclass(frozen=True)
class Source:
    path: Path
    cells: tuple[str, ...]  # a script is one cell; a notebook's text cells are empty

    @property
    def is_notebook(self) -> bool:
        return self.path.suffix.lower() == ".ipynb"

    def quote(self, number: int) -> str:
        """Such as "line 3: x = 1". `number` counts through all the cells."""
        for cell, text in enumerate(self.cells, start=1):
            lines = text.split("\n")
            if number <= len(lines):
                place = f"cell {cell}, line {number}" if self.is_notebook else f"line {number}"
                return f"{place}: {lines[number - 1].strip()[:200]}"
            number -= len(lines)
        return "the end of the file"


def read_source(path: Path) -> Source:
    try:
        if not path.is_file():
            raise Mistake(f"There is no file {path}.")
        if path.stat().st_size > MOST_BYTES:
            raise Mistake(f"{path.name} is over {MOST_BYTES >> 20} MB, too large to be code.")
        content = path.read_bytes()
    except OSError as error:
        raise Mistake(f"Cannot read {path.name}: {error.strerror}.") from None
    if path.suffix.lower() == ".ipynb":
        return Source(path.absolute(), _cells(content, path))
    try:
        text = decode_source(content)
    except (SyntaxError, ValueError, LookupError):
        text = "\0"
    if "\0" in text:
        raise Mistake(
            f"{path.name} is not UTF-8 text, so Python cannot read it. Save it as UTF-8. "
            "(PowerShell's > writes UTF-16; cneural check --template FILE does not.)"
        )
    return Source(path.absolute(), (text,))


def write_new(path: Path, text: str) -> bool:
    """Write a file to start from, unless that would replace one. Says whether it did."""
    try:
        with path.open("x", encoding="utf-8") as file:
            file.write(text)
    except FileExistsError:
        return False
    except OSError as error:
        raise CNeuralError(f"Cannot write {path}: {error.strerror}.") from error
    return True


def _cells(content: bytes, path: Path) -> tuple[str, ...]:
    try:
        texts = [
            "".join(cell["source"]) if cell["cell_type"] == "code" else ""
            for cell in json.loads(content)["cells"]
        ]
    except (ValueError, KeyError, TypeError, RecursionError):
        raise Mistake(f"{path.name} is not a Jupyter notebook, or is damaged.") from None
    # Lines such as %matplotlib, !pip and np.dot? are for Jupyter, not Python.
    for_jupyter = re.compile(r"(?m)^([ \t]*)(?=(%%?|!)[a-z]|[\w.]+\?+$|\?+\w)")
    return tuple(for_jupyter.sub(r"\1pass  # ", text) for text in texts)
