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

from cneural import load_data
from cneural.datasets import DataInfo
from cneural.kinds.patches import POSITION_SPREAD
from cneural.nn.layer import Layer
from cneural.runs.architecture import blank_network, plan_layers
from cneural.runs.presets import choose_settings
from cneural.runs.settings import Settings, show

PEERS = {"PyTorch": "with_pytorch", "JAX": "with_jax", "scikit-learn": "with_sklearn"}
WORK = {
    "quick": ("quick", {}),
    "quick-conv": ("quick-conv", {}),
    "large-conv": (
        "quick-conv",
        {
            "layers": "conv(32), pool, conv(64), pool, dense(128)",
            "optimizer": "momentum",
            "batch_size": 64,
            "learning_rate": 0.1,
        },
    ),
    "deep": ("deep", {}),
    "attention": ("attention", {"epochs": 2, "warp": 0}),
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


def recipe_for(settings: Settings, data: DataInfo) -> dict:
    """The settings, with every layer of our network spelt out, so that the peers build the same."""
    network = blank_network(settings, data)
    plans = iter(plan_layers(settings, data))

    def describe(layer: Layer) -> dict:
        inner, plan = list(map(describe, layer.layers)), next(plans)
        options = {name: value for name, value in vars(layer).items() if isinstance(value, int)}
        return options | {
            "kind": type(layer).__name__,
            "shape": plan.shape,
            "weights": np.shape(getattr(layer, "w", 0)),
            "gain": plan.gain,
            "layers": inner,
        }

    return asdict(settings) | {
        "input_shape": network.input_shape,
        "layers": list(map(describe, network.layers)),
        "position_spread": POSITION_SPREAD,
    }


def compare(title: str, peers: list[str], repeats: int, data: DataInfo) -> None:
    preset, changes = WORK[title]
    recipe = recipe_for(choose_settings(preset, **changes), data)
    kinds = {layer["kind"] for layer in recipe["layers"]}
    most = min(4, len(os.sched_getaffinity(0)))
    commands = {("CNeural", 0): ours(preset, changes)}
    for peer in peers:
        # scikit-learn's classifier has only dense layers, and no squared error.
        if peer != "scikit-learn" or (kinds == {"Dense", "Activation"} and title != "classic"):
            for threads in [most] if kinds & {"Convolution", "Patches"} else sorted({1, most}):
                settings = json.dumps(recipe | {"threads": threads})
                commands[peer, threads] = [f"benchmarks.peers.{PEERS[peer]}", settings]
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
    parser.add_argument("--peers", nargs="+", choices=PEERS, default=list(PEERS))
    options = parser.parse_args()
    compileall.compile_dir("cneural", quiet=1)  # as pip has done for the peers
    mnist = load_data().info
    for title in options.work:
        compare(title, options.peers, options.repeats, mnist)
