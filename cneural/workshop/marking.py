"""The verdict on a learner's backprop: find the convention that it is nearest to, and judge it by
that. This runs their code, and so belongs in a child process."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import numpy as np

from .attempt import Attempt
from .batches import SCALES, judge_batch, sums_biases, takes_batches
from .conventions import Declared, declared_in, possible_layouts
from .equations import STEPS, Fault, Working
from .learner import Gradients, Learner
from .program import Crash, Program
from .source import Source
from .trials import BATCH, SQUARE, Trials

TURNED = "(Equations, shapes and cells are as the book lays them out, with images as columns.)"
UNDECIDED = (
    "BP1 has no factor σ′(z). That is right for cross-entropy on sigmoid outputs, and a classic "
    "slip for squared error. All else is right.\nIf you mean cross-entropy, say so with "
    "--loss {0}, or with this line in the file:\n  # cneural: loss={0}"
)


@dataclass(frozen=True)
class Verdict:
    right: bool
    message: str
    convention: str = ""
    steps: dict[str, str] = field(default_factory=lambda: dict.fromkeys(STEPS, "unknown"))

    @property
    def gist(self) -> str:
        """One line, for a table."""
        if self.right:
            return self.convention
        _, has_hint, hint = self.message.rpartition("\nHint: ")
        return hint if has_hint else self.message.partition("\n")[0]


def mark(source: Source, flags: Declared) -> Iterator[Verdict]:
    declared = declared_in(source) | dict(flags)
    learner = Learner(Program(source), declared.get("first"))
    with np.errstate(all="ignore"):
        attempt = _best_attempt(learner, declared, Trials())
        if attempt.crash and not attempt.is_named and "784" in "".join(source.cells):
            on_mnist = _best_attempt(learner, declared, Trials(for_mnist=True))
            attempt = on_mnist if on_mnist.fits else attempt
        verdict = _verdict(attempt)
    yield verdict


def _best_attempt(learner: Learner, declared: Declared, trials: Trials) -> Attempt:
    attempts: list[Attempt] = []
    for layout in possible_layouts(declared):
        if layout.numbered and any(each.fits or each.is_named or each.agreed for each in attempts):
            break
        attempts.append(attempt := Attempt(learner, layout, declared, trials))
        if attempt.is_conclusive:
            break
    return max(attempts, key=Attempt.promise)


def _verdict(attempt: Attempt) -> Verdict:
    faults, batch = attempt.findings.faults, ""
    if attempt.crash and not faults:
        return Verdict(False, str(attempt.crash))
    if attempt.answers and not any(_is_written(theirs) for _, theirs in attempt.answers):
        advice = "Begin with BP1 and BP3: δ only shows through BP3."
        return Verdict(False, f"Every gradient is 0. {advice}")
    if not faults:
        outcome = _try_batch(attempt)
        faults, batch = ([outcome], "") if isinstance(outcome, Fault) else ([], outcome)
    steps = {step: "right" if step in attempt.findings.right else "unknown" for step in STEPS}
    steps |= {fault.step: "wrong" for fault in faults}
    verdict = Verdict(False, str(faults[0]) if faults else "", _convention(attempt, batch), steps)
    if faults:
        if attempt.layout.images == "rows" or attempt.layout.weights == "in-out":
            fault = replace(faults[0], details=f"{faults[0].details}\n{TURNED}")
            return replace(verdict, message=str(fault))
        return verdict
    maths = attempt.maths
    if maths.output == "sigmoid" and "entropy" in maths.loss and "loss" not in attempt.declared:
        steps["BP1"] = "undecided"
        return replace(verdict, message=UNDECIDED.format(maths.loss))
    which = "all four equations" if attempt.depths != [1] else "BP1, BP3 and BP4"
    message = f"Right: {which} agree with ours on {len(attempt.answers)} networks."
    return replace(verdict, right=True, message=message)


def _try_batch(attempt: Attempt) -> str | Fault:
    declared = attempt.declared.get("batch")
    if declared == "none" or attempt.layout.images == "flat":
        return "none"
    working = Working(attempt.maths, attempt.trials.uneven(attempt.depths[0], BATCH))
    theirs = attempt.call(working.trial)
    if isinstance(theirs, Crash):
        # With as many images as neurons, every shape fits and the code shows what it meant.
        working = Working(attempt.maths, attempt.trials.square(attempt.depths[0], SQUARE))
        on_square = attempt.call(working.trial)
        if isinstance(on_square, Gradients) and sums_biases(working, on_square):
            if isinstance(outcome := judge_batch(working, on_square, declared), Fault):
                return outcome
            declared = outcome
        if declared:
            raise Crash(f"It is right for one image, but not for a batch.\n{theirs}")
        return "none"
    if declared or takes_batches(working, theirs):
        return judge_batch(working, theirs, declared)
    return "none"


def _convention(attempt: Attempt, batch: str) -> str:
    words = [str(attempt.maths), str(attempt.layout), attempt.learner.form]
    if len(attempt.depths) == 1:
        words.append(f"for {attempt.depths[0]} layers only".replace("1 layers", "1 layer"))
    if attempt.answers and attempt.answers[0][1].weights_first:
        words.append("nabla_w first")
    if batch:
        words.append(f"batches {SCALES[batch]}" if batch in SCALES else "one image at a time")
    return ", ".join(words)


def _is_written(theirs: Gradients) -> bool:
    return any(each.any() for each in theirs.nabla_b + theirs.nabla_w)
