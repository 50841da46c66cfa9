"""The search for a run's best learning rate, by trial runs scored on validation images."""

from collections.abc import Callable
from contextlib import closing
from dataclasses import replace

from ..datasets import Dataset
from ..datasets.progress import Progress, stages, unwatched
from ..runs.accuracy import final_validation
from ..runs.settings import SPECS, Settings
from ..training.starting import new_run
from ..training.trainer import Trainer

MOST_RATES = 12  # enough to end a thousand times above or below the first

Merit = tuple[float, float]  # more is better; the second number settles a tie


def best_rate(settings: Settings, data: Dataset, progress: Progress = unwatched) -> float:
    """The rate at which these settings score best on their validation images.

    Each try is a whole run, because shorter ones would favour rates that are too high for it.
    """
    # Nobody knows how many tries it will take, so each fills a smaller part of the bar.
    shares = iter(stages(progress, [0.7**n for n in range(MOST_RATES)]))

    def merit(rate: float) -> Merit:
        return _try(replace(settings, learning_rate=rate), data, next(shares))

    return climb(merit, settings.learning_rate)


def climb(merit: Callable[[float], Merit], first: float) -> float:
    """Halve and double the best rate so far, until it beats the rates on both sides of it."""
    lowest, highest = SPECS["learning_rate"].limits

    def rate(doublings: int) -> float:
        return float(f"{first * 2.0**doublings:.2g}")

    merits = {0: merit(rate(0))}
    while True:
        best = max(merits, key=merits.__getitem__)
        beside = [n for n in (best - 1, best + 1) if lowest <= rate(n) <= highest]
        untried = [n for n in beside if n not in merits]
        if not untried or len(merits) == MOST_RATES:
            return rate(best)
        merits[untried[0]] = merit(rate(untried[0]))


def _try(settings: Settings, data: Dataset, progress: Progress) -> Merit:
    with closing(Trainer(data, new_run("", data, settings))) as trainer:

        def keep_going() -> bool:
            progress(trainer.seen / (settings.epochs * trainer.epoch_size))
            return True

        while not trainer.stopped and keep_going():
            trainer.advance(keep_going)
        score = final_validation(trainer.run())
    # Of two rates that diverge, the lower is nearer to one that does not.
    if not score:
        return -1, -settings.learning_rate
    return score.accuracy if score.measure == "accuracy" else 0, -score.loss
