"""One entry of a user's list of layers."""

from typing import Any, NamedTuple

from ..errors import CNeuralError
from .kind import Kind
from .stack import Stack


class Misplaced(CNeuralError):
    """A refusal that already names its layer."""


class Item(NamedTuple):
    """Such as conv(16, stride=2)."""

    kind: type[Kind[Any]]
    options: tuple[int, ...] = ()  # one for each of the kind's
    inner: tuple["Item", ...] = ()

    def option(self, name: str) -> int:
        return self.options[list(self.kind.options).index(name)]

    def changing(self, **changes: int) -> "Item":
        given = dict(zip(self.kind.options, self.options, strict=True)) | changes
        return self._replace(options=tuple(given.values()))

    def add_to(self, stack: Stack) -> None:
        try:
            self.kind.plan(stack, *(self.inner or self.options))
        except Misplaced:
            raise
        except CNeuralError as reason:
            where = f"after layer {stack.number}" if stack.number else "at the start"
            raise Misplaced(f"“{str(self)[:60]}” does not fit {where}: {reason}") from None

    def __str__(self) -> str:
        pairs = zip(self.kind.options.items(), self.options, strict=True)
        given = [
            f"{name}={value}" if place else str(value)
            for place, ((name, option), value) in enumerate(pairs)
            if value != option.default
        ]
        inside = ", ".join([*given, *map(str, self.inner)])
        return f"{self.kind.word}({inside})" if inside else self.kind.word
