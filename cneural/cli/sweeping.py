"""`cneural sweep`."""

import json
from argparse import Namespace
from contextlib import closing
from functools import partial
from statistics import fmean

from ..api import Diverged, carry_on
from ..datasets import Dataset
from ..errors import CNeuralError
from ..runs.accuracy import final_validation, percent, score_text
from ..runs.presets import choose_settings, preset_for
from ..runs.run import Run
from ..runs.settings import SPECS, show
from ..runs.snapshot import Score
from ..study.sweep import conditions, first_settings, needs_own_rates, plan_sweep, with_best_rates
from .options import AddCommand, add_data_flag, add_settings_flags, complain, given_settings
from .progress import Bar, EpochPrinter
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
    data = load_for_training(options)
    preset = options.preset or preset_for(data.info)
    choose = partial(choose_settings, preset, data.info, **given)
    plan = plan_sweep(name, values, options.seeds, choose, data.info)
    rate_is_fixed = "learning_rate" in given
    for sentence in conditions(name, plan, rate_is_fixed):
        complain(sentence)
    shows_rate = needs_own_rates(name, first_settings(plan))
    if shows_rate and not rate_is_fixed:
        with closing(Bar("finding rates")) as bar:
            plan = with_best_rates(plan, data, bar.show)
    for value, trials in plan.items():
        title, scores = f"{options.swept} {show(value)}", []
        for trial in trials:
            run_name = f"{title}, seed {trial.settings.seed}" if len(trials) > 1 else title
            run = _to_its_end(start_run(run_name, data, trial.settings, options), data)
            print(_as_json(run, name) if options.json else _as_line(run, shows_rate))
            if not options.json:
                print_remarks(run.remarks)
            if score := final_validation(run):
                scores.append(score)
        if len(scores) > 1 and not options.json:
            print(f"{title:<16} {_mean_and_range(scores)}")


def _to_its_end(run: Run, data: Dataset) -> Run:
    with closing(EpochPrinter(run, None)) as printer:
        try:
            return carry_on(run, data, watch=printer)
        except Diverged as error:
            return error.run


def _scores(run: Run) -> dict[str, Score]:
    parts = {"validation": final_validation(run), "test": run.test}
    return {part: score for part, score in parts.items() if score}


def _as_json(run: Run, swept: str) -> str:
    fields = {name: getattr(run.settings, name) for name in (swept, "seed", "learning_rate")}
    for part, score in _scores(run).items():
        fields |= {
            f"{part}_{score.measure}": getattr(score, score.measure),
            f"{part}_images": score.images,
        }
    fields |= {"train_seconds": run.latest.seconds, "diverged": run.diverged}
    return json.dumps(fields | {"remarks": run.remarks})


def _as_line(run: Run, shows_rate: bool) -> str:
    told = [
        f"{part} {score.measure}: {score_text(score, run.data.noun)}"
        for part, score in _scores(run).items()
    ]
    if run.diverged:
        told = ["diverged: the rate is too high"]
    if shows_rate:
        told.append(f"learning rate: {run.settings.learning_rate:g}")
    return f"{run.name:<16} {'   '.join(told)}"


def _mean_and_range(scores: list[Score]) -> str:
    measure = scores[0].measure
    figures = [getattr(score, measure) for score in scores]
    mean, lowest, highest = (
        percent(each, scores[0].images) if measure == "accuracy" else f"{each:.3g}"
        for each in (fmean(figures), min(figures), max(figures))
    )
    return f"mean validation {measure} of {len(scores)} seeds: {mean}, from {lowest} to {highest}"
