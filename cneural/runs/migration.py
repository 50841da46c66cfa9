"""Bringing the header and arrays of an older run file up to the present version."""

import re
from collections.abc import Callable
from typing import Any

from numpy.typing import NDArray

from ..nn.optimizers import BETA1, BETA2
from .settings import Settings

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


def from_version_2(header: dict[str, Any], arrays: Arrays) -> None:
    """`conv` and `hidden` become the list of layers, which the optimiser's state follows."""
    for snapshot in (header["start"], header["latest"], *header["timeline"]):
        settings = snapshot["settings"]
        sizes = Settings.of(conv=settings.pop("conv", ()), hidden=settings.pop("hidden"))
        settings["layers"] = list(sizes.layers)
    # It counted all the weights and then all the biases, and now takes each layer's in turn.
    count, moved = len(sizes.conv) + len(sizes.hidden) + 1, {}
    for name in list(arrays):
        if match := re.fullmatch(r"(.+\.(?:velocity|mean|mean_square))_(\d+)", name):
            is_bias, layer = divmod(int(match[2]), count)
            moved[f"{match[1]}_{2 * layer + is_bias}"] = arrays.pop(name)
    arrays |= moved


# Each takes the version of its key to the next.
MIGRATIONS: dict[int, Callable[[dict[str, Any], Arrays], None]] = {
    1: from_version_1,
    2: from_version_2,
}
