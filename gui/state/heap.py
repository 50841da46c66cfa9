"""Keeps Linux's allocator from hoarding memory that has been freed."""

import ctypes
import platform
import sys

_M_ARENA_MAX = -8
_glibc = (
    ctypes.CDLL(None) if sys.platform == "linux" and platform.libc_ver()[0] == "glibc" else None
)


def share_one_heap() -> None:
    """Or each thread gets its own, which stays as large as that thread's largest job needed."""
    if _glibc:
        _glibc.mallopt(_M_ARENA_MAX, 1)


def give_back_freed_memory() -> None:
    """Not for use during training, which is faster for reusing it."""
    if _glibc:
        _glibc.malloc_trim(0)
