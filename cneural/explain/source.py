"""Lines of our own source, to quote beside the equations that they work out."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path


@dataclass(frozen=True)
class SourceLine:
    file: str
    number: int
    text: str


@cache
def source_line(function: Callable[..., object], marker: str = "return") -> SourceLine:
    """The line of `function` that holds `marker`, read from the installed source."""
    lines, first = inspect.getsourcelines(function)
    offset = max(i for i, line in enumerate(lines) if marker in line)
    return SourceLine(Path(inspect.getfile(function)).name, first + offset, lines[offset].strip())
