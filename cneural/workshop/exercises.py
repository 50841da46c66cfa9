"""The workshop's exercises, and the arguments on which each is tried."""

import tomllib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from ..arrays import Floats
from ..folders import RESOURCES
from . import ours

Arguments = dict[str, Any]
RESULT_NAMES = {"forward": ("zs", "activations"), "momentum": ("w", "velocity")}


@dataclass(frozen=True, eq=False)
class Exercise:
    name: str  # of its function
    number: int
    title: str
    text: str
    example: Arguments  # as plain lists, with the names of functions
    by_hand: str
    hints: list[str]
    part: str = ""  # the heading of the part that it begins

    @property
    def paragraphs(self) -> list[str]:
        return [" ".join(each.split()) for each in self.text.split("\n\n")]

    @property
    def ours(self) -> Callable[..., Any]:
        function: Callable[..., Any] = getattr(ours, self.name)
        return function

    def trials(self) -> list[Arguments]:
        """Fresh arrays. The example is first; the others have shapes that it could not tell."""
        example = {name: _as_argument(name, value) for name, value in self.example.items()}
        others = _more_trials(self.name, list(example))
        return [example, *(dict(zip(example, values, strict=True)) for values in others)]

    def answer(self, arguments: Arguments) -> dict[str, Floats]:
        return self.results(self.ours(*arguments.values()))

    def functions(self, arguments: Arguments) -> str:
        """Such as "slope = sigmoid_prime", for the arguments that are not arrays."""
        if "sigmas" in arguments:
            text = f"sigmas = [{', '.join(each.__name__ for each in arguments['sigmas'])}]"
        else:
            text = f"slope = {arguments['slope'].__name__}" if "slope" in arguments else ""
        if "relu" in text:
            text += " (the new names are other functions, which you will write later)"
        return text

    def results(self, returned: Any) -> dict[str, Floats]:
        """Each array that a function returned, by name. Raises if they are not such arrays."""
        if self.name not in RESULT_NAMES:
            return {"answer": np.array(returned, float)}
        return named_arrays(dict(zip(RESULT_NAMES[self.name], returned, strict=True)))


@cache
def load_exercises() -> dict[str, Exercise]:
    tables = tomllib.loads((RESOURCES / "workshop.toml").read_text("utf-8"))
    numbered = enumerate(tables.items(), start=1)
    return {name: Exercise(name, number, **table) for number, (name, table) in numbered}


def named_arrays(values: Arguments) -> dict[str, Floats]:
    """With lists of layers taken apart, as zs[0] and zs[1], and without functions."""
    arrays: dict[str, Floats] = {}
    for name, value in values.items():
        if name in ("weights", "biases", *RESULT_NAMES["forward"]):
            arrays |= {f"{name}[{i}]": np.array(each, float) for i, each in enumerate(value)}
        elif name not in ("sigmas", "slope"):
            arrays[name] = np.array(value, float)
    return arrays


def _as_argument(name: str, value: Any) -> Any:
    if name in ("weights", "biases", "sigmas"):
        return [_as_argument("", each) for each in value]
    if isinstance(value, str):
        return getattr(ours, value)
    return np.array(value, float) if isinstance(value, list) else value


def _more_trials(name: str, parameters: list[str]) -> Iterator[list[Any]]:
    rng = np.random.default_rng(0)

    def m(*shape: int) -> Floats:
        """All different, and short to write."""
        return rng.choice(np.r_[-20:0, 1:21], shape, replace=False) / 10

    def outputs(images: int) -> list[Floats]:
        return [ours.softmax(m(3, images)), np.eye(3)[:, rng.integers(3, size=images)]]

    match name:
        case "matrix_product":
            yield from ([m(2, 3), m(3, 4)], [m(4, 2), m(2, 1)])
        case "forward":
            for images in (1, 2):
                weights, biases = [m(4, 3), m(3, 4), m(2, 3)], [m(4, 1), m(3, 1), m(2, 1)]
                yield [weights, biases, m(3, images), [ours.relu, ours.sigmoid, ours.softmax]]
        case "loss":
            yield outputs(1)
        case "bp1":
            yield from ([ours.sigmoid(z := m(3, n)), outputs(n)[1], z] for n in (1, 2))
        case "bp2":
            yield [m(2, 3), m(2, 1), m(3, 1), ours.sigmoid_prime]
            yield from ([m(3, 4), m(3, n), m(4, n), ours.relu_prime] for n in (1, 2))
        case "bp3":
            yield [m(3, 1)]
        case "bp4":
            yield [m(3, 1), m(4, 1)]
        case "batch_bp4":
            yield [m(2, 4), m(3, 4)]
        case "update" | "momentum":
            yield [*(m(2, 3) for _ in parameters[:-1]), 0.1]
        case "softmax":
            yield from ([m(3, 4)], [m(3, 2) + np.array([1000, 0])])
        case "cross_entropy" | "softmax_bp1":
            yield outputs(4)
        case "convolve":
            yield from ([m(4, 6), m(3, 3)], [m(5, 3), m(2, 2)])
        case "max_pool":
            yield from ([m(4, 6)], [-abs(m(4, 2))])
        case "unpool":
            yield from ([m(4, 6), m(2, 3)], [np.hstack([m(2, 2), np.zeros((2, 2))]), m(1, 2)])
        case "kernel_gradient":
            yield from ([m(5, 5), m(3, 3)], [m(4, 4), m(3, 3)])
        case _:
            yield from ([m(3, 1)], [m(3, 4)])
