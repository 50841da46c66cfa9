"""Arithmetic written out so that it checks on a pocket calculator.

Each result is worked from the rounded numbers that are shown, not from the exact ones behind them.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from decimal import ROUND_HALF_UP, Context, Decimal
from typing import Literal

import numpy as np

from ..arrays import Floats

DIGITS, MOST_DIGITS = 5, 17  # significant; float64 has no more than the second
LARGEST_TERMS = 4  # shown of a long sum


@dataclass(frozen=True)
class Line:
    """`name` = `working` = `value`. The terms above a total add up to it exactly."""

    name: str
    working: str
    value: Decimal
    role: Literal["term", "total", "result"] = "result"


@dataclass(frozen=True)
class Formula:
    """Arithmetic with blanks for its numbers, and the same again for a calculator."""

    form: str
    work_out: Callable[..., Decimal | float]


def rounded(value: float | Decimal, digits: int = DIGITS) -> Decimal:
    exact = value if isinstance(value, Decimal) else Decimal(float(value))
    return Context(digits, ROUND_HALF_UP).normalize(exact) + 0  # adding 0 writes 1E+2 as 100


def digits_to_show(value: float, change: float) -> int:
    """Enough of a value's digits that so small a difference from it survives."""
    if not (value and change):
        return DIGITS
    lost = math.floor(math.log10(abs(value))) - math.floor(math.log10(abs(change)))
    return min(DIGITS + max(0, lost), MOST_DIGITS)


def rounded_near_one(value: float) -> Decimal:
    """With enough digits that its distance from ±1 survives being subtracted."""
    return rounded(value, digits_to_show(value, 1 - abs(value)))


def written(number: Decimal) -> str:
    if not number:
        return "0"
    plain = -5 <= number.adjusted() < 7 or -9 <= int(number.as_tuple().exponent) <= 0
    return (f"{number:f}" if plain else f"{number:e}").replace("-", "−")


def as_operand(number: Decimal) -> str:
    return f"({written(number)})" if number < 0 else written(number)


def worked(
    name: str,
    form: str,
    result: Callable[..., float | Decimal],
    *shown: Decimal,
    digits: int = DIGITS,
) -> Line:
    """`form` filled in with the numbers shown, and what they come to."""
    filled = form.format(*map(as_operand, shown))
    return Line(name, filled, rounded(result(*shown), digits))


def long_sum(
    name: str,
    total: float,
    terms: Sequence[float] | Floats,
    write_term: Callable[[int], tuple[str, str, Decimal]],
    always: Sequence[tuple[str, float]] = (),
) -> list[Line]:
    """The largest terms, those in `always`, the rest as one line, and the total."""
    count = LARGEST_TERMS if len(terms) > LARGEST_TERMS + 1 else len(terms)
    largest = np.argsort(-np.abs(terms), kind="stable")[:count].tolist()
    if count == len(terms):
        largest.sort()
    rows = [write_term(k) for k in largest] + [(n, "", Decimal(value)) for n, value in always]
    size = max([abs(total), *(float(abs(value)) / 100 for _, _, value in rows)]) or 1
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
