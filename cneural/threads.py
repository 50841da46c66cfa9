"""How many threads the matrix products use.

The count changes the last bits of a result, so it depends only on the settings and the machine.
"""

from contextlib import AbstractContextManager
from functools import cache

from threadpoolctl import ThreadpoolController

WORTH_SHARING = 30_000_000  # multiplications a batch; below this, threads wait more than they work
MOST_THREADS = 4


@cache
def _blas() -> tuple[ThreadpoolController, int]:
    controller = ThreadpoolController().select(user_api="blas")
    return controller, min((pool["num_threads"] for pool in controller.info()), default=1)


def threads_for(multiplications: int, augmenting: bool) -> int:
    """Augmentation keeps a core busy, and BLAS threads that share a core spin and stall."""
    cores = _blas()[1] - augmenting
    return max(1, min(cores, MOST_THREADS)) if multiplications >= WORTH_SHARING else 1


def blas_threads(count: int) -> AbstractContextManager[object]:
    limit: AbstractContextManager[object] = _blas()[0].limit(limits=count)
    return limit
