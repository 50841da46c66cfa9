"""Finding the backprop in a learner's file, and calling it in whatever form it has."""

import re
from collections.abc import Callable
from contextlib import suppress
from inspect import Parameter, signature
from typing import Any, NamedTuple

import numpy as np

from ..arrays import Floats
from .conventions import Layout
from .program import Crash, Program
from .source import Mistake
from .trials import Trial

NAME = re.compile(r"back_?prop\w*|backward\w*|(compute_|get_)?grad(ient)?s", re.IGNORECASE)
ROLES = {
    "weights": r"w|ws|weights?|thetas?",
    "biases": r"b|bs|bias(es)?",
    "x": r"xs?|inputs?|images?",
    "y": r"ys?|y_true|t|targets?|labels?",
}
SHAPES_HINT = (
    "\nThe shapes do not fit. In the book, weights are (outputs, inputs) and vectors are (n, 1), "
    "so BP2 needs w.T and BP4 needs a.T; @ is the matrix product and * is ⊙."
)


class Gradients(NamedTuple):
    """In the book's layout."""

    nabla_b: list[Floats]
    nabla_w: list[Floats]
    weights_first: bool
    changed_weights: bool


class Learner:
    def __init__(self, program: Program, first: str | None = None) -> None:
        """`first` says which gradients must come first, if that was declared."""
        self._program, self._first = program, first
        self._class: type | None = None
        self._name, self._function = self._find()
        self._roles = _roles(self._function)[bool(self._class) :]
        self.loops = self._name in program.looping
        self.form = f"the class {self._class.__name__}" if self._class else "a function"

    def gradients(self, trial: Trial, layout: Layout) -> Gradients:
        weights, biases, x, y = layout.arguments(*trial)
        given = {"weights": list(weights), "biases": list(biases), "x": x, "y": y}
        for i, (w, b) in enumerate(zip(weights, biases, strict=True), start=1):
            given |= {f"w{i}": w, f"b{i}": b}
        each_layer = [role for role in self._roles if role not in ROLES]
        if each_layer and set(each_layer) != given.keys() - ROLES.keys():
            raise Crash(f"{self._name} does not take {len(weights)} layers.", reach=0)
        try:
            with self._program.running(f"On a {trial.name} network, {self._name}"):
                owner = [self._instance(self._class, trial, given)] if self._class else []
                answer = self._function(*owner, *(given[role] for role in self._roles))
        except Crash as crash:
            if re.search("broadcast|not aligned|mismatch", str(crash)):
                raise Crash(f"{crash}{SHAPES_HINT}", crash.reach, crash.values) from None
            raise
        nabla_b, nabla_w = self._pair(answer, each_layer, len(weights))
        first = "biases"
        if [each.size for each in nabla_w + nabla_b] == [each.size for each in biases + weights]:
            nabla_b, nabla_w, first = nabla_w, nabla_b, "weights"
        if self._first not in (None, first):
            orders = ["(nabla_b, nabla_w)", "(nabla_w, nabla_b)"][:: 1 if first == "biases" else -1]
            raise Mistake(f"{self._name} returned {orders[0]}; the order is {orders[1]}.")
        now = zip(map(np.asarray, given["weights"]), trial.weights, strict=False)
        return Gradients(
            [layout.as_column(each) for each in nabla_b],
            [layout.turned(each) for each in nabla_w],
            weights_first=first == "weights",
            changed_weights=any(not np.array_equal(layout.turned(w), was) for w, was in now),
        )

    def _find(self) -> tuple[str, Callable[..., Any]]:
        program = self._program
        for name in _likely(program.names):
            if len(_roles(function := program.get(name))) >= 4:
                return name, function
        for class_name in reversed(program.classes):
            with suppress(Mistake):  # such as one that extends a library which is not here
                found = program.get(class_name)
                for name in _likely(dir(found)):
                    if len(_roles(getattr(found, name))) in (3, 5):
                        self._class = found
                        return name, getattr(found, name)
        if program.broken_cells:
            raise program.broken_cells[-1]
        if "bp1" in program.names:
            raise Mistake("This is a workshop file. Check it with: cneural workshop FOLDER --check")
        raise Mistake(
            f"{program.source.path.name} has no function backprop(weights, biases, x, y), and no "
            "class with a method backprop(self, x, y)."
        )

    def _instance(self, kind: Any, trial: Trial, given: dict[str, Any]) -> Any:
        """As in the book: made from a list of sizes, and holding lists of weights and biases."""
        try:
            instance = kind(list(trial.sizes))
        except Exception:
            instance = object.__new__(kind)
        attributes = list(vars(instance))
        for role in ("weights", "biases"):
            own = [name for name in attributes if re.fullmatch(ROLES[role], name.lower())]
            if attributes and not own and role not in self._roles:
                raise Mistake(f"{kind.__name__} must keep its {role} in a list, self.{role}.")
            vars(instance).update(dict.fromkeys(own or [role], given[role]))
        vars(instance).setdefault("sizes", list(trial.sizes))
        vars(instance).setdefault("num_layers", len(trial.sizes))
        return instance

    def _pair(
        self, answer: Any, each_layer: list[str], layers: int
    ) -> tuple[list[Floats], list[Floats]]:
        parts = list(answer) if isinstance(answer, tuple | list) else []
        if len(parts) % 2:
            parts = [part for part in parts if not np.isscalar(part)]  # the loss, most likely
        if each_layer and len(parts) == len(each_layer):  # in the order that it took them
            by_role = dict(zip(each_layer, parts, strict=True))
            parts = [[by_role[f"{kind}{i + 1}"] for i in range(layers)] for kind in "bw"]
        if len(parts) != 2:
            found = "nothing" if answer is None else f"one {type(answer).__name__}"
            raise Crash(
                f"{self._name} must return the pair (nabla_b, nabla_w); it returned {found}."
            )
        return _as_arrays("nabla_b", parts[0], layers), _as_arrays("nabla_w", parts[1], layers)


def _likely(names: list[str]) -> list[str]:
    return sorted(filter(NAME.fullmatch, names), key=lambda name: name != "backprop")


def _roles(function: Any) -> list[str]:
    """What to give for each parameter: by its name if all are telling, or else by its place."""
    try:
        parameters = signature(function).parameters.values()
    except (TypeError, ValueError):
        return []
    positional = (Parameter.POSITIONAL_ONLY, Parameter.POSITIONAL_OR_KEYWORD)
    names = [p.name.lower() for p in parameters if p.kind in positional and p.default is p.empty]
    own = names[:1] if len(names) in (3, 5) and names[0] == "self" else []
    roles = [
        next((role for role, usual in ROLES.items() if re.fullmatch(usual, name)), name)
        for name in names[len(own) :]
    ]
    if {"x", "y"} < set(roles) and all(r in ROLES or re.fullmatch(r"[wb]\d", r) for r in roles):
        return own + roles
    return own + list(ROLES)[-len(roles) :] if len(roles) in (2, 4) else []


def _as_arrays(name: str, given: Any, layers: int) -> list[Floats]:
    try:
        arrays: list[Floats] = [np.array(each, dtype=np.float64) for each in given]
    except (TypeError, ValueError):
        raise Crash(f"{name} must be a list of numpy arrays, one for each layer.") from None
    if len(arrays) != layers:
        raise Crash(f"{name} has {len(arrays)} entries, but the network has {layers} layers.")
    return arrays
