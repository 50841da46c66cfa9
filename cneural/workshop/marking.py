"""The verdict on a learner's backprop: find the convention that it is nearest to, and judge it by
that. This runs their code, and so belongs in a child process."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import numpy as np

from ..arrays import Floats
from .batches import SCALES, judge_batch, takes_batches
from .conventions import Declared, Layout, Maths, declared_in, possible_layouts, possible_maths, same
from .equations import STEPS, Fault, Findings, Working
from .learner import Gradients, Learner
from .program import Crash, Program
from .source import Source
from .trials import BATCH, Trial, square_trial, uneven_trial

USUAL_DEPTHS, ALL_DEPTHS = (3, 2, 4), (2, 3, 4, 1, 5)  # layers with weights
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
    learner, choices = Learner(Program(source), declared.get("first")), possible_maths(declared)
    attempts: list[Attempt] = []
    with np.errstate(all="ignore"):
        for layout in possible_layouts(declared):
            if layout.numbered and any(each.fits or each.is_named for each in attempts):
                break
            attempts.append(Attempt(learner, layout, choices, declared))
            if attempts[-1].fits and (attempts[-1].is_named or not attempts[-1].findings.faults):
                break
        verdict = max(attempts, key=Attempt.promise).verdict()
    yield verdict


class Attempt:
    """The learner's backprop on all the trials, with its arrays laid out in one way."""

    def __init__(
        self, learner: Learner, layout: Layout, choices: list[Maths], declared: Declared
    ) -> None:
        self._learner, self._layout, self._declared = learner, layout, declared
        self._depths = self._find_depths()
        trials = [make(depth) for make in (square_trial, uneven_trial) for depth in self._depths]
        outcomes = [(trial, self._call(trial)) for trial in trials]
        self._answers = [(t, each) for t, each in outcomes if isinstance(each, Gradients)]
        self._crashes = [(t, each) for t, each in outcomes if isinstance(each, Crash)]
        self.crash = self._crashes[0][1] if self._crashes else None
        self.fits = not self.crash and all(
            [w.shape for w in trial.weights] == [w.shape for w in theirs.nabla_w]
            for trial, theirs in self._answers
        )
        self._outputs = self._imply_outputs()
        agreements = {maths: self._agreement(maths) for maths in choices}
        self._agreed = max(agreements.values())
        nearest = [maths for maths in choices if agreements[maths] == self._agreed]
        self._maths, self.findings = max(
            ((maths, self._judge(maths)) for maths in nearest), key=lambda pair: _clarity(pair[1])
        )
        self.is_named = bool(self.findings.faults and self.findings.faults[0].hint)

    def promise(self) -> tuple[int, ...]:
        """How likely it is that this layout is the one that they meant."""
        if self.is_named or not (self.crash or self.findings.faults):
            return self.fits, 1, not self.is_named
        return self.fits, 0, self._agreed, len(self._answers), self.crash.reach if self.crash else 0

    def verdict(self) -> Verdict:
        faults, batch = self.findings.faults, ""
        if self.crash and not faults:
            return Verdict(False, str(self.crash))
        if self._answers and not any(_is_written(theirs) for _, theirs in self._answers):
            advice = "Begin with BP1 and BP3: δ only shows through BP3."
            return Verdict(False, f"Every gradient is 0. {advice}")
        if not faults:
            outcome = self._try_batch()
            faults, batch = ([outcome], "") if isinstance(outcome, Fault) else ([], outcome)
        steps = {step: "right" if step in self.findings.right else "unknown" for step in STEPS}
        steps |= {fault.step: "wrong" for fault in faults}
        verdict = Verdict(False, str(faults[0]) if faults else "", self._convention(batch), steps)
        if faults:
            return verdict
        maths = self._maths
        if maths.output == "sigmoid" and "entropy" in maths.loss and "loss" not in self._declared:
            steps["BP1"] = "undecided"
            return replace(verdict, message=UNDECIDED.format(maths.loss))
        which = "all four equations" if self._depths != [1] else "BP1, BP3 and BP4"
        message = f"Right: {which} agree with ours on {len(self._answers)} networks."
        return replace(verdict, right=True, message=message)

    def _call(self, trial: Trial) -> Gradients | Crash:
        try:
            return self._learner.gradients(trial, self._layout)
        except Crash as crash:
            return crash

    def _find_depths(self) -> list[int]:
        """Code with no loop over the layers is written for one number of them."""
        if "layers" in self._declared:
            return [int(self._declared["layers"])]
        outcomes = {depth: self._call(square_trial(depth)) for depth in ALL_DEPTHS}
        crashes = {depth: each for depth, each in outcomes.items() if isinstance(each, Crash)}
        unpacks = any("values to unpack" in str(crash) for crash in crashes.values())
        if (self._learner.loops and not unpacks) or len(crashes) < len(ALL_DEPTHS) - 1:
            return list(USUAL_DEPTHS)
        taken = [depth for depth in ALL_DEPTHS if depth not in crashes]
        return taken or [max(crashes, key=lambda depth: crashes[depth].reach)]

    def _imply_outputs(self) -> Floats | None:
        """Their outputs on the first trial. An output's δ is a multiple of a − y, so its values
        for y = 0 and y = 1 give a."""
        if not self._answers:
            return None
        trial, columns = self._answers[0][0], []
        for label in range(len(trial.y)):
            theirs = self._call(trial.labelled(label))
            if isinstance(theirs, Crash) or theirs.nabla_b[-1].shape != trial.y.shape:
                return None
            columns.append(theirs.nabla_b[-1])
        deltas = np.hstack(columns)
        at_one, at_zero = np.diag(deltas), np.diag(np.roll(deltas, 1, axis=1))
        outputs: Floats = (at_zero / (at_zero - at_one))[:, None]
        return outputs

    def _agreement(self, maths: Maths) -> int:
        """How many of their arrays are as this maths has them."""
        count = 0
        for number, (trial, theirs) in enumerate(self._answers):
            trace = Working(maths, trial).trace
            pairs = zip(theirs.nabla_b + theirs.nabla_w, trace.nabla_b + trace.nabla_w, strict=True)
            count += sum(same(found, expected) and bool(found.any()) for found, expected in pairs)
            if number == 0 and self._outputs is not None:
                count += same(self._outputs, trace.a[-1])
            if not count:
                break
        return count

    def _judge(self, maths: Maths) -> Findings:
        findings = Findings()
        for number, (trial, theirs) in enumerate(self._answers):
            working = Working(maths, trial)
            if number == 0 and (outputs := self._outputs) is not None:
                if same(outputs, working.trace.a[-1]):
                    findings.right.add("forward")
                elif same(theirs.nabla_b[-1], maths.output_error(outputs, trial.y)):
                    return Findings(faults=[working.judge_outputs(outputs)])
            more = working.judge(theirs)
            findings.right |= more.right
            findings.faults += more.faults
            if not self._agreed:
                break
        for trial, crash in self._crashes[:1]:
            if fault := Working(maths, trial).judge_crash(str(crash), crash.values):
                findings.faults.insert(0, fault)
        findings.faults.sort(key=lambda fault: (list(STEPS).index(fault.step), not fault.hint))
        return findings

    def _try_batch(self) -> str | Fault:
        declared = self._declared.get("batch")
        if declared == "none" or self._layout.images == "flat":
            return "none"
        working = Working(self._maths, uneven_trial(self._depths[0], BATCH))
        theirs = self._call(working.trial)
        if isinstance(theirs, Crash):
            if declared:
                raise Crash(f"It is right for one image, but not for a batch.\n{theirs}")
            return "none"
        if declared or takes_batches(working, theirs):
            return judge_batch(working, theirs, declared)
        return "none"

    def _convention(self, batch: str) -> str:
        words = [str(self._maths), str(self._layout), self._learner.form]
        if len(self._depths) == 1:
            words.append(f"for {self._depths[0]} layers only".replace("1 layers", "1 layer"))
        if self._answers and self._answers[0][1].weights_first:
            words.append("nabla_w first")
        if batch:
            words.append(f"batches {SCALES[batch]}" if batch in SCALES else "one image at a time")
        return ", ".join(words)


def _is_written(theirs: Gradients) -> bool:
    return any(each.any() for each in theirs.nabla_b + theirs.nabla_w)


def _clarity(findings: Findings) -> tuple[bool, ...]:
    """Of conventions that agree equally, the one meant is that in which the slip has a name."""
    if not findings.faults:
        return True, True, True
    first = findings.faults[0]
    return False, bool(first.hint), first.step == "forward"
