"""What a run's validation scores show."""

import numpy as np

from ..runs.run import Run

VISIBLE = 0.003  # a smaller lead cannot be told from the curve's own jitter
STILL_IMPROVING = 0.9  # an epoch's loss, as a share of that before it


def best_epoch(run: Run) -> tuple[int, float] | None:
    """The epochs done when validation accuracy first reached its highest, and that accuracy."""
    scores = [
        (each.epoch + 1, each.validation.accuracy)
        for each in run.epochs
        if each.validation and run.data.class_names
    ]
    return max(scores, key=lambda score: score[1], default=None)


def why_validation_leads(run: Run) -> list[str]:
    """The reasons that hold for this run, if its latest validation accuracy is above training's."""
    if not (
        run.data.class_names
        and run.epochs
        and len(run.curve)
        and (held := run.epochs[-1].validation)
    ):
        return []
    latest = run.epochs[-1]
    on_the_curve = np.interp(latest.epoch + 1, run.curve["epoch"], run.curve["accuracy"])
    if held.accuracy <= max(on_the_curve, latest.training.accuracy) + VISIBLE:
        return []
    loss_before = run.epochs[-2].training.loss if len(run.epochs) > 1 else run.curve["loss"][0]
    reasons = {
        "augmentation makes training harder": run.settings.augments,
        "dropout is on only in training": run.settings.dropout,
        "training is averaged as it improves": latest.training.loss < STILL_IMPROVING * loss_before,
    }
    return [reason for reason, holds in reasons.items() if holds]
