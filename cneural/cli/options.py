"""The flags for settings and data, which the window's command takes too."""

import sys
from argparse import SUPPRESS, ArgumentParser, BooleanOptionalAction, Namespace
from collections.abc import Callable
from typing import Any, NoReturn

from ..datasets import NO_CHOICES
from ..errors import CNeuralError
from ..runs.presets import DEFAULT_PRESET, PRESETS
from ..runs.settings import SPECS

AddCommand = Callable[..., ArgumentParser]


class Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise CNeuralError(f"{message} (see {self.prog} --help)")


def complain(problem: object) -> None:
    print(f"cneural: {problem}", file=sys.stderr)


def add_data_flag(parser: ArgumentParser, default: str) -> None:
    parser.add_argument(
        "--data",
        metavar="PATH",
        help="an IDX, CSV, npy or npz file, a folder or archive of them or of pictures, or mnist, "
        "fashion-mnist, kmnist, cifar-10 or tiny, or the points blobs, xor, circle, spiral or "
        f"wave, as in spiral:noise=0.3,count=200 (default: {default})",
    )
    add_choice_flags(parser)


def add_choice_flags(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--label-column",
        default="",
        metavar="COLUMN",
        help="the column of a table that holds the labels: its name, its number from 1, first "
        "or last (default: as the table shows)",
    )
    parser.add_argument(
        "--test",
        default="",
        metavar="PATH",
        help="the file or folder to test on (default: the one named test, or else a fifth of "
        "the data)",
    )


def given_choices(options: Namespace) -> dict[str, Any]:
    """The flags that say how to read the data, as keywords for `load_data`."""
    return {name: value for name, value in vars(options).items() if name in vars(NO_CHOICES)}


def add_settings_flags(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("settings", "Each one left out comes from the preset.")
    presets = " ".join(f"{name}: {preset.summary}" for name, preset in PRESETS.items())
    group.add_argument(
        "--preset",
        choices=PRESETS,
        help=f"{presets} (default: {DEFAULT_PRESET}, or tiny for the tiny data)".replace("%", "%%"),
    )
    for name, spec in SPECS.items():
        flags = [f"--{name.replace('_', '-')}"]
        if name == "learning_rate":
            flags.insert(0, "--lr")
        how: dict[str, Any] = {"type": spec.parse, "metavar": "X" if spec.kind is float else "N"}
        if spec.choices:
            how["metavar"] = f"{{{','.join(spec.choices)}}}"
        elif spec.kind is bool:
            how = {"action": BooleanOptionalAction}
        group.add_argument(
            *flags, dest=name, default=SUPPRESS, help=spec.help.replace("%", "%%"), **how
        )
    group.add_argument(
        "--my-drawings", action="store_true", help="Also train on the drawings you have kept."
    )


def given_settings(options: Namespace) -> dict[str, Any]:
    return {name: value for name, value in vars(options).items() if name in SPECS}
