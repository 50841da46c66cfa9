"""One step of backprop as it is shown: an equation, a sentence, our source line, and arithmetic."""

from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal
from typing import NamedTuple

from ..arrays import Floats
from .quantities import Quantity
from .source import SourceLine

PHASES = ("Forward", "Loss", "BP1", "BP2", "BP3", "BP4", "Update")

Parts = tuple[Quantity | str, ...]
# Given a `Pen` and the index of one cell of an array, a rule writes how that cell came about.
Rule = Callable[..., Decimal]


class Curve(NamedTuple):
    """An activation function to draw beside a step."""

    title: str
    sigma: Callable[[Floats], Floats]
    argument: Quantity
    slopes: Quantity | None = None  # if the step uses them


@dataclass(frozen=True)
class Step:
    phase: str
    title: str
    parts: Parts  # the equation, which begins with its result
    sentence: str
    source: tuple[SourceLine, ...]
    rule: Rule
    layer: int
    flows_from: Quantity | None = None  # the array whose numbers the diagram shows on their way
    takes_skip: bool = False  # and they go round a block
    curve: Curve | None = None

    @property
    def quantities(self) -> list[Quantity]:
        return [part for part in self.parts if isinstance(part, Quantity)]

    @property
    def signs(self) -> list[str]:
        """What is written after each of the quantities."""
        signs: list[str] = []
        for part in self.parts:
            if isinstance(part, Quantity):
                signs.append("")
            else:
                signs[-1] = f"{signs[-1]} {part}".strip()
        return signs

    @property
    def result(self) -> Quantity:
        return self.quantities[0]

    @property
    def equation(self) -> str:
        texts = [part if isinstance(part, str) else part.symbol() for part in self.parts]
        if self.phase == "BP1":  # what an error is, before how it is found
            texts.insert(1, "= ∇<sub><i>z</i></sub><i>C</i>")
        return " ".join(texts).replace("( ", "(").replace(" )", ")").replace(" ,", ",")
