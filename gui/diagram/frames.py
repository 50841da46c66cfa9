"""What the diagram shows, before any of it has a place: its frames, and the arrays in each."""

from itertools import groupby
from typing import NamedTuple

from cneural.explain.quantities import Quantity
from cneural.study.forward_pass import ForwardPass

MOST_UNFOLDED = 14  # layers, in a network without blocks

Arrays = tuple[Quantity, ...]  # those that take turns in one column, as the steps go on


class Frame(NamedTuple):
    """One layer, or several folded into one. A fold shows only what its last layer passes on."""

    layers: range
    columns: tuple[Arrays, ...]
    blocks: int = 0  # that are folded into it
    is_after_open: bool = False  # it is a fold, and the unfolded part comes before it

    @property
    def layer(self) -> int:
        return self.layers[-1]

    @property
    def is_folded(self) -> bool:
        return len(self.layers) > 1


def blocks_of(image: ForwardPass) -> list[range]:
    """The layers of each residual block."""
    return [range(each.inner[0].number, each.number + 1) for each in image.stages if each.inner]


def frames_of(image: ForwardPass, opened: int) -> list[Frame]:
    """From layer 1 on. Of many blocks or layers, only the one with layer `opened` is unfolded."""
    blocks = {block[0]: block for block in blocks_of(image)}
    inside = {layer for block in blocks.values() for layer in block}
    layers = range(1, image.layers + 1)
    parts = [blocks.get(n, range(n, n + 1)) for n in layers if n in blocks or n not in inside]
    foldable = list(blocks.values())
    if image.layers - len(inside) > MOST_UNFOLDED:
        foldable = parts[1:-1]
    unfolded = next(
        (part for part in foldable if opened in part), foldable[0] if foldable else None
    )

    frames = []
    for folds, group in groupby(parts, lambda part: part in foldable and part != unfolded):
        together = list(group)
        span = range(together[0][0], together[-1][-1] + 1)
        if folds and len(span) > 1:
            count = sum(part[0] in blocks for part in together)
            is_after = bool(unfolded and unfolded[0] < span[0])
            frames.append(Frame(span, _columns(image, span[-1])[-1:], count, is_after))
        else:
            frames += [Frame(range(n, n + 1), _columns(image, n)) for n in span]
    return frames


def _columns(image: ForwardPass, layer: int) -> tuple[Arrays, ...]:
    """A layer's arrays from its sums on. It needs another column wherever their shape changes."""
    stages = image.stages_of(layer)
    arrays = [
        quantity
        for stage in stages[stages.index(image.weighted(layer)) :]
        if stage.is_drawn
        for quantity in (*stage.side_columns(), stage.output)
    ]
    if layer == image.layers:
        arrays.append(image.outputs)
    return tuple(tuple(alike) for _, alike in groupby(arrays, image.shape))
