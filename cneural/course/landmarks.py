"""Trains ahead the runs that a lesson shows in the valley, so that its shape can stay the same."""

from collections.abc import Mapping
from contextlib import closing
from dataclasses import replace
from functools import partial

from ..datasets import Dataset, Progress
from ..runs.history import History
from ..runs.run import Run
from ..training.trainer import Trainer
from .lesson import Lesson

MOST_BYTES, MOST_SNAPSHOTS = 64 * 2**20, 100


def landmarks(lesson: Lesson, data: Mapping[str, Dataset], progress: Progress) -> list[Run]:
    """The finished runs, with their timelines, to draw the lesson's valleys around.

    There are none if every step that shows a valley has the same runs in it.
    """
    scenes = {step.runs or () for step in lesson.steps if step.view == "Results/Valley"}
    keys = sorted(set[str]().union(*scenes)) if len(scenes) > 1 else []
    history, runs = History(MOST_BYTES, MOST_SNAPSHOTS), []
    for number, key in enumerate(keys):
        run = lesson.plans[key].begin(data[key])
        with closing(Trainer(data[key], run, partial(history.add, number))) as trainer:
            while not trainer.stopped:
                trainer.advance()
                progress(
                    (number + trainer.seen / trainer.epoch_size / run.settings.epochs) / len(keys)
                )
            runs.append(trainer.run())
    return [
        replace(run, timeline=tuple(s for s in history.of(number) if s.seen < run.latest.seen))
        for number, run in enumerate(runs)
    ]
