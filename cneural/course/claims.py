"""What a step says of its runs: numbers in its text, and comparisons that must hold."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from ..errors import CNeuralError
from .measures import Reference

Numbers = Mapping[str, float]  # by the text of their references

_NUMBER = r"(?:[0-9]*\.)?[0-9]+%?"
_SIDE = (
    rf"(?P<constant>{_NUMBER})"
    rf"|(?:(?P<factor>{_NUMBER})\*)?(?P<reference>[\w.@]+)(?P<margin>[+-]{_NUMBER})?"
)
_BLANK = r"\{([^{}]*)\}"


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
    is_less: bool
    right: Side

    @classmethod
    def parse(cls, text: str) -> "Claim":
        if len(parts := re.split("([<>])", text)) != 3:
            raise CNeuralError(f"“{text[:60]}” should compare two things, with one < or >")
        claim = cls(text, Side.parse(parts[0]), parts[1] == "<", Side.parse(parts[2]))
        if not claim.references:
            raise CNeuralError(f"“{text[:60]}” says nothing of any run")
        return claim

    @property
    def references(self) -> list[Reference]:
        return [side.reference for side in (self.left, self.right) if side.reference]

    def holds(self, numbers: Numbers) -> bool:
        left, right = self.left.value(numbers), self.right.value(numbers)
        return left < right if self.is_less else left > right

    def evidence(self, numbers: Numbers) -> str:
        found = (f"{each.text} is {_show(each, numbers)}" for each in self.references)
        return f"{self.text}, where {' and '.join(found)}"


def references_in(text: str) -> list[Reference]:
    """Each stands in braces."""
    return [Reference.parse(each.strip()) for each in re.findall(_BLANK, text)]


def filled(text: str, numbers: Numbers) -> str:
    return re.sub(_BLANK, lambda blank: _show(Reference.parse(blank[1].strip()), numbers), text)


def _show(reference: Reference, numbers: Numbers) -> str:
    if reference.text not in numbers:
        return "…"
    return reference.measure.form.format(numbers[reference.text]).replace("-", "−")


def _number(text: str) -> float:
    return float(text.rstrip("%")) / (100 if text.endswith("%") else 1)
