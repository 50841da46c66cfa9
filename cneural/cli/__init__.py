"""The `cneural` command. It loads no Qt; `cneural-gui` starts the window."""

import os
import signal
import sys
from collections.abc import Sequence

from ..errors import CNeuralError, Failed
from .system import is_closed_pipe, prepare_process


def main(arguments: Sequence[str] | None = None) -> int:
    """Exit with 0 for success, 1 for work that failed, 2 for bad input, 130 when interrupted."""
    prepare_process()
    from . import checking, inspecting, lessons, sweeping, training
    from .options import Parser, complain

    parser = Parser(prog="cneural", description="Train and study a from-scratch neural network.")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    training.add_commands(commands.add_parser)
    sweeping.add_commands(commands.add_parser)
    inspecting.add_commands(commands.add_parser)
    lessons.add_commands(commands.add_parser)
    checking.add_commands(commands.add_parser)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        options = parser.parse_args(arguments)
        return options.command(options) or 0
    except CNeuralError as error:
        complain(error)
        return 1 if isinstance(error, Failed) else 2
    except KeyboardInterrupt:
        return 130
    except OSError as error:
        if not is_closed_pipe(error):
            raise
        for stream in (sys.stdout, sys.stderr):
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
        return 141
