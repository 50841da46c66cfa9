"""`cneural train`."""

import json
import sys
from argparse import Namespace
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from ..api import carry_on
from ..datasets import Dataset
from ..errors import CNeuralError
from ..files import check_writable
from ..handwriting.drawings import KeptDrawings, drawings_to_train_on
from ..runs.accuracy import FEW_IMAGES, percent, score_text
from ..runs.architecture import preparation_for
from ..runs.describing import early_stop, how_prepared, trained_on
from ..runs.presets import choose_settings, data_for, preset_for
from ..runs.run import Run, load_run
from ..runs.settings import Settings
from ..training.references import with_references
from ..training.rereading import as_read_today, reads_differently, what_differs
from ..training.splits import is_prepared, prepared, splits_of
from ..training.starting import new_run
from .options import (
    AddCommand,
    add_data_flag,
    add_settings_flags,
    complain,
    given_choices,
    given_settings,
)
from .progress import Bar, EpochPrinter, epoch_json, epoch_line, load_with_bar


def add_commands(add: AddCommand) -> None:
    parser = add("train", help="train a network")
    parser.set_defaults(command=train)
    add_data_flag(parser, "mnist, or tiny for the tiny preset")
    parser.add_argument("--out", type=Path, metavar="FILE", help="save the run as it goes")
    parser.add_argument(
        "--resume", metavar="RUN", help="carry on a saved run; --epochs and --lr may change"
    )
    parser.add_argument("--json", action="store_true", help="print a JSON object a line")
    add_settings_flags(parser)


def train(options: Namespace) -> None:
    if options.out:
        check_writable(options.out)
        if options.data and options.out.resolve() == Path(options.data).resolve():
            raise CNeuralError(f"--out would overwrite the data, {options.data}.")
    given = given_settings(options)
    if options.resume:
        run, data = _saved_run(options)
        changes = given
    else:
        data = load_for_training(options)
        preset = options.preset or preset_for(data.info)
        settings = choose_settings(preset, data.info, **given)
        name = options.out.stem if options.out else preset
        run, changes = start_run(name, data, settings, options), {}

    checkpoints = None
    if options.out:
        from ..runs.saving import Checkpoints  # training alone starts sooner without it

        checkpoints = Checkpoints(options.out, run, complain)
    if not (data.info.is_mnist or data.space):
        print(how_prepared(run.preparation, data.info), file=sys.stderr)
    printer = EpochPrinter(run, epoch_json if options.json else epoch_line)

    def watch(so_far: Run) -> None:
        nonlocal run
        run = so_far
        printer(run)
        if checkpoints:
            checkpoints(run)

    try:
        with closing(printer):
            run = carry_on(run, data, watch=watch, **changes)
        _print_ending(run, options.json)
    finally:
        if checkpoints:
            try:
                run = with_references(run, splits_of(run, data))
            finally:  # whatever happens meanwhile
                checkpoints.finish(run)


def _saved_run(options: Namespace) -> tuple[Run, Dataset]:
    given = given_settings(options)
    if options.preset or options.my_drawings or given.keys() - {"epochs", "learning_rate"}:
        raise CNeuralError("A resumed run keeps its settings; only --epochs and --lr may change.")
    run = load_run(options.resume)
    if run.latest.finished and given.get("epochs", 0) <= (done := round(run.latest.epoch)):
        raise CNeuralError(f"{options.resume} has finished. For more, give --epochs above {done}.")
    with closing(Bar("loading")) as bar:
        data = run.find_data(options.data, bar.show, **given_choices(options))
    with closing(Bar("preparing")) as bar:
        prepared(data, run.preparation, bar.show)
    if reads_differently(run, data):
        complain(what_differs(run, data))
        return as_read_today(run, data), data
    return replace(run, data=replace(run.data, source=data.source, choices=data.choices)), data


def load_for_training(options: Namespace) -> Dataset:
    data = load_with_bar(options.data or data_for(options.preset), **given_choices(options))
    for note in data.notes:
        print(note, file=sys.stderr)
    if not data.info.is_mnist:
        KeptDrawings(data.info).follow_data()
    return data


def start_run(name: str, data: Dataset, settings: Settings, options: Namespace) -> Run:
    preparation = preparation_for(settings, data.info)
    drawings = drawings_to_train_on(data.info, preparation) if options.my_drawings else None
    if not is_prepared(data, preparation):
        with closing(Bar("preparing")) as bar:
            prepared(data, preparation, bar.show)
    return new_run(name, data, settings, drawings)


def _print_ending(run: Run, as_json: bool) -> None:
    seconds = run.latest.seconds
    if run.latest.stopped_early:
        complain(early_stop(run))
    if as_json:
        ending = {"test_accuracy": run.test_accuracy, "train_seconds": seconds}
        ending |= {"test_images": run.test.images if run.test else 0}
        ending |= {"test_loss": run.test.loss if run.test else None}
        print(json.dumps(ending | {"trained_on": trained_on(run), "remarks": run.remarks}))
    else:
        print(f"training took {seconds:.1f} seconds, on {trained_on(run)}")
        if run.test and run.test.measure == "loss":
            print(f"TEST loss: {score_text(run.test)}")
        elif run.test:
            print(f"TEST accuracy: {percent(run.test.accuracy, run.test.images)}")
            if run.test.images < FEW_IMAGES:
                complain(f"That is {score_text(run.test, run.data.noun)}.")
    print_remarks(run.remarks)


def print_remarks(remarks: tuple[str, ...]) -> None:
    if remarks:
        complain(" ".join(remarks))
