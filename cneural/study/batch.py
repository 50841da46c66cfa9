"""One step of training, looked at afterwards: its batch, and what it changed."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Indices
from ..datasets import Split
from ..runs.run import Run
from ..runs.snapshot import Score, Snapshot
from ..training.batches import DataLoader
from ..training.descent import count_parts, parts_of_batch
from ..training.scoring import examine
from ..training.splits import DataSplits


@dataclass(frozen=True, eq=False)
class BatchStep:
    """Each pair holds the state before the step, and after it."""

    start: Snapshot
    batch: Split  # as the network got it
    scores: tuple[Score, Score]
    answers: tuple[Indices, Indices]
    first_layer_change: Floats
    parts: int  # in which the batch went through the network
    mean_change: float  # the size of a weight's move, over all layers

    @property
    def place(self) -> str:
        epoch, offset = divmod(self.start.seen, self.start.epoch_size)
        return f"batch {offset // self.start.settings.batch_size + 1:,} of epoch {epoch + 1:,}"

    @property
    def caveats(self) -> list[str]:
        """Whatever makes the step more than this batch's gradient, for these answers."""
        settings, said = self.start.settings, []
        if settings.dropout:
            said.append(f"The step used {settings.dropout:.0%} dropout; these answers do not.")
        if any(layer.tracks for layer in self.start.network.all_layers):
            measured = (
                f"each of its {self.parts} parts by itself" if self.parts > 1 else "this batch"
            )
            said.append(f"The step normalised {measured}; these answers use running averages.")
        if settings.optimizer != "sgd" and self.start.steps:
            optimiser = settings.optimizer.title()
            said.append(f"{optimiser} carries earlier batches into the step.")
        if settings.weight_decay:
            said.append("Weight decay is part of it.")
        return said


def review_step(before: Snapshot, run: Run, splits: DataSplits) -> BatchStep:
    """The step that led from `before` to the run's latest snapshot."""
    batch = DataLoader(splits, before.settings, run.drawings).batch_at(before.seen)
    old_score, old_answers = examine(before.network, batch)
    new_score, new_answers = examine(run.network, batch)
    pairs = zip(before.network.weights, run.network.weights, strict=True)
    changes = [new - old for old, new in pairs]
    mean_change = sum(float(np.abs(c).sum()) for c in changes) / sum(c.size for c in changes)
    parts = parts_of_batch(count_parts(before.settings, run.data), len(batch))
    return BatchStep(
        before,
        batch,
        (old_score, new_score),
        (old_answers, new_answers),
        changes[0],
        parts,
        mean_change,
    )
