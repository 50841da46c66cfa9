"""Cutting an image into patches, telling each where it is, and averaging them at the end."""

from collections.abc import Iterator
from decimal import Decimal

import numpy as np

from ..errors import CNeuralError
from ..explain.calculator import Formula
from ..explain.named_arrays import Units
from ..explain.pen import Pen
from ..explain.quantities import Quantity, Role, explained, letter
from ..explain.source import source_line
from ..explain.step import Step
from ..nn.layer import Node
from ..nn.patches import MeanOfPatches, Patches, Positions
from .kind import Graph, Kind, Option
from .normalisation import AVERAGE
from .stack import Stack, blank

PATCHES = Role(letter("t", "the image cut into patches, or tokens: a column for each."), "pixel")
POSITIONS = Role(
    letter("P", "the positions: a learned column for each place in the image."),
    "position",
    "A position: learned, not worked out.",
)
PLACED = Role(letter("u", "the patches with their positions added."), "placed feature")
AVERAGED = Role(letter("m", "each feature's mean over all the patches."), "mean feature")

USUAL_ACROSS, MOST_PATCHES = 4, 256
POSITION_SPREAD = 0.3  # at the start


class PatchesKind(Kind[Patches]):
    describes, role, word, title = Patches, PATCHES, "patches", "patches"
    options = {"size": Option(0, 1, 64)}
    is_drawn = False  # the diagram rules them on the image

    @staticmethod
    def plan(stack: Stack, size: int) -> None:
        """Unless told, they are of the size that makes four along the image's longer side."""
        if stack.plans:
            raise CNeuralError("only the image itself can be cut into patches.")
        maps, height, width = stack.need_maps()
        layer = Patches(size or -(-max(height, width) // USUAL_ACROSS))
        down, across = layer.grid(height, width)
        if not 2 <= down * across <= MOST_PATCHES:
            raise CNeuralError(
                f"it would cut {width} x {height} pixels into {down * across:,}, and there must be "
                f"2 to {MOST_PATCHES}."
            )
        features = maps * layer.size**2
        stack.add(layer, (features, down * across), values=features * down * across)

    @staticmethod
    def export(graph: Graph, node: Node, signal: str) -> str:
        layer, (maps, height, width, _) = PatchesKind.layer_of(node), node.input.shape
        (down, across), size = layer.grid(height, width), layer.size
        whole = graph.add("Pad", signal, [0] * 6 + [down * size - height, across * size - width])
        squares = graph.add("Reshape", whole, [-1, maps, down, size, across, size])
        by_patch = graph.add("Transpose", squares, perm=(0, 2, 4, 1, 3, 5))
        return graph.add("Reshape", by_patch, [-1, down * across, maps * size * size])

    def output_units(self) -> Units:
        return self.new_units()

    def forward_steps(self) -> Iterator[Step]:
        (maps, height, width), size = self.arrays.shape(self.input), self.layer.size

        def rule(pen: Pen, feature: int, patch: int) -> Decimal:
            own, u, v = map(int, np.unravel_index(feature, (maps, size, size)))
            down, across = divmod(patch, self.layer.grid(height, width)[1])
            row, column = down * size + u, across * size + v
            if row >= height or column >= width:
                return pen.result(", as it lies past the image's edge")
            return pen.copied(self.input.at(own, row, column))

        cut = explained("patches", "Cut the image into squares, and lay out each as a column.")
        yield self.forward(
            "Cutting the image into patches",
            (self.output, f"= {cut}(", self.input, ")"),
            f"Each square of {size} × {size} pixels becomes a column, in reading order.",
            source_line(Patches.forward),
            rule,
        )


class PositionsKind(Kind[Positions]):
    describes, role, word, title = Positions, PLACED, "positions", "its position"
    parameter_roles = {"positions": POSITIONS}

    @staticmethod
    def plan(stack: Stack) -> None:
        shape = stack.need_patches()
        stack.activate()
        stack.add(
            Positions(blank(shape)),
            start=lambda rng, _: {
                "positions": POSITION_SPREAD * rng.standard_normal(shape, np.float32)
            },
        )

    @staticmethod
    def export(graph: Graph, node: Node, signal: str) -> str:
        return graph.add("Add", signal, PositionsKind.layer_of(node).positions.T)

    def forward_steps(self) -> Iterator[Step]:
        positions = self.parameters["positions"]
        yield self.forward(
            f"Positions in layer {self.number}",
            (self.output, "=", self.input, "+", positions),
            "Patches share their weights, so only this learned column tells one where it is.",
            source_line(Positions.forward, "placed = "),
            lambda pen, *at: pen.add(self.input.at(*at), positions.at(*at)),
        )

    def backward_steps(self) -> Iterator[Step]:
        yield self.backward(
            f"Back past layer {self.number}'s positions",
            (self.input_error, "=", self.output.error),
            "Adding a position changes no slope, so the error passes as it is.",
            source_line(Positions.backward, "# BP2"),
            self._same_error,
        )

    def gradient_steps(self) -> Iterator[Step]:
        yield self.gradient(
            "BP3",
            "positions",
            ("=", self.output.error),
            "A position is a bias for one patch alone, so its gradient is that patch's error.",
            source_line(Positions.gradients, "# BP3"),
            self._same_error,
        )

    def _same_error(self, pen: Pen, *at: int) -> Decimal:
        return pen.copied(self.output.error.at(*at))


class MeanKind(Kind[MeanOfPatches]):
    describes, role, word, title = MeanOfPatches, AVERAGED, "mean", "the mean"

    @staticmethod
    def plan(stack: Stack) -> None:
        features, patches = stack.need_patches()
        stack.activate()
        stack.add(MeanOfPatches(patches), (features,))

    @staticmethod
    def export(graph: Graph, node: Node, signal: str) -> str:
        return graph.add("ReduceMean", signal, axes=[1], keepdims=0)

    def captions(self, quantity: Quantity) -> list[str]:
        return ["mean of the patches", "mean"] if quantity == self.output else []

    def forward_steps(self) -> Iterator[Step]:
        def rule(pen: Pen, feature: int) -> Decimal:
            return pen.mean(pen.sum(self.part(self.input, feature), "sum"), self.layer.patches)

        yield self.forward(
            f"Mean of layer {self.number}'s patches",
            (self.output, f"= {AVERAGE}(", self.input, ")"),
            "The patches become one column again: each feature is averaged over them all.",
            source_line(MeanOfPatches.forward),
            rule,
        )

    def backward_steps(self) -> Iterator[Step]:
        count = self.layer.patches
        share = Formula(f"{{}} / {count}", lambda error: error / count)
        yield self.backward(
            f"Back to layer {self.number}'s patches",
            (self.input_error, "=", self.output.error, f"/ {count}"),
            "Every patch had an equal part in the mean, so each gets an equal share of its error.",
            source_line(MeanOfPatches.backward, "# BP2"),
            lambda pen, feature, _: pen.work(share, pen.given(self.output.error.at(feature))),
        )
