"""How good and how quick the map, the valley and Fool it are, in seconds of one core.

python -m benchmarks.views [PRESET_OR_RUN_FILE ...]
"""

import sys
from time import process_time

import numpy as np

import cneural
from cneural.runs.presets import PRESETS
from cneural.runs.run import load_run
from cneural.study.embedding import IMAGES, embed
from cneural.study.fooling import fool
from cneural.study.results import evaluate, some_held_out
from cneural.study.valley import survey
from cneural.training.splits import DataSplits, splits_of
from cneural.training.threads import one_blas_thread
from gui.tabs.results.contours import contours_of

TO_FOOL = 100  # images


def class_map(run: cneural.Run, splits: DataSplits) -> str:
    _, split = some_held_out(splits, IMAGES)
    began = process_time()
    embedding = embed(run.network, len(run.network.weights) - 1, split.images)
    in_layer, on_map = embedding.agreement(split.labels)
    return (
        f"map of the last hidden layer: {process_time() - began:.2f} s; the nearest neighbour "
        f"agrees for {on_map:.1%} on the map, and {in_layer:.1%} in the layer"
    )


def valley(run: cneural.Run, splits: DataSplits) -> str:
    began, path = process_time(), [run.start, *run.timeline, run.latest]
    found = survey(run, splits, [path])
    contours_of(found.losses)
    first = process_time() - began
    while found.terrain:
        found = found.sharpened()
        contours_of(found.losses)
    return (
        f"valley of {len(path)} snapshots: first {first:.2f} s, final {process_time() - began:.2f} "
        f"s; the plane holds {found.tracks[0].share_held:.0%} of the path"
    )


def fooling(run: cneural.Run, splits: DataSplits) -> str:
    """Each image is aimed at a random class other than the network's answer."""
    _, split = some_held_out(splits, TO_FOOL)
    classes, answers = len(run.data.class_names), evaluate(run.network, split).answers
    targets = (answers + np.random.default_rng(0).integers(1, classes, len(split))) % classes
    ends = [fool(run.network, *each)[-1] for each in zip(split.images, targets, strict=True)]
    changes = [end.largest_change for end in ends if end.has_fooled]
    return (
        f"Fool it: {len(changes)} of {len(ends)} fooled; the largest change has a median of "
        f"{np.median(changes):.0f} grey levels"
    )


def main() -> None:
    for name in sys.argv[1:] or ["standard", "conv"]:
        run = cneural.train(cneural.load_data(), name) if name in PRESETS else load_run(name)
        splits = splits_of(run, run.find_data())
        with one_blas_thread():
            for measure in (class_map, valley, fooling):
                print(f"{name}, {measure(run, splits)}")


if __name__ == "__main__":
    main()
