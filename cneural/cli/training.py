"""The commands that train: `train` and `sweep`."""

import json
import sys
from argparse import Namespace
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path

from ..api import Diverged, carry_on
from ..datasets import Dataset
from ..errors import CNeuralError
from ..files import check_writable
from ..handwriting.drawings import KeptDrawings, drawings_to_train_on
from ..runs.architecture import preparation_for
from ..runs.describing import early_stop, how_prepared, trained_on
from ..runs.presets import choose_settings, data_for, preset_for
from ..runs.run import Run, load_run
from ..runs.settings import SPECS, Settings, show
from ..study.sweep import followers, plan_sweep
from ..training.division import division_of, is_prepared, prepared
from ..training.references import with_references
from ..training.starting import new_run
from .options import AddCommand, add_data_flag, add_settings_flags, complain, given_settings
from .progress import Bar, EpochPrinter, epoch_json, epoch_line, load_with_bar

SWEPT = {"lr": "learning_rate"} | {name.replace("_", "-"): name for name in SPECS}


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

    parser = add("sweep", help="train once for each of a few values of one setting")
    parser.set_defaults(command=sweep)
    parser.add_argument(
        "swept",
        choices=SWEPT,
        type=lambda text: text.replace("_", "-"),
        metavar="SETTING",
        help="the setting to vary, named as its flag is: lr, hidden, batch-size, ...",
    )
    parser.add_argument("values", nargs="+", metavar="VALUE", help="0.01 0.1 1, or 16 64 128,64")
    parser.add_argument(
        "--seeds", type=int, default=1, metavar="N", help="repeat each value with N seeds"
    )
    add_data_flag(parser, "mnist, or tiny for the tiny preset")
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
        data = _load(options.data or data_for(options.preset))
        preset = options.preset or preset_for(data.info)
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
    data = _load(options.data or data_for(options.preset))
    preset = options.preset or preset_for(data.info)
    choose = partial(choose_settings, preset, data.info, **given)
    plan = plan_sweep(name, values, options.seeds, choose, data.info)
    if along := followers(name, [trials[0].settings for trials in plan.values()]):
        complain(f"These follow the swept setting unless you give them: {', '.join(along)}.")
    for value, trials in plan.items():
        title, results = f"{options.swept} {show(value)}", []
        for trial in trials:
            run_name = f"{title}, seed {trial.settings.seed}" if len(trials) > 1 else title
            run = _to_its_end(_new_run(run_name, data, trial.settings, options), data)
            _print_trial(run, name, options.json)
            results += [run.result] if run.result else []
        if len(results) > 1 and not options.json:
            accuracies = [accuracy for _, accuracy in results]
            print(
                f"{title:<16} mean {results[0][0]} accuracy of {len(results)} seeds: "
                f"{sum(accuracies) / len(results):.2%}, "
                f"from {min(accuracies):.2%} to {max(accuracies):.2%}"
            )


def _to_its_end(run: Run, data: Dataset) -> Run:
    with closing(EpochPrinter(run, None)) as printer:
        try:
            return carry_on(run, data, watch=printer)
        except Diverged as error:
            return error.run


def _print_trial(run: Run, swept: str, as_json: bool) -> None:
    parts = {"validation": run.epochs[-1].validation if run.test else None, "test": run.test}
    scores = {part: score.accuracy for part, score in parts.items() if score}
    if as_json:
        fields = {name: getattr(run.settings, name) for name in (swept, "seed")}
        fields |= {f"{part}_accuracy": accuracy for part, accuracy in scores.items()}
        fields |= {"train_seconds": run.latest.seconds, "diverged": run.diverged}
        print(json.dumps(fields | {"remarks": run.remarks}))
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
