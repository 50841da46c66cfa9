"""Gathering the training images against which an input is judged familiar or not."""

from dataclasses import replace
from functools import reduce

import numpy as np

from ..arrays import Floats, Pixels
from ..datasets import Split
from ..nn.network import Network
from ..runs.architecture import count_multiplications, plan_layers
from ..runs.familiarity import References, directions_of, in_bytes
from ..runs.prediction import trace_in_pieces
from ..runs.randomness import Purpose, generator
from ..runs.run import Run
from .batches import DataLoader
from .splits import DataSplits
from .threads import one_blas_thread

REFERENCES, PROBES = 8000, 2500
VARIATIONS = 20  # the most for one image of a small set
MOST_MULTIPLICATIONS = 40_000_000_000  # a huge network gets fewer references
BLOCK = 2000  # varied at a time
FALSE_ALARMS = 0.027  # the share of held-out images that count as unfamiliar


def choose_examples(run: Run, splits: DataSplits) -> tuple[Split, Split]:
    """Training images as the network gets them, and held-out ones by which to set the limit."""
    settings = run.settings
    each = count_multiplications(plan_layers(settings, run.data))
    share = min(1, MOST_MULTIPLICATIONS / each / REFERENCES)
    known = splits.spread("training", count := max(1, int(share * REFERENCES)))
    if settings.augments:
        loader, rng = DataLoader(splits, settings), generator(settings.seed, Purpose.REFERENCES)
        chosen = np.arange(min(count, VARIATIONS * len(known))) % len(known)
        blocks = np.array_split(chosen, -(-len(chosen) // BLOCK))
        known = reduce(Split.joined, (loader.vary(known.take(block), rng) for block in blocks))
    probes = splits.spread(splits.held_out, max(1, int(share * PROBES)))
    return known.joined(run.drawings) if run.drawings else known, probes


def references_for(network: Network, known: Split, probes: Split) -> References:
    references = References(in_bytes(image_directions(network, known.images)), limit=2)
    if not probes:
        return references
    directions = image_directions(network, probes.images)
    pieces = np.array_split(directions, -(-len(directions) // 250))
    nearest = np.sort(np.concatenate([references.distances(each).min(axis=1) for each in pieces]))
    return replace(references, limit=max(0, float(nearest[int((1 - FALSE_ALARMS) * len(nearest))])))


def with_references(run: Run, splits: DataSplits) -> Run:
    """So that the run can tell an unfamiliar input wherever it goes, without its data."""
    if (
        run.references or run.data.space
    ):  # the plane itself shows which places are far from the data
        return run
    with one_blas_thread():
        return replace(run, references=references_for(run.network, *choose_examples(run, splits)))


def image_directions(network: Network, images: Pixels) -> Floats:
    return np.concatenate([directions_of(trace) for trace in trace_in_pieces(network, images)])
