"""Marks a learner's answer to a step's question."""

import math
import re
from dataclasses import dataclass

from ..errors import CNeuralError
from .claims import Numbers, Side, filled
from .lesson import Step
from .measures import as_share

TRY_AGAIN = "Not that. Try again."


@dataclass(frozen=True)
class Mark:
    is_right: bool
    reason: str = ""  # why a wrong answer is wrong


def mark(step: Step, given: str, numbers: Numbers) -> Mark:
    """`given` is the number of a choice, from 1, or whatever the learner has typed."""
    assert step.expected
    value = read_number(given, is_share=_is_share(step))

    def matches(side: Side) -> bool:
        return abs(value - side.value(numbers)) <= step.tolerance + 1e-9 * abs(value)

    if matches(step.expected):
        return Mark(True)
    reasons = (reason for side, reason in step.mistakes if matches(side))
    return Mark(False, filled(next(reasons, step.hint or TRY_AGAIN), numbers))


def right_answer(step: Step, numbers: Numbers) -> str:
    """The choice's words, or the number as a learner could type it."""
    assert step.expected
    if (reference := step.expected.reference) and reference.text not in numbers:
        return "…"
    value = step.expected.value(numbers)
    if step.choices:
        return step.choices[int(value) - 1]
    decimals = max(0, 1 - math.floor(math.log10(step.tolerance))) if step.tolerance else 9
    value = round(value, decimals)
    return f"{100 * value:.10g}%" if _is_share(step) else f"{value:.10g}"


def read_number(typed: str, is_share: bool = False) -> float:
    """Such as −0.5, 0,5, 1/2, 50% or 25,450. A share above 1 is taken as a percentage."""
    text = typed.replace("−", "-").strip()
    if re.fullmatch(r"[+-]?[1-9]\d{0,2}([, ]\d{3})+(\.\d*)?", text):
        text = re.sub("[, ]", "", text)  # thousands, as the lessons themselves write them
    top, slash, bottom = text.removesuffix("%").replace(",", ".").partition("/")
    try:
        value = float(top) / (float(bottom) if slash else 1)
    except (ValueError, ZeroDivisionError):
        value = math.nan
    if not math.isfinite(value):
        raise CNeuralError("Type one number, such as 12 or −0.5.")
    return value / 100 if text.endswith("%") or (is_share and value > 1) else value


def _is_share(step: Step) -> bool:
    reference = step.expected and step.expected.reference
    return reference.measure.form is as_share if reference else str(step.answer).endswith("%")
