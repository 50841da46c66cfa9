"""Bringing the header and arrays of an older run file up to the present version."""

from collections.abc import Callable
from typing import Any

from numpy.typing import NDArray

from ..nn.optimizers import BETA1, BETA2

Arrays = dict[str, NDArray[Any]]


def from_version_1(header: dict[str, Any], arrays: Arrays) -> None:
    """The settings that are new default to off. Updates that were held back at batch size 1 are
    already part of the weights, so their arrays are not needed."""
    header |= {"timeline": [], "remarks": [], "guessing": False}
    for snapshot in ("start", "latest"):
        header[snapshot]["stopped_early"] = False
    # Adam kept fading sums, where its paper has fading means.
    for old, new, beta in (("gradient_sum", "mean", BETA1), ("square_sum", "mean_square", BETA2)):
        for name in [name for name in arrays if old in name]:
            arrays[name.replace(old, new)] = arrays.pop(name) * (1 - beta)


# Each takes the version of its key to the next.
MIGRATIONS: dict[int, Callable[[dict[str, Any], Arrays], None]] = {1: from_version_1}
