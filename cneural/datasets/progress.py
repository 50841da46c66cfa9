"""Slow work goes in small pieces, and says after each how far it has come."""

from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate

Progress = Callable[[float], None]  # gets the share done; may raise Cancelled

# Small enough to stay in the processor's cache, and never to keep the window's thread waiting.
PIECE_BYTES = 1 << 18


def unwatched(share: float) -> None:
    """The progress of work that nobody is watching."""


def stages(progress: Progress, weights: Sequence[float]) -> list[Progress]:
    """One callback for each stage of a job, each covering its weight's share of the whole."""
    total = sum(weights) or 1

    def stage(start: float, weight: float) -> Progress:
        return lambda share: progress(min(1.0, (start + share * weight) / total))

    return list(map(stage, accumulate(weights, initial=0), weights))


def pieces(count: int, bytes_each: int, progress: Progress = unwatched) -> Iterator[slice]:
    """Slices that cover `count` items, a small piece at a time."""
    step = max(1, PIECE_BYTES // max(1, bytes_each))
    for start in range(0, count, step):
        stop = min(start + step, count)
        yield slice(start, stop)
        progress(stop / count)
