"""Which step of a learner's backprop is wrong on one image, and which usual slip would do that."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ..arrays import Floats
from ..nn.activations import ACTIVATIONS
from ..nn.trace import Trace
from .conventions import Maths, same
from .learner import Gradients
from .suspects import Slips, Suspects, plain_slips
from .trials import Trial

STEPS = {
    "forward": "The forward pass is wrong: each layer works out z = w a + b, and then a = σ(z).",
    "BP1": "BP1 is wrong: the error at the output, δ = ∂C/∂a ⊙ σ′(z).",
    "BP2": "BP2 is wrong: the error one layer back, δ = (wᵀ δ_next) ⊙ σ′(z).",
    "BP3": "BP3 is wrong: the bias gradient, ∂C/∂b = δ.",
    "BP4": "BP4 is wrong: the weight gradient, ∂C/∂w = δ a_previousᵀ.",
}


@dataclass(frozen=True)
class Fault:
    step: str
    details: str
    hint: str = ""

    def __str__(self) -> str:
        return "\n".join(filter(None, [STEPS[self.step], self.details])) + (
            f"\nHint: {self.hint}" if self.hint else ""
        )


@dataclass
class Findings:
    right: set[str] = field(default_factory=set)  # the steps that were seen to work somewhere
    faults: list[Fault] = field(default_factory=list)


def contrast(place: str, expected: Floats, found: Floats) -> str:
    if found.shape != expected.shape:
        return f"{place}:\n  expected shape {expected.shape}\n  found shape    {found.shape}"
    cell = np.unravel_index(np.nan_to_num(abs(found - expected), nan=np.inf).argmax(), found.shape)
    where = f"[{cell[0]}, {cell[1]}]"
    return f"{place}:\n  expected {expected[cell]: .6g} at {where}\n  found    {found[cell]: .6g}"


def name_slip(found: Floats, slips: Slips) -> str:
    return next((hint for hint, result in slips if same(found, np.asarray(result))), "")


class Working:
    """Our backprop on one trial, to hold a learner's against."""

    def __init__(self, maths: Maths, trial: Trial) -> None:
        self.maths, self.trial = maths, trial
        self.trace: Trace = maths.network(trial.weights, trial.biases).backprop(trial.x, trial.y)
        self._slips = Suspects(maths, trial, self.trace)

    def judge(self, theirs: Gradients) -> Findings:
        """Only gradients come back, not δ. But a wrong δ spoils both of a layer's gradients, while
        a wrong BP3 or BP4 spoils only its own. Each layer is judged from their δ of the next, so
        that one slip counts once."""
        findings, last = Findings(), len(self.trace.z) - 1
        tolerance = 1e-10 if theirs.changed_weights else 1e-5  # a small step changes δ but little
        delta = next_delta = self.trace.delta[last]
        for i in range(last, -1, -1):
            if i < last:
                next_delta = delta
                delta = self.trial.weights[i + 1].T @ next_delta * self._slips.slope(i)
            their_b, their_w, a = theirs.nabla_b[i], theirs.nabla_w[i], self.trace.a[i]
            place = f"In layer {i + 1} of a {self.trial.name} network, nabla_%s[{i}]"
            step = "BP1" if i == last else "BP2"
            b_is_right = same(their_b, delta, tolerance)
            w_is_right = same(their_w, delta @ a.T, tolerance)
            if not (b_is_right or w_is_right or same(their_b.ravel(), delta.ravel(), tolerance)):
                slips = self._slips.bp1() if i == last else self._slips.bp2(i, next_delta, their_b)
                hint = name_slip(their_b, slips) or name_slip(their_b, plain_slips(delta, their_b))
                findings.faults.append(Fault(step, contrast(place % "b", delta, their_b), hint))
                if their_b.shape != delta.shape or not same(their_w, their_b @ a.T):
                    break
                delta = their_b
                findings.right |= {"BP3", "BP4"} if delta.any() else set()
                continue
            if delta.any():
                findings.right |= {"forward", step, "BP3", "BP4"}
            if not b_is_right:
                hint = name_slip(their_b, self._slips.bp3(delta, their_b))
                findings.faults.append(Fault("BP3", contrast(place % "b", delta, their_b), hint))
            if not w_is_right:
                hint = name_slip(their_w, self._slips.bp4(delta, a, their_w))
                details = contrast(place % "w", delta @ a.T, their_w)
                findings.faults.append(Fault("BP4", details, hint))
        return findings

    def judge_outputs(self, theirs: Floats) -> Fault:
        place = f"The outputs of a {self.trial.name} network, as the gradients imply them"
        details = contrast(place, self.trace.a[-1], theirs)
        if hint := name_slip(theirs, self._slips.forward()):
            return Fault("forward", details, hint)
        known = ", ".join(ACTIVATIONS)
        return Fault("forward", f"{details}\nOr its activation is none that we know: {known}.")

    def judge_crash(self, message: str, values: tuple[Any, ...]) -> Fault | None:
        """Broadcasting makes a matrix of a vector, and the crash comes only some lines later. The
        matrix is still among their variables."""
        listed = [each for value in values if isinstance(value, list) for each in value[:10]]
        arrays = [each for each in (*values, *listed) if isinstance(each, np.ndarray)]
        first = self.trial.weights[0]
        arrays = [each for each in arrays if each.shape == first.shape and each.dtype.kind == "f"]
        plain = {0, *(w.flat[0] for w in self.trial.weights)}  # blanks, and the weights themselves
        if not (arrays := [each for each in arrays if each.flat[0] not in plain]):
            return None
        for step, hint, result in self._slips.broadcasts():
            if any(same(each, result) or same(each.T, result) for each in arrays):
                return Fault(step, message, hint)
        return None
