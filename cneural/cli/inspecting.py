"""The commands that only look: `predict`, `evaluate`, `export` and `data`."""

import json
from argparse import Namespace
from contextlib import closing, suppress
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from ..datasets import Dataset, Progress, load_data, summarise
from ..errors import CNeuralError
from ..kinds import loss_kind
from ..runs.accuracy import percent, uncertainty
from ..runs.architecture import preparation_for
from ..runs.describing import UNKNOWN_IMAGES, how_prepared
from ..runs.prediction import Prediction
from ..runs.presets import DEFAULT_PRESET, choose_settings
from ..runs.run import Run, load_run
from ..runs.snapshot import Score
from ..training.references import with_references
from ..training.rereading import what_differs
from ..training.scoring import score
from ..training.unseen import Unseen, find_own_splits, unseen_images
from ..training.verdict import judge
from .options import AddCommand, add_choice_flags, add_data_flag, complain, given_choices
from .progress import Bar, load_with_bar
from .system import expand_wildcards

WIDEST_MATRIX = 30  # classes; a wider one would not fit a terminal


def add_commands(add: AddCommand) -> None:
    parser = add("predict", help="read pictures with a saved run")
    parser.set_defaults(command=predict)
    parser.add_argument("run", metavar="RUN")
    parser.add_argument("pictures", nargs="+", metavar="PICTURE")
    parser.add_argument("--json", action="store_true", help="print a JSON object a picture")

    parser = add("evaluate", help="score a saved run, class by class")
    parser.set_defaults(command=evaluate)
    parser.add_argument("run", metavar="RUN")
    add_data_flag(parser, "what the run trained on")
    parser.add_argument("--json", action="store_true", help="print one JSON object")

    parser = add("export", help="write a run's curves as CSV, or its network as ONNX")
    parser.set_defaults(command=export)
    parser.add_argument("run", metavar="RUN")
    parser.add_argument("out", type=Path, metavar="OUT.csv|OUT.onnx")

    parser = add("data", help="describe a data set")
    parser.set_defaults(command=describe_data)
    parser.add_argument("source", metavar="PATH")
    add_choice_flags(parser)
    parser.add_argument("--json", action="store_true", help="print one JSON object")


def predict(options: Namespace) -> int:
    run, status = load_run(options.run), 0
    if not run.references and (splits := find_own_splits(run)):
        run = with_references(run, splits)  # a checkpoint or a version 1 file has none
    for file in expand_wildcards(options.pictures):
        try:
            answer = run.predict_picture(file)
        except CNeuralError as error:
            complain(f"{file}: {error}")
            status = 1
            continue
        if options.json:
            digits = [_as_json(digit) | {"box": digit.box} for digit in answer.digits]
            print(json.dumps({"file": file} | _as_json(answer) | {"digits": digits}))
            continue
        line = f"{file}   {answer.label}   {loss_kind(run.network).show(answer.confidence)}"
        if strange := sum(digit.unfamiliar for digit in answer.digits):
            which = f"{strange} of {len(answer.digits)} " if len(answer.digits) > 1 else ""
            line += f"   {which}unfamiliar: like no training image"
        elif answer.unsure:
            line += f"   unsure; or {answer.runner_up}"
        print(line)
    return status


def _as_json(answer: Prediction) -> dict[str, Any]:
    return {"label": answer.label, "confidence": answer.confidence, "unfamiliar": answer.unfamiliar}


def evaluate(options: Namespace) -> None:
    from ..study.results import evaluate as evaluate_network

    run = load_run(options.run)
    with closing(Bar("loading")) as bar:
        data = _data_to_score(run, options, bar.show)
        if not run.has_same_images(data) and run.may_be_reread_as(data):
            complain(what_differs(run, data))
            if run.data.fingerprint == data.info.fingerprint:  # only its names had been misread
                run = replace(run, data=replace(run.data, class_names=data.class_names))
        unseen = unseen_images(run, data, bar.show)
    if not run.data.class_names:
        _print_fit(score(run.network, unseen.split), data, options.json)
        return
    results = evaluate_network(run.network, unseen.split)
    names, labels = run.data.class_names, results.split.labels
    remarks = [
        *_on_leaving_out(run, unseen),
        *judge(labels, results.answers, names).remarks,
    ]
    mistakes: list[dict[str, Any]] = [
        {
            "image": int(unseen.positions[i]),
            "label": names[labels[i]],
            "answer": names[results.answers[i]],
            "confidence": float(results.confidence[i]),
        }
        for i in results.mistakes()[:10]
    ]
    if options.json:
        report = {
            "data": data.name,
            "images": len(labels),
            "left_out": unseen.left_out,
            "test_accuracy": results.accuracy,
            "remarks": remarks,
            "class_accuracy": dict(zip(names, results.class_accuracy, strict=True)),
            "confusion": results.confusion.tolist(),
            "worst_mistakes": mistakes,
        }
        print(json.dumps(report))
        return
    accuracy_line = f"TEST accuracy: {percent(results.accuracy, len(labels))}"
    print(
        f"{accuracy_line}   on {len(labels):,} {run.data.noun}s of {data.name}"
        + uncertainty(results.score)
    )
    print(*remarks, "", sep="\n")
    width, columns = max(5, *map(len, names)), len(names) if len(names) <= WIDEST_MATRIX else 0
    print(f"{'class':<{width}} accuracy  read as", *(f"{name[:5]:>5}" for name in names[:columns]))
    for name, accuracy, row in zip(names, results.class_accuracy, results.confusion, strict=True):
        share = "-" if accuracy is None else percent(accuracy, row.sum())
        print(f"{name:<{width}} {share:>8}         ", *(f"{count:>5}" for count in row[:columns]))
    if mistakes:
        print("\nmost confident mistakes")
    for mistake in mistakes:
        output = loss_kind(run.network).show(mistake["confidence"])
        print(
            run.data.noun,
            "{image}: {label} read as {answer} ({output})".format(**mistake, output=output),
        )


def _print_fit(fit: Score, data: Dataset, as_json: bool) -> None:
    if as_json:
        print(json.dumps({"data": data.name, "points": fit.images, "test_loss": fit.loss}))
    else:
        print(f"TEST loss: {fit.loss:.3g}   on {fit.images:,} points of {data.name}")


def _data_to_score(run: Run, options: Namespace, progress: Progress) -> Dataset:
    choices = given_choices(options)
    if not options.data:
        return run.find_data(None, progress, **choices)
    is_its_own = Path(options.data).expanduser().resolve() == Path(run.data.source).expanduser()
    if is_its_own and not any(choices.values()):
        choices = asdict(run.data.choices)
    return load_data(options.data, progress, **choices)


def _on_leaving_out(run: Run, unseen: Unseen) -> list[str]:
    if run.is_wrapped:
        return [UNKNOWN_IMAGES]
    if unseen.left_out is None:
        return ["The run's file is too old to say whether it learned from any of these images."]
    remarks = []
    if unseen.left_out:
        remarks.append(f"{unseen.left_out:,} images were left out, because the run may know them.")
    if not unseen.sought_copies:
        remarks.append("Not all its training images were found, so inexact copies may remain.")
    return remarks


def export(options: Namespace) -> None:
    from ..runs.export import export_csv, export_onnx, onnx_notice

    with suppress(OSError):
        if options.out.samefile(options.run):
            raise CNeuralError(f"That would overwrite the run itself, {options.run}.")
    match options.out.suffix.lower():
        case ".csv":
            export_csv([load_run(options.run)], options.out)
        case ".onnx":
            export_onnx(run := load_run(options.run), options.out)
            if notice := onnx_notice(run):
                complain(notice)
        case _:
            raise CNeuralError(f"{options.out} must end in .csv (curves) or .onnx (the network).")


def describe_data(options: Namespace) -> None:
    data = load_with_bar(options.source, **given_choices(options))
    preparation = preparation_for(choose_settings(DEFAULT_PRESET, data.info), data.info)
    summary = summarise(data)
    if not data.space:
        summary["preparation"] = how_prepared(preparation, data.info)
    if options.json:
        print(json.dumps(summary))
        return
    size = "{images:,} images of {width} x {height} pixels, with a mean of {pixel_mean:.2f}"
    print(f"{data.name}:", ("{points:,} points" if data.space else size).format(**summary))
    print(f"{len(data.train):,} to train on and {len(data.test):,} to test on")
    for name, count in summary["class_counts"].items():
        print(f"{count:>10,}  {name}")
    for note in filter(None, (*summary["notes"], summary.get("preparation"))):
        print(note)
