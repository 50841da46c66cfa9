"""The commands that run learners' code: `check`, for one file or a class, and `workshop`."""

import json
from argparse import Namespace
from contextlib import closing
from pathlib import Path

from ..errors import CNeuralError
from ..files import check_writable
from ..folders import RESOURCES
from ..workshop.conventions import CHOICES
from ..workshop.networks import NETWORKS
from ..workshop.source import NOT_A_SANDBOX, SUFFIXES, write_new
from .options import AddCommand


def add_commands(add: AddCommand) -> None:
    parser = add("check", help="check your own backprop, or mark a class's", epilog=NOT_A_SANDBOX)
    parser.set_defaults(command=check)
    parser.add_argument(
        "path", nargs="?", type=Path, metavar="FILE|FOLDER", help="a .py or .ipynb, or a folder"
    )
    parser.add_argument(
        "--template", action="store_true", help="write FILE to start from, or print it"
    )
    parser.add_argument("--json", action="store_true", help="print a JSON object a file")
    parser.add_argument("--csv", type=Path, metavar="FILE", help="also write a row for each file")
    group = parser.add_argument_group("convention", "Each one left out is recognised.")
    for name, (meaning, values) in CHOICES.items():
        group.add_argument(f"--{name}", choices=values, help=meaning)

    parser = add(
        "workshop",
        help="build a network yourself, piece by piece",
        description="Writes FOLDER/workshop.py unless it is there, and runs it only if asked to.",
        epilog=NOT_A_SANDBOX,
    )
    parser.set_defaults(command=workshop)
    parser.add_argument("folder", type=Path, metavar="FOLDER")
    what = parser.add_mutually_exclusive_group()
    what.add_argument("--check", action="store_true", help="say which pieces are right")
    what.add_argument("--train", action="store_true", help="train on MNIST with your pieces")
    parser.add_argument(
        "--hints", type=int, choices=(1, 2, 3), default=0, help="check, and give this many hints"
    )
    parser.add_argument(
        "--network", choices=NETWORKS, help="the one to train (default: as far as you have come)"
    )
    parser.add_argument("--out", type=Path, metavar="FILE", help="save the trained run")


def workshop(options: Namespace) -> int:
    from .workshop import run_workshop  # other commands start sooner without it

    return run_workshop(options)


def check(options: Namespace) -> int:
    from ..workshop.marksheet import COLUMNS, files_in, mark_all, row_of, write_csv

    path: Path | None = options.path
    if options.template:
        _give_template(path)
        return 0
    if not (path and path.exists()):
        lack = f"There is no file {path}" if path else "Give a file or a folder to check"
        raise CNeuralError(f"{lack}. To start one: cneural check --template FILE.py")
    if options.csv:
        if options.csv.suffix.lower() in SUFFIXES or options.csv.resolve() == path.resolve():
            raise CNeuralError(f"--csv would write a table over code, {options.csv}.")
        check_writable(options.csv)
    flags = {name: value for name in CHOICES if (value := getattr(options, name))}
    is_class = path.is_dir()
    paths = files_in(path) if is_class else [path]
    names = [each.relative_to(path).as_posix() if is_class else str(each) for each in paths]
    width, rows = max(4, *map(len, names)), []
    if is_class and not options.json:
        print(f"{COLUMNS[0]:<{width}}", *(f"{name:<9}" for name in COLUMNS[1:-2]))
    with closing(mark_all(paths, flags)) as verdicts:
        for name, verdict in zip(names, verdicts, strict=True):
            rows.append(row_of(name, verdict))
            if options.json:
                print(json.dumps(rows[-1]))
            elif is_class:
                cells = ["yes" if verdict.right else "no", *verdict.steps.values()]
                print(f"{name:<{width}}", *(f"{cell:<9}" for cell in cells), verdict.gist)
            else:
                print(verdict.message)
                if verdict.convention:
                    nearness = "Convention" if verdict.right else "Nearest convention"
                    print(f"{nearness}: {verdict.convention}.")
    if options.csv:
        write_csv(rows, options.csv)
    right = sum(row["right"] is True for row in rows)
    if is_class and not options.json:
        print(f"{right} of {len(rows)} right.")
    return int(right < len(rows))


def _give_template(path: Path | None) -> None:
    text = (RESOURCES / "backprop_template.txt").read_text("utf-8")
    if not path:
        print(text, end="")
    elif write_new(path, text):
        print(f"Wrote {path}. Fill it in, and then run: cneural check {path}")
    else:
        raise CNeuralError(f"{path} exists already, and is left as it is. Choose another name.")
