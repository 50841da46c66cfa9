"""How training uses the processor's cores.

BLAS could spread one product over the cores, but its last bits would then depend on their number.
So it keeps to one thread, and we share out work that is cut up the same way on every machine.
"""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager
from functools import cache
from typing import TypeVar

import numpy as np
from threadpoolctl import ThreadpoolController

from ..arrays import Floats

MOST_THREADS = 4  # more would only queue for Python's lock

Task = TypeVar("Task")
Result = TypeVar("Result")


def one_blas_thread() -> AbstractContextManager[object]:
    limit: AbstractContextManager[object] = _blas().limit(limits=1)
    return limit


@cache
def _blas() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")


def load_outer_product() -> Callable[[Floats, float, Floats, Floats], None]:
    """Return a function of (w, scale, u, v) that adds scale u vᵀ to w in place, in one pass."""
    from scipy.linalg.blas import sger  # numpy has no such call, and SciPy is slow to import

    _blas.cache_clear()  # SciPy brings a BLAS of its own, which must keep to one thread too

    def add_outer_product(w: Floats, scale: float, u: Floats, v: Floats) -> None:
        sger(scale, v, u, a=w.T, overwrite_a=True)  # BLAS reads a matrix column by column

    return add_outer_product


def count_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def reuse_freed_memory() -> None:
    """Each step makes and frees the same large arrays, and fresh pages cost more than the sums.

    Once glibc has been handed back a block this large, it keeps all smaller ones for reuse.
    """
    np.empty(31 * 2**20, np.uint8)


class WorkerPool:
    """The calling thread and some helpers. Close it to end them."""

    def __init__(self) -> None:
        self.size = min(count_cores(), MOST_THREADS)
        self._helpers = ThreadPoolExecutor(
            max(1, self.size - 1), "training", np.seterr, ("ignore",)
        )

    def map(self, work: Callable[[Task], Result], tasks: Sequence[Task]) -> list[Result]:
        """The results in the order of the tasks, whichever thread did each."""
        hands = min(self.size, len(tasks))
        if hands <= 1:
            return [work(task) for task in tasks]

        def do_share(hand: int) -> list[Result]:
            return [work(task) for task in tasks[hand::hands]]

        others = [self._helpers.submit(do_share, hand) for hand in range(1, hands)]
        shares = [do_share(0), *(each.result() for each in others)]
        return [shares[i % hands][i // hands] for i in range(len(tasks))]

    def close(self) -> None:
        self._helpers.shutdown()
