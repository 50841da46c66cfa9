"""What the presets and lessons reach, and how training time grows with the job."""

import argparse
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter, process_time

import numpy as np

import cneural
from cneural.course.catalogue import course
from cneural.course.findings import rehearse
from cneural.datasets import Dataset
from cneural.runs.saving import CHECKPOINT_SECONDS

# The original's summed loss and accuracy, by epoch.
PUBLISHED = {0: (4937, 90.60), 5: (1285, 97.75), 10: (767, 98.66), 14: (560, 99.00)}


def presets(mnist: Dataset) -> None:
    seeds_of = {"quick": 10, "quick-conv": 5, "deep": 1, "attention": 1, "classic": 1}
    for name, seeds in seeds_of.items():
        runs = [cneural.train(mnist, name, seed=seed) for seed in range(seeds)]
        scores = ", ".join(f"{run.test_accuracy:.2%}" for run in runs)
        seconds = np.median([run.latest.seconds for run in runs])
        mean = np.mean([run.test_accuracy for run in runs])
        print(f"{name}: {seconds:.1f} s; mean {mean:.2%}; by seed {scores}", flush=True)
    for epoch, (loss, accuracy) in PUBLISHED.items():
        scores = (run.epochs[epoch].training for run in runs)
        ours = "; ".join(f"{each.summed_loss:.0f}, {each.accuracy:.2%}" for each in scores)
        print(f"  epoch {epoch}: published {loss}, {accuracy:.2f}%; by seed {ours}")


def lessons(mnist: Dataset) -> None:
    """The time for each step is its training and the figures that it quotes."""

    def load(source: str) -> Dataset:
        return mnist if source == "mnist" else cneural.load_data(source)

    for lesson in course():
        data, marks = lesson.load_data(load), [perf_counter()]
        marks += (perf_counter() for _ in rehearse(lesson, data, 0, lambda run: None))
        print(f"{lesson.name}: {np.ptp(marks):.1f} s; longest wait {np.diff(marks).max():.1f} s")


def checkpoints(mnist: Dataset) -> None:
    """The processor time for one, against the training between two."""
    largest = {"hidden": (4096, 4096, 1024), "optimizer": "adam", "train_images": 1000}
    for name, changes in (("quick", {}), ("the largest network", largest)):
        run = cneural.train(mnist, "quick", **changes)
        with TemporaryDirectory() as folder:
            began = process_time()
            run.save(path := Path(folder, "run"))
            seconds, megabytes = process_time() - began, path.stat().st_size / 2**20
        share = seconds / CHECKPOINT_SECONDS
        print(f"checkpoint, {name}: {megabytes:.0f} MB in {seconds:.2f} s, {share:.1%} of a core")


def scaling(mnist: Dataset) -> None:
    def cost(data: Dataset, **changes: object) -> str:
        data.info  # noqa: B018  # part of loading
        began = perf_counter()
        run = cneural.train(data, "quick", **{"epochs": 1, "learning_rate": 0.1} | changes)
        seconds = perf_counter() - began
        return f"{seconds:.2f} s, {1e6 * seconds / run.latest.seen:.1f} µs an image"

    for hidden in (16, 128, 1024, 4096):
        print(f"{hidden} hidden: {cost(mnist, hidden=hidden)}")
    for conv in ((4,), (8, 16), (32, 64)):
        print(f"convolution {conv}: {cost(mnist, conv=conv, train_images=20_000)}")
    for count in (100, 6000, 600_000):
        data = replace(mnist, train=mnist.train.take(np.arange(count) % 60_000))
        print(f"{count} images: {cost(data)}")
    for epochs in (10, 100, 1000):
        print(f"{epochs} epochs of 1,000 images: {cost(mnist, train_images=1000, epochs=epochs)}")
    for optimizer in ("momentum", "adam"):
        run = cneural.train(mnist, "quick", optimizer=optimizer, epochs=60, weight_decay=0.01)
        times = np.diff([result.seconds for result in run.epochs])
        first, last = np.median(times[:5]), np.median(times[-5:])
        print(f"{optimizer}, 60 epochs: the first five {first:.3f} s each, the last {last:.3f} s")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*")
    wanted = parser.parse_args().parts
    for part in (presets, lessons, checkpoints, scaling):
        if part.__name__ in wanted or not wanted:
            part(cneural.load_data())
