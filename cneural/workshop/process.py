"""Learners' code runs in a child process, which is ended if it takes too much time or memory.

That guards against accidents. It is not a sandbox: the code has all the rights of the user.
"""

import os
import pickle
import re
import subprocess
import sys
from collections.abc import Callable, Generator, Iterable
from contextlib import suppress
from pathlib import Path
from queue import Empty, SimpleQueue
from tempfile import TemporaryFile
from threading import Thread
from time import monotonic
from typing import IO, Any, TypeVar

import psutil

from .source import FILENAME, Mistake, Source

SECONDS = 3.0  # of the processor's time, from one result to the next
PATIENCE = 4  # times as long by the clock, for code that waits and does not work
MEMORY = 2**30  # bytes
LOOK_EVERY = 0.02  # seconds

Result = TypeVar("Result")
Message = tuple[str, Any]


def in_child(
    task: Callable[..., Iterable[Result]],
    *arguments: object,
    source: Source | None = None,
    seconds: float | None = None,
    waiting: Callable[[], object] = tuple,
) -> Generator[Result, None, None]:
    """What `task(*arguments)` yields in a new process, or a `Mistake` that says what stopped it.

    `waiting` is called many times a second, and may raise to abandon the work.
    """
    seconds = seconds or SECONDS
    with TemporaryFile() as last_words:
        child = _start(last_words)
        assert child.stdin
        messages: SimpleQueue[Message] = SimpleQueue()
        Thread(target=_listen, args=(child.stdout, messages), daemon=True).start()
        family = [psutil.Process(child.pid)]
        try:
            with suppress(OSError):  # if it has died already, the listener will tell
                folder, longest = source and source.path.parent, PATIENCE * seconds + 2
                pickle.dump((task, arguments, folder, longest), child.stdin)
                child.stdin.flush()
            problem = yield from _follow(family[0], messages, seconds, waiting)
            if problem:
                with suppress(psutil.Error):
                    family += family[0].children(recursive=True)
                with suppress(OSError, subprocess.TimeoutExpired):
                    child.stdin.close()  # which asks it to say where it is
                    child.wait(0.5)
        finally:
            _end(child, family)
        if problem:
            last_words.seek(0)
            line = re.search(rf'"{FILENAME}", line (\d+)'.encode(), last_words.read(100_000))
            where = f"\n  at {source.quote(int(line[1]))}" if source and line else ""
            raise Mistake(f"The code {problem}{where}")


def _start(last_words: IO[bytes]) -> "subprocess.Popen[bytes]":
    path = [str(Path(__file__).parents[2]), *filter(None, [os.environ.get("PYTHONPATH")])]
    threads = ("OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")
    settings = {"PYTHONPATH": os.pathsep.join(path), "MPLBACKEND": "agg"}
    return subprocess.Popen(
        [sys.executable, "-P", "-m", f"{__package__}.child"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=last_words,
        env=os.environ | settings | dict.fromkeys(threads, "1"),
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )


def _listen(answers: IO[bytes], messages: SimpleQueue[Message]) -> None:
    with answers, suppress(EOFError, OSError, pickle.UnpicklingError):
        while True:
            messages.put(pickle.load(answers))
    messages.put(("died", None))


def _follow(
    worker: psutil.Process,
    messages: SimpleQueue[Message],
    seconds: float,
    waiting: Callable[[], object],
) -> Generator[Any, None, str]:
    """Yields the results. Returns what the code did wrong, if it did not reach its end."""
    deadline = allowance = float("inf")  # starting Python is none of the learner's doing
    while True:
        waiting()
        try:
            kind, value = messages.get(timeout=LOOK_EVERY)
        except Empty:
            kind, value = "", None
        if kind == "result":
            yield value
        elif kind == "error":
            raise value
        elif kind == "ended":
            return ""
        elif kind == "died" and deadline == float("inf"):
            raise RuntimeError("Python could not start a process for the code.")
        elif kind == "died":
            return "crashed Python, or ended it."
        with suppress(psutil.Error):  # it has just died
            if kind == "began":  # on Windows, the process that we started may be only a launcher
                worker = psutil.Process(value)
            used = sum(worker.cpu_times()[:2])
            if kind:
                deadline, allowance = monotonic() + PATIENCE * seconds, used + seconds
            if worker.memory_info().rss > MEMORY:
                return f"took over {MEMORY / 2**30:g} GB of memory, and was stopped."
            if used > allowance or monotonic() > deadline:
                return f"ran for over {seconds:g} seconds, and was stopped. Is a loop endless?"


def _end(child: "subprocess.Popen[bytes]", family: list[psutil.Process]) -> None:
    with suppress(psutil.Error):
        family += family[0].children(recursive=True)
    for member in family:
        with suppress(psutil.Error):
            member.kill()
    child.wait()
    if child.stdin:
        with suppress(OSError):
            child.stdin.close()
