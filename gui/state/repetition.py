"""Telling when one run merely repeats another, as the run that each launch trains does."""

import numpy as np

from cneural.runs.run import Run

from .entry import Entry
from .runs import unnumbered


def makes_redundant(new: Entry, old: Entry) -> bool:
    """Whether `new` is the same run as `old`, under the same name, and has come at least as far."""
    one, other = new.run, old.run
    if not (new.replaceable and old.replaceable and unnumbered(new.name) == unnumbered(old.name)):
        return False
    if not (new.uses(other.data) and one.settings == other.settings):
        return False
    if one.latest.seen == other.latest.seen:
        return all(map(np.array_equal, one.network.arrays, other.network.arrays))
    return one.latest.seen > other.latest.seen and _is_plain(one) and _is_plain(other)


def _is_plain(run: Run) -> bool:
    """Whether its data and settings alone decide every step."""
    has_own_history = run.start.seen or run.changes or run.diverged or run.drawings
    return not (has_own_history or run.taught or run.edited or run.made_by)
