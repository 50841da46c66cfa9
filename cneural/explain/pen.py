"""Writes out one cell's arithmetic line by line, and notes which cells it has read."""

import math
from collections.abc import Callable
from decimal import Decimal

import numpy as np

from ..arrays import Floats
from .calculator import DIGITS, Formula, Line, long_sum, rounded, worked, written
from .named_arrays import NamedArrays
from .quantities import Cell, Region


class Pen:
    """Each method that writes returns its last number as written, for the next line to use.

    A line is named after the cell that is being explained, unless it is given a `name`.
    """

    def __init__(self, arrays: NamedArrays, cell: Cell) -> None:
        self.arrays, self.cell, self.subject = arrays, cell, arrays.name(cell)
        self.lines: list[Line] = []
        self.operands: list[Region] = []

    def read(self, cell: Cell, digits: int = DIGITS) -> Decimal:
        """Take a number without giving it a line."""
        self.operands.append(cell.region)
        return rounded(self.arrays.value(cell), digits)

    def read_all(self, region: Region) -> Floats:
        self.operands.append(region)
        return self.arrays.values(region.quantity)[region.mesh].ravel()

    def given(self, cell: Cell, remark: str = "", digits: int = DIGITS) -> Decimal:
        return self.write(Line(self.arrays.name(cell) + remark, "", self.read(cell, digits)))

    def result(self, remark: str = "") -> Decimal:
        """The cell itself, where there is nothing to work out."""
        return self.write(Line(self.subject + remark, "", rounded(self.arrays.value(self.cell))))

    def copied(self, cell: Cell) -> Decimal:
        """The cell is just another."""
        self.given(cell)
        return self.result()

    def work(
        self, formula: Formula, *numbers: Decimal, name: str = "", digits: int = DIGITS
    ) -> Decimal:
        name = name or self.subject
        return self.write(worked(name, formula.form, formula.work_out, *numbers, digits=digits))

    def product(self, *numbers: Decimal) -> Decimal:
        form = " × ".join("{}" for _ in numbers)
        return self.work(Formula(form, lambda *factors: math.prod(factors)), *numbers)

    def add(self, *cells: Cell) -> Decimal:
        terms = [(self.arrays.name(cell), float(self.read_all(cell.region)[0])) for cell in cells]
        return self._total("", np.zeros(0), lambda _: ("", "", Decimal(0)), terms)

    def sum(self, region: Region, name: str = "") -> Decimal:
        terms = self.read_all(region)

        def term(k: int) -> tuple[str, str, Decimal]:
            return self.arrays.name(region.cell(k)), "", Decimal(float(terms[k]))

        return self._total(name, terms, term)

    def sum_of_products(
        self, left: Region, right: Region, plus: Cell | None = None, name: str = ""
    ) -> Decimal:
        """Two regions, multiplied cell by cell and added up."""
        ps, qs = self.read_all(left), self.read_all(right)

        def term(k: int) -> tuple[str, str, Decimal]:
            p, q = rounded(ps[k]), rounded(qs[k])
            names = " × ".join(self.arrays.name(each.cell(k)) for each in (left, right))
            return names, worked("", "{} × {}", Decimal.__mul__, p, q).working, p * q

        always = [(self.arrays.name(plus), float(self.read_all(plus.region)[0]))] if plus else []
        return self._total(name, ps * qs, term, always)

    def mean(self, total: Decimal, count: int, name: str = "") -> Decimal:
        return self.work(Formula(f"{{}} / {count}", lambda total: total / count), total, name=name)

    def softmax(self, rivals: Region, own: int, title: Callable[[int], str]) -> Decimal:
        """Rival number `own`'s share. `title` names each rival."""
        z = [rounded(value, 7) for value in self.read_all(rivals)]
        top = max(z)  # taken from every sum, as softmax does, so that no power is huge

        def term(k: int) -> tuple[str, str, Decimal]:
            working = f"exp({written(z[k])} − {written(top)})".replace("− −", "+ ")
            return title(k), working, (z[k] - top).exp()

        total = self._total("sum of the powers", np.exp(np.array(z, float) - float(top)), term)
        _, working, power = term(own)
        return self.write(Line(self.subject, f"{working} / {total}", rounded(power / total)))

    def write(self, *lines: Line) -> Decimal:
        self.lines += lines
        return lines[-1].value

    def _total(
        self,
        name: str,
        terms: Floats,
        write_term: Callable[[int], tuple[str, str, Decimal]],
        always: list[tuple[str, float]] | None = None,
    ) -> Decimal:
        total = float(terms.sum()) + sum(value for _, value in always or ())
        return self.write(*long_sum(name or self.subject, total, terms, write_term, always or ()))
