"""Training in one call, for scripts and notebooks."""

import logging
from collections.abc import Callable
from contextlib import closing
from dataclasses import replace
from time import perf_counter
from typing import Any

from .datasets import Dataset
from .errors import Failed, check_kind
from .runs.describing import divergence
from .runs.history import SavedTimeline
from .runs.presets import DEFAULT_PRESET, choose_settings, preset_for
from .runs.run import Run
from .training.bar import Bar
from .training.references import with_references
from .training.rereading import as_read_today, reads_differently, what_differs
from .training.splits import splits_of
from .training.starting import new_run
from .training.trainer import Trainer

Watcher = Callable[[Run], None]


class Diverged(Failed):
    """The loss blew up. `run` holds the last good state."""

    def __init__(self, run: Run) -> None:
        super().__init__(divergence(run))
        self.run = run


def train(
    data: Dataset,
    preset: str | None = None,
    *,
    watch: Watcher | None = None,
    progress: bool = True,
    **settings: Any,
) -> Run:
    """Train a new network. Keywords replace the preset's settings: `hidden=(128, 64)`.

    `watch` is called with the run so far, a few times a second and at the end. `progress` shows a
    bar, in a terminal or a notebook only.
    """
    check_kind("data", data, Dataset, "cneural.load_data")
    preset = preset or (preset_for(data.info) if data.space else DEFAULT_PRESET)
    chosen = choose_settings(preset, data.info, **settings)
    return resume(new_run(preset, data, chosen), data, watch=watch, progress=progress)


def resume(
    run: Run,
    data: Dataset,
    *,
    epochs: int | None = None,
    learning_rate: float | None = None,
    watch: Watcher | None = None,
    progress: bool = True,
) -> Run:
    """Carry a run on to its end, or to a new total of `epochs`.

    If its data is now read differently, a warning is logged, and it goes on with it as it is now.
    """
    check_kind("run", run, Run, "cneural.train or cneural.load_run")
    check_kind("data", data, Dataset, "cneural.load_data")
    if reads_differently(run, data):
        logging.getLogger("cneural").warning(what_differs(run, data))
        run = as_read_today(run, data)
    bar = Bar(run.name, wanted=progress)

    def show(so_far: Run) -> None:
        bar.show_run(so_far)
        if watch:
            watch(so_far)

    with closing(bar):
        watcher = show if bar.is_shown else watch
        run = carry_on(run, data, epochs=epochs, learning_rate=learning_rate, watch=watcher)
    return with_references(run, splits_of(run, data))


def carry_on(
    run: Run,
    data: Dataset,
    *,
    epochs: int | None = None,
    learning_rate: float | None = None,
    watch: Watcher | None = None,
) -> Run:
    """`resume`, for a run that will not be asked to read anything."""
    timeline = SavedTimeline(run.timeline)

    def so_far() -> Run:
        run = trainer.run()
        return replace(run, timeline=timeline.before(run.latest))

    with closing(Trainer(data, replace(run, timeline=()), timeline.add)) as trainer:
        trainer.change(learning_rate, epochs)
        interval = 0.1
        while not trainer.stopped:
            trainer.advance(_for_seconds(interval))
            if watch:
                began = perf_counter()
                watch(so_far())
                interval = min(max(0.1, 30 * (perf_counter() - began)), 1)  # copies cost time
        run = so_far()
    if run.diverged:
        raise Diverged(run)
    return run


def _for_seconds(seconds: float) -> Callable[[], bool]:
    deadline = perf_counter() + seconds
    return lambda: perf_counter() < deadline
