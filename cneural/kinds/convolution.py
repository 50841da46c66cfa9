"""Convolution, and the flattening that takes its maps to a dense layer."""

from collections.abc import Iterator
from decimal import Decimal
from functools import partial

from ..errors import CNeuralError
from ..explain.named_arrays import ALL, Units
from ..explain.pen import Pen
from ..explain.quantities import BIASES, SUMS, WEIGHTS, Region, explained
from ..explain.source import source_line
from ..explain.step import Parts, Step
from ..nn.convolution import Convolution, Flatten, places
from ..nn.layer import Node
from .kind import Graph, Kind, Option
from .stack import Stack

SPREAD = explained(
    "spread", "spread: put zeros between the errors, at the places that the filter stepped over."
)


class ConvolutionKind(Kind[Convolution]):
    describes, role, word, title = Convolution, SUMS, "conv", "convolution"
    parameter_roles = {"w": WEIGHTS, "b": BIASES}
    options = {
        "filters": Option(0, 1, 256),
        "size": Option(0, 1, 15),
        "stride": Option(1, 1, 15),
        "padding": Option(0, 0, 14),
    }
    names_layer = takes_factors = mixes_maps = True

    @staticmethod
    def plan(stack: Stack, filters: int, size: int, stride: int, padding: int) -> None:
        """Unless told, it has a filter for each of its input's maps."""
        stack.activate()
        maps, height, width = stack.need_maps()
        filters, size = filters or maps, size or stack.kernel
        if padding >= size:
            raise CNeuralError(f"its padding must be less than its filters' size, {size}.")
        down, across = (places(side + 2 * padding, size, stride) for side in (height, width))
        if min(down, across) < 1:
            raise CNeuralError(
                f"it gets {width} x {height} pixels, but its filters are {size} x {size}. Use "
                "fewer layers, smaller filters or padding."
            )
        make = partial(Convolution, stride=stride, padding=padding)
        patches = maps * size * size * down * across
        stack.add_weighted(make, (filters, maps, size, size), (filters, down, across), held=patches)

    @staticmethod
    def export(graph: Graph, node: Node, signal: str) -> str:
        layer = ConvolutionKind.layer_of(node)
        strides, pads = [layer.stride] * 2, [layer.padding] * 4
        return graph.add("Conv", signal, layer.w, layer.b[:, 0], strides=strides, pads=pads)

    def output_units(self) -> Units:
        return self.new_units()

    def window(self, rows: range, columns: range) -> tuple[range, range]:
        (_, height, width), size = self.arrays.shape(self.input), self.layer.w.shape[-1]

        def covered(span: range, side: int) -> range:
            return range(max(0, self._pixel(span[0], 0)), min(side, self._pixel(span[-1], size)))

        return covered(rows, height), covered(columns, width)

    def factors(self, own: int, row: int, column: int) -> tuple[Region, Region]:
        """One sum's weights and the inputs under them, less those that lie over the padding."""
        under = self.window(range(row, row + 1), range(column, column + 1))
        within = [
            range(span.start - self._pixel(at, 0), span.stop - self._pixel(at, 0))
            for span, at in zip(under, (row, column), strict=True)
        ]
        return self.part(self.parameters["w"], own, ALL, *within), self.part(
            self.input, ALL, *under
        )

    def forward_steps(self) -> Iterator[Step]:
        (w, b), stride = self.parameters.values(), self.layer.stride
        sentence, sign = "Each filter slides over its input, and makes one weighted sum", "∗"
        if stride > 1:
            sign += explained(f"<sub>{stride}</sub>", f"The stride: it moves {stride} at a time.")
            sentence += f" every {stride} pixels."
        else:
            sentence += " wherever it fits."
        yield self.forward(
            f"Convolution in layer {self.number}",
            (self.output, "=", w, sign, *self._padded_input, "+", b),
            sentence,
            source_line(Convolution.forward, "z = "),
            lambda pen, own, *place: pen.sum_of_products(*self.factors(own, *place), b.at(own)),
        )

    def backward_steps(self) -> Iterator[Step]:
        w, delta = self.parameters["w"].transposed, self.output.error
        _, down, across = self.arrays.shape(delta)

        def meetings(pixel: int, side: int) -> tuple[range, range]:
            """The weights that met this pixel, and where the filter lay for each."""
            stride, size = self.layer.stride, self.layer.w.shape[-1]
            laid = [at for at in range(side) if 0 <= pixel - self._pixel(at, 0) < size]
            if not laid:
                return range(0), range(0)
            first = pixel - self._pixel(laid[-1], 0)
            return range(first, first + stride * len(laid), stride), range(
                laid[-1], laid[0] - 1, -1
            )

        def rule(pen: Pen, source: int, row: int, column: int) -> Decimal:
            within, laid = zip(meetings(row, down), meetings(column, across), strict=True)
            if not all(laid):
                return pen.result(", as no filter reached it")
            return pen.sum_of_products(
                self.part(w, source, ALL, *within), self.part(delta, ALL, *laid)
            )

        yield self.backward(
            "",
            (self.input_error, "= flip(", w, ") ∗ pad(", *self._spread_errors, ")"),
            "A cell lay under the filters at many places, and collects error from them all.",
            source_line(Convolution.backward, "# BP2"),
            rule,
        )

    def gradient_steps(self) -> Iterator[Step]:
        delta = self.output.error
        (_, down, across), (_, height, width) = map(self.arrays.shape, (delta, self.input))

        def uses(offset: int, count: int, side: int) -> tuple[range, range]:
            """Where the filter lay when this weight was over a pixel, and those pixels."""
            laid = [at for at in range(count) if 0 <= self._pixel(at, offset) < side]
            if not laid:
                return range(0), range(0)
            first, last = self._pixel(laid[0], offset), self._pixel(laid[-1], offset)
            return range(laid[0], laid[-1] + 1), range(first, last + 1, self.layer.stride)

        def rule(pen: Pen, own: int, source: int, u: int, v: int) -> Decimal:
            laid, met = zip(uses(u, down, height), uses(v, across, width), strict=True)
            if not all(laid):
                return pen.result(", as it only ever lay over the padding")
            return pen.sum_of_products(
                self.part(delta, own, *laid), self.part(self.input, source, *met)
            )

        yield self.gradient(
            "BP3",
            "b",
            ("= Σ", delta),
            "A filter's bias goes into every sum of its map, so their errors add up.",
            source_line(Convolution.gradients, "# BP3"),
            lambda pen, own: pen.sum(self.part(delta, own)),
        )
        yield self.gradient(
            "BP4",
            "w",
            ("=", *self._spread_errors, "∗", *self._padded_input),
            "A shared weight adds up error times input over every place where it was used.",
            source_line(Convolution.gradients, "# BP4"),
            rule,
        )

    def _pixel(self, place: int, offset: int) -> int:
        """The row or column of the input under a weight, while the filter is at `place`."""
        return place * self.layer.stride + offset - self.layer.padding

    @property
    def _padded_input(self) -> Parts:
        return ("pad(", self.input, ")") if self.layer.padding else (self.input,)

    @property
    def _spread_errors(self) -> Parts:
        delta = self.output.error
        return (f"{SPREAD}(", delta, ")") if self.layer.stride > 1 else (delta,)


class FlattenKind(Kind[Flatten]):
    describes = Flatten

    @staticmethod
    def is_idle(layer: Flatten) -> bool:
        return True

    @staticmethod
    def export(graph: Graph, node: Node, signal: str) -> str:
        return graph.add("Flatten", signal)
