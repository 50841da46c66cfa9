"""How any one cell of a worked example came about, with the numbers filled in."""

import html
import math
from contextlib import suppress
from decimal import Decimal, InvalidOperation

from ..kinds import Formula
from .calculator import (
    DIGITS,
    Line,
    digits_to_show,
    long_sum,
    rounded,
    rounded_near_one,
    worked,
    written,
)
from .quantities import Cell, Kind, Quantity
from .wiring import (
    Factors,
    back_factors,
    gradient_factors,
    operands,
    pooled_cell,
    pooled_square,
    sum_factors,
    winner,
)
from .worked_example import WorkedExample


def explain(example: WorkedExample, cell: Cell) -> list[Line]:
    """The last line is the cell itself. There are none if the network has overflowed."""
    if example.has_overflowed:
        return []
    (kind, layer), pen = cell.quantity, _Pen(example)
    match kind:
        case Kind.INPUT:
            grey = Decimal(round(example.value(cell) * 255))
            return [worked(example.name(cell), "{} / 255", lambda grey: grey / 255, grey)]
        case Kind.SUMS:
            bias = Cell(Quantity(Kind.BIASES, layer), cell.at[:1])
            return pen.sum_of_products(example.name(cell), sum_factors(example, cell), bias)
        case Kind.POOLED:
            return [*pen.contest(cell), pen.given(cell)]
        case Kind.ACTIVATIONS:
            return pen.activation(cell)
        case Kind.KEPT:
            return pen.product(cell, pen.given(cell.of(Kind.ACTIVATIONS)), pen.gain(cell))
        case Kind.SLOPES | Kind.POOLED_SLOPES:
            return [pen.slope(cell)]
        case Kind.LOSS:
            return pen.loss()
        case Kind.ERRORS if layer == example.layers:
            return pen.output_error(cell)
        case Kind.ERRORS if example.is_convolutional(layer):
            return pen.routed_error(cell)
        case Kind.ERRORS | Kind.POOLED_ERRORS:
            return pen.hidden_error(cell)
        case Kind.BIAS_GRADIENT:
            return pen.bias_gradient(cell)
        case Kind.WEIGHT_GRADIENT:
            return pen.weight_gradient(cell)
        case Kind.NEW_WEIGHTS:
            return [pen.update(cell, Kind.WEIGHTS, Kind.WEIGHT_GRADIENT)]
        case Kind.NEW_BIASES:
            return [pen.update(cell, Kind.BIASES, Kind.BIAS_GRADIENT)]
    return [pen.given(cell)]


class _Pen:
    def __init__(self, example: WorkedExample) -> None:
        self.example, self.name, self.value = example, example.name, example.value

    def given(self, cell: Cell, remark: str = "") -> Line:
        return Line(self.name(cell) + remark, "", rounded(self.value(cell)))

    def product(self, cell: Cell, *factors: Line) -> list[Line]:
        form, values = " × ".join("{}" for _ in factors), (each.value for each in factors)
        return [*factors, worked(self.name(cell), form, lambda *v: math.prod(v), *values)]

    def sum_of_products(self, name: str, factors: Factors, bias: Cell | None = None) -> list[Line]:
        left, right = (self.example.values(each.quantity)[each.mesh].ravel() for each in factors)

        def term(k: int) -> tuple[str, str, Decimal]:
            p, q = rounded(left[k]), rounded(right[k])
            working = worked("", "{} × {}", Decimal.__mul__, p, q).working
            return " × ".join(self.name(each.cell(k)) for each in factors), working, p * q

        always = [(self.name(bias), self.value(bias))] if bias else []
        total = float(left @ right) + sum(value for _, value in always)
        return long_sum(name, total, left * right, term, always)

    def contest(self, pooled: Cell) -> list[Line]:
        best, rivals = winner(self.example, pooled), map(pooled_square(pooled).cell, range(4))
        return [self.given(each, " wins" if each == best else "") for each in rivals]

    def activation(self, cell: Cell) -> list[Line]:
        layer = cell.quantity.layer
        if not (function := self.example.activation_of(layer)):
            return self._softmax(cell)
        argument = Cell(self.example.argument_of(layer), cell.at)
        z = Line(self.name(argument), "", rounded(self.value(argument), 7))
        return [z, _filled(self.name(cell), function.value, z.value)]

    def gain(self, cell: Cell) -> Line:
        gain = cell.of(Kind.GAINS)
        return self.given(gain, "" if self.value(gain) else ", as dropout silenced it")

    def slope(self, cell: Cell) -> Line:
        layer = cell.quantity.layer
        function = self.example.activation_of(layer)
        assert function
        name = self.name(Cell(self.example.slopes_of(layer), cell.at))
        a = rounded_near_one(self.value(cell.of(Kind.ACTIVATIONS)))
        if not function.slope.form:
            name += f", as its sum is {'above' if a > 0 else 'not above'} 0"
        return _filled(name, function.slope, a)

    def loss(self) -> list[Line]:
        example, name = self.example, Quantity(Kind.LOSS).symbol()
        outputs, formula = Quantity(Kind.ACTIVATIONS, example.layers), example.loss_kind.term
        a = [rounded_near_one(each) for each in example.values(outputs).tolist()]
        y = [rounded(each, 7) for each in example.y[:, 0].tolist()]
        right = Line(self.name(Cell(outputs, (example.label,))), "", a[example.label])
        only_right_counts = example.loss_kind.gives_probabilities and y[example.label] == 1
        if only_right_counts and right.value:
            return [right, worked(name, "−ln({})", lambda a: -a.ln(), right.value)]
        terms = [Decimal("NaN")]
        with suppress(InvalidOperation):
            terms = [Decimal(formula.work_out(*pair)) for pair in zip(a, y, strict=True)]
        if not all(term.is_finite() for term in terms):
            # An output has been rounded to 0 or 1; the loss comes from the sums instead.
            return [right, Line(name, "", rounded(example.loss))]

        def term(k: int) -> tuple[str, str, Decimal]:
            return self._output(k), _filled("", formula, a[k], y[k]).working, terms[k]

        return long_sum(name, example.loss, list(map(float, terms)), term)

    def output_error(self, cell: Cell) -> list[Line]:
        exact_a, exact_y = (self.value(cell.of(kind)) for kind in (Kind.ACTIVATIONS, Kind.TARGET))
        digits = digits_to_show(exact_a, exact_a - exact_y)
        a, y = rounded(exact_a, digits), rounded(exact_y, digits)
        if "slope" not in self.example.loss_kind.error:
            return [worked(self.name(cell), "{} − {}", lambda a, y: a - y, a, y)]
        slope, form = self.slope(cell), "({} − {}) × {}"
        return [
            slope,
            worked(self.name(cell), form, lambda a, y, s: (a - y) * s, a, y, slope.value),
        ]

    def hidden_error(self, cell: Cell) -> list[Line]:
        *terms, back = self.sum_of_products("error flowing back", back_factors(self.example, cell))
        gain = [self.gain(cell)] if cell.quantity.layer in self.example.gains else []
        return [*terms, *self.product(cell, back, *gain, self.slope(cell))]

    def routed_error(self, cell: Cell) -> list[Line]:
        if not (pooled := pooled_cell(self.example, cell)):
            return [self.given(cell, ", as pooling leaves out an odd last row or column")]
        has_won = winner(self.example, pooled).at == cell.at
        own = self.given(cell, ", as it won" if has_won else ", as it lost")
        return [*self.contest(pooled), self.given(pooled.of(Kind.POOLED_ERRORS)), own]

    def bias_gradient(self, cell: Cell) -> list[Line]:
        (errors,) = operands(self.example, cell)
        if not self.example.is_convolutional(cell.quantity.layer):
            return [self.given(errors.cell(0)), self.given(cell)]
        terms = self.example.values(errors.quantity)[errors.mesh].ravel()

        def term(k: int) -> tuple[str, str, Decimal]:
            return self.name(errors.cell(k)), "", Decimal(terms[k])

        return long_sum(self.name(cell), self.value(cell), terms, term)

    def weight_gradient(self, cell: Cell) -> list[Line]:
        factors = gradient_factors(self.example, cell)
        if self.example.is_convolutional(cell.quantity.layer):
            return self.sum_of_products(self.name(cell), factors)
        return self.product(cell, *(self.given(each.cell(0)) for each in factors))

    def update(self, cell: Cell, old: Kind, gradient: Kind) -> Line:
        before, slope, rate = (
            self.value(cell.of(old)),
            self.value(cell.of(gradient)),
            self.example.rate,
        )
        # Both a tiny step and a step that all but cancels the weight must show.
        digits = max(
            DIGITS, digits_to_show(before, min(rate * slope, self.value(cell), key=abs)) - 1
        )
        shown = (rounded(before, digits), rounded(rate), rounded(slope, digits))
        return worked(
            self.name(cell), "{} − {} × {}", lambda w, r, g: w - r * g, *shown, digits=digits
        )

    def _output(self, k: int) -> str:
        return f"for “{html.escape(self.example.class_names[k][:16])}”"

    def _softmax(self, cell: Cell) -> list[Line]:
        z = [rounded(value, 7) for value in self.example.values(cell.of(Kind.SUMS).quantity)]
        top = max(z)  # taken from every sum, as softmax does, so that no power is huge

        def term(k: int) -> tuple[str, str, Decimal]:
            working = f"exp({written(z[k])} − {written(top)})".replace("− −", "+ ")
            return self._output(k), working, (z[k] - top).exp()

        powers = [float(term(k)[2]) for k in range(len(z))]
        lines = long_sum("sum of the powers", sum(powers), powers, term)
        _, working, power = term(cell.at[0])
        total = lines[-1].value
        return [*lines, Line(self.name(cell), f"{working} / {total}", rounded(power / total))]


def _filled(name: str, formula: Formula, *shown: Decimal) -> Line:
    return worked(name, formula.form, formula.work_out, *shown)
