"""How any one cell of a worked example came about, with the numbers filled in."""

import math
from decimal import Decimal

import numpy as np

from ..arrays import Floats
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
        case Kind.ACTIVATIONS:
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
        self.function = (
            "sigmoid" if self.is_output else example.network.activation.function.__name__
        )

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
        if self.is_output and self.example.uses_softmax:
            return self._softmax()
        if self.function == "relu":
            line = worked(name, "max(0, {})", lambda z: max(0, z), z)
        elif self.function == "tanh":
            line = worked(name, "tanh({})", math.tanh, z)
        else:
            line = worked(
                name, "1 / (1 + exp(−{}))", lambda z: 1 / (1 + min(-z, Decimal(700)).exp()), z
            )
        return [Line(self.name(Kind.SUMS), "", z), line]

    def slope(self) -> Line:
        name, a = self.name(Kind.SLOPES), rounded_near_one(self.exact(Kind.ACTIVATIONS))
        if self.function == "relu":
            return Line(f"{name}, as it {'fires' if a else 'is silent'}", "", Decimal(a > 0))
        if self.function == "tanh":
            return worked(name, "1 − {}²", lambda a: 1 - a * a, a)
        return worked(name, "{0} × (1 − {0})", lambda a: a * (1 - a), a)

    def loss(self) -> list[Line]:
        example, name = self.example, Quantity(Kind.LOSS).symbol()
        outputs = activations(example.layers)
        a, y = example.values(outputs)[:, 0].tolist(), example.y[:, 0].tolist()
        if example.uses_softmax:
            right = Line(outputs.symbol(example.label), "", rounded_near_one(a[example.label]))
            if not right.value:  # too small for float32; the loss comes from the sums instead
                return [right, Line(name, "", rounded(example.loss))]
            return [right, worked(name, "−ln({})", lambda a: -a.ln(), right.value)]

        def term(k: int) -> tuple[str, str, Decimal]:
            output, target = rounded_near_one(a[k]) if y[k] else rounded(a[k]), Decimal(y[k])
            working = f"0.5 × ({written(output)} − {target})²"
            return f"output {k}", working, (output - target) ** 2 / 2

        return long_sum(name, example.loss, [p - q for p, q in zip(a, y, strict=True)], term)

    def output_error(self) -> list[Line]:
        name, y = self.name(Kind.ERRORS), Decimal(self.exact(Kind.TARGET))
        a = (rounded_near_one if y else rounded)(self.exact(Kind.ACTIVATIONS))
        if self.example.uses_softmax:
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


def _product(name: str, first: Line, second: Line) -> Line:
    return worked(name, "{} × {}", Decimal.__mul__, first.value, second.value)
