"""The commands that train: `train` and `sweep`."""

import json
import sys
from argparse import Namespace
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from ..api import Diverged, carry_on
from ..datasets import Dataset
from ..errors import CNeuralError
from ..files import check_writable
from ..handwriting.drawings import KeptDrawings, drawings_to_train_on
from ..runs.architecture import check_feasible, preparation_for
from ..runs.describing import early_stop, how_prepared, trained_on
from ..runs.presets import DEFAULT_PRESET, choose_settings
from ..runs.run import Run, load_run
from ..runs.settings import SPECS, Settings, show
from ..training.division import division_of, is_prepared, prepared
from ..training.references import with_references
from ..training.starting import new_run
from .options import AddCommand, add_data_flag, add_settings_flags, complain, given_settings
from .progress import Bar, EpochPrinter, epoch_json, epoch_line, load_with_bar

SWEPT = {"lr": "learning_rate", "hidden": "hidden"}


def add_commands(add: AddCommand) -> None:
    parser = add("train", help="train a network")
    parser.set_defaults(command=train)
    add_data_flag(parser, "mnist")
    parser.add_argument("--out", type=Path, metavar="FILE", help="save the run as it goes")
    parser.add_argument(
        "--resume", metavar="RUN", help="carry on a saved run; --epochs and --lr may change"
    )
    parser.add_argument("--json", action="store_true", help="print a JSON object a line")
    add_settings_flags(parser)

    parser = add("sweep", help="train once for each of a few values of one setting")
    parser.set_defaults(command=sweep)
    parser.add_argument("swept", choices=SWEPT, help="the setting to vary")
    parser.add_argument("values", nargs="+", metavar="VALUE", help="0.01 0.1 1, or 16 64 128,64")
    add_data_flag(parser, "mnist")
    parser.add_argument("--json", action="store_true", help="print a JSON object a run")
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
        data, preset = _load(options.data or "mnist"), options.preset or DEFAULT_PRESET
        settings = choose_settings(preset, data.info, **given)
        name = options.out.stem if options.out else preset
        run, changes = _new_run(name, data, settings, options), {}

    checkpoints = None
    if options.out:
        from ..runs.saving import Checkpoints  # training alone starts sooner without it

        checkpoints = Checkpoints(options.out, run, complain)
    if not data.info.is_mnist:
        print(how_prepared(run.preparation), file=sys.stderr)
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
                run = with_references(run, division_of(run, data))
            finally:  # whatever happens meanwhile
                checkpoints.finish(run)


def sweep(options: Namespace) -> None:
    name, given = SWEPT[options.swept], given_settings(options)
    if name in given:
        raise CNeuralError(f"--{options.swept} is what this sweep varies; leave the flag out.")
    values = [value for text in options.values for value in SPECS[name].parse_several(text)]
    data, preset = _load(options.data or "mnist"), options.preset or DEFAULT_PRESET
    plan = [choose_settings(preset, data.info, **given, **{name: v}) for v in values]
    for settings in plan:
        check_feasible(settings, data.info, len(data.train))
    for value, settings in zip(values, plan, strict=True):
        run = _new_run(f"{options.swept} {show(value)}", data, settings, options)
        with closing(EpochPrinter(run, None)) as printer:
            try:
                run = carry_on(run, data, watch=printer)
            except Diverged as error:
                run = error.run
        validation = run.epochs[-1].validation if run.test else None
        parts = {"validation": validation, "test": run.test}
        scores = {part: score.accuracy for part, score in parts.items() if score}
        if options.json:
            fields = {f"{part}_accuracy": accuracy for part, accuracy in scores.items()}
            fields |= {"train_seconds": run.latest.seconds, "diverged": run.diverged}
            print(json.dumps({name: value} | fields | {"remarks": run.remarks}))
        else:
            told = [f"{part} accuracy: {accuracy:.2%}" for part, accuracy in scores.items()]
            print(f"{run.name:<16}", "   ".join(told) or "diverged: the rate is too high")
            _print_remarks(run.remarks)


def _saved_run(options: Namespace) -> tuple[Run, Dataset]:
    given = given_settings(options)
    if options.preset or options.my_drawings or given.keys() - {"epochs", "learning_rate"}:
        raise CNeuralError("A resumed run keeps its settings; only --epochs and --lr may change.")
    run = load_run(options.resume)
    if run.latest.finished and given.get("epochs", 0) <= (done := round(run.latest.epoch)):
        raise CNeuralError(f"{options.resume} has finished. For more, give --epochs above {done}.")
    with closing(Bar("loading")) as bar:
        data = run.find_data(options.data, bar.show)
    return replace(run, data=replace(run.data, source=data.source)), data


def _load(source: str) -> Dataset:
    data = load_with_bar(source)
    for note in data.notes:
        print(note, file=sys.stderr)
    if not data.info.is_mnist:
        KeptDrawings(data.info).follow_data()
    return data


def _new_run(name: str, data: Dataset, settings: Settings, options: Namespace) -> Run:
    preparation = preparation_for(settings, data.info)
    drawings = drawings_to_train_on(data.info, preparation) if options.my_drawings else None
    if not is_prepared(data, preparation):
        with closing(Bar("tracing")) as bar:
            prepared(data, preparation, bar.show)
    return new_run(name, data, settings, drawings)


def _print_ending(run: Run, as_json: bool) -> None:
    seconds = run.latest.seconds
    if run.latest.stopped_early:
        complain(early_stop(run))
    if as_json:
        ending = {"test_accuracy": run.test_accuracy, "train_seconds": seconds}
        print(json.dumps(ending | {"trained_on": trained_on(run), "remarks": run.remarks}))
    else:
        print(f"training took {seconds:.1f} seconds, on {trained_on(run)}")
        if run.test:
            print(f"TEST accuracy: {run.test.accuracy:.2%}")
    _print_remarks(run.remarks)


def _print_remarks(remarks: tuple[str, ...]) -> None:
    if remarks:
        complain(" ".join(remarks))
