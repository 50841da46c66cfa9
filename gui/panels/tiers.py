"""The list of layers as the rows of the stack, and what each row's buttons make of the list."""

from dataclasses import dataclass, field

from cneural.datasets import DataInfo
from cneural.kinds.convolution import ConvolutionKind
from cneural.kinds.item import Item
from cneural.kinds.stack import Plan
from cneural.nn.patches import Patches
from cneural.runs.architecture import count_parameters, plan_layers, preparation_for
from cneural.runs.layer_list import Layers, as_layers, items_of, parse, repeats, write
from cneural.runs.settings import Settings

from ..widgets.fields import SIZES

MOST_UNFOLDED = 6  # equal layers in a row
BATCHNORM, POOL = parse("batchnorm, pool")
ATTENTION_BLOCK = ("residual(layernorm, attention(2), dense)", "residual(layernorm, dense, dense)")


@dataclass(frozen=True)
class Switch:
    """Something that a layer can have or not, and the list with that changed."""

    title: str
    tip: str
    is_on: bool
    layers: Layers


@dataclass(frozen=True)
class Tier:
    """A row of the stack: a layer with whatever follows it, or several that repeat."""

    name: str  # for a screen reader
    title: str
    shape: str
    tip: str
    size: int
    is_convolutional: bool = False  # drawn as squares; neurons are dots
    has_skip: bool = False
    edits: dict[int, Layers] = field(
        default_factory=dict
    )  # by −1 to shrink, 1 to grow, 0 to remove
    switches: tuple[Switch, ...] = ()


def tiers_of(settings: Settings, data: DataInfo) -> list[Tier]:
    image, plans = preparation_for(settings, data), plan_layers(settings, data)
    size = f"{image.width} × {image.height} {'in colour' if image.colour else 'pixels'}"
    tip = "The input: the numbers of each pixel."
    if data.space:
        size, tip = _some(data.width, "number"), "The input: where a point lies."
    if start := int(isinstance(plans[0].layer, Patches)):
        tip, size = f"The input, of {size}, is cut into patches.", f"in {plans[0].shape[1]} patches"
    tiers = [
        Tier("input layer", "Input", size, tip, data.width if data.space else 1, not data.space)
    ]
    groups = _groups(items_of(settings.layers)[start:])
    for first, length, times in repeats(tuple(write(as_layers(group)) for group in groups)):
        unit = [item for group in groups[first : first + length] for item in group]
        is_folded = times > MOST_UNFOLDED or any(item.inner for item in unit)
        for items in [unit * times] if is_folded else groups[first : first + length * times]:
            row = _Row(settings, plans, start, items)
            start += len(items)
            tiers.append(row.repeated(unit, times, tiers) if is_folded else row.single(tiers))
    (outputs,), inputs = plans[-1].shape, plans[-1].inputs
    tip = f"Each output weighs all {inputs:,} numbers before it. {_cost(plans[-1:])}"
    return [
        *tiers,
        Tier("output layer", _some(outputs, "output"), f"{inputs} → {outputs}", tip, outputs),
    ]


def with_residual_block(settings: Settings, data: DataInfo) -> Layers:
    """One more at the end, of the kind that suits the last layer."""
    layers = settings.layers or ("dense(32)",)
    plans = plan_layers(settings.changing(layers=layers), data)
    shape = next(plan.shape for plan in plans[::-1] if plan.item < len(layers))
    inner = "conv(size=3, padding=1)" if len(shape) == 3 else "dense"
    is_repeat = layers[-1].startswith("residual")
    return (*layers, layers[-1] if is_repeat else f"residual({inner}, {inner})")


def with_attention_block(settings: Settings) -> Layers:
    """One more after the last. A network that has no patches yet is begun anew."""
    layers = settings.layers
    if not (layers and layers[0].startswith("patches")):
        layers = ("patches", "dense(48)", "positions", "layernorm")
    place = len(layers) - (layers[-1] == "layernorm")
    return (*layers[:place], *ATTENTION_BLOCK, *layers[place:])


def _groups(items: list[Item]) -> list[list[Item]]:
    """Each layer with weights, or block, with the pooling and normalising that follow it."""
    groups: list[list[Item]] = []
    for item in items:
        if item.kind.names_layer or item.inner or not groups or groups[-1][0].inner:
            groups.append([])
        groups[-1].append(item)
    return groups


class _Row:
    def __init__(
        self, settings: Settings, plans: list[Plan], start: int, items: list[Item]
    ) -> None:
        self._settings, self._items, self._span = settings, items, range(start, start + len(items))
        self._plans = [plan for plan in plans if plan.item in self._span]
        self._shape = self._plans[-1].shape
        self._tip = f"<b>{write(as_layers(items))}</b><br>{_cost(self._plans)}"

    def single(self, above: list[Tier]) -> Tier:
        (leader, *followers), size = self._items, self._shape[0]
        if not leader.kind.names_layer or leader.kind.word == "attention":
            name, edits = f"{leader.kind.word} layer", {0: self._instead([])}
            return Tier(name, leader.kind.word, self._size, self._tip, size, edits=edits)
        is_conv = leader.kind is ConvolutionKind
        option, (_, lowest, highest) = next(iter(leader.kind.options.items()))
        edits = {0: self._instead([])}
        for way in (-1, 1):
            beyond = (n for n in SIZES[::way] if (n - size) * way > 0 and lowest <= n <= highest)
            if wanted := next(beyond, None):
                edits[way] = self._instead([leader.changing(**{option: wanted}), *followers])
        shape = self._size
        if len(self._shape) == 1:
            shape = f"{max(plan.inputs for plan in self._plans)} → {size}"
        if any(item.kind.word.endswith("norm") for item in followers):
            shape = shape.replace(" ", "") + ", norm"
        name = _numbered(f"{leader.kind.title} layer", above)
        title = _some(size, "filter" if is_conv else "neuron")
        return Tier(name, title, shape, self._tip, size, is_conv, False, edits, self._switches())

    def repeated(self, unit: list[Item], times: int, above: list[Tier]) -> Tier:
        edits = {0: self._instead([]), 1: self._instead(unit * (times + 1))}
        edits |= {-1: self._instead(unit * (times - 1))} if times > 1 else {}
        blocks = times * sum(bool(item.inner) for item in unit)
        count = _some(blocks, "block") if blocks else _some(times * len(_groups(unit)), "layer")
        attending = times * sum(each.kind.word == "attention" for i in unit for each in i.inner)
        what = "residual" if blocks else f"each {self._size}"
        what = "attention" if attending else what
        name, is_conv = _numbered("repeat", above), len(self._shape) == 3
        return Tier(name, count, what, self._tip, self._shape[0], is_conv, bool(blocks), edits)

    @property
    def _size(self) -> str:
        units, *sides = self._shape
        return " × ".join(map(str, (units, *sides[::-1])))

    def _instead(self, items: list[Item]) -> Layers:
        layers = self._settings.layers
        return (*layers[: self._span.start], *as_layers(items), *layers[self._span.stop :])

    def _switches(self) -> tuple[Switch, ...]:
        leader, *followers = self._items

        def follower(title: str, item: Item, tip: str) -> Switch:
            others = [each for each in followers if each != item]
            added = [item, *others] if item == POOL else [*others, item]
            is_on = item in followers
            return Switch(title, tip, is_on, self._instead([leader, *(others if is_on else added)]))

        def option(title: str, name: str, off: int, on: int, tip: str) -> Switch:
            is_on = leader.option(name) != off
            changed = leader.changing(**{name: off if is_on else on})
            return Switch(title, tip, is_on, self._instead([changed, *followers]))

        tip = (
            "Keep its numbers at a steady size, so that a deep network can learn. A batch that is "
            "shared among the cores has each part normalised by itself."
        )
        normalise = follower("Batch normalisation", BATCHNORM, tip)
        if leader.kind is not ConvolutionKind:
            return (normalise,)
        border = (leader.option("size") or self._settings.kernel) // 2
        return (
            follower("Pooling", POOL, "Halve the maps, keeping the largest of each 2 × 2 square."),
            option("Stride", "stride", 1, 2, "Move the filters two pixels at a time, not one."),
            option(
                "Padding", "padding", 0, border, "Add a border of zeros, to keep the maps' size."
            ),
            normalise,
        )


def _numbered(name: str, above: list[Tier]) -> str:
    return f"{name} {1 + sum(tier.name.startswith(name) for tier in above)}"


def _cost(plans: list[Plan]) -> str:
    return f"It has {count_parameters(plans):,} parameters."


def _some(count: int, thing: str) -> str:
    return f"1 {thing}" if count == 1 else f"{count} {thing}s"
