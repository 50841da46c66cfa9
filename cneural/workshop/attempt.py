"""A learner's backprop with its arrays laid out in one way, and the maths that it is nearest to."""

import numpy as np

from ..arrays import Floats
from .conventions import Declared, Layout, Maths, possible_maths, same
from .equations import STEPS, Findings, Working
from .learner import Gradients, Learner
from .program import Crash
from .suspects import TRANSPOSED
from .trials import Trial, Trials

USUAL_DEPTHS, ALL_DEPTHS = (3, 2, 4), (2, 3, 4, 1, 5)  # layers with weights


class Attempt:
    def __init__(
        self, learner: Learner, layout: Layout, declared: Declared, trials: Trials
    ) -> None:
        self.learner, self.layout, self.declared = learner, layout, declared
        self.trials, choices = trials, possible_maths(declared)
        self.depths = self._find_depths()
        networks = [make(depth) for make in (trials.square, trials.uneven) for depth in self.depths]
        outcomes = [(trial, self.call(trial)) for trial in networks]
        self.answers = [(t, each) for t, each in outcomes if isinstance(each, Gradients)]
        self._crashes = [(t, each) for t, each in outcomes if isinstance(each, Crash)]
        self.crash = self._crashes[0][1] if self._crashes else None
        self.fits = not self.crash and all(
            [w.shape for w in trial.weights] == [w.shape for w in theirs.nabla_w]
            for trial, theirs in self.answers
        )
        self._outputs = self._imply_outputs()
        agreements = {maths: self._agreement(maths) for maths in choices}
        self.agreed = max(agreements.values())
        nearest = [maths for maths in choices if agreements[maths] == self.agreed]
        self.maths, self.findings = max(
            ((maths, self._judge(maths)) for maths in nearest),
            key=lambda pair: self._clarity(pair[1]),
        )
        # Weights seem transposed to any layout but the one that was meant.
        hints = [fault.hint for fault in self.findings.faults[:1]]
        self.is_named = any(hints) and hints != [TRANSPOSED]

    @property
    def is_conclusive(self) -> bool:
        """Whether no other layout need be tried. The shape of a bias may be right in another."""
        steps = {fault.step for fault in self.findings.faults}
        if steps == {"BP2"} and self.is_named and self.agreed:
            return True
        return self.fits and "BP3" not in steps and bool(self.agreed or self.is_named)

    def promise(self) -> tuple[int, ...]:
        """How likely it is that this layout is the one that they meant."""
        if self.is_named or not (self.crash or self.findings.faults):
            return self.fits, 1, not self.is_named
        return self.fits, 0, self.agreed, len(self.answers), self.crash.reach if self.crash else 0

    def call(self, trial: Trial) -> Gradients | Crash:
        try:
            return self.learner.gradients(trial, self.layout)
        except Crash as crash:
            return crash

    def _find_depths(self) -> list[int]:
        """Code with no loop over the layers is written for one number of them."""
        if "layers" in self.declared:
            return [int(self.declared["layers"])]
        outcomes = {depth: self.call(self.trials.square(depth)) for depth in ALL_DEPTHS}
        crashes = {depth: each for depth, each in outcomes.items() if isinstance(each, Crash)}
        unpacks = any("values to unpack" in str(crash) for crash in crashes.values())
        if (self.learner.loops and not unpacks) or len(crashes) < len(ALL_DEPTHS) - 1:
            return list(USUAL_DEPTHS)
        taken = [depth for depth in ALL_DEPTHS if depth not in crashes]
        return taken or [max(crashes, key=lambda depth: crashes[depth].reach)]

    def _imply_outputs(self) -> Floats | None:
        """Their outputs on the first trial. An output's δ is a multiple of a − y, so its values
        for y = 0 and y = 1 give a."""
        if not self.answers:
            return None
        trial, columns = self.answers[0][0], []
        for label in range(len(trial.y)):
            theirs = self.call(trial.labelled(label))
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
        for number, (trial, theirs) in enumerate(self.answers):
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
        for number, (trial, theirs) in enumerate(self.answers):
            working = Working(maths, trial)
            if number == 0 and (outputs := self._outputs) is not None:
                if same(outputs, working.trace.a[-1]):
                    findings.right.add("forward")
                elif same(theirs.nabla_b[-1], maths.output_error(outputs, trial.y)):
                    return Findings(faults=[working.judge_outputs(outputs)])
            more = working.judge(theirs)
            findings.right |= more.right
            findings.faults += more.faults
            if not self.agreed:
                break
        for trial, crash in self._crashes[:1]:
            if fault := Working(maths, trial).judge_crash(str(crash), crash.values):
                findings.faults.insert(0, fault)
        findings.faults.sort(key=lambda fault: (list(STEPS).index(fault.step), not fault.hint))
        return findings

    def _clarity(self, findings: Findings) -> tuple[bool, ...]:
        """Of conventions that agree equally, the one meant is that in which the slip has a name."""
        if not findings.faults:
            return not self.crash, False, False
        return False, bool(findings.faults[0].hint), findings.faults[0].step == "forward"
