"""One of a lesson's runs before it is made: its data, its settings and any given weights."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from ..arrays import Floats, as_matrix
from ..datasets import Dataset
from ..errors import CNeuralError
from ..runs.architecture import count_parameters, plan_layers
from ..runs.parameters import Parameter
from ..runs.presets import DEFAULT_PRESET, choose_settings, suited_rate
from ..runs.run import Run
from ..runs.settings import PREPARATION, SHORTHAND, Settings
from ..training.editing import edited
from ..training.starting import new_run

# No recipe's tricks blur what a lesson shows.
PLAIN = Settings(init="xavier", schedule="constant", epochs=2, validation=0.05)

Weights = Mapping[str, Any]  # lists of numbers by name: w1 and b1 are those of the first layer


@dataclass(frozen=True)
class Plan:
    name: str
    data: str
    preset: str | None
    changes: dict[str, Any]
    weights: Weights = field(default_factory=dict)

    def settings(self, data: Dataset) -> Settings:
        if self.preset:
            return choose_settings(self.preset, data.info, **self.changes)
        suited = choose_settings(DEFAULT_PRESET, data.info)
        optimizer = self.changes.get("optimizer", PLAIN.optimizer)
        follows_data = PREPARATION if data.class_names else (*PREPARATION, "loss")
        implied = {name: getattr(suited, name) for name in follows_data}
        implied["learning_rate"] = suited_rate(PLAIN, replace(PLAIN, optimizer=optimizer))
        return PLAIN.changing(**implied | self.changes)

    def changing(self, changes: dict[str, Any]) -> "Plan":
        """As the controls change a run: a new optimiser drops the rate, new layers the weights."""
        earlier = dict(self.changes)
        if "optimizer" in changes:
            earlier.pop("learning_rate", None)
        weights = {} if changes.keys() & {"layers", *SHORTHAND} else self.weights
        return replace(self, changes=merged(earlier, changes), weights=weights)

    def begin(self, data: Dataset, seed: int = 0) -> Run:
        """`seed` is added to the run's own, so that runs that differ in theirs still do."""
        with self._named_in_refusals():
            settings = self.settings(data)
            run = new_run(self.name, data, replace(settings, seed=(settings.seed + seed) % 2**32))
            return with_weights(run, self.weights)

    def parameters(self, data: Dataset) -> int:
        with self._named_in_refusals():
            return count_parameters(plan_layers(self.settings(data), data.info))

    @contextmanager
    def _named_in_refusals(self) -> Iterator[None]:
        try:
            yield
        except CNeuralError as error:
            raise CNeuralError(f"The lesson's run “{self.name}” cannot be made. {error}") from None


def merged(earlier: dict[str, Any], later: dict[str, Any]) -> dict[str, Any]:
    """Settings on top of others. A later list of layers has its own sizes in it."""
    outdated = SHORTHAND if "layers" in later else ()
    return {name: value for name, value in earlier.items() if name not in outdated} | later


def with_weights(run: Run, weights: Weights) -> Run:
    """A run that starts where `run` stands, but with these arrays in place of its own."""
    if not weights:
        return run
    arrays = {"w": run.network.weights, "b": run.network.biases}
    changes = {}
    for name, values in weights.items():
        found = re.fullmatch(r"([wb])([1-9][0-9]?)", name)
        if not found or int(found[2]) > len(arrays["w"]):
            last = len(arrays["w"])
            raise CNeuralError(f"Weights are named w1 and b1 to w{last}, not “{name[:20]}”.")
        kind, layer = found[1], int(found[2])
        rows, columns = as_matrix(arrays[kind][layer - 1]).shape
        given = _as_array(name, values, (rows, columns) if kind == "w" else (rows,))
        for (row, column), value in np.ndenumerate(given.reshape(rows, columns)):
            changes[Parameter(layer, kind, row, column)] = float(value)
    return replace(edited(run, run.latest, changes), edited=False)  # the lesson can make it again


def _as_array(name: str, values: Any, shape: tuple[int, ...]) -> Floats:
    with suppress(ValueError, TypeError, OverflowError):
        if (array := np.array(values, float)).shape == shape:
            return array
    raise CNeuralError(f"{name} must be a list of {' lists of '.join(map(str, shape))} numbers.")
