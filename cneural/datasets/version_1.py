"""Version 1 run files know their data by what that release read, mistakes and all."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass


@dataclass
class Load:
    as_version_1: bool = False
    has_departed: bool = False


_current: ContextVar[Load] = ContextVar("load")


@contextmanager
def loading(as_version_1: bool) -> Iterator[Load]:
    token = _current.set(Load(as_version_1))
    try:
        yield _current.get()
    finally:
        _current.reset(token)


def may_depart() -> bool:
    """A reader asks this just before it reads something otherwise than version 1 did."""
    load = _current.get(Load())
    load.has_departed = not load.as_version_1
    return load.has_departed
