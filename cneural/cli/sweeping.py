"""`cneural sweep`."""

import json
from argparse import Namespace
from contextlib import closing
from functools import partial

from ..api import Diverged, carry_on
from ..datasets import Dataset
from ..errors import CNeuralError
from ..runs.presets import choose_settings, data_for, preset_for
from ..runs.run import Run
from ..runs.settings import SPECS, show
from ..study.sweep import followers, plan_sweep
from .options import AddCommand, add_data_flag, add_settings_flags, complain, given_settings
from .progress import EpochPrinter
from .training import load_for_training, print_remarks, start_run

SWEPT = {"lr": "learning_rate"} | {name.replace("_", "-"): name for name in SPECS}


def add_commands(add: AddCommand) -> None:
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


def sweep(options: Namespace) -> None:
    name, given = SWEPT[options.swept], given_settings(options)
    if name in given:
        raise CNeuralError(f"--{options.swept} is what this sweep varies; leave the flag out.")
    values = [value for text in options.values for value in SPECS[name].parse_several(text)]
    data = load_for_training(options.data or data_for(options.preset))
    preset = options.preset or preset_for(data.info)
    choose = partial(choose_settings, preset, data.info, **given)
    plan = plan_sweep(name, values, options.seeds, choose, data.info)
    if along := followers(name, [trials[0].settings for trials in plan.values()]):
        complain(f"These follow the swept setting unless you give them: {', '.join(along)}.")
    for value, trials in plan.items():
        title, results = f"{options.swept} {show(value)}", []
        for trial in trials:
            run_name = f"{title}, seed {trial.settings.seed}" if len(trials) > 1 else title
            run = _to_its_end(start_run(run_name, data, trial.settings, options), data)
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
        print_remarks(run.remarks)
