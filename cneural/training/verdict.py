"""The test at the end of a run, and what its one figure would otherwise hide."""

from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Indices
from ..datasets.parts import some_of
from ..runs.describing import UNKNOWN_IMAGES
from ..runs.run import Run
from .diagnosis import PROBE, why_it_guesses
from .scoring import examine
from .splits import DataSplits
from .threads import WorkerPool

ABOVE_CHANCE = 0.06  # the least part of the way from chance to perfect that counts as learning
NAMED = 3  # of the classes that are missed
LOPSIDED = 1.5  # times an even share, for the largest class


@dataclass(frozen=True)
class Verdict:
    guessing: bool
    remarks: tuple[str, ...]


def judge(labels: Indices, answers: Indices, class_names: tuple[str, ...]) -> Verdict:
    images = np.bincount(labels, minlength=len(class_names))
    correct = np.bincount(labels[answers == labels], minlength=len(class_names))
    present = np.flatnonzero(images)
    accuracies, chance = correct[present] / images[present], 1 / len(present)
    # Each class counts alike here, so that favouring the largest one is worth nothing.
    guessing = len(present) > 1 and accuracies.mean() < chance + ABOVE_CHANCE * (1 - chance)
    largest_share, remarks = images.max() / len(labels), []
    if guessing:
        remarks.append("It is no better than guessing.")
    if guessing or largest_share >= LOPSIDED * chance:
        which = ", the largest class," if np.count_nonzero(images == images.max()) == 1 else ""
        remarks.append(
            f"Always answering “{class_names[images.argmax()]}”{which} would score "
            f"{largest_share:.1%}."
        )
    order = np.argsort(accuracies, kind="stable")
    missed = present[order][accuracies[order] < 0.5].tolist()
    if missed and not (guessing and len(missed) > NAMED):
        told = [f"“{class_names[i]}” ({correct[i]:,} of {images[i]:,} right)" for i in missed]
        remarks.append(f"It mostly misses {some_of(told, NAMED)}.")
    return Verdict(bool(guessing), tuple(remarks))


def tested(run: Run, splits: DataSplits, workers: WorkerPool | None = None) -> Run:
    if not (test := splits.take("test")):
        return replace(run, remarks=("It may have learned every test image, so it has no score.",))
    result, answers = examine(run.network, test, workers)
    if not run.data.class_names:
        return replace(run, test=result)
    verdict = judge(test.labels, answers, run.data.class_names)
    remarks = verdict.remarks
    if run.is_wrapped:
        remarks = (UNKNOWN_IMAGES, *remarks)
    if verdict.guessing and not run.made_by:  # the diagnosis trusts our own backprop
        remarks += (why_it_guesses(run, splits.spread("training", PROBE)),)
    return replace(run, test=result, remarks=remarks, guessing=verdict.guessing)
