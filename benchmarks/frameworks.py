"""CNeural against PyTorch, JAX and scikit-learn on the same recipes, taking turns in one run."""

import argparse
import compileall
import json
import os
import subprocess
import sys
import time
from dataclasses import asdict, dataclass
from statistics import median

import numpy as np

from cneural.runs.presets import choose_settings
from cneural.runs.settings import show

PEERS = {"PyTorch": "with_pytorch", "JAX": "with_jax", "scikit-learn": "with_sklearn"}
WORK = {
    "quick": ("quick", {}),
    "quick-conv": ("quick-conv", {}),
    "large-conv": ("quick-conv", {"conv": (32, 64), "batch_size": 64, "learning_rate": 0.1}),
    "classic": ("classic", {"epochs": 2}),
    "wide": ("quick", {"hidden": (1024,), "optimizer": "adam", "batch_size": 128, "epochs": 3}),
}


@dataclass
class Trial:
    process: float  # seconds from start to exit
    epoch: float  # the median after the first, which may include compiling
    accuracy: float
    megabytes: float


def trial(*arguments: str) -> Trial:
    began = time.perf_counter()
    with subprocess.Popen([sys.executable, "-m", *arguments], stdout=subprocess.PIPE) as child:
        *epochs, last = map(json.loads, child.stdout)
        _, status, usage = os.wait4(child.pid, 0)
    assert status == 0, arguments
    times = np.diff([0] + [epoch["seconds"] for epoch in epochs]).tolist()
    process = time.perf_counter() - began
    return Trial(process, median(times[1:] or times), last["test_accuracy"], usage.ru_maxrss / 1024)


def ours(preset: str, changes: dict) -> list[str]:
    flags = [f"--{name.replace('_', '-')}={show(value)}" for name, value in changes.items()]
    return ["cneural", "train", "--json", "--preset", preset, *flags]


def compare(title: str, repeats: int) -> None:
    preset, changes = WORK[title]
    recipe = asdict(choose_settings(preset, **changes))
    commands = {("CNeural", 0): ours(preset, changes)}
    for peer, module in PEERS.items():
        # scikit-learn's classifier has neither convolution nor squared error.
        if peer != "scikit-learn" or not (recipe["conv"] or title == "classic"):
            most = min(4, len(os.sched_getaffinity(0)))
            for threads in [most] if recipe["conv"] else sorted({1, most}):
                settings = json.dumps(recipe | {"threads": threads})
                commands[peer, threads] = [f"benchmarks.peers.{module}", settings]
    trials = {key: [] for key in commands}
    for _ in range(repeats):
        for key, command in commands.items():
            trials[key].append(trial(*command))

    def best(name: str, figure: str) -> tuple[float, int]:
        """The median at the thread count that suits this figure best."""
        return min(
            (median(getattr(each, figure) for each in runs), threads)
            for (who, threads), runs in trials.items()
            if who == name
        )

    print(f"\n{title}: medians of {repeats}; ratios are the peer's time over ours")
    for name in dict.fromkeys(who for who, _ in trials):
        (process, _), (epoch, threads) = best(name, "process"), best(name, "epoch")
        our_process = best("CNeural", "process")[0]
        print(
            f"  {name:<13} process {process:6.2f} s ({process / our_process:5.2f}x)"
            f"   epoch {epoch:7.3f} s ({epoch / best('CNeural', 'epoch')[0]:5.2f}x)"
            f"   test {best(name, 'accuracy')[0]:.2%}   {best(name, 'megabytes')[0]:4.0f} MB"
            + (f"   threads {threads}" if threads else ""),
            flush=True,
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", nargs="*", default=list(WORK))
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    compileall.compile_dir("cneural", quiet=1)  # as pip has done for the peers
    for title in options.work:
        compare(title, options.repeats)
