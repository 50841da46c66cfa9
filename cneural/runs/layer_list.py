"""A network's layers as a user writes them: conv(16), pool, 2*(dense(64), batchnorm)."""

import ast
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from ..errors import CNeuralError
from ..kinds import KINDS
from ..kinds.convolution import ConvolutionKind
from ..kinds.dense import DenseKind
from ..kinds.item import Item
from ..kinds.pooling import PoolingKind

Layers = tuple[str, ...]  # one text for each layer, as `str(Item)` gives it

WORDS = {kind.word: kind for kind in KINDS if kind.word}
MOST_ITEMS, MOST_CHARACTERS = 300, 20_000
LONGEST_REPEAT = 6  # layers


@lru_cache(maxsize=512)
def parse(text: str) -> tuple[Item, ...]:
    """The layers, with every repeat written out. The notation is Python's, but is never run."""
    text = " ".join(text.lower().split())
    if text == "none":
        return ()
    try:
        tree = ast.parse(f"({text},)" if len(text) <= MOST_CHARACTERS else "", mode="eval")
        return _within_limit(_items(tree.body))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        raise CNeuralError(
            "Layers must be none, or a list with commas, such as “conv(16), pool, dense(128)”, "
            f"not “{text[:40]}”."
        ) from None


def items_of(layers: Layers) -> list[Item]:
    return [item for text in layers for item in parse(text)]


def as_layers(items: Sequence[Item]) -> Layers:
    return tuple(map(str, items))


class Repeat(NamedTuple):
    start: int
    length: int
    times: int


def repeats(layers: Layers) -> Iterator[Repeat]:
    """The whole list, cut into stretches. One that is not repeated has one layer, once."""
    start = 0
    while start < len(layers):
        best = Repeat(start, 1, 1)
        for length in range(1, LONGEST_REPEAT + 1):
            unit, times = layers[start : start + length], 1
            while layers[start + times * length : start + (times + 1) * length] == unit:
                times += 1
            if times > 1 and times * length > best.times * best.length:
                best = Repeat(start, length, times)
        yield best
        start += best.length * best.times


def write(layers: Layers) -> str:
    parts = []
    for start, length, times in repeats(layers):
        unit = ", ".join(layers[start : start + length])
        parts.append(
            unit if times == 1 else f"{times}*({unit})" if length > 1 else f"{times}*{unit}"
        )
    return ", ".join(parts) or "none"


# `hidden`, `conv` and `kernel` are shorthand. They read and edit the layers outside any block.


@lru_cache(maxsize=512)
def sizes(layers: Layers, kind: type) -> tuple[int, ...]:
    """The neurons of each dense layer, or the filters of each convolution, that names them."""
    return tuple(item.options[0] for item in items_of(layers) if _is_sized(item, kind))


def with_hidden(layers: Layers, neurons: Sequence[int]) -> Layers:
    kept, added = _resized(items_of(layers), DenseKind, neurons)
    return as_layers([*kept, *(Item(DenseKind, (size,)) for size in added)])


def with_conv(layers: Layers, filters: Sequence[int]) -> Layers:
    """Each convolution that is added is pooled, and comes before the first dense layer."""
    kept, added = _resized(items_of(layers), ConvolutionKind, filters)
    place = next((i for i, item in enumerate(kept) if item.kind is DenseKind), len(kept))
    blocks = [item for size in added for item in (*parse(f"conv({size})"), Item(PoolingKind))]
    return as_layers([*kept[:place], *blocks, *kept[place:]])


def without_filter_sizes(layers: Layers) -> Layers:
    items = items_of(layers)
    return as_layers([i.changing(size=0) if i.kind is ConvolutionKind else i for i in items])


def _is_sized(item: Item, kind: type) -> bool:
    return item.kind is kind and item.options[0] > 0


def _resized(items: list[Item], kind: type, wanted: Sequence[int]) -> tuple[list[Item], list[int]]:
    """Return the items that stay, and the sizes left over. A layer that goes takes with it all
    that follows it, up to the next dense layer or convolution."""
    kept, left, is_going = [], list(wanted), False
    for item in items:
        if _is_sized(item, kind) and left:
            item, is_going = item._replace(options=(left.pop(0), *item.options[1:])), False
        elif item.kind in (DenseKind, ConvolutionKind):
            is_going = _is_sized(item, kind)
        if not is_going:
            kept.append(item)
    return kept, left


def _items(node: ast.expr) -> list[Item]:
    match node:
        case ast.Tuple(parts) | ast.List(parts):
            return list(_within_limit([item for part in parts for item in _items(part)]))
        case ast.BinOp(ast.Constant(int(times)), ast.Mult(), repeated) if times >= 0:
            return list(_within_limit(min(times, MOST_ITEMS + 1) * _items(repeated)))
        case ast.Name(word):
            return [_item(word, [], [])]
        case ast.Call(ast.Name(word), arguments, keywords):
            return [_item(word, arguments, keywords)]
    raise ValueError


def _item(word: str, arguments: list[ast.expr], keywords: list[ast.keyword]) -> Item:
    if not (kind := WORDS.get(word)):
        raise CNeuralError(f"There is no layer “{word[:40]}”; there are {', '.join(WORDS)}.")
    if kind.is_block:
        inner = _within_limit([item for each in arguments for item in _items(each)])
        if keywords or not inner or any(item.inner for item in inner):
            raise CNeuralError(f"“{word}” takes layers that are not blocks: {word}(dense, dense).")
        return Item(kind, inner=inner)
    given = dict(zip(kind.options, arguments, strict=False))
    given |= {str(keyword.arg): keyword.value for keyword in keywords}
    if len(given) < len(arguments) + len(keywords) or given.keys() - kind.options.keys():
        raise CNeuralError(f"“{word}” takes {', '.join(kind.options) or 'no numbers'}.")
    options = []
    for name, (default, lowest, highest) in kind.options.items():
        match given.get(name):
            case None:
                options.append(default)
            case ast.Constant(int(value)) if lowest <= value <= highest:
                options.append(int(value))
            case _:
                raise CNeuralError(
                    f"In “{word}”, {name} must be a whole number from {lowest} to {highest:,}."
                )
    return Item(kind, tuple(options))


def _within_limit(items: list[Item]) -> tuple[Item, ...]:
    if sum(1 + len(item.inner) for item in items) > MOST_ITEMS:
        raise CNeuralError(f"A list of layers may have {MOST_ITEMS} entries, counting its repeats.")
    return tuple(items)
