"""Batch normalisation and layer normalisation."""

from collections.abc import Iterator
from decimal import Decimal
from math import prod

import numpy as np

from ..explain.calculator import Formula, Line, digits_to_show, long_sum, rounded
from ..explain.named_arrays import ALL, one_image
from ..explain.pen import Pen
from ..explain.quantities import Role, explained, letter
from ..explain.source import source_line
from ..explain.step import Step
from ..nn.layer import Node
from ..nn.normalisation import EPSILON, BatchNorm, LayerNorm, Normalisation
from .kind import Graph, Kind
from .stack import Stack, blank

NORMALISED = Role(
    letter("n", "the normalised numbers, after their scale and shift."), "normalised value"
)
STANDARD = Role(letter("ẑ", "each number's distance from the mean, in spreads."), "standard score")
SCALES = Role(
    letter("γ", "gamma, the learned scales."), "scale", "A scale: learned, not worked out."
)
SHIFTS = Role(
    letter("β", "beta, the learned shifts."), "shift", "A shift: learned, not worked out."
)
RUNNING = "A running average over the batches of training, not worked out from this image."
MEAN = Role(letter("μ", "mu, the mean."), "mean", RUNNING)
VARIANCE = Role(
    letter("V", "the variance, the mean squared distance from the mean."), "variance", RUNNING
)

MANY = 8  # digits, for terms that may all but cancel
TINY = Decimal(str(EPSILON))
ROOT = explained(
    "√", "√, the square root. That of a variance is the spread, or standard deviation."
)
PLUS_TINY = f"+ {explained('<i>ε</i>', f'ε, epsilon: {TINY:f}, so that nothing is divided by 0.')})"
SPREAD = f"√({{}} + {TINY:f})"
SQUARED = explained("²", "², squared: each number times itself.")
AVERAGE = explained("mean", "mean: add the numbers up, and divide by how many they are.")


def spread(variance: Decimal) -> Decimal:
    return (variance + TINY).sqrt()


OVER_SPREAD = Formula(f"{{}} / {SPREAD}", lambda error, variance: error / spread(variance))


class NormalisationKind(Kind[Normalisation]):
    """What the two kinds share: all but where the mean and the variance come from."""

    role = NORMALISED
    parameter_roles = {"gamma": SCALES, "beta": SHIFTS}
    how_measured: str  # the sentence of the step that uses the mean and the variance

    def name_arrays(self) -> None:
        super().name_arrays()
        self.z_hat, self.mean, self.variance = map(self.own, (STANDARD, MEAN, VARIANCE))
        self.gamma, self.beta = self.parameters.values()
        self.arrays.add(self.z_hat, lambda: one_image(self.node.saved.z_hat), self.units)
        self.arrays.add(
            self.z_hat.error, lambda: one_image(self.layer.z_hat_error(self.node.delta))
        )

    def measured_at(self, *at: int) -> tuple[int, ...]:
        """Which mean and variance belong to this cell."""
        raise NotImplementedError

    def forward_steps(self) -> Iterator[Step]:
        def standardise(pen: Pen, *at: int) -> Decimal:
            z, mean = self.input.at(*at), self.mean.at(*self.measured_at(*at))
            digits = digits_to_show(
                self.arrays.value(z), self.arrays.value(z) - self.arrays.value(mean)
            )
            return pen.work(
                Formula(f"({{}} − {{}}) / {SPREAD}", lambda z, mean, v: (z - mean) / spread(v)),
                pen.given(z, digits=digits),
                pen.given(mean, digits=digits),
                pen.given(self.variance.at(*mean.at)),
            )

        def rescale(pen: Pen, unit: int, *place: int) -> Decimal:
            cells = (self.gamma.at(unit), self.z_hat.at(unit, *place), self.beta.at(unit))
            formula = Formula("{} × {} + {}", lambda gamma, z_hat, beta: gamma * z_hat + beta)
            return pen.work(formula, *(pen.given(cell, digits=7) for cell in cells))

        yield self.forward(
            f"{self.title.capitalize()} in layer {self.number}",
            (
                self.z_hat,
                "= (",
                self.input,
                "−",
                self.mean,
                f") / {ROOT}(",
                self.variance,
                PLUS_TINY,
            ),
            self.how_measured,
            source_line(Normalisation.rescale, "z_hat = "),
            standardise,
        )
        yield self.forward(
            f"Scale and shift in layer {self.number}",
            (self.output, "=", self.gamma, "⊙", self.z_hat, "+", self.beta),
            "Each neuron then gets a spread and a middle of its own, which it learns.",
            source_line(Normalisation.rescale, "n = "),
            rescale,
        )

    def backward_steps(self) -> Iterator[Step]:
        def rule(pen: Pen, unit: int, *place: int) -> Decimal:
            error = pen.given(self.output.error.at(unit, *place))
            return pen.product(error, pen.given(self.gamma.at(unit)))

        yield self.backward(
            f"Back through layer {self.number}'s scale",
            (self.z_hat.error, "=", self.output.error, "⊙", self.gamma),
            "The scale multiplied the number on its way forwards, so it multiplies its error too.",
            source_line(Normalisation.z_hat_error),
            rule,
        )

    def gradient_steps(self) -> Iterator[Step]:
        error = self.output.error
        is_shared = len(self.arrays.shape(error)) > 1  # by all the cells of a map, or all patches
        sign = "= Σ" if is_shared else "="

        def shift_rule(pen: Pen, unit: int) -> Decimal:
            return pen.sum(self.part(error, unit)) if is_shared else pen.copied(error.at(unit))

        def scale_rule(pen: Pen, unit: int) -> Decimal:
            if is_shared:
                return pen.sum_of_products(self.part(error, unit), self.part(self.z_hat, unit))
            return pen.product(pen.given(error.at(unit)), pen.given(self.z_hat.at(unit)))

        yield self.gradient(
            "BP3",
            "beta",
            (sign, error),
            "A shift is added just as a bias is, so its gradient is the error where it is added.",
            source_line(Normalisation.gradients, "# BP3"),
            shift_rule,
        )
        yield self.gradient(
            "BP4",
            "gamma",
            (sign, error, "⊙", self.z_hat),
            "A scale is a weight on the standard score, so its gradient is error times that input.",
            source_line(Normalisation.gradients, "# BP4"),
            scale_rule,
        )


class BatchNormKind(NormalisationKind):
    describes, word, title = BatchNorm, "batchnorm", "batch normalisation"
    differs_in_training, smallest_batch = True, 2
    how_measured = (
        "In training, μ and V are each neuron's own over the batch. One image uses their running "
        "averages."
    )

    @staticmethod
    def plan(stack: Stack) -> None:
        stack.need_neurons()
        zeros, ones = (blank((stack.shape[0], 1), value) for value in (0, 1))
        stack.add(BatchNorm(ones, zeros, zeros, ones), values=2 * prod(stack.shape))

    @staticmethod
    def export(graph: Graph, node: Node, signal: str) -> str:
        _, mean, variance, _ = node.saved
        centred = graph.add("Sub", signal, _by_unit(mean, node))
        z_hat = graph.add("Div", centred, _by_unit(np.sqrt(variance + EPSILON), node))
        return _export_rescaling(graph, node, z_hat)

    def name_arrays(self) -> None:
        super().name_arrays()
        self.arrays.add(self.mean, self.node.saved.mean.ravel, self.units)
        self.arrays.add(self.variance, self.node.saved.variance.ravel, self.units)

    def measured_at(self, *at: int) -> tuple[int, ...]:
        return at[:1]

    def backward_steps(self) -> Iterator[Step]:
        def rule(pen: Pen, *at: int) -> Decimal:
            given = pen.given(self.z_hat.error.at(*at)), pen.given(self.variance.at(at[0]))
            return pen.work(OVER_SPREAD, *given)

        yield from super().backward_steps()
        yield self.backward(
            f"Back through layer {self.number}'s normalisation",
            (self.input_error, "=", self.z_hat.error, f"/ {ROOT}(", self.variance, PLUS_TINY),
            "Here μ and V are constants. In training they are the batch's, and pass on error too.",
            source_line(Normalisation.backward, "# BP2"),
            rule,
        )


class LayerNormKind(NormalisationKind):
    describes, word, title = LayerNorm, "layernorm", "layer normalisation"
    mixes_maps = True
    how_measured = "Each number becomes its distance from its column's mean, counted in spreads."

    @staticmethod
    def plan(stack: Stack) -> None:
        stack.need_neurons()
        zeros, ones = (blank((stack.shape[0], 1), value) for value in (0, 1))
        stack.add(LayerNorm(ones, zeros), values=2 * prod(stack.shape))

    @staticmethod
    def export(graph: Graph, node: Node, signal: str) -> str:
        axes = [1 if node.input.ndim == 4 else -1]
        centred = graph.add("Sub", signal, graph.add("ReduceMean", signal, axes=axes))
        variance = graph.add("ReduceMean", graph.add("Mul", centred, centred), axes=axes)
        z_hat = graph.add("Div", centred, graph.add("Sqrt", graph.add("Add", variance, EPSILON)))
        return _export_rescaling(graph, node, z_hat)

    def name_arrays(self) -> None:
        super().name_arrays()
        self.arrays.add(self.mean, lambda: one_image(self.node.saved.mean))
        self.arrays.add(self.variance, lambda: one_image(self.node.saved.variance))

    def measured_at(self, *at: int) -> tuple[int, ...]:
        return (0, *at[1:])

    def forward_steps(self) -> Iterator[Step]:
        count = self.units.count

        def mean_rule(pen: Pen, _: int, *place: int) -> Decimal:
            return pen.mean(pen.sum(self.part(self.input, ALL, *place), "sum"), count)

        def variance_rule(pen: Pen, _: int, *place: int) -> Decimal:
            column, mean = self.part(self.input, ALL, *place), self.mean.at(0, *place)
            z, mu = pen.read_all(column), pen.read(mean, 7)
            squares = np.square(z - self.arrays.value(mean))

            def term(k: int) -> tuple[str, str, Decimal]:
                working = f"({rounded(z[k], 7):f} − {mu:f})²".replace("-", "−").replace("− −", "+ ")
                return (
                    f"for {self.arrays.name(column.cell(k))}",
                    working,
                    (rounded(z[k], 7) - mu) ** 2,
                )

            total = pen.write(*long_sum("sum", float(squares.sum()), squares, term))
            return pen.mean(total, count)

        yield self.forward(
            f"Means in layer {self.number}",
            (self.mean, f"= {AVERAGE}(", self.input, ")"),
            "Layer normalisation measures each column over its own neurons: first, its mean.",
            source_line(Normalisation.normalise, "mean = "),
            mean_rule,
        )
        yield self.forward(
            f"Variances in layer {self.number}",
            (self.variance, f"= {AVERAGE}((", self.input, "−", self.mean, f"){SQUARED})"),
            "Then its variance: how far its numbers lie from that mean, squared.",
            source_line(Normalisation.normalise, "variance = "),
            variance_rule,
        )
        yield from super().forward_steps()

    def backward_steps(self) -> Iterator[Step]:
        error, count = self.z_hat.error, self.units.count

        def rule(pen: Pen, unit: int, *place: int) -> Decimal:
            errors, z_hats = (pen.read_all(self.part(q, ALL, *place)) for q in (error, self.z_hat))
            means = {"errors": errors.mean(), "errors × ẑ": errors @ z_hats / count}
            by_mean, by_variance = (
                pen.write(Line(f"mean of the column's {name}", "", rounded(mean, MANY)))
                for name, mean in means.items()
            )
            own = pen.given(error.at(unit, *place), digits=MANY)
            z_hat = pen.read(self.z_hat.at(unit, *place), MANY)
            times, minus = Formula("{} × {}", Decimal.__mul__), Formula("{} − {}", Decimal.__sub__)
            rest = pen.work(minus, own, by_mean, name="less the mean's part", digits=MANY)
            part = pen.work(times, z_hat, by_variance, name="the variance's part", digits=MANY)
            rest = pen.work(minus, rest, part, name="less that too")
            return pen.work(OVER_SPREAD, rest, pen.read(self.variance.at(0, *place)))

        e, z_hat = error.symbol(), self.z_hat.symbol()
        rest = f"⊙ {AVERAGE}({e} ⊙ {z_hat})) / {ROOT}("
        yield from super().backward_steps()
        yield self.backward(
            f"Back through layer {self.number}'s normalisation",
            (
                self.input_error,
                "= (",
                error,
                f"− {AVERAGE}({e}) −",
                self.z_hat,
                rest,
                self.variance,
                PLUS_TINY,
            ),
            "A number moves its own ẑ, and through the mean and the variance all the others too.",
            source_line(Normalisation.backward, "error -= by_mean"),
            rule,
        )


def _by_unit(array: np.ndarray, node: Node) -> np.ndarray:
    """Shaped to go with ONNX's maps, which come before their rows and columns."""
    return array.reshape(-1, 1, 1) if node.input.ndim == 4 else array.ravel()


def _export_rescaling(graph: Graph, node: Node, z_hat: str) -> str:
    layer = NormalisationKind.layer_of(node)
    scaled = graph.add("Mul", z_hat, _by_unit(layer.gamma, node))
    return graph.add("Add", scaled, _by_unit(layer.beta, node))
