"""Runs that differ only in their seed are plotted as one: their mean, in a band of their spread."""

from collections.abc import Hashable
from dataclasses import replace

import numpy as np

from cneural.study.sweep import spread_of

from ..state import Entry
from ..widgets.plot import Series


def in_groups(entries: list[Entry]) -> list[list[Entry]]:
    """Only finished repeats count, and only while nothing but the seed sets them apart."""
    groups: dict[Hashable, list[Entry]] = {}
    for entry in entries:
        is_repeat = entry.repeats and entry.ended and not entry.run.changes
        groups.setdefault(entry.repeats if is_repeat else entry, []).append(entry)
    return list(groups.values())


def merged(repeats: list[dict[str, Series]]) -> dict[str, Series]:
    """The parts of several runs' curves as those of one. It takes the look of the first."""
    parts = {}
    for part, first in repeats[0].items():
        lines = [(each[part].x, each[part].y) for each in repeats if part in each]
        if part == "test":
            x, y = np.mean(lines, axis=0)
            parts[part] = replace(first, x=x, y=y)
        else:
            x, mean, lowest, highest = spread_of(lines)
            parts[part] = replace(first, x=x, y=mean, band=(lowest, highest))
    return parts
