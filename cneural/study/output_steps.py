"""The steps that belong to the loss and not to a layer: the outputs, their cost and BP1."""

import html
from collections.abc import Iterator
from contextlib import suppress
from decimal import Decimal, InvalidOperation
from functools import partial

from ..explain.calculator import (
    Formula,
    Line,
    digits_to_show,
    long_sum,
    rounded,
    rounded_near_one,
    worked,
)
from ..explain.named_arrays import NamedArrays
from ..explain.pen import Pen
from ..explain.quantities import ACTIVATIONS, LOSS, SUMS, TARGET, Quantity
from ..explain.source import source_line
from ..explain.step import Curve, Parts, Step
from ..kinds import LossKind, loss_kind
from ..kinds.activation import slopes_at, write_activation, write_slope
from ..nn.activations import sigmoid
from ..nn.network import Network
from ..runs.prediction import is_smoothed

SOFTMAX = "The sums become probabilities: all positive, and 1 in total."
SMOOTHED = "The targets are smoothed, so the loss is lowest where the outputs equal them."


def output_step(network: Network, last: int) -> Step:
    """`last` is the number of the output layer."""
    function, z = loss_kind(network).squashing, Quantity(SUMS, last)
    a, title = Quantity(ACTIVATIONS, last), function.title if function else "softmax"

    def rule(pen: Pen, output: int) -> Decimal:
        if function:
            return write_activation(pen, function, z.at(output))
        return pen.softmax(pen.arrays.part(z), output, partial(_for_class, pen.arrays, z))

    return Step(
        "Forward",
        "The outputs",
        (a, f"= {title}(", z, ")") if title else (a, "=", z),
        function.sentence if function else SOFTMAX,
        (source_line(Network.trace, "loss.output"),),
        rule,
        last,
        curve=Curve(title, sigmoid, z) if function and title else None,
    )


def loss_steps(network: Network, last: int, label: int) -> Iterator[Step]:
    """`label` is the output whose target is highest."""
    loss, kind = type(network.loss), loss_kind(network)
    z, a, y = (Quantity(role, last) for role in (SUMS, ACTIVATIONS, TARGET))
    arrays = {"a": a, "y": y, "slope": slopes_at(z)}
    function = kind.squashing if "slope" in kind.error else None

    def filled(result: Quantity, parts: tuple[str, ...]) -> Parts:
        return (result, *(arrays.get(part, part) for part in parts))

    def error_rule(pen: Pen, output: int) -> Decimal:
        cells = a.at(output), y.at(output)
        exact_a, exact_y = map(pen.arrays.value, cells)
        miss = [pen.read(cell, digits_to_show(exact_a, exact_a - exact_y)) for cell in cells]
        if not function:
            return pen.work(Formula("{} − {}", lambda a, y: a - y), *miss)
        slope = write_slope(pen, function, slopes_at(z).at(output))
        return pen.work(Formula("({} − {}) × {}", lambda a, y, s: (a - y) * s), *miss, slope)

    yield Step(
        "Loss",
        "How wrong the answer is",
        filled(LOSS, kind.cost),
        SMOOTHED if is_smoothed(network) else kind.cost_sentence,
        (source_line(loss.value, "costs:"),),
        lambda pen: _write_loss(pen, kind, a, label),
        last,
    )
    yield Step(
        "BP1",
        "Error at the output",
        filled(z.error, kind.error),
        kind.error_sentence,
        (source_line(Network.backprop, "# BP1"), source_line(loss.output_error)),
        error_rule,
        last,
        curve=Curve(function.title, sigmoid, z, slopes_at(z)) if function else None,
    )


def _write_loss(pen: Pen, kind: LossKind, outputs: Quantity, label: int) -> Decimal:
    arrays, formula = pen.arrays, kind.term
    a = [rounded_near_one(each) for each in pen.read_all(arrays.part(outputs)).tolist()]
    y = [rounded(each, 7) for each in pen.read_all(arrays.part(Quantity(TARGET, outputs.layer)))]
    right = Line(arrays.name(outputs.at(label)), "", a[label])
    only_right_counts = kind.gives_probabilities and y[label] == 1
    if only_right_counts and right.value:
        return pen.work(Formula("−ln({})", lambda a: -a.ln()), pen.write(right))
    terms = [Decimal("NaN")]
    with suppress(InvalidOperation):
        terms = [Decimal(formula.work_out(*pair)) for pair in zip(a, y, strict=True)]
    if not all(term.is_finite() for term in terms):
        # An output has been rounded to 0 or 1; the loss comes from the sums instead.
        pen.write(right)
        return pen.result()

    def term(k: int) -> tuple[str, str, Decimal]:
        working = worked("", formula.form, formula.work_out, a[k], y[k]).working
        return _for_class(arrays, outputs, k), working, terms[k]

    return pen.write(*long_sum(pen.subject, arrays.value(pen.cell), list(map(float, terms)), term))


def _for_class(arrays: NamedArrays, outputs: Quantity, k: int) -> str:
    return f"for “{html.escape(arrays.axes(outputs)[0].names[k][:16])}”"
