"""Thousands of random actions in the real window, then launches ended at random moments."""

import argparse
import ctypes
import faulthandler
import os
import random
import signal
import subprocess
import sys
import threading
import time
import warnings
from pathlib import Path

import psutil
from PySide6.QtCore import qInstallMessageHandler

from cneural.files import make_folder

from .driving import application, opened
from .kills import kills
from .monkey import Monkey

CLOSED_BY_THE_USER = """
import sys
from PySide6.QtCore import QTimer
import gui.app, gui.launch
real = gui.launch.open_window
def closing(options):
    window = real(options)
    print(flush=True)
    QTimer.singleShot(int(sys.argv[1]), lambda: (print(flush=True), window.close()))
    return window
gui.launch.open_window = closing
sys.exit(gui.app.main(sys.argv[2:]))
"""


def bytes_in_use() -> int:
    """By glibc's count. The resident size also holds freed memory that it keeps for reuse."""

    class Counts(ctypes.Structure):
        _fields_ = (("of", ctypes.c_size_t * 10),)

    mallinfo = ctypes.CDLL("libc.so.6").mallinfo2
    mallinfo.restype = Counts
    counts = mallinfo().of
    return counts[4] + counts[7]  # in mapped blocks, and in the heaps


def soak(folder: Path, actions: int, seed: int) -> list[str]:
    faults: list[str] = []
    faulthandler.enable()
    qInstallMessageHandler(lambda _, __, message: (faults.append(f"Qt: {message}"), print(message)))
    warnings.simplefilter("error")
    sys.excepthook = lambda *error: (faults.append(repr(error[1])), sys.__excepthook__(*error))
    with opened() as window:
        monkey = Monkey(window, make_folder(folder / "monkey"), seed)
        with monkey.answering_dialogs():
            for done in range(1, actions + 1):
                faulthandler.dump_traceback_later(60, exit=True)  # a hang
                monkey.act()
                if done % max(1, actions // 20) == 0:
                    runs = window.state.runs
                    ends = sum(e.run.start.bytes + e.run.latest.bytes for e in runs.all)
                    resident = psutil.Process().memory_info().rss
                    sizes = (resident, bytes_in_use(), runs.history.bytes, ends)
                    report = "{:.0f} MB resident, {:.0f} in use; history {:.0f}, runs {:.0f}"
                    print(
                        f"{done:>6} actions:",
                        report.format(*(n / 2**20 for n in sizes)),
                        flush=True,
                    )
    print(", ".join(f"{name} {count}" for name, count in monkey.done.most_common()))
    faulthandler.cancel_dump_traceback_later()
    faults += [
        f"left running: {t.name}" for t in threading.enumerate() if t.name.startswith("training")
    ]
    return faults + [problem for problem in monkey.problems if "went wrong" in problem]


def launches(count: int, seed: int) -> list[str]:
    faults, slowest, dice = [], 0.0, random.Random(seed)
    for _ in range(count):
        flags = dice.choice(
            ["", "--preset classic", "--paused", "--hidden 4096,4096 --batch-size 4000"]
        )
        stop, delay = dice.choice([None, signal.SIGINT, signal.SIGTERM]), dice.uniform(0, 1.5)
        command = ["main.py"] if stop else ["-c", CLOSED_BY_THE_USER, str(round(1000 * delay))]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        with subprocess.Popen([sys.executable, *command, *flags.split()], **pipes) as app:
            if stop:
                time.sleep(0.1 + 1.5 * delay)  # at first, Python itself is still starting
                os.kill(app.pid, stop)
            else:
                app.stdout.readline(), app.stdout.readline()
            began = time.perf_counter()
            said = app.communicate(timeout=60)[1]
            slowest = max(slowest, time.perf_counter() - began)
        if app.returncode or said:
            faults.append(
                f"{stop!r} at {delay:.2f} s, {flags}: exit {app.returncode}, {said[-300:]}"
            )
    print(f"{count} launches; the slowest took {slowest:.2f} s to end")
    return faults


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--actions", type=int, default=10_000)
    parser.add_argument("--launches", type=int, default=100)
    parser.add_argument("--kills", type=int, default=50)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    with application() as scratch:
        found = soak(Path(scratch), options.actions, options.seed)
        found += launches(options.launches, options.seed)
        found += kills(Path(scratch), options.kills, options.seed)
    print("\n".join(dict.fromkeys(found)) or "No faults.")
    sys.exit(bool(found))
