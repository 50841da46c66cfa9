"""What makes the two commands behave alike on Windows, macOS and Linux."""

import errno
import io
import os
import sys
from glob import glob

from ..errors import CNeuralError


def prepare_process() -> None:
    """Call this before numpy is imported."""
    # On a Mac, numpy multiplies with Accelerate, whose threads `one_blas_thread` cannot reach.
    os.environ.setdefault("VECLIB_MAXIMUM_THREADS", "1")
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # Windows gives a pipe or a file an old code page, which has no δ.
            is_chosen = stream.isatty() or "PYTHONIOENCODING" in os.environ
            encoding = stream.encoding if is_chosen else "utf-8"
            stream.reconfigure(encoding=encoding, errors="backslashreplace", line_buffering=True)


def is_closed_pipe(error: OSError) -> bool:
    """As in `cneural train | head -1`."""
    as_windows_says_it = error.errno == errno.EINVAL and error.filename is None
    return isinstance(error, BrokenPipeError) or (sys.platform == "win32" and as_windows_says_it)


def expand_wildcards(names: list[str]) -> list[str]:
    """Windows' shells leave * and ? to the program."""
    return [match for name in names for match in _matches(name)]


def _matches(name: str) -> list[str]:
    if os.path.lexists(name) or not {"*", "?"} & set(name):
        return [name]
    if found := glob(name.replace("[", "[[]")):  # noqa: PTH207 (Path.glob takes no drive)
        return sorted(found)
    raise CNeuralError(f"No file matches {name}.")
