"""A sweep: one run for each value of a setting, repeated over seeds to tell luck from effect."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ..arrays import Floats
from ..datasets import DataInfo
from ..errors import CNeuralError
from ..runs.architecture import check_feasible
from ..runs.settings import SPECS, Settings, differences

MOST_SEEDS = 20


@dataclass(frozen=True)
class Trial:
    """One run of a sweep."""

    changes: dict[str, Any]  # the swept setting and the seed
    settings: Settings


def plan_sweep(
    name: str, values: Sequence[Any], seeds: int, choose: Callable[..., Settings], data: DataInfo
) -> dict[Any, list[Trial]]:
    """For each value, a trial for each seed. If any is not feasible, the sweep is refused.

    `choose` turns changes into settings. Every value gets the same seeds, which count up from
    that of the unchanged settings.
    """
    if not values:
        raise CNeuralError("A sweep needs some values, apart by spaces.")
    if not 1 <= seeds <= MOST_SEEDS:
        raise CNeuralError(f"A sweep takes 1 to {MOST_SEEDS} seeds, not {seeds}.")
    if name == "seed" and seeds > 1:
        raise CNeuralError("This sweep varies the seed already, so it cannot repeat over seeds.")
    first = choose().seed

    def trial(value: Any, seed: int) -> Trial:
        changes = {name: value} if name == "seed" else {name: value, "seed": seed}
        settings = choose(**changes)
        check_feasible(settings, data, settings.train_images or data.train_images)
        return Trial(changes, settings)

    checked = map(SPECS[name].check, values)
    return {value: [trial(value, first + n) for n in range(seeds)] for value in checked}


def followers(name: str, all_settings: Sequence[Settings]) -> list[str]:
    """What changes along with the swept setting, as the rate does with the optimiser."""
    names = [each for each in differences(*all_settings) if each not in (name, "seed")]
    return [SPECS[each].label.lower() for each in names]


class Spread(NamedTuple):
    x: Floats
    mean: Floats
    lowest: Floats
    highest: Floats


def spread_of(lines: Sequence[tuple[Floats, Floats]]) -> Spread:
    """Of lines given as x and y, along the longest. Each counts only as far as it reaches."""
    x = max((x for x, _ in lines), key=lambda x: x[-1])
    ys = np.array([np.interp(x, own_x, y, right=np.nan) for own_x, y in lines])
    return Spread(x, np.nanmean(ys, axis=0), np.nanmin(ys, axis=0), np.nanmax(ys, axis=0))
