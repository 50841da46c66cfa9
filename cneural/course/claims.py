"""What a step says of its runs: numbers in its text, and comparisons that must hold."""

import operator
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from ..errors import CNeuralError
from .measures import MEASURES, SETTINGS, Reference

Numbers = Mapping[str, float]  # by the text of their references

COMPARISONS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
DIGITS = 3
# The measures whose names a learner can read.
TOLD = {name for name in MEASURES if name.endswith(("loss", "accuracy"))}
TOLD |= {"steps", "neurons", "hidden_layers", "parameters"}
_NUMBER = r"(?:[0-9]*\.)?[0-9]+%?"
_SIDE = (
    rf"(?P<constant>-?{_NUMBER})"
    rf"|(?:(?P<factor>-?{_NUMBER})\*)?(?P<reference>[\w.@]+)(?P<margin>[+-]{_NUMBER})?"
)
# Braces around anything but a measure, as in {0, 1}, are plain text.
_MEASURE = rf"\w+\.[A-Za-z_][^{{}}:]*|(?:{'|'.join(MEASURES | SETTINGS)})[_0-9@]* *"
_BLANK = rf"\{{ *(?P<reference>{_MEASURE})(?::(?P<digits>[1-6]) *)?\}}"


@dataclass(frozen=True)
class Side:
    """factor × reference + constant"""

    constant: float
    reference: Reference | None = None
    factor: float = 1

    @classmethod
    def parse(cls, text: str) -> "Side":
        if not (match := re.fullmatch(_SIDE, "".join(text.split()))):
            raise CNeuralError(f"“{text.strip()[:60]}” should be like 90%, or 2 * a.distance + 0.1")
        if match["constant"]:
            return cls(_number(match["constant"]))
        reference = Reference.parse(match["reference"])
        return cls(_number(match["margin"] or "0"), reference, _number(match["factor"] or "1"))

    def value(self, numbers: Numbers) -> float:
        return self.constant + (self.factor * numbers[self.reference.text] if self.reference else 0)


@dataclass(frozen=True)
class Claim:
    text: str
    left: Side
    comparison: str
    right: Side

    @classmethod
    def parse(cls, text: str) -> "Claim":
        if len(parts := re.split("([<>]=?)", text)) != 3:
            raise CNeuralError(f"“{text[:60]}” should compare two things, with one <, <=, > or >=")
        claim = cls(text, Side.parse(parts[0]), parts[1], Side.parse(parts[2]))
        if not claim.references:
            raise CNeuralError(f"“{text[:60]}” says nothing of any run")
        return claim

    @property
    def references(self) -> list[Reference]:
        return [side.reference for side in (self.left, self.right) if side.reference]

    def holds(self, numbers: Numbers) -> bool:
        """False if one of its numbers is missing."""
        if any(each.text not in numbers for each in self.references):
            return False
        compare = COMPARISONS[self.comparison]
        return bool(compare(self.left.value(numbers), self.right.value(numbers)))

    def evidence(self, numbers: Numbers) -> str:
        found = (f"{each.text} is {shown(each, numbers)}" for each in self.references)
        return f"{self.text}, where {' and '.join(found)}"


def standing(conditions: Iterable[Claim], numbers: Numbers) -> str:
    """How a try measures up to a goal, such as "accuracy 85% ✓, steps 200 ✗"."""
    holds: dict[str, bool] = {}
    for claim in conditions:
        own = claim.left.reference
        if own and own.text in numbers and own.name in TOLD and own.epoch in (None, 0):
            words = f"{own.name.replace('_', ' ')} {shown(own, numbers)}"
            holds[words] = holds.get(words, True) and claim.holds(numbers)
    return ", ".join(f"{words} {'✓' if is_met else '✗'}" for words, is_met in holds.items())


def references_in(text: str) -> list[Reference]:
    """The measures that a text quotes in braces."""
    return [Reference.parse(blank["reference"].strip()) for blank in re.finditer(_BLANK, text)]


def filled(text: str, numbers: Numbers) -> str:
    """The text with a figure in place of each measure that it quotes."""

    def figure(blank: re.Match[str]) -> str:
        reference = Reference.parse(blank["reference"].strip())
        return shown(reference, numbers, int(blank["digits"] or DIGITS))

    return re.sub(_BLANK, figure, text)


def shown(reference: Reference, numbers: Numbers, digits: int = DIGITS) -> str:
    if reference.text not in numbers:
        return "…"
    return reference.measure.form(numbers[reference.text], digits).replace("-", "−")


def _number(text: str) -> float:
    return float(text.rstrip("%")) / (100 if text.endswith("%") else 1)
