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


def threads_for(parameters: int, batch_size: int) -> int:
    return min(_blas()[1], MOST_THREADS) if parameters * batch_size >= WORTH_SHARING else 1


def blas_threads(count: int) -> AbstractContextManager[object]:
    limit: AbstractContextManager[object] = _blas()[0].limit(limits=count)
    return limit
