"""Running a learner's own `backprop`, and putting into words what stops it."""

import runpy
import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from ..arrays import Floats
from ..errors import CNeuralError
from ..nn.network import Network

Gradients = tuple[list[Floats], list[Floats]]


class Mistake(Exception):
    """What is wrong with the learner's code."""


class Learner:
    def __init__(self, path: Path) -> None:
        if not path.is_file():
            raise CNeuralError(f"There is no file {path}. To start one: cneural check --template")
        self._path = path
        sys.path.insert(
            0, str(path.parent)
        )  # as Python would, so that it can import its neighbours
        with self._their_errors("Running the file"):
            backprop = runpy.run_path(str(path), run_name="learner").get("backprop")
        if not callable(backprop):
            raise Mistake(
                f"{path} has no function backprop(weights, biases, x, y) at its top level."
            )
        self._backprop: Callable[..., Any] = backprop

    def gradients(self, network: Network, x: Floats, y: Floats) -> Gradients:
        copy = network.copy(np.float64)
        sizes = sizes_of(network)
        with self._their_errors(f"On a {sizes} network, backprop(weights, biases, x, y)"):
            answer = self._backprop(copy.weights, copy.biases, x.copy(), y.copy())
        if not isinstance(answer, tuple | list) or len(answer) != 2:
            found = "nothing" if answer is None else f"one {type(answer).__name__}"
            raise Mistake(f"backprop must return the pair (nabla_b, nabla_w); it returned {found}.")
        nabla_b = _as_arrays("nabla_b", answer[0], len(network.biases))
        nabla_w = _as_arrays("nabla_w", answer[1], len(network.weights))
        if [each.shape for each in nabla_w + nabla_b] == [
            p.shape for p in copy.biases + copy.weights
        ]:
            raise Mistake("backprop returned (nabla_w, nabla_b); the order is (nabla_b, nabla_w).")
        return nabla_b, nabla_w

    @contextmanager
    def _their_errors(self, doing: str) -> Iterator[None]:
        try:
            yield
        except SyntaxError as error:
            where = f"Line {error.lineno}" if error.lineno else "The file"
            raise Mistake(f"{where} is not valid Python: {error.msg}.") from None
        except (Exception, SystemExit) as error:
            message = f"{doing} raised {type(error).__name__}: {error}"
            frames = traceback.extract_tb(error.__traceback__)
            if theirs := [frame for frame in frames if frame.filename == str(self._path)]:
                message += f"\n  at line {theirs[-1].lineno}: {theirs[-1].line}"
            if any(word in str(error) for word in ("broadcast", "not aligned", "mismatch")):
                message += (
                    "\nThe shapes do not fit. Weights are (outputs, inputs), vectors are (n, 1), "
                    "so BP2 needs w.T and BP4 needs a.T; @ is the matrix product and * is ⊙."
                )
            raise Mistake(message) from None


def sizes_of(network: Network) -> str:
    """Such as 784-128-10."""
    return "-".join(map(str, (*network.input_shape, *map(len, network.biases))))


def _as_arrays(name: str, given: Any, layers: int) -> list[Floats]:
    try:
        arrays: list[Floats] = [np.asarray(each, dtype=np.float64) for each in given]
    except (TypeError, ValueError):
        raise Mistake(f"{name} must be a list of numpy arrays, one for each layer.") from None
    if len(arrays) != layers:
        raise Mistake(f"{name} has {len(arrays)} entries, but the network has {layers} layers.")
    return arrays
