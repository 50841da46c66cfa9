"""What the command line prints while it works."""

import json
import math
from collections.abc import Callable
from contextlib import closing
from typing import Any

from ..datasets import Dataset, load_data
from ..runs.record import EpochResult
from ..runs.run import Run
from ..training.bar import Bar as Bar


def load_with_bar(source: str, **choices: Any) -> Dataset:
    if source == "mnist" and not any(choices.values()):
        return load_data()  # done before a bar could be read
    with closing(Bar("loading")) as bar:
        return load_data(source, bar.show, **choices)


class EpochPrinter(Bar):
    """Watches a run, and prints each epoch once."""

    def __init__(self, run: Run, line: Callable[[EpochResult], str] | None) -> None:
        super().__init__(run.name)
        self.run, self._line = run, line

    def __call__(self, run: Run) -> None:
        printed, self.run = len(self.run.epochs), run
        if self._line:
            for result in run.epochs[printed:]:
                self.print(self._line(result))
        self.show(run.latest.epoch / run.settings.epochs)


def epoch_line(result: EpochResult) -> str:
    training = result.training
    line = f"epoch: {result.epoch}   loss: {training.summed_loss:.0f}   "
    if has_accuracy := training.measure == "accuracy":
        line += f"accuracy: {training.accuracy:.2%}   "
    line += f"mean loss: {training.loss:.4f}"
    if held := result.validation:
        line += f"   validation loss: {held.loss:.4f}"
        line += f"   validation accuracy: {held.accuracy:.2%}" * has_accuracy
    return line


def epoch_json(result: EpochResult) -> str:
    training = result.training
    fields: dict[str, Any] = {
        "epoch": result.epoch,
        "loss": training.loss,
        "accuracy": training.accuracy,
        "summed_loss": training.summed_loss,
        "seconds": result.seconds,
    }
    if held := result.validation:
        fields |= {"validation_loss": held.loss, "validation_accuracy": held.accuracy}
    # A fitted curve has no accuracy.
    return json.dumps({name: value for name, value in fields.items() if not math.isnan(value)})
