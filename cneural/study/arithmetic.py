"""How any one cell of a worked example came about, with the numbers filled in."""

from contextlib import suppress
from decimal import Decimal, InvalidOperation

import numpy as np

from ..arrays import Floats
from ..kinds import Formula
from .calculator import Line, long_sum, rounded, rounded_near_one, worked, written
from .worked_example import Kind, Quantity, WorkedExample, activations


def explain(example: WorkedExample, quantity: Quantity, row: int, column: int = 0) -> list[Line]:
    """The last line is the cell itself. There are none if the network has overflowed."""
    trace = example.trace
    if not all(np.isfinite(array).all() for array in (*trace.z, *trace.delta)):
        return []
    cell = _Cell(example, quantity.layer, row, column)
    match quantity.kind:
        case Kind.SUMS:
            return cell.weighted_sum()
        case Kind.ACTIVATIONS if example.values(Quantity(Kind.SUMS, quantity.layer)).ndim == 2:
            return cell.activation()
        case Kind.SLOPES:
            return [cell.slope()]
        case Kind.LOSS:
            return cell.loss()
        case Kind.ERRORS:
            return cell.output_error() if cell.is_output else cell.hidden_error()
        case Kind.BIAS_GRADIENT:
            return [cell.given(Kind.ERRORS), cell.given(Kind.BIAS_GRADIENT)]
        case Kind.WEIGHT_GRADIENT:
            return cell.weight_gradient()
        case Kind.NEW_WEIGHTS:
            return cell.update(
                Kind.WEIGHTS, cell.weight_gradient()[-1], quantity.symbol(row, column)
            )
        case Kind.NEW_BIASES:
            return cell.update(Kind.BIASES, cell.given(Kind.BIAS_GRADIENT), quantity.symbol(row))
        case Kind.INPUT:
            grey = Decimal(round(float(example.x[row, 0]) * 255))
            return [worked(quantity.symbol(row), "{} / 255", lambda grey: grey / 255, grey)]
        case _:
            return [cell.given(quantity.kind)]


class _Cell:
    def __init__(self, example: WorkedExample, layer: int, row: int, column: int) -> None:
        self.example, self.layer, self.row, self.column = example, layer, row, column
        self.is_output = layer == example.layers
        self.function = example.activation_of(layer or example.layers)

    def name(self, kind: Kind) -> str:
        is_matrix = kind in (Kind.WEIGHTS, Kind.TRANSPOSED, Kind.WEIGHT_GRADIENT)
        cell = (self.row, self.column) if is_matrix else (self.row,)
        return Quantity(kind, self.layer).symbol(*cell)

    def exact(self, kind: Kind) -> float:
        values = self.example.values(Quantity(kind, self.layer))
        return float(values[self.row, self.column if values.shape[1] > 1 else 0])

    def given(self, kind: Kind) -> Line:
        return Line(self.name(kind), "", rounded(self.exact(kind)))

    def weighted_sum(self) -> list[Line]:
        w, inputs = Quantity(Kind.WEIGHTS, self.layer), activations(self.layer - 1)
        bias = (self.name(Kind.BIASES), self.exact(Kind.BIASES))
        return self._row_times_column(self.name(Kind.SUMS), w, inputs, self.exact(Kind.SUMS), bias)

    def activation(self) -> list[Line]:
        name, z = self.name(Kind.ACTIVATIONS), rounded(self.exact(Kind.SUMS), 7)
        if not self.function:
            return self._softmax()
        return [Line(self.name(Kind.SUMS), "", z), _filled(name, self.function.value, z)]

    def slope(self) -> Line:
        assert self.function
        name, a = self.name(Kind.SLOPES), rounded_near_one(self.exact(Kind.ACTIVATIONS))
        if not self.function.slope.form:
            name += f", as its sum is {'above' if a > 0 else 'not above'} 0"
        return _filled(name, self.function.slope, a)

    def loss(self) -> list[Line]:
        example, name = self.example, Quantity(Kind.LOSS).symbol()
        outputs, formula = activations(example.layers), example.loss_kind.term
        a = [rounded_near_one(each) for each in example.values(outputs)[:, 0].tolist()]
        y = [rounded(each, 7) for each in example.y[:, 0].tolist()]
        right = Line(outputs.symbol(example.label), "", a[example.label])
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
            return f"output {k}", _filled("", formula, a[k], y[k]).working, terms[k]

        return long_sum(name, example.loss, list(map(float, terms)), term)

    def output_error(self) -> list[Line]:
        name, y = self.name(Kind.ERRORS), rounded(self.exact(Kind.TARGET), 7)
        a = rounded_near_one(self.exact(Kind.ACTIVATIONS))
        if self.example.network.smoothing:  # the output may then be close to any target
            a = rounded(self.exact(Kind.ACTIVATIONS), 7)
        if "slope" not in self.example.loss_kind.error:
            return [worked(name, "{} − {}", lambda a, y: a - y, a, y)]
        slope = self.slope()
        return [
            slope,
            worked(name, "({} − {}) × {}", lambda a, y, s: (a - y) * s, a, y, slope.value),
        ]

    def hidden_error(self) -> list[Line]:
        back, errors = (Quantity(kind, self.layer + 1) for kind in (Kind.TRANSPOSED, Kind.ERRORS))
        lines, slope = self._row_times_column("error flowing back", back, errors), self.slope()
        return [*lines, slope, _product(self.name(Kind.ERRORS), lines[-1], slope)]

    def weight_gradient(self) -> list[Line]:
        inputs, error = activations(self.layer - 1), self.given(Kind.ERRORS)
        a = Line(
            inputs.symbol(self.column), "", rounded(self.example.values(inputs)[self.column, 0])
        )
        return [error, a, _product(self.name(Kind.WEIGHT_GRADIENT), error, a)]

    def update(self, kind: Kind, gradient: Line, name: str) -> list[Line]:
        old, rate = self.given(kind), rounded(self.example.rate)
        shown = (old.value, rate, gradient.value)
        return [worked(name, "{} − {} × {}", lambda w, r, g: w - r * g, *shown)]

    def _softmax(self) -> list[Line]:
        sums = Quantity(Kind.SUMS, self.layer)
        z = [rounded(value, 7) for value in self.example.values(sums)[:, 0]]
        top = max(z)  # taken from every sum, as softmax does, so that no power is huge

        def term(k: int) -> tuple[str, str, Decimal]:
            working = f"exp({written(z[k])} − {written(top)})".replace("− −", "+ ")
            return f"class {k}", working, (z[k] - top).exp()

        powers = [float(term(k)[2]) for k in range(len(z))]
        lines = long_sum("sum of the powers", sum(powers), powers, term)
        _, working, power = term(self.row)
        total = lines[-1].value
        answer = Line(self.name(Kind.ACTIVATIONS), f"{working} / {total}", rounded(power / total))
        return [*lines, answer]

    def _row_times_column(
        self,
        name: str,
        matrix: Quantity,
        vector: Quantity,
        total: float | None = None,
        *always: tuple[str, float],
    ) -> list[Line]:
        left: Floats = self.example.values(matrix)[self.row].astype(float)
        right: Floats = self.example.values(vector)[:, 0].astype(float)

        def term(k: int) -> tuple[str, str, Decimal]:
            p, q = rounded(left[k]), rounded(right[k])
            working = worked("", "{} × {}", Decimal.__mul__, p, q).working
            return f"{matrix.symbol(self.row, k)} × {vector.symbol(k)}", working, p * q

        total = float(left @ right) if total is None else total
        return long_sum(name, total, (left * right).tolist(), term, always)


def _filled(name: str, formula: Formula, *shown: Decimal) -> Line:
    return worked(name, formula.form, formula.work_out, *shown)


def _product(name: str, first: Line, second: Line) -> Line:
    return worked(name, "{} × {}", Decimal.__mul__, first.value, second.value)
