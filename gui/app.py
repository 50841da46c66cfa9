"""The `cneural-gui` command. Imports wait until signals are handled."""

import os
import signal
from collections.abc import Sequence
from pathlib import Path

from cneural.cli.system import prepare_process


def main(arguments: Sequence[str] | None = None) -> int:
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: os._exit(0))  # until there is something to lose
    prepare_process()
    from cneural.cli.options import Parser, add_data_flag, add_settings_flags, complain
    from cneural.errors import CNeuralError

    from .display import explain_failure

    parser = Parser(prog="cneural-gui", description="Watch a neural network learn.")
    parser.add_argument("run", nargs="?", type=Path, metavar="RUN", help="a saved run to open")
    parser.add_argument("--paused", action="store_true", help="do not start training")
    add_data_flag(parser, "mnist, or tiny for the tiny preset")
    add_settings_flags(parser)
    try:
        options = parser.parse_args(arguments)
    except CNeuralError as error:
        complain(error)
        return 2
    try:
        from .launch import launch
    except ImportError as error:
        complain(explain_failure(str(error)))
        return 1
    return launch(options)
