"""Launches killed with -9. Every checkpoint must open, with little lost and no process left."""

import os
import random
import subprocess
import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import psutil

import cneural
from cneural.workshop.process import PATIENCE, SECONDS

MOST_LOST, LONGEST_LIFE = 30, 55  # seconds
AT_A_TIME = 8
ORPHAN_SECONDS = PATIENCE * SECONDS + 5  # code that never lets go of Python's lock takes so long

# Checkpoints go by the clock, so a trainer that mostly sleeps serves as well, and leaves room for
# more launches. It also notes how long it has trained, for comparison with what survives.
SLOWED = """
import os, sys, time
from cneural.training.trainer import Trainer
advance, diary = Trainer.advance, open(os.environ["DIARY"], "w", buffering=1)
def slowly(trainer, go_on):
    outcome = advance(trainer, lambda: time.sleep(0.25) or go_on())
    print(trainer._seconds, file=diary)
    return outcome
Trainer.advance = slowly
"""
COMMAND_LINE = "import cneural.cli; cneural.cli.main(sys.argv[1:])"
WINDOW = "import gui.app; gui.app.main(sys.argv[1:])"
WORKSHOP = f"""
import gui.launch, pathlib
open_window = gui.launch.open_window
def at_the_workshop(options):
    window = open_window(options)
    window.state.workshop.open(pathlib.Path(os.environ["DIARY"]).parent)
    return window
gui.launch.open_window = at_the_workshop
{WINDOW}
"""
NETWORKS = ["--hidden 1024 --optimizer adam", "--conv 4,8", "--preset classic"]
STUCK_PIECE = """
def matrix_product(a, b):
    open("stuck", "w").close()
    {}
"""
STUCK_CODE = [
    "while True: pass",
    "import time; time.sleep(600)",
    "sum(range(10**12))",
    "import subprocess, sys; subprocess.run([sys.executable, '-c', 'import time; time.sleep(99)'])",
]


@dataclass
class Outcome:
    checkpoints: int = 0
    drafts: int = 0  # half-written, so the kill came during a save
    lost: float = 0  # seconds of training
    children: int = 0
    lingered: float = 0  # seconds, by the last of them
    faults: list[str] = field(default_factory=list)


def kills(folder: Path, count: int, seed: int) -> list[str]:
    with ThreadPoolExecutor(AT_A_TIME) as pool:
        ends = list(pool.map(lambda n: _kill_one(folder / f"kill-{n}", n, seed), range(count)))
    print(
        f"{count} kills: {sum(e.checkpoints for e in ends)} checkpoints opened, "
        f"{sum(e.drafts for e in ends)} saves cut short, at most "
        f"{max((e.lost for e in ends), default=0):.1f} s lost; the workshop's "
        f"{sum(e.children for e in ends)} processes lingered for at most "
        f"{max((e.lingered for e in ends), default=0):.1f} s"
    )
    return [f"kill {n}: {fault}" for n, end in enumerate(ends) for fault in end.faults]


def _kill_one(folder: Path, number: int, seed: int) -> Outcome:
    dice, diary = random.Random(f"{seed}-{number}"), folder / "diary"
    folder.mkdir()
    program = (WINDOW, COMMAND_LINE, WINDOW, COMMAND_LINE, WORKSHOP)[number % 5]
    flags = f"{dice.choice(NETWORKS)} --epochs 999".split()
    if program == COMMAND_LINE:
        flags = ["train", "--out", str(folder / "out.cneural"), *flags]
    stuck = STUCK_CODE[number // 5 % len(STUCK_CODE)]
    (folder / "workshop.py").write_text(STUCK_PIECE.format(stuck), "utf-8")
    private = dict.fromkeys(("XDG_CONFIG_HOME", "XDG_DATA_HOME"), str(folder))
    app = psutil.Popen(
        [sys.executable, "-c", SLOWED + program, *flags],
        env=os.environ | private | {"DIARY": str(diary)},
        stdout=subprocess.DEVNULL,
    )
    if program == WORKSHOP:
        _wait_for((folder / "stuck").exists)
        time.sleep(dice.uniform(0, SECONDS / 2))
    elif dice.random() < 0.15:  # while it starts
        time.sleep(dice.uniform(0, 2))
    else:
        _wait_for(lambda: diary.exists() and diary.stat().st_size)
        time.sleep(dice.uniform(0, LONGEST_LIFE))
        if dice.random() < 0.3:  # the worst moment: the most is unsaved, and a file is half written
            _wait_for(lambda: any(folder.rglob("*.part")))
    if app.poll() is not None:
        return Outcome(faults=["it had ended by itself"])
    outcome, children = Outcome(), app.children(recursive=True)
    app.kill()
    app.wait()
    if program == WORKSHOP and not children:
        outcome.faults.append("the workshop's code was not running")
    _see_off(children, outcome)
    _count_losses(folder, diary, outcome)
    return outcome


def _see_off(children: list[psutil.Process], outcome: Outcome) -> None:
    began = time.monotonic()
    _wait_for(lambda: not any(map(is_alive, children)), ORPHAN_SECONDS)
    outcome.children, outcome.lingered = len(children), time.monotonic() - began
    for child in filter(is_alive, children):
        outcome.faults.append(f"left running: {child.cmdline()[1:]}")
        child.kill()


def _count_losses(folder: Path, diary: Path, outcome: Outcome) -> None:
    kept = 0.0
    for path in folder.rglob("*.cneural"):
        try:
            kept = max(kept, cneural.load_run(path).latest.seconds)
            outcome.checkpoints += 1
        except cneural.CNeuralError as error:
            outcome.faults.append(str(error))
    trained = max(map(float, diary.read_text().split()), default=0) if diary.exists() else 0
    outcome.lost, outcome.drafts = trained - kept, len(list(folder.rglob("*.part")))
    if outcome.lost > MOST_LOST:
        outcome.faults.append(f"lost {outcome.lost:.1f} s of {trained:.1f}")


def is_alive(process: psutil.Process) -> bool:
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


def _wait_for(condition: Callable[[], object], seconds: float = 40) -> None:
    deadline = time.monotonic() + seconds
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.02)
