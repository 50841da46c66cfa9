"""The workshop's speed: from a save to its verdict, marking sixty files, and training."""

import os
from dataclasses import replace
from pathlib import Path
from statistics import median
from time import perf_counter

import cneural
from cneural.api import carry_on
from cneural.folders import RESOURCES
from cneural.training.starting import new_run
from cneural.workshop.marksheet import mark_all
from cneural.workshop.networks import NETWORKS
from cneural.workshop.source import read_source
from cneural.workshop.training import train_with

from .driving import application, opened, until

SOLUTION = Path(__file__).parents[1] / "tests" / "workshop_solution.txt"
BLANKS = {
    "# BP1:": "deltas[-1] = (activations[-1] - y) * sigmoid_prime(zs[-1])  #",
    "# BP2:": "for i in range(len(zs) - 1, 0, -1):\n"
    "        deltas[i - 1] = weights[i].T @ deltas[i] * sigmoid_prime(zs[i - 1])  #",
    "nabla_b = [np.zeros_like(b) for b in biases]": "nabla_b = deltas",
    "[np.zeros_like(w) for w in weights]": "[d @ a.T for d, a in zip(deltas, activations)]",
    "# cneural:": "#",  # so that the convention must be recognised
}
SLIPS = (
    ("", ""),
    ("", ""),
    ("", ""),
    ("[i].T @", "[i] @"),
    (" + b)", ")"),
    ("(zs[-1])  #", "(x)#"),
)


def children_seconds() -> float:
    return sum(os.times()[2:4])  # 0 on Windows


def time_saves(folder: Path) -> None:
    with opened(paused=True) as window:
        window.tabs.go_to("Workshop")
        workshop, times, used = window.state.workshop, [], children_seconds()
        workshop.open(folder)
        until(lambda: workshop.outcomes)
        for turn in range(9):
            before, began = workshop.outcomes, perf_counter()
            workshop.path.write_text(SOLUTION.read_text("utf-8") + "\n" * turn, "utf-8")
            until(lambda before=before: workshop.outcomes is not before, 0.005)
            times.append(perf_counter() - began)
    each = (children_seconds() - used) / 10
    print(
        f"save to verdict: median {median(times):.2f} s, worst {max(times):.2f} s; CPU {each:.2f} s"
    )


def time_marking(folder: Path) -> None:
    code = (RESOURCES / "backprop_template.txt").read_text("utf-8")
    for blank, filled in BLANKS.items():
        code = code.replace(blank, filled)
    paths = [folder / f"{number}.py" for number in range(60)]
    for number, path in enumerate(paths):
        path.write_text(code.replace(*SLIPS[number % len(SLIPS)]), "utf-8")
    paths[-1].write_text(code.replace("zs, activations =", "while 1: pass\n    _ ="), "utf-8")
    began, used = perf_counter(), children_seconds()
    right = sum(verdict.right for verdict in mark_all(paths, {}))
    print(
        f"sixty files, {right} right and one endless: {perf_counter() - began:.1f} s; "
        f"CPU {children_seconds() - used:.1f} s"
    )


def time_training(path: Path) -> None:
    data = cneural.load_data()
    for name, whole in NETWORKS.items():
        settings = replace(whole, epochs=1, train_images=200 if whole.conv else 10_000)
        *_, report = train_with(read_source(path), settings)
        runs = report.run, carry_on(new_run("ours", data, settings), data)
        theirs, ours = (run.latest.seen / run.latest.seconds for run in runs)
        print(f"{name}: {theirs:,.0f} images a second with the solution, {ours:,.0f} with ours")


if __name__ == "__main__":
    with application() as scratch:
        time_saves(Path(scratch))
        time_marking(Path(scratch))
        time_training(Path(scratch) / "workshop.py")
