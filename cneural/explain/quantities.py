"""A name for every array that one image gives rise to, and for any cell or part of one."""

import html
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum
from typing import NamedTuple

import numpy as np

from ..arrays import Indices


class Role(NamedTuple):
    """The part that an array plays in its layer. Each kind of layer brings its own."""

    symbol: str  # in HTML, where {l} stands for the layer and {i} for the cell
    noun: str  # for one of its cells
    given: str = ""  # what to say of a cell that is not worked out from others

    @property
    def plural(self) -> str:
        return self.noun + ("es" if self.noun.endswith("s") else "s")


def explained(markup: str, meaning: str) -> str:
    """A symbol that is not in the glossary, with what it says when it is pointed at."""
    return f'<span title="{html.escape(meaning)}">{markup}</span>'


def letter(name: str, meaning: str) -> str:
    """The symbol of a role whose letter is not in the glossary."""
    return explained(f"<i>{name}</i>", f"{name}: {meaning}") + "{l}{i}"


PIXELS = Role("<i>x</i>{i}", "pixel")
TARGET = Role("<i>y</i>{i}", "target", "Given: 1 for the right class, 0 for the rest.")
WEIGHTS = Role("<i>w</i>{l}{i}", "weight", "A weight: learned, not worked out.")
BIASES = Role("<i>b</i>{l}{i}", "bias", "A bias: learned, not worked out.")
SUMS = Role("<i>z</i>{l}{i}", "sum")
ACTIVATIONS = Role("<i>a</i>{l}{i}", "activation")
COST = Role("<i>C</i>", "loss")


class Form(Enum):
    """The value is how the role's symbol is then written."""

    PLAIN = "{}"
    GRADIENT = "∂<i>C</i>/∂{}"
    NEW = "new {}"  # after one step of descent
    TRANSPOSED = "({})<sup>T</sup>"


class Quantity(NamedTuple):
    role: Role
    layer: int = 0  # the input is layer 0, and the first layer with weights is 1
    form: Form = Form.PLAIN

    @property
    def plain(self) -> "Quantity":
        return Quantity(self.role, self.layer)

    @property
    def gradient(self) -> "Quantity":
        return Quantity(self.role, self.layer, Form.GRADIENT)

    @property
    def error(self) -> "Quantity":
        """What the gradient is called when the array is not a parameter."""
        return self.gradient

    @property
    def new(self) -> "Quantity":
        return Quantity(self.role, self.layer, Form.NEW)

    @property
    def transposed(self) -> "Quantity":
        return Quantity(self.role, self.layer, Form.TRANSPOSED)

    @property
    def is_gradient(self) -> bool:
        return self.form is Form.GRADIENT

    def at(self, *index: int) -> "Cell":
        return Cell(self, index)

    def symbol(self, index: Sequence[int | str] = ()) -> str:
        """The layer stands in brackets, so that it cannot be taken for a power."""
        cell = f"<sub>[{','.join(map(str, index))}]</sub>" if index else ""
        layer = f"<sup>({self.layer})</sup>"
        if self.role == SUMS and self.is_gradient:
            return f"<i>δ</i>{layer}{cell}"
        form: str = self.form.value
        if self.form is Form.TRANSPOSED:
            return form.format(self.role.symbol.format(l=layer, i="")) + cell
        return form.format(self.role.symbol.format(l=layer, i=cell))


INPUT, LOSS = Quantity(PIXELS), Quantity(COST)


class Cell(NamedTuple):
    quantity: Quantity
    at: tuple[int, ...]  # a neuron; a map, row and column; and so on

    def of(self, role: Role) -> "Cell":
        """The same place in another array of the same layer."""
        return Cell(Quantity(role, self.quantity.layer), self.at)

    @property
    def region(self) -> "Region":
        return Region(self.quantity, tuple(range(each, each + 1) for each in self.at))


@dataclass(frozen=True)
class Region:
    """A block of cells. Its order matters where two regions are multiplied cell by cell."""

    quantity: Quantity
    ranges: tuple[range, ...]

    @property
    def mesh(self) -> tuple[Indices, ...]:
        """To index its array with."""
        return np.ix_(*(np.arange(r.start, r.stop, r.step) for r in self.ranges))

    def __contains__(self, cell: Cell) -> bool:
        pairs = zip(cell.at, self.ranges, strict=False)
        return cell.quantity == self.quantity and all(at in span for at, span in pairs)

    def cell(self, number: int) -> Cell:
        within = np.unravel_index(number, [len(r) for r in self.ranges])
        return Cell(self.quantity, tuple(r[i] for r, i in zip(self.ranges, within, strict=True)))
