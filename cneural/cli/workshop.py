"""`cneural workshop`: write the starter file, check its pieces, or train with them."""

from argparse import Namespace
from contextlib import closing
from dataclasses import replace
from itertools import zip_longest

import numpy as np
from numpy.typing import ArrayLike

from ..api import Diverged
from ..arrays import Floats
from ..errors import CNeuralError
from ..files import check_writable
from ..runs.accuracy import accuracy_text
from ..runs.history import SavedTimeline
from ..runs.saving import Checkpoints
from ..workshop.checking import Outcome, check_pieces, first_to_mend, wrong_cells
from ..workshop.exercises import Exercise, load_exercises
from ..workshop.networks import NETWORKS
from ..workshop.source import NOT_A_SANDBOX, SUFFIXES, Mistake, Source, read_source
from ..workshop.starter import workshop_file, write_starter, written
from ..workshop.training import furthest_network, train_with, what_will_train
from .options import complain
from .progress import EpochPrinter, epoch_line

MARKS = {"right": "right", "wrong": "WRONG", "unwritten": "to do", "unchecked": "not checked"}


def run_workshop(options: Namespace) -> int:
    path = workshop_file(options.folder)
    if options.out and not options.train:
        raise CNeuralError("--out saves a run, and so needs --train.")
    if not (options.check or options.hints or options.train):
        is_new = write_starter(path)
        print(f"Wrote {path}." if is_new else f"{path} exists already, and is left as it is.")
        print(f"Open it in your editor. To check it: cneural workshop {options.folder} --check")
        print(NOT_A_SANDBOX)
        return 0
    if not path.is_file():
        raise CNeuralError(f"There is no {path}. To start one: cneural workshop {options.folder}")
    try:
        source = read_source(path)
        return _train(source, options) if options.train else _check(source, options.hints)
    except Mistake as mistake:
        print(mistake)
        return 1


def _check(source: Source, hints: int) -> int:
    outcomes, exercises = check_pieces(source), load_exercises()
    for name, outcome in outcomes.items():
        print(f"{exercises[name].number:>2}  {name:<16} {MARKS[outcome.status]}")
    statuses = [outcome.status for outcome in outcomes.values()]
    print(f"{statuses.count('right')} of {len(statuses)} pieces are right.")
    if first := first_to_mend(outcomes):
        _explain(exercises[first], outcomes[first], hints)
    return int(bool(first))


def _explain(exercise: Exercise, outcome: Outcome, wanted: int) -> None:
    print(f"\n{exercise.number}. {exercise.title}\n{outcome.message}")
    for name, array in outcome.given.items():
        print(f"  given {name} = {written(array)}")
    if outcome.functions:
        print(f"  given {outcome.functions}")
    if outcome.theirs is not None and outcome.ours is not None:
        marks = wrong_cells(outcome.theirs, outcome.ours)
        sides = [["yours", *_rows(outcome.theirs, marks)], ["ours", *_rows(outcome.ours)]]
        width = max(map(len, sides[0])) + 6
        for left, right in zip_longest(*sides, fillvalue=""):
            print(f"  {left:<{width}}{right}".rstrip())
        if marks.any():
            print("  (* marks a wrong cell)")
    if outcome.printed:
        print(f"It printed:\n{outcome.printed.rstrip()}")
    hints = outcome.hints(exercise)
    for number, hint in enumerate(hints[:wanted], start=1):
        print(f"Hint {number}: {hint}")
    if wanted < len(hints):
        print(f"For a hint, add --hints {wanted + 1}")
    elif wanted > len(hints) and outcome.status == "wrong":
        print("There is no more: your answers are not those of a slip that we know.")


def _rows(array: Floats, marks: ArrayLike = False) -> list[str]:
    array = np.atleast_2d(array)
    return [
        " ".join(
            f"{written(cell):>8}{'*' if mark else ' '}" for cell, mark in zip(*row, strict=True)
        )
        for row in zip(array, np.broadcast_to(marks, array.shape), strict=True)
    ]


def _train(source: Source, options: Namespace) -> int:
    if options.out:
        if options.out.suffix.lower() in SUFFIXES:
            raise CNeuralError(f"--out would write a run over code, {options.out}.")
        check_writable(options.out)
    outcomes = check_pieces(source)
    network = options.network or furthest_network(outcomes)
    timeline = SavedTimeline(())
    with closing(train_with(source, NETWORKS[network])) as reports:
        run = next(reports).run
        checkpoints = Checkpoints(options.out, run, complain) if options.out else None
        print(f"Training the {network} network. {what_will_train(NETWORKS[network], outcomes)}")
        try:
            with closing(EpochPrinter(run, epoch_line)) as printer:
                for report in reports:
                    for snapshot in report.snapshots:
                        timeline.add(snapshot)
                    run = replace(report.run, timeline=timeline.before(report.run.latest))
                    printer(run)
                    if checkpoints:
                        checkpoints(run)
        finally:
            if checkpoints and (run.latest.seen or run.diverged):
                checkpoints.finish(run)
    if not run.test:
        raise Diverged(run)
    print(f"TEST accuracy: {accuracy_text(run.test)}", *run.remarks, sep="\n")
    return 0
