"""A sweep: one run for each value of a setting, repeated over seeds to tell luck from effect."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from ..arrays import Floats
from ..datasets import DataInfo, Dataset
from ..datasets.progress import Progress, stages, unwatched
from ..errors import CNeuralError
from ..runs.architecture import check_feasible
from ..runs.settings import SPECS, Settings, differences
from .tuning import best_rate

MOST_SEEDS = 20
ENOUGH_TO_COMPARE = 1000  # validation images
USUAL_SHARE, SMALL_DATA_SHARE = 0.1, 0.2  # to hold back, where the settings hold back too few

# No one rate suits all the values of these, so each value needs its own.
MOVE_THE_BEST_RATE = (
    "optimizer",
    "batch_size",
    "schedule",
    "activation",
    "loss",
    "init",
    "conv",
    "layers",
    "momentum",
)


@dataclass(frozen=True)
class Trial:
    """One run of a sweep."""

    changes: dict[str, Any]  # the swept setting, the seed, and whatever makes the comparison fair
    settings: Settings

    def at_rate(self, rate: float) -> "Trial":
        change: dict[str, Any] = {"learning_rate": rate}
        return Trial(self.changes | change, replace(self.settings, **change))


Plan = dict[Any, list[Trial]]


def plan_sweep(
    name: str, values: Sequence[Any], seeds: int, choose: Callable[..., Settings], data: DataInfo
) -> Plan:
    """For each value, a trial for each seed. If any is not feasible, the sweep is refused.

    `choose` turns changes into settings. Every value gets the same seeds, which count up from
    that of the unchanged settings, and the same validation images.
    """
    if not values:
        raise CNeuralError("A sweep needs some values, apart by spaces.")
    if not 1 <= seeds <= MOST_SEEDS:
        raise CNeuralError(f"A sweep takes 1 to {MOST_SEEDS} seeds, not {seeds}.")
    if name == "seed" and seeds > 1:
        raise CNeuralError("This sweep varies the seed already, so it cannot repeat over seeds.")
    values = [SPECS[name].check(value) for value in values]
    if name == "validation" and not all(values):
        raise CNeuralError("A sweep compares on validation images, so every share must be above 0.")
    if data.train_images <= len(data.class_names):
        raise CNeuralError(f"{data.name} has too few images to hold any back for a sweep.")
    unchanged = choose()
    share = _share_to_hold_back(unchanged.validation, data)

    def trial(value: Any, seed: int) -> Trial:
        changes: dict[str, Any] = {name: value}
        changes |= {"seed": seed, "validation": share} | changes
        settings = choose(**changes)
        check_feasible(settings, data, settings.train_images or data.train_images)
        return Trial(changes, settings)

    return {value: [trial(value, unchanged.seed + n) for n in range(seeds)] for value in values}


def _share_to_hold_back(own_share: float, data: DataInfo) -> float:
    for share in (own_share, max(own_share, USUAL_SHARE)):
        if share * data.train_images >= ENOUGH_TO_COMPARE:
            return share
    return max(own_share, SMALL_DATA_SHARE)


def needs_own_rates(name: str, all_settings: Sequence[Settings]) -> bool:
    """Whether one learning rate for all of these runs would favour some of them."""
    depths = {len(settings.hidden) for settings in all_settings}
    return name in MOVE_THE_BEST_RATE or len(depths) > 1


def first_settings(plan: Plan) -> list[Settings]:
    """The settings of each value's first run."""
    return [trials[0].settings for trials in plan.values()]


def with_best_rates(plan: Plan, data: Dataset, progress: Progress = unwatched) -> Plan:
    """The plan with each value at its own best rate. The search is the same for all of them."""
    tuned = {}
    for (value, trials), share in zip(plan.items(), stages(progress, [1] * len(plan)), strict=True):
        rate = best_rate(trials[0].settings, data, share)
        tuned[value] = [trial.at_rate(rate) for trial in trials]
    return tuned


def conditions(name: str, plan: Plan, rate_is_fixed: bool) -> list[str]:
    """Sentences that say how the sweep's runs are compared."""
    all_settings = first_settings(plan)
    first, said = all_settings[0], []
    if needs_own_rates(name, all_settings):
        said.append(
            f"You fixed the learning rate at {first.learning_rate:g}, which may suit some values "
            "better than others."
            if rate_is_fixed
            else "Each value gets its own best learning rate."
        )
    if name == "validation":
        said.append("Each share is scored on its own validation images.")
    else:
        said.append(
            f"The same {100 * first.validation:g}% of the images are held back to compare on."
        )
    if along := followers(name, all_settings):
        said.append(f"These follow the swept setting unless you give them: {', '.join(along)}.")
    return said


def followers(name: str, all_settings: Sequence[Settings]) -> list[str]:
    """What changes along with the swept setting, apart from the seed and the rate."""
    expected = (name, "seed", "learning_rate")
    return [SPECS[n].label.lower() for n in differences(*all_settings) if n not in expected]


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
