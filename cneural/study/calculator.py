"""Arithmetic written out so that it checks on a pocket calculator.

Each result is worked from the rounded numbers that are shown, not from the exact ones behind them.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from decimal import ROUND_HALF_UP, Context, Decimal
from typing import Literal

DIGITS = 5  # significant
LARGEST_TERMS = 4  # shown of a long sum


@dataclass(frozen=True)
class Line:
    """`name` = `working` = `value`. The terms above a total add up to it exactly."""

    name: str
    working: str
    value: Decimal
    role: Literal["term", "total", "result"] = "result"


def rounded(value: float | Decimal, digits: int = DIGITS) -> Decimal:
    exact = value if isinstance(value, Decimal) else Decimal(float(value))
    return Context(digits, ROUND_HALF_UP).normalize(exact) + 0  # adding 0 writes 1E+2 as 100


def rounded_near_one(value: float) -> Decimal:
    """With enough digits that its distance from ±1 survives being subtracted."""
    gap = abs(1 - abs(value))
    return rounded(value, DIGITS + (max(0, -math.floor(math.log10(gap))) if gap else 0))


def written(number: Decimal) -> str:
    if not number:
        return "0"
    plain = -5 <= number.adjusted() < 7 or -9 <= int(number.as_tuple().exponent) <= 0
    return (f"{number:f}" if plain else f"{number:e}").replace("-", "−")


def worked(name: str, form: str, result: Callable[..., float | Decimal], *shown: Decimal) -> Line:
    """`form` filled in with the numbers shown, and what they come to."""
    filled = form.format(*(f"({written(n)})" if n < 0 else written(n) for n in shown))
    return Line(name, filled, rounded(result(*shown)))


def long_sum(
    name: str,
    total: float,
    terms: Sequence[float],
    write_term: Callable[[int], tuple[str, str, Decimal]],
    always: Sequence[tuple[str, float]] = (),
) -> list[Line]:
    """The largest terms, those in `always`, the rest as one line, and the total."""
    largest = sorted(range(len(terms)), key=lambda k: -abs(terms[k]))
    if len(largest) > LARGEST_TERMS + 1:
        largest = largest[:LARGEST_TERMS]
    rows = [write_term(k) for k in largest] + [(n, "", Decimal(value)) for n, value in always]
    size = max(abs(total), *(float(abs(value)) / 100 for _, _, value in rows)) or 1
    place = Decimal(1).scaleb(math.floor(math.log10(size)) - DIGITS + 1)
    lines = [
        Line(n, working, value.quantize(place, ROUND_HALF_UP) + 0, "term")
        for n, working, value in rows
    ]
    shown_total = Decimal(total).quantize(place) + 0
    rest = shown_total - sum(line.value for line in lines)
    if hidden := len(terms) - len(largest):
        lines.insert(len(largest), Line(f"{hidden:,} smaller terms", "", rest, "term"))
    elif rest:
        lines.append(Line("rounding", "", rest, "term"))
    return [*lines, Line(name, "", shown_total, "total")]
